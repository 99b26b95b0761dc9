"""Confusion matrices and embeddings across the Roweis map (Roweisposes, Figures 2 and 3)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from roweisposes_cli.report import embedding
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.charts import draw_confusion, draw_confusion_key, draw_legend
from roweisposes_cli.report.study import Study

_SIDE, _GAP, _HEADING = 215, 12, 26

Place = tuple[int, int]  # row and column


def confusion_panels(panels: Mapping[Place, tuple[str, Sequence[Mapping[str, Any]]]]) -> Canvas:
    """Each panel has a title, and the matrices to add up in it."""
    canvas = Canvas()
    matrices = [matrix for _, own in panels.values() for matrix in own]
    labels = list(dict.fromkeys(label for matrix in matrices for label in matrix["labels"]))
    draw_confusion_key(canvas, -32, _SIDE / len(labels))
    for (row, column), (title, own) in panels.items():
        total = np.zeros((len(labels), len(labels)), dtype=int)
        for matrix in own:
            places = [labels.index(label) for label in matrix["labels"]]
            total[np.ix_(places, places)] += matrix["matrix"]
        draw_confusion(
            canvas,
            {"labels": labels, "matrix": total},
            *_titled_corner(canvas, (row, column), title),
            _SIDE,
            name_rows=not any(other[0] == row and other[1] < column for other in panels),
            name_columns=not any(other[1] == column and other[0] > row for other in panels),
        )
    return canvas


def embedding_panels(panels: Mapping[Place, tuple[str, Study]]) -> Canvas:
    canvas = Canvas()
    classes = (name for _, study in panels.values() for name in embedding.classes_of(study))
    legend = list(dict.fromkeys(classes))
    for place, (title, study) in panels.items():
        x, y = _titled_corner(canvas, place, title)
        embedding.draw_embedding(canvas, study, legend, x, y, _SIDE)
    rows, columns = np.max(list(panels), axis=0) + 1
    draw_legend(canvas, legend, rows * (_SIDE + _HEADING) - 10, max(2, columns) * (_SIDE + _GAP))
    return canvas


def _titled_corner(canvas: Canvas, place: Place, title: str) -> tuple[float, float]:
    x, y = place[1] * (_SIDE + _GAP), place[0] * (_SIDE + _HEADING)
    canvas.text(x + _SIDE / 2, y - 9, title, "center", size=9, bold=True, room=_SIDE)
    return x, y
