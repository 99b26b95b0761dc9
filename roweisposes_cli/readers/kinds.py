"""Which kind of coordinates some frames hold, where only their values can tell."""

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import LARGEST_FRACTION, Coordinates
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.people import is_seen

PINNED = 0.05  # of the body's extent: how near the origin world landmarks keep the hips
SAMPLE_FRAMES = 1000


def kind_of(frames: Floats, convention: Convention, options: Options) -> Coordinates | None:
    """None if the frames show no one, and so cannot tell."""
    frames = frames[:: 1 + len(frames) // SAMPLE_FRAMES]
    frames = frames[is_seen(frames)]
    if not len(frames):
        return None
    if convention.coordinates == "metric":
        return "metric"
    extent = np.nanmax(np.abs(frames[..., :2]), axis=(1, 2))
    if convention.coordinates == "image" and _hips_are_pinned(frames, extent, convention.joints):
        return "hip-centred"
    stretched = convention.scale[0] != convention.scale[1]
    if stretched and np.median(extent) > LARGEST_FRACTION:
        raise UserError(
            "the landmarks are in pixels, and --image-size is for fractions of the image. "
            "Leave it out or, if a model remembers it, give --image-size 1x1."
        )
    return (
        "metric"
        if convention.coordinates == "image" and options.gives("units")
        else convention.coordinates
    )


def is_flat(frames: Floats) -> bool:
    """Whether z is only there to fill a column, as it is when 2D keypoints are padded."""
    return not np.nan_to_num(frames[..., 2]).any()


def _hips_are_pinned(frames: Floats, extent: Floats, joints: tuple[str, ...]) -> bool:
    if not Skeleton(joints).sources("hip_center"):
        return False
    distance = np.linalg.norm(Skeleton(joints).select(frames, ["hip_center"])[:, 0], axis=1)
    if np.isnan(distance).all():
        # The hips are out of view. The rest is above them, but below a picture's top edge.
        return bool(np.nanmedian(frames[..., 1]) > 0)
    return bool(2 * np.sum(distance < PINNED * extent) > np.isfinite(distance).sum())
