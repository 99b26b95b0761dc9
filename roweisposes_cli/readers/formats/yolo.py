"""The text files of Ultralytics' `save_txt`: one for each frame, with a line for each person."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import blaming, lines, number_rows
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording, of_values
from roweisposes_cli.readers.sheets.unnamed import name_by_count, name_joints

BEFORE_JOINTS = 5  # the class and the box; a score and an id may follow the joints


def read(path: Path, options: Options) -> list[Recording]:
    raise UserError("it holds one frame of YOLO's. Name the folder of numbered frames.")


def holds_one_frame(path: Path) -> bool:
    return True


def read_series(paths: Mapping[Path, int], options: Options) -> list[Recording]:
    """paths: the files of one frame each, and their numbers."""
    ordered = sorted(paths, key=paths.__getitem__)
    count = (len(next(lines(ordered[0]), "").split()) - BEFORE_JOINTS) // 3
    frames = []
    for path in ordered:
        with blaming(path, path.name):
            rows = number_rows(path, len(next(lines(path), "").split()))
            if (rows.shape[1] - BEFORE_JOINTS) // 3 != count or count < 2:
                raise UserError(
                    "its lines are not a class, a box, and x, y and a score for each joint."
                )
        frames.append(rows[:, BEFORE_JOINTS:][:, : 3 * count].reshape(len(rows), count, 3))
    joints = name_joints(name_by_count(list(map(str, range(count))), 2, options), options)
    numbers, people = np.sort(list(paths.values())), list(map(len, frames))
    times = (numbers - numbers[0]) / options.rate()
    return [of_values(np.concatenate(frames), joints, people, times, options, dims=2, up="-y")]
