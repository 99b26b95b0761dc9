"""The section on sets: where the repetitions were found, and how well they were counted."""

import numpy as np
import pandas as pd

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import counted
from roweisposes_cli.poses.candidates import away_from_rest
from roweisposes_cli.poses.shapes import Course, Tracing
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.colours import GREY, INK, RED, SKY, TINT, WHITE
from roweisposes_cli.report.page import Figure, Section

_SETS_DRAWN, _MOST_REPETITIONS = 6, 30
_WIDTH, _HEIGHT, _ROW = 660, 44, 92


def has_sets(predictions: pd.DataFrame) -> bool:
    """Whether any tested clip holds several repetitions, by its count or as they were found."""
    return bool((predictions.filter(["repetitions", "count"]).astype(float) > 1).any(axis=None))


def sets_section(features: Features, predictions: pd.DataFrame) -> Section:
    """Sets of different actions, of which up to half are the worst miscounts."""
    given = predictions["count"].astype(float)
    table = predictions.assign(given=given, miss=(predictions["repetitions"] - given).abs())
    sets = table[(table["repetitions"] > 1) | (given > 1)]
    wrong = sets[sets["miss"] > 0].nlargest(_SETS_DRAWN // 2, "miss")
    others = sets[~(sets["miss"] > 0)].drop_duplicates("action").head(_SETS_DRAWN - len(wrong))
    canvas = Canvas()
    for row, each in enumerate(pd.concat([others, wrong]).itertuples()):
        title = f"{each.clip}  ·  {each.predicted}, {counted(each.repetitions, 'repetition')}"
        width = canvas.text(0, row * _ROW - 9, title, size=9, bold=True, room=_WIDTH - 90)
        if each.miss > 0:
            canvas.text(width + 8, row * _ROW - 9, f"but the count is {each.given:.0f}", colour=RED)
        _draw_set(canvas, row * _ROW, features[features.name == each.clip], np.stack(each.spans))
    caption = "Each band is a repetition, and the line is how far the pose is from rest."
    caption += " The worst miscounts come last." if len(wrong) else ""
    return Section("Repetitions", [Figure("repetitions", "Sets of repetitions", caption, canvas)])


def _draw_set(canvas: Canvas, top: float, clip: Features, spans: Floats) -> None:
    """Of a long set, only the start."""
    course, duration = Course.of(clip, np.array([0]), Tracing(), glance=False), clip.durations[0]
    end = spans[_MOST_REPETITIONS, 0] if len(spans) > _MOST_REPETITIONS else duration
    times, scale = clip.times[course.frames], _WIDTH / max(end, 1e-3)
    canvas.box(0, top, _WIDTH, _HEIGHT, TINT)
    for number, (left, right) in enumerate(scale * spans[:_MOST_REPETITIONS], 1):
        canvas.box(left, top, right - left, _HEIGHT, SKY, WHITE)
        canvas.text((left + right) / 2, top + _HEIGHT + 7, str(number), "center", size=7)
    away = away_from_rest(course.points[times <= end])
    heights = top + _HEIGHT - 3 - (_HEIGHT - 6) * away / max(away.max(), 1e-9)
    canvas.lines(np.column_stack([scale * times[times <= end], heights]), INK)
    seconds = f"{end:,.0f} s" + (f" of {duration:,.0f}" if end < duration else "")
    canvas.text(_WIDTH + 4, top + _HEIGHT - 4, seconds, size=7, colour=GREY)
