"""Landmarks from videos and cameras, written as the table that MediaPipe's users write.

The table format reads it back to the same numbers.
"""

import csv
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Floats, Texts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.tabulate import not_a_formula
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.video.landmarks import JOINTS

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".json")
_VALUES = ("x", "y", "z", "visibility")
HEADER = ["time_s", *(f"{joint}_{each}" for joint in native_names("mediapipe") for each in _VALUES)]


def check_name(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise UserError(f"Landmarks are written as CSV, so {path} must end in .csv.")


def cells(time: float, frame: Floats, confidence: Floats) -> list[str]:
    """One row for `HEADER`, from a (33, 3) frame in our axes and its (33,) confidences."""
    values = np.column_stack([frame * (1, -1, -1), confidence]).astype(np.float32)
    return [str(time), *np.where(np.isnan(values), "", values.astype(str)).ravel().tolist()]


def write_table(clips: Clips, path: Path) -> None:
    if clips.joints != JOINTS or clips.coordinates != "hip-centred" or clips.confidence is None:
        raise UserError("Only landmarks from videos are written as a table. Name a .npz file.")
    given = {"clip": clips.name, "subject": clips.subject, "trial": clips.trial, **clips.labels}
    labels = {name: texts for name, texts in given.items() if any(texts)}
    with (
        artifacts.replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow([*map(not_a_formula, labels), "action", *HEADER])
        for place, clip in enumerate(clips):
            own = [not_a_formula(texts[place]) for texts in labels.values()]
            scores = clips.confidence[clips.rows(place)]
            rows: Iterator[list[str]] = map(cells, clip.times.tolist(), clip.frames, scores)
            for action, row in zip(_action_of_frames(clip), rows, strict=True):
                writer.writerow([*own, not_a_formula(action), *row])


def _action_of_frames(clip: Clips) -> Texts:
    actions = np.full(len(clip.times), clip.action[0], dtype=object)
    if clip.spans is not None:
        for action, start, end in zip(*clip.spans[1:], strict=True):
            actions[(start <= clip.times) & (clip.times <= end)] = action
        if [action for action, _ in groupby(actions) if action] != clip.spans.action.tolist():
            raise UserError(
                f"Spans of {clip.name[0]} overlap, or repeat an action without a pause, which an "
                "action column cannot show. Name a .npz file."
            )
    return actions
