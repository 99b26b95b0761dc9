"""What one repetition of each action is, and where the repetitions lie in its training clips.

A `count` says how many a clip holds. Without one, a cycle that most clips of an action plainly
repeat is the unit, and otherwise the whole performance is.
"""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.arrays import Floats, Ints, in_order, norms, unit
from roweisposes_cli.data.clips import Clips, Spans
from roweisposes_cli.poses.candidates import Candidates, Cut, Traces
from roweisposes_cli.poses.counter import Counter
from roweisposes_cli.poses.shapes import Tracing, mirrored
from roweisposes_cli.preprocess import preprocess

# A clip plainly repeats if the rest of it fits one of its pieces this well. The more the action's
# clips resemble each other as wholes, the more it takes.
PLAIN_FIT, AGREEMENT_WEIGHT = 0.2, 0.8
# Among single performances, a few strides or waves are one more performance, unless they fit so.
EXACT_FIT = 0.8
LONGER = 1.6  # a set has at least this many times the legs and duration of a single performance
MUCH_LONGER = 2.5  # and an action this many times as long as those that cannot repeat is a set
STRAY_SHARE = 0.08  # fewer sets than this among single performances do no harm uncut
WITNESSES = 5  # so many clips decide whether an action is a cycle
MOST_SEEDS = 96  # of a clip's pieces are tried as its cycle
SHORT_CYCLE_BIAS = 0.05  # two cycles in a row repeat just as well as one
REST_BIAS = 0.4  # a cycle could start at any phase, but a recording mostly ends at rest
MISCOUNT = 0.25  # a cut that misses a given count by more than this share is not believed


class Cycles(NamedTuple):
    counter: Counter  # its actions are in order of appearance
    cuts: dict[int, Cut]  # of the clips that are sets, by their places among those given


def repetitions(clips: Clips, settings: Preprocess) -> Spans:
    """Every repetition in trimmed, labelled clips or features, aligned or not.

    A single performance is one span from end to end. Give training clips only, since each
    action's clips are judged together.
    """
    aligned = settings.model_copy(update={"align": "clip"})
    cuts = learn(Traces(preprocess(clips, aligned)[0], Tracing()), np.arange(len(clips))).cuts
    frames = [cuts[i].frames if i in cuts else [(0, n - 1)] for i, n in enumerate(clips.lengths)]
    clip = np.arange(len(clips)).repeat(list(map(len, frames)))
    start, end = clips.times[clips.offsets[clip] + np.concatenate(frames).T]
    return Spans(clip, clips.action[clip], start, end)


def learn(traces: Traces, train: Ints) -> Cycles:
    """From the clips in `train`, looking at no other clip."""
    features = traces.features
    wholes = _Examples(traces.glance.shapes, traces.glance.sizes, features.durations)
    legs = traces.glance.legs[train]
    actions, counts = features.action[train], features.counts[train]
    simple = wholes.durations[train][legs < traces.tracing.cyclic_legs]
    longest_single = MUCH_LONGER * _middle(simple) if 2 * len(simple) > len(train) else 0
    counters = []
    cuts: dict[int, Cut] = {}
    for name in in_order(actions):
        own = np.flatnonzero(actions == name)
        action = _Action(traces, train[own], wholes.pick(train[own]), counts[own], legs[own])
        counter, found = action.cycles(longest_single)
        counters.append(counter)
        cuts |= {int(own[place]): cut for place, cut in found.items()}
    templates = np.concatenate([counter.templates for counter in counters], axis=1)
    sizes, durations = np.hstack([(counter.sizes, counter.durations) for counter in counters])
    return Cycles(Counter(traces.tracing, templates, sizes, durations), cuts)


class _Examples(NamedTuple):
    """Single repetitions."""

    shapes: Floats
    sizes: Floats
    durations: Floats

    def pick(self, which: Ints) -> "_Examples":
        return _Examples(*(column[which] for column in self))


