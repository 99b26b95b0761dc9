"""The shape of a movement, whatever its tempo, size and posture; and where a clip may be cut."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, norms, offsets_of, ranges, unit
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.sequence.segmenting import Segmentations, turning_points

MOMENTS = 16  # at which a piece is looked at
FEWEST_ROWS = 20  # of a clip's course
PIECES_AT_ONCE = 256


class Tracing(NamedTuple):
    """How clips are traced and cut. Lengths are in body sizes."""

    glance_rate: float = 7  # rows a second, for a first look at every clip
    rate: float = 30  # and for clips that may be sets
    smoothing: int = 5  # rows that are averaged at that rate
    by_motion: float = 0.9  # how far a piece's moments are spaced by motion and not by time
    trends: int = 6  # a shape is so many of the slowest cosine components of each coordinate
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
    steps: Floats  # (n_rows,): how far the points have moved since the row before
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
            slowness = len(rows) / max(features.durations[clips].sum(), 1e-3) / rate
            points = _smoothed(points, round(min(slowness, 1) * tracing.smoothing / 2 - 0.1))
        steps = np.append(0, norms(points[1:] - points[:-1]))
        steps[offsets[:-1]] = 0
        usual = np.add.reduceat(steps, offsets[:-1]) / counts + 1e-9
        shares = tracing.by_motion * steps / usual.repeat(counts) + 1 - tracing.by_motion
        return cls(tracing, points, frames, offsets, steps, shares.cumsum())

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
    def at(cls, features: Features, clips: Ints, tracing: Tracing) -> Self:
        course = Course.of(features, clips, tracing, glance=True)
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


class Cut(NamedTuple):
    """A clip's repetitions."""

    frames: Ints  # (n, 2): the first and last frame of each
    whole: Ints  # which of them the clip's start or end does not cut short
    shapes: Floats  # (len(whole), n_numbers)
    sizes: Floats  # (len(whole),)
    durations: Floats  # (len(whole),), in seconds
    lead: float = 0  # how much better it fits than the clip as one performance


class Candidates(NamedTuple):
    """Every piece of one clip that could be a repetition: from a turning point to a later one."""

    course: Course
    turns: Ints  # (n_turns,): rows of the course
    covered: Floats  # (n_turns,): the share of all the clip's swings that comes before each
    firsts: Ints  # (n_pieces,): places in `turns`
    lasts: Ints
    shapes: Floats  # (n_pieces, n_numbers)
    sizes: Floats  # (n_pieces,)
    durations: Floats  # (n_pieces,), in seconds
    aptness: Floats  # (n_pieces,): 1 for a piece from one pause at rest to another, else less

    @classmethod
    def of(cls, features: Features, clip: int, tracing: Tracing) -> Self:
        course = Course.of(features, np.array([clip]), tracing, glance=False)
        away = away_from_rest(course.points)
        ranked, outliers = np.sort(away), len(away) // 32
        swing = max(tracing.swing * (ranked[-1 - outliers] - ranked[outliers]), tracing.least_swing)
        turns = turning_points(away, swing)
        unrest = np.minimum(away[turns] / (ranked[-1 - outliers] + 1e-9), 1)
        apt = 1 - tracing.haste_cost * _haste(away, turns, swing) - tracing.unrest_cost * unrest
        covered = np.append(0, np.cumsum(np.abs(np.diff(away[turns])) + 1e-9))
        counts = np.minimum(np.arange(len(turns)), tracing.reach)
        lasts = np.arange(len(turns)).repeat(counts)
        firsts = ranges(np.arange(len(turns)) - counts, counts)
        shapes = course.shapes(course.progress[turns[firsts]], course.progress[turns[lasts]])
        times = features.times[features.offsets[clip] + course.frames[turns]]
        durations = times[lasts] - times[firsts]
        aptness = (apt[firsts] + apt[lasts]) / 2
        return cls(course, turns, covered / covered[-1], firsts, lasts, *shapes, durations, aptness)

    @property
    def shares(self) -> Floats:
        """(n_pieces,): how much of the clip's movement each piece holds."""
        return np.asarray(self.covered[self.lasts] - self.covered[self.firsts])

    def segmentations(self, likeness: Floats) -> Segmentations:
        """For (n_pieces, n_ways) likenesses. A total of 1 covers the clip with perfect matches."""
        gains = (self.shares * self.aptness**2)[:, None] * likeness * np.abs(likeness)
        return Segmentations.best(self.firsts, self.lasts, gains)

    def cut(self, pieces: Ints, lead: float) -> Cut:
        """These pieces, with what the clip's start and end leave of further repetitions.

        The two remnants count together, so that a set has one count from whatever phase it starts.
        """
        tracing, shares, last_turn = self.course.tracing, self.shares[pieces], len(self.turns) - 1
        at_edge = (self.firsts[pieces] == 0) | (self.lasts[pieces] == last_turn)
        usual = np.median(shares[~at_edge]) if not at_edge.all() else shares.max()
        pieces = pieces[~at_edge | (shares > tracing.whole_share * usual)]
        bounds = np.column_stack([self.firsts[pieces], self.lasts[pieces]])
        head, tail = (self._remnants(bounds) / usual).tolist()
        extra = int(min(head, 1) + min(tail, 1) + 1 - tracing.counted_share)
        before = [(0, bounds[0, 0])] * (extra == 2 or (extra == 1 and head >= tail))
        after = [(bounds[-1, 1], last_turn)] * (extra - len(before))
        frames = self.course.frames[self.turns[np.array([*before, *bounds, *after])]]
        whole = len(before) + np.arange(len(pieces))
        return Cut(frames, whole, self.shapes[pieces], self.sizes[pieces], self.durations[pieces], lead)

    def equal_parts(self, count: int) -> Cut:
        """For a clip whose repetitions cannot be found, but whose number is known."""
        course, count = self.course, min(count, len(self.course.frames))
        rows = np.linspace(0, len(course.frames) - 1, count + 1).astype(int)
        bounds = np.column_stack([rows[:-1], rows[1:]])
        seconds = self.durations[self.lasts - self.firsts == 1].sum() / count
        shapes = course.shapes(*course.progress[bounds].T)
        return Cut(course.frames[bounds], np.arange(count), *shapes, np.full(count, seconds))

    def _remnants(self, bounds: Ints) -> Floats:
        """The shares of movement before and after some pieces; 0 if it is other movement."""
        progress = self.course.progress[self.turns]
        (start, first_end), (last_start, end) = progress[bounds[[0, -1]]]
        head, tail = start - progress[0], progress[-1] - end
        shapes, _ = self.course.shapes(
            np.array([progress[0], end, max(first_end - head, start), last_start]),
            np.array([start, progress[-1], first_end, min(last_start + tail, end)]),
        )
        alike = np.einsum("pn,pn->p", shapes[:2], shapes[2:]) > 0
        return np.where(alike, [self.covered[bounds[0, 0]], 1 - self.covered[bounds[-1, 1]]], 0)


