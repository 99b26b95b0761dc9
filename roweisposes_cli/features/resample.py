"""Give every clip the same number of frames, spent on the part where something happens."""

from functools import cache
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, medians, norms, owners, per_axis
from roweisposes_cli.data.clips import Clips

# An end is still until it has moved this share of its furthest excursion,
STILL_SHARE = 0.1
# or this many mean bone lengths (root mean square over the joints), whichever is less,
STILL_LIMIT = 0.07
# but in any case this many of the clip's usual steps, which in a still clip are its jitter.
STILL_STEPS = 1.5
STILL_SECONDS_KEPT = 0.15


class Resampled(NamedTuple):
    frames: Floats  # (n_clips, count, n_joints, 3)
    source: Ints  # (n_clips, count): the nearest frame of the clip as it was
    seconds: Floats  # (n_clips,): the time that the frames span


def resample(features: Clips, count: int, start: Floats, end: Floats) -> Resampled:
    """`count` frames of each clip, evenly spaced from its `start` to its `end` time."""
    first, last = features.offsets[:-1, None], features.offsets[1:, None] - 1
    wanted = start[:, None] + (end - start)[:, None] / max(count - 1, 1) * np.arange(count)
    # With the clips one after another on a single clock, one interpolation serves them all.
    durations = features.durations
    delay = np.cumsum(durations + 1) - durations
    clock = features.times + np.repeat(delay, features.lengths)
    rows = np.interp(wanted + delay[:, None], clock, np.arange(len(clock)))
    rows = np.minimum(np.maximum(rows, first), last)
    below = rows.astype(int)
    earlier, later = features.frames[below], features.frames[np.minimum(below + 1, last)]
    frames = earlier + (rows - below).astype(np.float32)[..., None, None] * (later - earlier)
    return Resampled(frames, np.rint(rows).astype(int) - first, end - start)


def active_spans(features: Clips) -> tuple[Floats, Floats]:
    """When each clip starts and stops moving. Sizes must be in mean bone lengths."""
    clip, first, last = owners(features.offsets), features.offsets[:-1], features.offsets[1:] - 1
    joints = features.frames.reshape(len(clip), -1) @ _adding_the_path(len(features.joints) - 1)
    steps = np.zeros(len(clip), np.float32)
    steps[1:] = norms(joints[1:] - joints[:-1])
    steps[first] = 0
    jitter = STILL_STEPS * medians(steps, features.offsets)
    limit = STILL_LIMIT * np.sqrt(joints.shape[1] / 3)

    def away_from(ends: Ints) -> Ints:
        moved = norms(joints - joints[ends[clip]])
        enough = np.minimum(STILL_SHARE * np.maximum.reduceat(moved, first), limit)
        return np.flatnonzero(moved > np.maximum(enough, jitter)[clip])

    leaves, arrives = last.copy(), first.copy()
    rows = away_from(first)
    np.minimum.at(leaves, clip[rows], rows - 1)
    rows = away_from(last)
    np.maximum.at(arrives, clip[rows], rows + 1)
    moves, durations = leaves < arrives, features.durations
    start = np.maximum(features.times[leaves] - STILL_SECONDS_KEPT, 0)
    end = np.minimum(features.times[arrives] + STILL_SECONDS_KEPT, durations)
    return np.where(moves, start, 0), np.where(moves, end, durations)


@cache
def _adding_the_path(n_joints: int) -> Floats:
    return per_axis(np.column_stack([np.eye(n_joints), np.ones(n_joints)]))
