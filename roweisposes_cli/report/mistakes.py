"""The section on where the recogniser goes wrong."""

import numpy as np
import pandas as pd

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.tabulate import percent
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition import training
from roweisposes_cli.report.canvas import Canvas, Size, grid
from roweisposes_cli.report.charts import NO_EVENT
from roweisposes_cli.report.colours import GREY, TINT
from roweisposes_cli.report.inputs import Inputs
from roweisposes_cli.report.page import Block, Figure, Table
from roweisposes_cli.report.sampling import evenly, sample_of
from roweisposes_cli.report.sticks import Sticks
from roweisposes_cli.report.study import Study

MOST_CLIPS_REFITTED = 20_000
_MOST_REFITS = 2
_PAIRS, _STRIPS, _FRAMES = 10, 4, 10
_CLIPS_STUDIED = 100
_CELL, _NAME_ROOM = (60, 62), 120


def confused_pairs(predictions: pd.DataFrame) -> Table:
    totals, wrong = predictions["action"].value_counts(), mistakes_in(predictions)
    pairs = wrong.groupby(["action", "predicted"]).size().nlargest(_PAIRS)
    rows = [
        [action, predicted or NO_EVENT, f"{count:,}", percent(count / totals[action], 0)]
        for (action, predicted), count in pairs.items()
    ]
    heading = ["True action", "Taken for", "Clips", "Of the action"]
    caption = f"{len(wrong):,} of {len(predictions):,} clips were wrong."
    return Table("The most confused pairs", caption, [heading, *rows], left=2)


def mistakes_in(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions[predictions["action"] != predictions["predicted"]]


def worst_mistakes(inputs: Inputs, predictions: pd.DataFrame) -> Block:
    """Each is decoded by the model that made it, which has to be trained again."""
    features = inputs.corpus.features
    refits = min(_MOST_REFITS, MOST_CLIPS_REFITTED // len(features))
    worst = mistakes_in(predictions).sort_values("confidence", ascending=False, kind="stable")
    caption = "The most confident mistakes, one of each kind"
    if inputs.folds and 0 < refits < worst["fold"].nunique():
        worst = worst[worst["fold"].isin(worst["fold"].unique()[:refits])]
        caption += ", in the folds that made the very worst"
    worst = worst.drop_duplicates(["action", "predicted"]).head(_STRIPS)
    if refits or not inputs.folds:
        studies = {fold: _study(inputs, fold, own) for fold, own in worst.groupby("fold")}
        caption += ". Under each clip are the poses that the model which tested it read there."
    else:
        studies = {}
        caption += ". They are not decoded, as training a fold of this size again takes too long."
    canvas, top, sticks = Canvas(), 0.0, Sticks.of(features)
    for mistake in worst.itertuples():
        clip = features[features.name == mistake.clip]
        title = f"{mistake.clip}  ·  confidence {percent(mistake.confidence, 0)}"
        canvas.text(-_NAME_ROOM, top, title, size=9, bold=True, room=_FRAMES * _CELL[0])
        actions = {"true": mistake.action, "taken for": mistake.predicted}
        top = _draw_strip(canvas, top + 10, clip, sticks, actions, studies.get(mistake.fold)) + 22
    return Figure("mistakes", "The worst mistakes", f"{caption} {sticks.key}", canvas)


def _study(inputs: Inputs, fold: int, mistakes: pd.DataFrame) -> Study:
    corpus, config, recognizer, folds = inputs
    among = folds[fold].train if folds else np.arange(len(corpus.features))
    if folds or recognizer is None:
        recognizer = training.fit_uncalibrated(corpus, among, config)
    # An action's phases are seen only in its own clips.
    own = np.isin(corpus.features.action[among], mistakes[["action", "predicted"]].to_numpy(str))
    among = among[own] if config.states_are_poses and own.any() else among
    return Study(recognizer, sample_of(corpus.features, _CLIPS_STUDIED, among))


def _draw_strip(
    canvas: Canvas,
    top: float,
    features: Features,
    sticks: Sticks,
    actions: dict[str, str],
    study: Study | None,
) -> float:
    """A row of the clip's frames, then one for each action. Returns where the strip ends."""
    readings, cell = {}, sticks.widened(_CELL)
    features = study.recognizer.singles(features) if study else features
    most = round(_FRAMES * _CELL[0] / cell[0])
    frames: Ints = np.arange(len(features.frames))
    for action in actions.values():
        if study and action in study.recognizer.actions:
            description = study.recognizer.features.describe(features)
            reading = study.recognizer.decode(description, 0, action)
            if len(reading[0]):  # windowing can empty a clip
                frames, *readings[action] = reading
    shown = evenly(len(frames), most)
    skeletons: list[Floats] = [features.frames[frames[shown]]]
    times = [f"{time:.1f} s" for time in features.times[frames[shown]]]
    canvas.box(0, top, len(shown) * cell[0], _CELL[1] + 14, TINT)
    corners = [_labelled_row(canvas, top, cell, [times])]
    canvas.text(-_NAME_ROOM, top + _CELL[1] / 2, "the clip", colour=GREY)
    top += _CELL[1] + 18
    for role, action in actions.items():
        canvas.text(-_NAME_ROOM, top + 8, role, colour=GREY)
        canvas.text(-_NAME_ROOM, top + 19, action, room=_NAME_ROOM - 4)
        if study and action in readings:
            symbols, states = (column[shown] for column in readings[action])
            skeletons.append(study.symbol_portraits[symbols])
            labels = [
                [f"{'phase' if study.config.states_are_poses else 'state'} {n + 1}" for n in states]
            ]
            if not study.config.states_are_poses:
                labels.append([study.symbols[symbol] for symbol in symbols])
            corners.append(_labelled_row(canvas, top, cell, labels))
            top += _CELL[1] + 4 + 9 * len(labels)
            continue
        if study:
            known = action in study.recognizer.actions
            reason = "windowing kept no frame" if known else "not among the training clips"
            canvas.text(6, top + 14, reason, colour=GREY)
        top += 26
    sticks.draw(canvas, np.concatenate(skeletons), np.concatenate(corners), cell)
    return top


def _labelled_row(canvas: Canvas, top: float, cell: Size, lines: list[list[str]]) -> Floats:
    """Write lines of labels under a row of cells, and return the cells' corners."""
    for line, labels in enumerate(lines):
        for column, label in enumerate(labels):
            x, y = (column + 0.5) * cell[0], top + _CELL[1] + 6 + 9 * line
            canvas.text(x, y, label, "center", size=7, colour=GREY, room=cell[0] - 2)
    return grid(len(lines[0]), _FRAMES, cell, top)