def mirrored(shapes: Floats, features: Features) -> Floats:
    """The shapes as done on the other side. A skeleton without sides has no other."""
    skeleton = features.rig.skeleton
    count = len(skeleton.joints)
    if skeleton.mirror == tuple(range(count)):
        return shapes
    twins = [count * person + twin for person in range(skeleton.people) for twin in skeleton.mirror]
    points = shapes.reshape(len(shapes), -1, len(twins) + 1, 3).take([*twins, len(twins)], axis=2)
    points[..., 0] *= -1
    return points.reshape(shapes.shape)


def backwards(shapes: Floats, tracing: Tracing) -> Floats:
    """The shapes as played from end to start, which turns every other cosine upside down."""
    signs = (-1) ** np.arange(1, tracing.trends + 1)
    return np.asarray(shapes * signs.repeat(shapes.shape[1] // tracing.trends))


def _haste(away: Floats, turns: Ints, swing: float) -> Floats:
    """(n_turns,): 0 where the clip pauses as long as it commonly does, and 1 where not at all."""
    before = np.arange(len(turns) - 1).repeat(np.diff(turns))
    lingering = np.zeros(len(turns))
    for turn in (before, before + 1):
        lingering += np.bincount(turn, np.abs(away[:-1] - away[turns[turn]]) < swing, len(turns))
    usual_pause = np.sort(lingering)[9 * len(turns) // 10] + 1e-9
    haste: Floats = 1 - np.minimum(lingering / usual_pause, 1)
    haste[[0, -1]] = 0
    return haste


def _smoothed(points: Floats, radius: int) -> Floats:
    rows = np.arange(len(points))
    shifted = (points.take(rows + by, axis=0, mode="clip") for by in range(-radius, radius + 1))
    return np.asarray(sum(shifted) / (2 * radius + 1))


def away_from_rest(points: Floats) -> Floats:
    """Each row's distance from the pose near which the clip stays longest.

    That is one of three: either end of its main movement, or the pose where it moves least.
    """
    offsets = points - points.mean(axis=0)
    along = offsets @ offsets[norms(offsets).argmax()]
    for _ in range(3):  # power iteration, towards the first principal component
        along = offsets @ unit(along @ offsets)
    order, fifth = np.argsort(along), -(-len(along) // 5)
    rests = [points[end].mean(axis=0) for end in (order[:fifth], order[-fifth:])]
    stillest = np.argsort(norms(np.diff(points, axis=0, prepend=points[-1:])))[:fifth]
    rests.append(np.sort(points[stillest], axis=0)[fifth // 2])
    distances = (norms(points - rest) for rest in rests)
    return min(distances, key=lambda away: np.sort(away)[len(away) // 4])
