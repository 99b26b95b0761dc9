"""Find the readings that a tracker did not really make, and fill them in."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.arrays import Bools, Floats, Ints, owners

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


def interpolate_gaps(frames: Floats, times: Floats, offsets: Ints) -> None:
    """Fill NaN joints in place: linearly in time, and with the nearest reading at a clip's ends.

    A joint that a clip never shows stays NaN.
    """
    missing = np.isnan(frames[..., 0])
    row, joint = np.nonzero(missing)
    if not len(row):
        return
    rows = np.arange(len(frames))[:, None]
    before = np.maximum.accumulate(np.where(missing, -1, rows))[row, joint]
    after = np.minimum.accumulate(np.where(missing, len(frames), rows)[::-1])[::-1][row, joint]
    clip = owners(offsets)[row]
    has_before, has_after = before >= offsets[clip], after < offsets[clip + 1]
    before = np.where(has_before, before, np.where(has_after, after, row))
    after = np.where(has_after, after, before)
    gap = times[after] - times[before]
    share = ((times[row] - times[before]) / np.where(gap > 0, gap, np.inf))[:, None]
    frames[row, joint] = (1 - share) * frames[before, joint] + share * frames[after, joint]
