"""The shape of a movement, whatever its tempo, size and posture."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, norms, offsets_of, owners, ranges
from roweisposes_cli.preprocess.features import Features

MOMENTS = 16  # at which a piece is looked at
FEWEST_ROWS = 20  # of a clip's course
PIECES_AT_ONCE = 256
# A clip has lost its beginning if it ends this far from its start, beside the furthest it gets.
OPEN_GAP = 0.4
LOST_SHARE = 0.3  # of a clip's duration is what going that furthest way would have taken


class Tracing(NamedTuple):
    """How clips are traced and cut. Lengths are in body sizes."""

    glance_rate: float = 7  # rows a second, for a first look at every clip
    rate: float = 30  # and for clips that may be sets
    # Each row is averaged with those this many seconds around it, and more to find turning points.
    smoothing: float = 0.04
    turn_smoothing: float = 0.07
    by_motion: float = 0.9  # how far a piece's moments are spaced by motion and not by time
    trends: int = 6  # a shape is so many of the slowest cosine components of each coordinate
    cyclic_legs: float = 2.6  # a clip with fewer cannot hold two cycles: see `Glance`
    swing: float = 0.12  # a turning point stands out by this share of the clip's range,
    least_swing: float = 0.12  # and by this length, so that a held posture has none
    reach: int = 14  # a repetition passes fewer turning points than this
    # A turning point is this much less apt for a cut if the clip does not pause there,
    haste_cost: float = 0.5
    unrest_cost: float = 0.15  # and if it is the furthest from rest
    # At a clip's start or end, a piece with this share of a repetition's movement is a whole one,
    whole_share: float = 0.7
    counted_share: float = 0.33  # and with this share it is still counted


class Course(NamedTuple):
    """Clips at evenly spaced frames, end to end."""

    tracing: Tracing
    points: Floats  # (n_rows, 3 * (n_joints + 1)): the joints, then the root's path
    frames: Ints  # (n_rows,): each row's frame, counted in its clip
    offsets: Ints  # (n_clips + 1,)
    progress: Floats  # (n_rows,): grows by 1 a row on average, and faster where there is motion

    @classmethod
    def of(cls, features: Features, clips: Ints, tracing: Tracing, *, glance: bool) -> Self:
        lengths, rate = features.lengths[clips], tracing.glance_rate if glance else tracing.rate
        wanted = np.maximum(np.rint(features.durations[clips] * rate) + 1, FEWEST_ROWS)
        counts = np.minimum(wanted, lengths).astype(int)
        offsets, stride = offsets_of(counts), (lengths - 1) / np.maximum(counts - 1, 1)
        frames = np.rint(ranges(0 * counts, counts) * stride.repeat(counts)).astype(int)
        rows = features.offsets[clips].repeat(counts) + frames
        # Where a body goes says nothing of its cycles, but a lone hand's way may be all there is.
        path = features.path[rows] * np.array([0, 1, 0] if features.rig.facing else 1, np.float32)
        points = np.hstack([features.frames.take(rows, axis=0).reshape(len(rows), -1), path])
        if not glance:
            points = smoothed(points, features.durations[clips].sum(), tracing.smoothing)
        steps = np.append(0, norms(points[1:] - points[:-1]))
        steps[offsets[:-1]] = 0
        usual = np.add.reduceat(steps, offsets[:-1]) / counts + 1e-9
        shares = tracing.by_motion * steps / usual.repeat(counts) + 1 - tracing.by_motion
        return cls(tracing, points, frames, offsets, shares.cumsum())

    def shapes(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """The shapes of the pieces between two values of `progress`, and their sizes.

        Returns (n_pieces, trends * 3 * (n_joints + 1)) and (n_pieces,). The product of two
        shapes is 1 for the same movement, and near 0 for half of it or for two in a row. A shape
        is shorter than 1 as far as its piece moves faster than the trends can follow.
        """
        moments = (np.arange(MOMENTS) + 0.5) / MOMENTS
        trends = np.arange(1, self.tracing.trends + 1)
        mean = np.full((1, MOMENTS), 1 / MOMENTS, np.float32)
        cosines = (np.sqrt(2) * np.cos(np.pi * np.outer(trends, moments)) * mean).astype(np.float32)
        wanted = starts[:, None] + (ends - starts)[:, None] * moments
        rows = np.rint(np.interp(wanted, self.progress, np.arange(len(self.progress)))).astype(int)
        shapes = np.empty((len(rows), len(trends), self.points.shape[1]), np.float32)
        variances = np.empty((len(rows), self.points.shape[1]), np.float32)
        for block in blocks(len(rows), PIECES_AT_ONCE):
            points = self.points.take(rows[block], axis=0)
            points -= mean @ points
            np.matmul(cosines, points, out=shapes[block])
            variances[block] = (mean @ np.square(points, out=points))[:, 0]
        sweeps = np.sqrt(variances[:, ::3] + variances[:, 1::3] + variances[:, 2::3] + 2e-5)
        # Each point's sweep shrinks to its root, so that the hands do not drown the rest.
        shapes /= np.sqrt(sweeps * sweeps.sum(axis=1, keepdims=True)).repeat(3, axis=1)[:, None]
        return shapes.reshape(len(rows), -1), norms(sweeps)


class Glance(NamedTuple):
    """Clips as wholes, at a cost that ordinary clips can bear."""

    shapes: Floats  # (n_clips, n_numbers)
    sizes: Floats  # (n_clips,)
    legs: Floats  # (n_clips,): about how often each crosses its own range; 2 is out and back

    @classmethod
    def at(cls, features: Features, tracing: Tracing) -> Self:
        parts = (cls._at_few(block, tracing) for block in features.in_blocks(10_000))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def _at_few(cls, features: Features, tracing: Tracing) -> Self:
        course = Course.of(features, np.arange(len(features)), tracing, glance=True)
        starts, ends = course.offsets[:-1], course.offsets[1:] - 1
        away = norms(course.points - course.points[starts].repeat(ends + 1 - starts, axis=0))
        changes = np.abs(np.diff(away, prepend=0))
        changes[starts] = 0
        furthest = np.maximum.reduceat(away, starts)
        legs = np.add.reduceat(changes, starts) / (furthest + 1e-9)
        legs[furthest < tracing.least_swing] = 0
        shapes, sizes = course.shapes(course.progress[starts], course.progress[ends])
        # As under a strobe, about one cycle for each moment would look like one slow cycle.
        shapes[legs > tracing.reach] = 0
        return cls(shapes, sizes, legs)


def from_rest(clips: Features) -> Features:
    """Clips of one cycle that was begun midway, as they would be had they begun at rest.

    A clip that ends far from its start has lost its beginning, for which its last frame stands
    in. One that ends where it began is rotated, to start at the pose furthest from there.
    """
    clip, starts, lengths = owners(clips.offsets), clips.offsets[:-1], clips.lengths
    away = norms((clips.frames - clips.frames[starts][clip]).reshape(len(clip), -1))
    furthest = np.lexsort((away, clip))[starts + lengths - 1]
    gaps = away[starts + lengths - 1] / (away[furthest] + 1e-9)
    first = np.where(gaps > OPEN_GAP, lengths - 1, furthest - starts)
    wrapped, frames = np.divmod(ranges(first, lengths), lengths[clip])
    rows = starts[clip] + frames
    times = clips.times[rows] + wrapped * (clips.durations * (1 + LOST_SHARE * gaps))[clip]
    times -= times[starts][clip]
    return replace(clips, frames=clips.frames[rows], path=clips.path[rows], times=times)


def mirrored(shapes: Floats, features: Features) -> Floats:
    """The shapes as done on the other side. A skeleton without sides has no other."""
    twins = features.rig.skeleton.mirror
    if twins == tuple(range(len(twins))):
        return shapes
    points = shapes.reshape(len(shapes), -1, len(twins) + 1, 3).take([*twins, len(twins)], axis=2)
    points[..., 0] *= -1
    return points.reshape(shapes.shape)


def backwards(shapes: Floats, tracing: Tracing) -> Floats:
    """The shapes as played from end to start, which turns every other cosine upside down."""
    signs = (-1) ** np.arange(1, tracing.trends + 1)
    return np.asarray(shapes * signs.repeat(shapes.shape[1] // tracing.trends))


def smoothed(points: Floats, duration: float, seconds: float) -> Floats:
    """The mean of the rows within so many `seconds` of each, if all rows take `duration`."""
    rows = np.arange(len(points))
    radius = min(round(seconds * (len(rows) - 1) / max(duration, 1e-3)), len(rows) // 8)
    shifted = (points.take(rows + by, axis=0, mode="clip") for by in range(-radius, radius + 1))
    return np.asarray(sum(shifted) / (2 * radius + 1))
