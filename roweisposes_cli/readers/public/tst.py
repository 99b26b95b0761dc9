"""TST Fall Detection v2 (Gasparrini and others, 2015), as it is downloaded."""

import re
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import number_rows
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.recording import Recording

TST = DataSet(
    "TST",
    skeleton="kinect-v2",
    units="mm",
    fps=30,
    actions=names("sit, grasp, walk, lay, front, back, side, EndUpSit"),
    poses=names("stand, crouch, lay back, lay front, lay side, bend, sit, sit on ground"),
)
SLOTS, JOINTS = 6, 25
_FOLDERS = rf"/data(\d+)/(?:adl|fall)/({'|'.join(TST.actions).lower()})/(\d+)/body/[^/]+$"


def read(path: Path, options: Options) -> list[Recording]:
    rows = number_rows(path, 5)  # x, y, z, tracking state, player
    if len(rows) % (SLOTS * JOINTS):
        raise UserError(
            f"its {len(rows):,} rows are not whole frames of {SLOTS * JOINTS}. It is cut off."
        )
    bodies = rows[:, :3].reshape(-1, SLOTS, JOINTS, 3)
    # Follow the slot that is filled most often, and another only while that one is empty.
    filled = bodies.any(axis=(2, 3))
    points = bodies[np.arange(len(bodies)), (filled * filled.sum(axis=0)).argmax(axis=1)]
    if not (match := re.search(_FOLDERS, path.absolute().as_posix().lower())):
        return [TST.recording(points)]
    action = [action.lower() for action in TST.actions].index(match[2]) + 1
    return [TST.clip(points, int(match[1]), int(match[3]), action)]
