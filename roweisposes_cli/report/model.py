"""The section on what the model learned."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import counted
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.report import embedding, hmms
from roweisposes_cli.report.canvas import Canvas, grid
from roweisposes_cli.report.charts import draw_legend
from roweisposes_cli.report.colours import GREY
from roweisposes_cli.report.inputs import Inputs
from roweisposes_cli.report.page import Block, Figure, Section
from roweisposes_cli.report.sampling import sample_of, well_tracked
from roweisposes_cli.report.study import Study

_MOST_CLIPS_FITTED = 3000
_CLIPS_STUDIED = 400
_POSES_IN_A_ROW, _DIRECTIONS = 5, 5
_DEVIATIONS = np.arange(-2, 3)
_CELL = (66, 80)
_EMBEDDING_SIDE = 340


def model_section(inputs: Inputs) -> Section:
    corpus, config, recognizer, folds = inputs
    which = "trained on all clips" if folds else "that was scored, as it sees the new clips"
    if recognizer is None:
        fitted = Corpus(sample_of(corpus.features, _MOST_CLIPS_FITTED))
        recognizer = training.fit_uncalibrated(fitted, np.arange(len(fitted.features)), config)
        which = f"that this config learns from {counted(len(fitted.features), 'clip')}"
    study = Study(recognizer, sample_of(corpus.features, _CLIPS_STUDIED))
    blocks: list[Block] = [f"These figures show the model {which}. {study.sticks.key}"]
    if len(study.posed.clip):
        blocks += [*_poses_and_hmms(study), _embedding(study), _eigenposes(study)]
    else:
        blocks = ["There is nothing to draw, as the model knows none of these clips' actions."]
    return Section("What the model learned", blocks)


def _poses_and_hmms(study: Study) -> list[Figure]:
    poses = list(study.recognizer.poses)
    if study.config.states_are_poses:
        caption = (
            "An HMM walks through its action's phases from left to right, at any pace. "
            "The longer the bar, the more of a clip is spent in that phase."
        )
        return [Figure("hmms", "Each action's poses and HMM", caption, hmms.phase_chains(study))]
    caption = f"A typical skeleton of each pose, {study.sticks.views_in_words}."
    figures = [Figure("poses", "Poses", caption, _gallery(study, study.pose_portraits, poses))]
    if study.symbols != poses:
        words = _gallery(study, study.symbol_portraits, study.symbols)
        figures.append(Figure("words", "Words", "The clusters that the HMMs read.", words))
    caption = (
        "States run from left to right. Each shows the chance that a clip starts in it and that "
        "it lasts another step, and what it most often emits."
    )
    return [
        *figures,
        Figure("hmms", "Each action's HMM", caption, hmms.symbol_chains(study)),
    ]


def _gallery(study: Study, portraits: Floats, names: Sequence[str]) -> Canvas:
    canvas, sticks = Canvas(), study.sticks
    cell = sticks.widened(_CELL)
    width = 2 * _CELL[0] + 16
    corners = grid(len(names), _POSES_IN_A_ROW, (width, _CELL[1] + 26))
    for name, (x, y) in zip(names, corners, strict=True):
        middle = x + len(sticks.views) * cell[0] / 2
        canvas.text(middle, y + _CELL[1] + 8, name, "center", room=width - 6)
    sticks.draw_in_full(canvas, portraits, corners, cell)
    return canvas


def _embedding(study: Study) -> Figure:
    canvas, side, legend = Canvas(), _EMBEDDING_SIDE, embedding.classes_of(study)
    embedding.draw_embedding(canvas, study, legend, 0, 0, side)
    canvas.text(side / 2, side + 9, "direction 1", "center", colour=GREY)
    upwards = "direction 2" if study.embedded[1].shape[1] > 1 else "pose"
    canvas.text(-9, side / 2, upwards, "center", colour=GREY, degrees=90)
    draw_legend(canvas, legend, side + 26, side + 50)
    return Figure("embedding", "The pose subspace", embedding.how_to_read(study), canvas)


def _eigenposes(study: Study) -> Figure:
    frames, embedded = study.embedded
    joints = study.joints(frames)
    kept = well_tracked(joints)  # a few wild frames would rule the regression
    joints, leading = joints[kept], embedded[kept, :_DIRECTIONS].astype(float)
    spread, mean = leading.std(axis=0), joints.mean(axis=0)
    scores = (leading - leading.mean(axis=0)) / np.where(spread > 0, spread, 1)
    # Features need not be linear in the joints, so a direction's look is found by regression.
    slopes = np.linalg.lstsq(scores, (joints - mean).reshape(len(joints), -1))[0]
    moved = mean + (slopes[:, None] * _DEVIATIONS[:, None]).reshape(-1, *mean.shape)
    canvas, cell = Canvas(), study.sticks.widened(_CELL)
    study.sticks.draw(canvas, moved, grid(len(moved), len(_DEVIATIONS), cell), cell, behind=mean)
    for row in range(len(slopes)):
        canvas.text(-4, (row + 0.5) * _CELL[1], str(row + 1), "right", bold=True)
    for column, steps in enumerate(_DEVIATIONS):
        heading = f"{steps:+d} s.d." if steps else "mean"
        canvas.text((column + 0.5) * cell[0], -6, heading, "center", colour=GREY)
    caption = "How the mean skeleton (grey) changes along each leading direction of the subspace."
    return Figure("eigenposes", "Eigenposes", caption, canvas)
