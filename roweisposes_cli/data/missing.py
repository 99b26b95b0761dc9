"""Find the readings that a tracker did not really make."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats

# People centre their coordinates on one of these, so for them (0, 0, 0) is a real position.
_ORIGINS = ("hip_center", "spine", "shoulder_center", "neck")


def untracked_frames(frames: Floats) -> Bools:
    """Frames whose joints are all missing or all in one place, as all-zero frames are."""
    extent = np.fmax.reduce(frames, axis=-2) - np.fmin.reduce(frames, axis=-2)
    return np.asarray(~(extent > 0).any(axis=-1))


def missing_readings(frames: Floats, joints: Sequence[str]) -> Bools:
    """(..., n_joints): where a joint is empty, exactly zero, or in an untracked frame."""
    x = frames[..., 0]
    if is_whole(frames):
        return np.zeros(x.shape, dtype=bool)
    y, z = frames[..., 1], frames[..., 2]
    zero = (x == 0) & (y == 0) & (z == 0) & [joint not in _ORIGINS for joint in joints]
    missing: Bools = np.isnan(x + y + z) | zero
    # Only a frame whose first and last joint are not clearly apart needs the full test.
    suspect = ~(np.abs(x[..., 0] - x[..., -1]) > 0)
    missing[suspect] |= untracked_frames(frames[suspect])[..., None]
    return missing


def is_whole(frames: Floats) -> bool:
    """A quick test that most frames pass, and that none with a missing reading does."""
    apart = frames[..., 0, 0] != frames[..., -1, 0]
    return bool(frames[..., 0].all() and apart.all() and np.isfinite(frames).all())
