"""The skeletons of UTD-MHAD (Chen, Jafari and Kehtarnavaz, 2015)."""

from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import matlab_array
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.recording import Recording

UTD_MHAD = DataSet(
    "UTD-MHAD",
    skeleton="utd-mhad",
    units="m",
    fps=30,
    actions=names(
        "swipe left, swipe right, wave, clap, throw, arm cross, basketball shoot, draw x, "
        "draw circle clockwise, draw circle counter-clockwise, draw triangle, bowling, boxing, "
        "baseball swing, tennis swing, arm curl, tennis serve, push, knock, catch, "
        "pick up and throw, jog, walk, sit to stand, stand to sit, lunge, squat"
    ),
)


def read(path: Path, options: Options) -> list[Recording]:
    points = np.atleast_3d(matlab_array(path, "d_skel"))
    if points.shape[:-1] != (20, 3):
        raise UserError(f"d_skel is {points.shape}, not (20, 3, frames). Check --format.")
    return [UTD_MHAD.clip_of_file(points.transpose(2, 0, 1), path)]
