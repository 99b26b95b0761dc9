"""Fill in the readings that a tracker did not make."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, owners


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
