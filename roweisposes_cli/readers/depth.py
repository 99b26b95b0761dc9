"""Whether the third value of a joint is its depth or its score."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.aliases import our_names
from roweisposes_cli.readers.options import Options

SAMPLE_POSES = 500
FEWEST_PIXELS = 10
HIGHEST_FLAG, HIGHEST_SCORE = 2, 6  # COCO's flag for "visible", and AlphaPose's top score
USUAL_SCORE = 0.6  # the median score lies above this; a median depth scaled to 0..1 hardly does


def dimensions(
    values: Floats, joints: Sequence[str], options: Options, *, is_named_z: bool = False
) -> int:
    """2 or 3, for (poses, joints, values). `is_named_z` settles a doubt in favour of depth."""
    if values.shape[2] == 2:
        return 2
    if dims := options.use("dims"):
        return int(dims)
    points = values[:: 1 + len(values) // SAMPLE_POSES, :, :3].reshape(-1, 3)
    points = points[np.isfinite(points).all(axis=1) & (points[:, 0] != points[:, 1])]
    plane, third = points[:, :2], points[:, 2]
    if not len(third) or third.min() < 0 or third.max() > HIGHEST_SCORE:
        return 3
    names = set(our_names(joints))
    is_mediapipe = "left_mouth" in names
    is_2d_tracker = {"nose", "left_ear"} <= names and not is_mediapipe
    if is_named_z and not (is_2d_tracker and third.any()):
        return 3
    if np.median(plane) > FEWEST_PIXELS:  # no depth is this small beside pixels
        if third.max() <= HIGHEST_FLAG:
            return 2
    else:
        is_flag = np.isin(third, (0, 1, 2)).all()
        if np.abs(plane).max() >= 2 or not (is_flag or third.max() < 1.25):  # no image fractions
            return 3
        is_high = np.median(third) > USUAL_SCORE
        if is_2d_tracker or (is_flag and third.any()) or (is_mediapipe and is_high):
            return 2
        if not is_high:
            return 3
    if is_named_z:
        return 3
    raise UserError(
        f"the third value of its joints runs from {third.min():.2g} to {third.max():.2g}, so "
        "it may be a score or a depth. Give --dims 2 for a score, or --dims 3 for a depth."
    )


def with_score(values: Floats, dims: int) -> Floats:
    """(poses, joints, values) cut to the coordinates, and the next value if it is a score."""
    after = values[..., dims : dims + 1]
    is_score = not ((after < -1) | (after > HIGHEST_SCORE)).any()
    return values[..., : dims + is_score]
