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
    values: Floats, joints: Sequence[str], options: Options, *, called_z: bool = False
) -> int:
    """2 or 3, for (poses, joints, values). `called_z` settles a doubt in favour of depth."""
    if values.shape[2] == 2:
        return 2
    if dims := options.use("dims"):
        return int(dims)
    points = values[:: 1 + len(values) // SAMPLE_POSES, :, :3].reshape(-1, 3)
    points = points[np.isfinite(points).all(axis=1) & (points[:, 0] != points[:, 1])]
    plane, third = points[:, :2], points[:, 2]
    if not len(third) or third.min() < 0 or third.max() > HIGHEST_SCORE:
        return 3
    names = our_names(joints)
    is_mediapipe = "left_mouth" in names
    is_from_2d_tracker = {"nose", "left_ear"} <= set(names) and not is_mediapipe
    if called_z and not (is_from_2d_tracker and third.any()):
        return 3
    if np.median(plane) > FEWEST_PIXELS:
        is_score, may_be_score = third.max() <= HIGHEST_FLAG, True
    else:
        is_flag = bool(np.isin(third, (0, 1, 2)).all())
        in_range = np.abs(plane).max() < 2 and (third.max() < 1.25 or is_flag)
        may_be_score = in_range and np.median(third) > USUAL_SCORE
        is_score = in_range and (is_flag or is_from_2d_tracker or (is_mediapipe and may_be_score))
        is_score &= is_from_2d_tracker or third.any()
    if may_be_score and not is_score and not called_z:
        raise UserError(
            f"the third value of its joints runs from {third.min():.2g} to {third.max():.2g}, so "
            "it may be a score or a depth. Give --dims 2 for a score, or --dims 3 for a depth."
        )
    return 2 if is_score else 3


def with_score(values: Floats, dims: int) -> Floats:
    """(poses, joints, values) cut to the coordinates, and the next value if it is a score."""
    after = values[..., dims : dims + 1]
    is_score = not ((after < -1) | (after > HIGHEST_SCORE)).any()
    return values[..., : dims + is_score]
