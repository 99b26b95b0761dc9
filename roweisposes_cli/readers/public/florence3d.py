"""Florence 3D Actions (Seidenari and others, 2013): one text file, one line a frame."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import number_rows
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.recording import Recording

FLORENCE3D = DataSet(
    "Florence 3D",
    skeleton="openni",
    units="mm",
    fps=15,  # not stated; a clip has 19 frames on average
    actions=names(
        "wave, drink, answer phone, clap, tight lace, sit down, stand up, read watch, bow"
    ),
)


def read(path: Path, options: Options) -> list[Recording]:
    dataset = replace(FLORENCE3D, fps=options.use("fps") or FLORENCE3D.fps)
    rows = number_rows(path, 3 + 15 * 3)
    if not np.isfinite(rows[:, :3]).all():
        raise UserError("a line does not start with its clip, subject and action numbers.")
    clips: list[Recording] = []
    for run in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1):
        subject, action = int(run[0, 1]), int(run[0, 2])
        trial = 1 + sum(clip.rank[::2] == (subject, action) for clip in clips)
        clips.append(dataset.clip(run[:, 3:], subject, trial, action))
    return clips
