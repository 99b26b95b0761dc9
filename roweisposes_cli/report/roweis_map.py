"""The Roweis map (Roweisposes, Figure 1), and the nine places on it of Figures 2 and 3."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from roweisposes_cli.config.settings import CORNERS
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.colours import FAINT, GREY, RED, WHITE, shade
from roweisposes_cli.report.wording import score_text, title_of

Point = tuple[float, float]

_SIDE, _GAP = 270, 110
_MOST_STEPS, _MOST_NUMBERED = 21, 11  # values of r1 or r2
_SCALE = "viridis"


def roweis_map(scores: Mapping[Point, float], metric: str, best: Point) -> Canvas:
    canvas = Canvas()
    _draw_supervision(canvas)
    low, high = min(scores.values()), max(scores.values())
    shares = {point: (score - low) / (high - low or 1) for point, score in scores.items()}
    axes = [sorted(set(values)) for values in zip(*scores, strict=True)]
    x, text = _SIDE + _GAP, partial(score_text, metric)
    # Values that were drawn at random fill only a sliver of their grid.
    if max(map(len, axes)) <= _MOST_STEPS and 2 * len(scores) > len(axes[0]) * len(axes[1]):
        numbers = {point: text(score).removesuffix(" %") for point, score in scores.items()}
        _draw_cells(canvas, x, axes, shares, numbers, best)
    else:
        canvas.box(x, 0, _SIDE, _SIDE, "none", FAINT)
        for point, share in shares.items():
            place = x + point[0] * _SIDE, (1 - point[1]) * _SIDE
            if point == best:
                canvas.dots(place, RED, 14)
            canvas.dots(place, shade(share, _SCALE)[0], 9, edge=WHITE)
        _draw_axes(canvas, x, [{0: 0, 0.5: 0.5, 1: 1}] * 2)
    _draw_scale(canvas, x, title_of(metric), text(low), text(high))
    return canvas


def nine_of(points: Collection[Point]) -> dict[tuple[int, int], Point]:
    """The points nearest to the corners, the sides' middles and the centre, by row and column."""
    values = np.array(list(points))
    marks = np.linspace(values.min(axis=0), values.max(axis=0), 3)
    anchors = np.take_along_axis(values, np.abs(values - marks[:, None]).argmin(axis=1), axis=0)
    columns, rows = np.unique(anchors[:, 0]), np.unique(anchors[:, 1])[::-1]
    placed: dict[tuple[int, int], Point] = {}
    for row, column in np.ndindex(len(rows), len(columns)):
        anchor = columns[column], rows[row]
        r1, r2 = values[np.linalg.norm(values - anchor, axis=1).argmin()]
        if (np.abs(rows - r2).argmin(), np.abs(columns - r1).argmin()) == (row, column):
            placed[row, column] = (float(r1), float(r2))
    return placed


def name_of(point: Point) -> str:
    return f"r1 = {point[0]:g}, r2 = {point[1]:g}"


def _draw_supervision(canvas: Canvas) -> None:
    steps = 20
    cell = _SIDE / steps
    for column, row in np.ndindex(steps, steps):
        fill, _ = shade((column + row) / (2 * steps - 2), _SCALE)
        canvas.box(column * cell, _SIDE - (row + 1) * cell, cell, cell, fill, fill)
    for (r1, r2), name in CORNERS.items():
        x, y = 5 + r1 * (_SIDE - 10), _SIDE - 9 - r2 * (_SIDE - 18)
        _, ink = shade((r1 + r2) / 2, _SCALE)
        canvas.text(x, y, name, "right" if r1 else "left", colour=ink, bold=True)
    _draw_axes(canvas, 0, [{0: 0, 0.5: 0.5, 1: 1}] * 2)
    _draw_scale(canvas, 0, "Supervision level, (r1 + r2) / 2", "0", "1")


def _draw_cells(
    canvas: Canvas,
    x: float,
    axes: list[list[float]],
    shares: Mapping[Point, float],
    numbers: Mapping[Point, str],
    best: Point,
) -> None:
    width, height = (_SIDE / len(values) for values in axes)
    for point in shares:
        left, top = x + axes[0].index(point[0]) * width, axes[1][::-1].index(point[1]) * height
        fill, ink = shade(shares[point], _SCALE)
        canvas.box(left, top, width, height, fill, WHITE)
        if max(map(len, axes)) <= _MOST_NUMBERED:
            middle, size = (left + width / 2, top + height / 2), min(11, width / 3.4)
            canvas.text(*middle, numbers[point], "center", size=size, colour=ink)
        if point == best:
            ring = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (width, height)
            canvas.lines(ring + np.array([left, top]), RED, 2)
    ticks = [
        {value: (place + 0.5) / len(values) for place, value in enumerate(values)}
        for values in axes
    ]
    _draw_axes(canvas, x, ticks)


def _draw_axes(canvas: Canvas, x: float, ticks: list[dict[float, float]]) -> None:
    """`ticks` give, for r1 and for r2, how far along its side each value lies."""
    across, upwards = (list(each.items())[:: 1 + len(each) // 12] for each in ticks)
    for value, share in across:
        canvas.text(x + share * _SIDE, _SIDE + 10, f"{value:.3g}", "center", colour=GREY)
    for value, share in upwards:
        canvas.text(x - 6, (1 - share) * _SIDE, f"{value:.3g}", "right", colour=GREY)
    canvas.text(x + _SIDE / 2, _SIDE + 24, "r1", "center", size=10)
    canvas.text(x - 34, _SIDE / 2, "r2", "right", size=10)


def _draw_scale(canvas: Canvas, x: float, title: str, low: str, high: str) -> None:
    steps, length = 40, _SIDE - 90
    canvas.text(x + _SIDE / 2, -32, title, "center", size=10, bold=True)
    for step in range(steps):
        fill, _ = shade(step / (steps - 1), _SCALE)
        canvas.box(x + 45 + step * length / steps, -18, length / steps, 7, fill, fill)
    canvas.text(x + 41, -14.5, low, "right", colour=GREY)
    canvas.text(x + 49 + length, -14.5, high, colour=GREY)
