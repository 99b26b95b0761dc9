"""Bars of rates, confusion matrices and legends."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from roweisposes_cli.core.tabulate import percent
from roweisposes_cli.report.canvas import NAME_ROOM, Canvas, grid
from roweisposes_cli.report.colours import FAINT, GREY, INK, SKY, TINT, shade, style_of
from roweisposes_cli.report.lettering import width_of

NO_EVENT = "no event"
MOST_BARS = 120
_BAR_LENGTH, _BAR_PITCH = 190, 13
_SMALLEST_NUMBERED, _SMALLEST_NAMED = 14, 6  # sides of a matrix's cell
_MOST_PLAIN = 12  # classes in a matrix without stripes
_STRIPE = f"{GREY}0c"  # nearly transparent

Interval = Sequence[float] | None


def rate_bars(
    rates: Mapping[str, float], intervals: Mapping[str, Interval] = {}, of_mean: Interval = None
) -> Canvas:
    """A bar for each rate, lowest first, with a whisker for its interval; then the mean's."""
    canvas, names = Canvas(), sorted(rates, key=rates.__getitem__)[:MOST_BARS]
    y = 0.0
    if len(rates) > len(names):
        canvas.text(0, -_BAR_PITCH, f"The lowest {len(names)} of {len(rates):,}", colour=GREY)
    for name in names:
        _draw_bar(canvas, y, name, rates[name], intervals.get(name))
        y += _BAR_PITCH
    if of_mean:
        _draw_bar(canvas, y + 5, "mean", fmean(rates.values()), of_mean, bold=True)
        y += _BAR_PITCH + 5
    for share in (0, 0.5, 1):
        canvas.lines([(share * _BAR_LENGTH, y - rise) for rise in (5, 2)], GREY)
        canvas.text(share * _BAR_LENGTH, y + 4, percent(share, 0), "center", colour=GREY)
    return canvas


def _draw_bar(
    canvas: Canvas, y: float, name: str, rate: float, bounds: Interval, *, bold: bool = False
) -> None:
    canvas.text(-5, y, name, "right", room=NAME_ROOM, bold=bold)
    canvas.box(0, y - 4.5, _BAR_LENGTH, 9, TINT)
    canvas.box(0, y - 4.5, rate * _BAR_LENGTH, 9, SKY)
    canvas.text(_BAR_LENGTH + 34, y, percent(rate, 0), "right", bold=bold)
    if bounds and bounds[0] < bounds[1]:
        low, high = np.clip(bounds, 0, 1) * _BAR_LENGTH
        canvas.lines([(low, y), (high, y)], INK)
        canvas.lines([[(end, y - 2), (end, y + 2)] for end in (low, high)], INK)


def confusion_chart(confusion: Mapping[str, Any]) -> Canvas:
    canvas, count = Canvas(), len(confusion["labels"])
    side = min(max(16 * count, 200), 34 * count, 640)
    draw_confusion(canvas, confusion, 0, 0, side)
    draw_confusion_key(canvas, -28, side / count)
    canvas.text(side / 2, -10, "predicted", "center", colour=GREY)
    canvas.text(side + 10, side / 2, "true", "center", colour=GREY, degrees=-90)
    return canvas


def draw_confusion(
    canvas: Canvas,
    confusion: Mapping[str, Any],
    x: float,
    y: float,
    side: float,
    *,
    name_rows: bool = True,
    name_columns: bool = True,
) -> None:
    """Each row as percentages: right answers in blue, and wrong ones in orange."""
    counts = np.array(confusion["matrix"])
    shares, cell = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), side / len(counts)
    # Stripes lead the eye from a cell to its names.
    for stripe in np.arange(1, len(counts), 2) * cell if len(counts) > _MOST_PLAIN else ():
        canvas.box(x, y + stripe, side, cell, _STRIPE)
        canvas.box(x + stripe, y, cell, side, _STRIPE)
    for row, column in np.argwhere(counts):
        share, left, top = shares[row, column], x + column * cell, y + row * cell
        fill, ink = _cell_colours(share, right=row == column)
        canvas.box(left, top, cell, cell, fill)
        if cell >= _SMALLEST_NUMBERED:
            number = f"{100 * share:.0f}" if share > 0.005 else "<1"
            middle = left + cell / 2, top + cell / 2
            canvas.text(*middle, number, "center", size=min(8, 0.42 * cell), colour=ink)
    canvas.box(x, y, side, side, "none", FAINT)
    every, size = int(np.ceil(_SMALLEST_NAMED / cell)), float(np.clip(0.8 * cell, 5, 8))
    for place in range(0, len(counts), every):
        name, along = confusion["labels"][place] or NO_EVENT, (place + 0.5) * cell
        if name_rows:
            canvas.text(x - 4, y + along, name, "right", size=size, room=NAME_ROOM)
        if name_columns:
            below, slant = (x + along, y + side + 5), 45 if cell >= _SMALLEST_NUMBERED else 90
            canvas.text(*below, name, "right", size=size, room=NAME_ROOM, degrees=slant)


def draw_confusion_key(canvas: Canvas, y: float, cell: float) -> None:
    """What the shades mean, if cells of this size are too small for numbers."""
    if cell >= _SMALLEST_NUMBERED:
        return
    for x, word in ((0, "right"), (190, "wrong")):
        left = x + canvas.text(x, y, word, colour=GREY) + 5
        for step, share in enumerate((0.01, 0.1, 0.5, 1)):
            fill, ink = _cell_colours(share, right=word == "right")
            canvas.box(left + 34 * step, y - 6, 34, 12, fill)
            canvas.text(left + 34 * step + 17, y, percent(share, 0), "center", size=7, colour=ink)


def _cell_colours(share: float, *, right: bool) -> tuple[str, str]:
    # Even a single mistake must show.
    return shade(0.12 + 0.75 * share**0.7, "Blues" if right else "Oranges")


def draw_legend(canvas: Canvas, names: Sequence[str], y: float, width: float) -> None:
    """The marker of each class beside its name, in as many columns as fit."""
    column = min(max(width_of(name, 8) for name in names), NAME_ROOM) + 24
    corners = grid(len(names), max(1, int(width // column)), (column, 13))
    for number, (name, (left, top)) in enumerate(zip(names, corners, strict=True)):
        colour, marker = style_of(number)
        canvas.dots((left + 4, y + top), colour, 6, marker, edge=INK)
        canvas.text(left + 12, y + top, name, room=NAME_ROOM)
