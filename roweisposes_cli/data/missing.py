"""Find the readings that a tracker did not really make."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, norms
from roweisposes_cli.data.anatomy import HIPS

# The joints that people most often centre their coordinates on.
USUAL_ORIGINS = ("hip_center", "spine", "shoulder_center", "neck", "head", "wrist")
# How far a point can lie from its nearest neighbour, as a share of the other points' extent.
WIDEST_GAP = 0.35


def extents(frames: Floats) -> Floats:
    """(...,): the diagonal of the box around (..., joints, axes) points; NaN if none is seen."""
    return norms(np.fmax.reduce(frames, axis=-2) - np.fmin.reduce(frames, axis=-2))


def untracked_frames(frames: Floats) -> Bools:
    """Frames whose joints are all missing or all in one place, as all-zero frames are."""
    return np.asarray(~(extents(frames) > 0))


def missing_readings(frames: Floats, joints: Sequence[str]) -> Bools:
    """(..., n_joints): where one person's (..., n_joints, 3) frames hold no real position.

    That is where a joint is empty, in an untracked frame, or exactly zero without being the
    joint that the frame is centred on. Each frame is judged on its own.
    """
    x = frames[..., 0]
    if is_whole(frames):
        return np.zeros(x.shape, dtype=bool)
    y, z = frames[..., 1], frames[..., 2]
    zero = (x == 0) & (y == 0) & (z == 0)
    missing: Bools = np.isnan(x + y + z)
    if (some := zero.any(axis=-1)).any():
        missing[some] |= zero[some] & ~_origins(frames[some], zero[some], joints)
    # Only a frame whose first and last joint are not clearly apart needs the full test.
    suspect = ~(np.abs(x[..., 0] - x[..., -1]) > 0)
    missing[suspect] |= untracked_frames(frames[suspect])[..., None]
    return missing


def is_whole(frames: Floats) -> bool:
    """A quick test that most frames pass, and that none with a missing reading does."""
    apart = frames[..., 0, 0] != frames[..., -1, 0]
    return bool(frames[..., 0].all() and apart.all() and np.isfinite(frames).all())


def _origins(frames: Floats, zero: Bools, joints: Sequence[str]) -> Bools:
    """Which of the (frames, joints) zeros are positions: the origin must lie on the body."""
    others = np.where(zero[..., None], np.nan, frames)
    distances = norms(others)
    count = np.isfinite(distances).sum(axis=1)
    # Joint by joint, since NumPy reduces a leading axis many times faster than a middle one.
    extent = extents(np.ascontiguousarray(others.swapaxes(0, 1)).swapaxes(0, 1))
    gap = np.maximum(WIDEST_GAP, 2 / np.sqrt(np.maximum(count, 1)))  # few points lie far apart
    on_body = (np.fmin.reduce(distances, axis=1) <= gap * extent) | (count == 1)
    alone = zero.sum(axis=1) == 1
    if set(HIPS) <= set(joints):  # the origin may lie between them instead
        left, right = (frames[:, joints.index(hip)] for hip in HIPS)
        alone &= ~(norms(left + right) < norms(left - right) / 4)
    usual = np.array([joint in USUAL_ORIGINS for joint in joints])
    return np.asarray(on_body[:, None] & (usual | alone[:, None]))
