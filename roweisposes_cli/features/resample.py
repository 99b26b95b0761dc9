"""Give every clip the same number of frames, spent on the part where something happens."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, norms, owners
from roweisposes_cli.clips import Clips

# An end is still until it has moved this share of its furthest excursion,
STILL_SHARE = 0.1
# or this many mean bone lengths (root mean square over the joints), whichever is less.
STILL_LIMIT = 0.07
STILL_SECONDS_KEPT = 0.15
# Each new frame is the mean of this many evenly spaced readings, which damps jitter.
READINGS = 3


class Resampled(NamedTuple):
    frames: Floats  # (n_clips, count, n_joints, 3)
    source: Ints  # (n_clips, count): the nearest frame of the clip as it was
    seconds: Floats  # (n_clips,): the time that the frames span


def resample(features: Clips, count: int, start: Floats, end: Floats) -> Resampled:
    """`count` frames of each clip, evenly spaced from its `start` to its `end` time."""
    clip, first, last = owners(features.offsets), features.offsets[:-1], features.offsets[1:] - 1
    wanted = start[:, None] + (end - start)[:, None] * np.linspace(0, 1, count * READINGS)
    # With the clips one after another on a single clock, one interpolation serves them all.
    delay = np.cumsum(features.durations + 1) - features.durations
    rows = np.interp(wanted + delay[:, None], features.times + delay[clip], np.arange(len(clip)))
    rows = np.clip(rows, first[:, None], last[:, None]).reshape(len(features), count, READINGS)
    below, above = rows.astype(int), np.ceil(rows).astype(int)
    share = ((rows - below) / READINGS).astype(np.float32)
    weights = np.concatenate([np.float32(1 / READINGS) - share, share], axis=-1)[:, :, None]
    flat = features.frames.reshape(len(clip), -1)
    frames = weights @ flat[np.concatenate([below, above], axis=-1)]
    source = np.rint(rows[..., READINGS // 2]).astype(int) - first[:, None]
    return Resampled(frames.reshape(len(features), count, -1, 3), source, end - start)


def active_spans(features: Clips) -> tuple[Floats, Floats]:
    """When each clip starts and stops moving. Sizes must be in mean bone lengths."""
    clip, first, last = owners(features.offsets), features.offsets[:-1], features.offsets[1:] - 1
    joints = (features.frames[:, :-1] + features.frames[:, -1:]).reshape(len(clip), -1)
    limit = STILL_LIMIT * np.sqrt(joints.shape[1] / 3)

    def away_from(ends: Ints) -> Ints:
        moved = norms(joints - joints[ends][clip])
        enough = np.minimum(STILL_SHARE * np.maximum.reduceat(moved, first), limit)
        return np.flatnonzero(moved > enough[clip])

    leaves, arrives = last.copy(), first.copy()
    rows = away_from(first)
    np.minimum.at(leaves, clip[rows], rows - 1)
    rows = away_from(last)
    np.maximum.at(arrives, clip[rows], rows + 1)
    moves = leaves < arrives
    start = np.maximum(features.times[leaves] - STILL_SECONDS_KEPT, 0)
    end = np.minimum(features.times[arrives] + STILL_SECONDS_KEPT, features.durations)
    return np.where(moves, start, 0), np.where(moves, end, features.durations)
