"""Windowing: drop the frames between poses, but never a whole window of them."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints


def kept_frames(
    distances: Floats,
    offsets: Ints,
    threshold: float,
    length: int,
    widening: float,
    most_widenings: float = np.inf,
) -> Bools:
    """Which frames stay (Fisherposes, algorithm 1), given each one's distance to its pose.

    A window slides by one frame. Of its frames after the last one kept, it keeps those that
    need the threshold widened the fewest times, or none if that is over `most_widenings`.
    """
    widenings = np.maximum(0, np.ceil((distances - threshold) / widening))
    kept = np.zeros(len(distances), dtype=bool)
    starts, lengths = offsets[:-1], np.diff(offsets)
    last_kept = np.full(len(starts), -1)
    # A clip's last window is the first that runs past its end.
    windows = np.maximum(1, lengths - length + 2)
    for first in range(windows.max()):
        clips = np.flatnonzero(first < windows)
        frames = np.arange(first, first + length)
        candidate = (frames > last_kept[clips, None]) & (frames < lengths[clips, None])
        rows = np.where(candidate, starts[clips, None] + frames, 0)
        needed = np.where(candidate, widenings[rows], np.inf)
        keep = candidate & (needed <= np.minimum(needed.min(axis=1, keepdims=True), most_widenings))
        kept[rows[keep]] = True
        last_kept[clips] = np.where(keep, frames, last_kept[clips, None]).max(axis=1)
    return kept
