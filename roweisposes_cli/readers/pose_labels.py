"""Poses of single frames, from a table or from the authors' state.mat."""

from os import PathLike
from pathlib import Path

import numpy as np

from roweisposes_cli.clips import Clips, PoseLabels
from roweisposes_cli.errors import UserError
from roweisposes_cli.readers.datasets.authors import read_state
from roweisposes_cli.readers.files import blaming


def read_pose_labels(path: str | PathLike[str], clips: Clips) -> PoseLabels:
    path = Path(path)
    with blaming(path):
        rows = list(read_state(path, clips))
        if not rows:
            raise UserError("no row has a pose. Fill in the pose column.")
        lengths = clips.lengths
        for place, clip, frame, _ in rows:
            if not 0 <= frame < lengths[clip]:
                raise UserError(
                    f"{place}: frame {frame} is outside {clips.name[clip]}, whose frames are 0 to "
                    f"{lengths[clip] - 1}. Check that the labels were made for these clips."
                )
    _, clip_of, frames, poses = zip(*rows, strict=True)
    return PoseLabels(np.array(clip_of), np.array(frames), np.array(poses))
