"""The pieces of a clip that could be repetitions, and the cuts that are made of them."""

from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, norms, ranges, unit
from roweisposes_cli.poses.shapes import Course, Glance, Tracing, smoothed
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.sequence.segmenting import Segmentations, turning_points

MOST_CLIPS_KEPT = 128


class Cut(NamedTuple):
    """A clip's repetitions."""

    frames: Ints  # (n, 2): the first and last frame of each
    whole: Ints  # which of them the clip's start or end does not cut short
    shapes: Floats  # (len(whole), n_numbers)
    sizes: Floats  # (len(whole),)
    durations: Floats  # (len(whole),), in seconds
    lead: float = 0  # how much better it fits than the clip as one performance, or than nothing
    mixed: bool = False  # whether its pieces have the shapes of several actions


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
        away = away_from_rest(
            smoothed(course.points, features.durations[clip], tracing.turn_smoothing)
        )
        ranked, outliers = np.sort(away), len(away) // 32
        swing = max(tracing.swing * (ranked[-1 - outliers] - ranked[outliers]), tracing.least_swing)
        turns = turning_points(away, swing)
        # A long hold at the top can pass for rest, but most recordings also end at rest.
        distances = away[turns], norms(course.points[turns] - course.points[-1])
        unrest = sum(each / (each.max() + 1e-9) for each in distances) / 2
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
        cut = self.exactly(pieces, lead)
        return cut._replace(frames=frames, whole=cut.whole + len(before))

    def exactly(self, pieces: Ints, lead: float) -> Cut:
        """These pieces and no others."""
        rows = self.turns[np.column_stack([self.firsts[pieces], self.lasts[pieces]])]
        columns = (self.shapes[pieces], self.sizes[pieces], self.durations[pieces])
        return Cut(self.course.frames[rows], np.arange(len(pieces)), *columns, lead)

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


class Traces:
    """What each clip shows of its cycles on its own. It knows no labels, so folds share it."""

    def __init__(self, features: Features, tracing: Tracing) -> None:
        self.features, self.tracing = features, tracing
        self.candidates = lru_cache(MOST_CLIPS_KEPT)(
            lambda clip: Candidates.of(features, clip, tracing)
        )
        self.own_cycles: dict[tuple[int, int], Cut | None] = {}  # by clip and given count

    @cached_property
    def glance(self) -> Glance:
        return Glance.at(self.features, self.tracing)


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
