"""How a sweep's score depends on each of its settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from roweisposes_cli.report.canvas import NAME_ROOM, Canvas
from roweisposes_cli.report.colours import BLUE, FAINT, GREY
from roweisposes_cli.report.wording import score_text, setting_text

_WIDTH, _PITCH = 280, 14
_MOST_VALUES, _RANGES = 12, 6


def effects_chart(ranking: Sequence[Mapping[str, Any]], keys: Sequence[str], metric: str) -> Canvas:
    """A row for each value of each key, with a dot for every candidate; `ranking` is best first."""
    canvas, y = Canvas(), 0
    scores = np.array([candidate[metric] for candidate in ranking])
    xs = (scores - scores.min()) / (np.ptp(scores) or 1) * _WIDTH
    for key in keys:
        canvas.text(-8, y, key, "right", bold=True)
        for label, own in _rows([candidate["settings"][key] for candidate in ranking]).items():
            y += _PITCH
            canvas.text(-8, y, label, "right", room=NAME_ROOM)
            canvas.lines([(0, y), (_WIDTH, y)], FAINT, 0.6)
            canvas.dots([(x, y) for x in xs[own]], GREY, 4, alpha=0.5)
            canvas.dots((xs[min(own)], y), BLUE, 7)
            canvas.text(_WIDTH + 46, y, score_text(metric, scores[min(own)]), "right")
        y += _PITCH + 6
    canvas.text(0, y - 6, score_text(metric, scores.min()), colour=GREY)
    canvas.text(_WIDTH, y - 6, score_text(metric, scores.max()), "right", colour=GREY)
    return canvas


def _rows(values: Sequence[Any]) -> dict[str, list[int]]:
    """The places of each value or, if there are many numbers, of each range of them."""
    numeric = all(isinstance(value, int | float) for value in values)
    order = sorted(range(len(values)), key=values.__getitem__) if numeric else range(len(values))
    rows: dict[str, list[int]] = {}
    for place in order:
        rows.setdefault(setting_text(values[place]), []).append(place)
    if not numeric or len(rows) <= _MOST_VALUES:
        return rows
    texts = list(rows)
    return {
        f"{part[0]} to {part[-1]}": [place for text in part for place in rows[text]]
        for part in np.array_split(texts, _RANGES)
    }
