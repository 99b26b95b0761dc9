"""A clip as a whole: statistics of its frames, which a frame-by-frame HMM cannot see."""

from functools import partial

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, second_moment
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.labels import numbered
from roweisposes_cli.subspace.regression import Regression

STATISTICS = 5


def summaries(description: Description) -> Floats:
    """(n_clips, STATISTICS * n_features), computed once for all folds."""
    return description.memo.get("summaries", lambda: _summarise(description.by_clip))


def regression(description: Description, clips: Ints) -> Regression:
    """From the summaries of some clips to their actions. A sweep's cells share it."""
    vectors, (_, action) = summaries(description), numbered(description.clips.action[clips])
    moment = partial(
        description.sum_by_groups, "summary moment", clips, partial(second_moment, vectors)
    )
    fit = partial(Regression.fit, vectors, clips, action, moment)
    return description.memo.get(("regression", clips.tobytes()), fit)


def trends(frames: int) -> Floats:
    """(3, frames): the filters that give a course's mean and its two slowest cosine trends."""
    phases = np.pi * (np.arange(frames) + 0.5) / frames
    return np.asarray(np.cos(np.outer(range(3), phases)) / frames, np.float32)


def _summarise(clips: Floats) -> Floats:
    """Each feature's mean, its two slowest cosine trends, its spread and its mean step."""
    count, frames, width = clips.shape
    filters = trends(frames)
    statistics = np.zeros((count, STATISTICS, width), np.float32)
    for block in blocks(count, 8):
        some, own = clips[block], statistics[block]
        np.matmul(filters, some, out=own[:, :3])
        offsets = some - own[:, :1]
        np.sqrt(filters[0] @ np.square(offsets, out=offsets), out=own[:, 3])
        steps = np.subtract(some[:, 1:], some[:, :-1], out=offsets[:, 1:])
        own[:, 4] = filters[0, 1:] @ np.abs(steps, out=steps)
    return statistics.reshape(count, -1)
