"""Poses in the two leading directions of the subspace (Roweisposes, Figure 3)."""

import numpy as np

from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.colours import FAINT, INK, style_of
from roweisposes_cli.report.study import Study

_MOST_DOTS = 1500
_INSET = 8


def classes_of(study: Study) -> list[str]:
    """What gets a colour of its own: poses or, as phases are too many, their actions."""
    phased = study.config.poses.method == "phases"
    return list(study.recognizer.actions if phased else study.recognizer.poses)


def how_to_read(study: Study) -> str:
    if study.config.poses.method == "phases":
        return "Small marks are frames; a line joins the means of an action's phases in order."
    return "Small marks are frames and large ones the means of poses; apart is good."


def draw_embedding(
    canvas: Canvas, study: Study, legend: list[str], x: float, y: float, side: float
) -> None:
    frames, embedded = study.embedded
    names, means = classes_of(study), study.recognizer.space.means
    each = len(means) // len(names)
    points = np.vstack([embedded, means])[:, :2]
    if points.shape[1] == 1:  # two poses span only a line, so each gets a row
        points = np.column_stack([points, np.concatenate([frames.label, np.arange(len(means))])])
    # A few wild frames must not squeeze the others into a corner.
    shown = np.vstack([np.percentile(points, [0.5, 99.5], axis=0), points[len(embedded) :]])
    shares = (points - shown.min(axis=0)) / np.where(np.ptp(shown, 0) > 0, np.ptp(shown, 0), 1)
    inside = (np.abs(shares - 0.5) < 0.51).all(axis=1)[: len(embedded)]
    inside &= np.random.default_rng(0).random(len(inside)) * len(inside) < _MOST_DOTS
    placed = np.array([x + _INSET, y + side - _INSET]) + shares * (1, -1) * (side - 2 * _INSET)
    dots, centres = placed[: len(embedded)], placed[len(embedded) :].reshape(len(names), each, 2)
    canvas.box(x, y, side, side, "none", FAINT)
    styles = [style_of(legend.index(name)) for name in names]
    for number, (colour, marker) in enumerate(styles):
        canvas.dots(dots[inside & (frames.label // each == number)], colour, 2.8, marker, alpha=0.4)
    for (colour, marker), own in zip(styles, centres, strict=True):
        canvas.lines(own, colour, 1)
        canvas.dots(own, colour, 8 if each == 1 else 4.5, marker, edge=INK)