class _Action:
    """The training clips of one action. A `place` is a clip's among them."""

    def __init__(
        self, traces: Traces, clips: Ints, wholes: _Examples, counts: Ints, legs: Floats
    ) -> None:
        self.traces, self.clips = traces, clips.tolist()
        self.wholes, self.counts, self.legs = wholes, counts, legs
        self.as_wholes = _counter_of(wholes, traces)
        agreement = np.mean(self.as_wholes.likeness(wholes.shapes) ** 2)
        self.plain_fit = float(PLAIN_FIT + AGREEMENT_WEIGHT * agreement)

    def candidates(self, place: int) -> Candidates:
        return self.traces.candidates(self.clips[place])

    def own_cycles(self, place: int) -> Cut | None:
        known, key = self.traces.own_cycles, (self.clips[place], int(self.counts[place]))
        if key not in known:
            known[key] = _own_cycles(self.candidates(place), key[1])
        return known[key]

    def cycles(self, longest_single: float) -> Cycles:
        singles, sets = self._singles_and_sets(longest_single)
        if len(singles) == len(self.counts):
            return Cycles(self.as_wholes, {})
        counter = _counter_of(self._examples(singles, sets), self.traces)
        alone = counter.likeness(self.wholes.shapes)[:, 0].clip(0) ** 2
        cuts = {}
        # Cutting every set by one template makes their repetitions start at the same phase.
        for place in np.setdiff1d(np.arange(len(alone)), singles).tolist():
            candidates, cut = self.candidates(place), None
            if count := self.counts[place]:
                options = (*counter.ways_to_cut(candidates, 0), self.own_cycles(place))
                cut = _nearest(count, options) or candidates.equal_parts(count)
            elif len(sets) or self._repeats(place, self.plain_fit):
                cut = next(iter(counter.ways_to_cut(candidates, alone[place])), None)
            if cut and len(cut.frames) > 1:
                cuts[place] = cut
        return Cycles(counter, cuts)

    def _singles_and_sets(self, longest_single: float) -> tuple[Ints, Ints]:
        """The clips that show what one repetition is, as wholes and by their cycles."""
        if self.counts.any():
            return np.flatnonzero(self.counts == 1), np.flatnonzero(self.counts > 1)
        cyclic = np.flatnonzero(self.legs >= self.traces.tracing.cyclic_legs)
        durations = self.wholes.durations
        fit = self.plain_fit if _middle(durations) > longest_single else EXACT_FIT
        if 2 * len(cyclic) > len(durations) and self._most_repeat(cyclic, fit):
            return cyclic[:0], np.array([at for at in cyclic.tolist() if self._repeats(at, fit)])
        longer = (self.legs > LONGER * _middle(self.legs)) & (
            durations > LONGER * _middle(durations)
        )
        if np.mean(longer & (durations > MUCH_LONGER * _middle(durations))) < STRAY_SHARE:
            longer[:] = False
        return np.flatnonzero(~longer), cyclic[:0]

    def _most_repeat(self, places: Ints, fit: float) -> bool:
        """By a vote of a few clips, which ends as soon as it is decided.

        They are of those with more legs, in which a cycle has the best chance to show.
        """
        longer = places[np.argsort(-self.legs[places])][: max(WITNESSES, len(places) // 2)]
        witnesses, votes = longer[:: max(1, len(longer) // WITNESSES)][:WITNESSES], [0, 0]
        for place in witnesses.tolist():
            votes[self._repeats(place, fit)] += 1
            if 2 * max(votes) > len(witnesses):
                break
        return votes[1] > votes[0]

    def _repeats(self, place: int, fit: float) -> bool:
        cut = self.own_cycles(place)
        return bool(cut and len(cut.whole) > 1 and cut.lead > fit)

    def _examples(self, singles: Ints, sets: Ints) -> _Examples:
        parts = [self.wholes.pick(singles)]
        for place in sets.tolist():
            cut = self.own_cycles(place) or self.candidates(place).equal_parts(self.counts[place])
            parts.append(_Examples(cut.shapes, cut.sizes, cut.durations))
        return _Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _own_cycles(candidates: Candidates, count: int) -> Cut | None:
    """Cut a clip by the piece that the rest of it repeats best; into about `count`, if not 0."""
    shares, firsts, lasts = candidates.shares, candidates.firsts, candidates.lasts
    fitting = np.abs(np.log(shares * count)) < np.log(1.6) if count else shares < 0.65
    seeds = np.flatnonzero(fitting & (lasts - firsts > 1))
    if not len(seeds):
        return None
    spare = max(0, len(seeds) - MOST_SEEDS)
    seeds = seeds[spare // 2 :][:MOST_SEEDS]
    apart = (lasts[:, None] <= firsts[seeds]) | (firsts[:, None] >= lasts[seeds])
    options = candidates.segmentations(candidates.shapes @ candidates.shapes[seeds].T * apart)
    fits = options.totals / (1 - shares[seeds])
    poses = candidates.course.points[candidates.turns]
    from_end = norms(poses - poses[-1])
    restful = 1 - REST_BIAS * from_end[firsts[seeds]] / (from_end.max() + 1e-9)
    best = int((fits * restful * shares[seeds] ** (0 if count else -SHORT_CYCLE_BIAS)).argmax())
    if fits[best] <= 0:
        return None
    seed, others = seeds[best], options.pieces(best)
    mean = unit(candidates.shapes[[seed, *others]].sum(axis=0))
    pieces = candidates.segmentations(candidates.shapes @ mean[:, None]).pieces(0)
    # How plainly a clip repeats does not depend on how apt its turning points are for cuts.
    likeness = unit(candidates.shapes[others]) @ unit(candidates.shapes[seed])
    return candidates.cut(pieces, float(shares[others] @ likeness**2) / (1 - shares[seed]))


def _nearest(count: int, cuts: tuple[Cut | None, ...]) -> Cut | None:
    near = (cut for cut in cuts if cut and abs(len(cut.frames) - count) <= MISCOUNT * count)
    return min(near, key=lambda cut: abs(len(cut.frames) - count), default=None)


def _counter_of(examples: _Examples, traces: Traces) -> Counter:
    """For one action: its examples' mean shape, with each on the side that suits the others."""
    shapes, images = examples.shapes, mirrored(examples.shapes, traces.features)
    typical = shapes[(shapes @ shapes.sum(axis=0)).argmax()]
    flipped = (images @ typical > shapes @ typical)[:, None]
    template = unit(np.where(flipped, images, shapes).sum(axis=0, keepdims=True))
    size, duration = np.array([[_middle(examples.sizes)], [_middle(examples.durations)]])
    templates = np.array([template, mirrored(template, traces.features)])
    return Counter(traces.tracing, templates, size, duration)


def _middle(values: Floats) -> float:
    """The lower median, at a tenth of `np.median`'s cost."""
    return float(np.sort(values)[(len(values) - 1) // 2])
