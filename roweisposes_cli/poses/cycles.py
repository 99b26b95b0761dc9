"""What one repetition of each action is, and where the repetitions lie in its training clips.

A `count` says how many a clip holds. Without one, a cycle that most clips of an action plainly
repeat is the unit, and otherwise the whole performance is.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.arrays import Floats, Ints, in_order, unit
from roweisposes_cli.data.clips import Clips, Spans
from roweisposes_cli.poses.counter import Counter
from roweisposes_cli.poses.shapes import Candidates, Course, Cut, Tracing, mirrored
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.features import Features

# A clip plainly repeats if the rest of it fits one of its pieces this well. The more the action's
# clips resemble each other as wholes, the more it takes to call them sets.
PLAIN_FIT, AGREEMENT_WEIGHT = 0.2, 0.8
CYCLIC_LEGS = 3.2  # a clip with fewer cannot hold two cycles
WITNESSES = 5  # so many clips decide whether an action is a cycle
LONGER = 1.6  # among single performances, only a clip with this many times their legs is a set
MOST_SEEDS = 96  # of a clip's pieces are tried as its cycle
SHORT_CYCLE_BIAS = 0.05  # two cycles in a row repeat just as well as one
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
    cuts = learn(preprocess(clips, aligned)[0], np.arange(len(clips))).cuts
    frames = [cuts[i].frames if i in cuts else [(0, n - 1)] for i, n in enumerate(clips.lengths)]
    clip = np.arange(len(clips)).repeat(list(map(len, frames)))
    start, end = clips.times[clips.offsets[clip] + np.concatenate(frames).T]
    return Spans(clip, clips.action[clip], start, end)


def learn(features: Features, train: Ints) -> Cycles:
    """From the clips in `train`, looking at no other clip."""
    course = Course.of(features, train, Tracing(), glance=True)
    wholes = _Examples(*course.whole_shapes(), features.durations[train])
    actions, counts, legs = features.action[train], features.counts[train], course.legs()
    counters = []
    cuts: dict[int, Cut] = {}
    for action in in_order(actions):
        own = np.flatnonzero(actions == action)
        counter, found = _learn_action(
            features, train[own], wholes.pick(own), counts[own], legs[own]
        )
        counters.append(counter)
        cuts |= {int(own[place]): cut for place, cut in found.items()}
    templates = np.concatenate([counter.templates for counter in counters], axis=1)
    sizes, durations = np.hstack([(counter.sizes, counter.durations) for counter in counters])
    return Cycles(Counter(course.tracing, templates, sizes, durations), cuts)


class _Examples(NamedTuple):
    """Single repetitions."""

    shapes: Floats
    sizes: Floats
    durations: Floats

    def pick(self, which: Ints) -> "_Examples":
        return _Examples(*(column[which] for column in self))


def _learn_action(
    features: Features, clips: Ints, wholes: _Examples, counts: Ints, legs: Floats
) -> Cycles:
    counter = _counter_of(wholes, features)
    agreement = np.mean(counter.likeness(wholes.shapes) ** 2)
    plain_fit = PLAIN_FIT + AGREEMENT_WEIGHT * agreement

    @cache
    def candidates(place: int) -> Candidates:
        return Candidates.of(features, clips[place], Tracing())

    @cache
    def own_cycles(place: int) -> Cut | None:
        return _own_cycles(candidates(place), counts[place], plain_fit)

    cyclic = np.flatnonzero(legs >= CYCLIC_LEGS)
    if counts.any():
        singles, sets = np.flatnonzero(counts == 1), np.flatnonzero(counts > 1)
    elif 2 * len(cyclic) > len(clips) and _most_repeat(cyclic, own_cycles):
        singles, sets = cyclic[:0], cyclic
    else:
        singles, sets = np.flatnonzero(legs <= LONGER * _middle(legs)), cyclic[:0]
    cycles = [cut for place in sets.tolist() if (cut := own_cycles(place))]
    examples = [
        wholes.pick(singles),
        *(_Examples(cut.shapes, cut.sizes, cut.durations) for cut in cycles),
    ]
    if not cycles and not len(singles):
        examples = [wholes._replace(durations=wholes.durations / np.maximum(counts, 1))]
    counter = _counter_of(_Examples(*map(np.concatenate, zip(*examples, strict=True))), features)

    # Cutting every set by one template makes their repetitions start at the same phase.
    alone = counter.likeness(wholes.shapes)[:, 0].clip(0) ** 2
    doubtful = (legs >= counter.fewest_legs) & (counts == 0)
    doubtful[singles] = False
    cuts = {}
    for place in np.flatnonzero(doubtful | (counts > 1)).tolist():
        if count := counts[place]:
            options = (counter.cut(candidates(place), 0), own_cycles(place))
            cuts[place] = _nearest(count, options) or candidates(place).equal_parts(count)
        elif cycles or own_cycles(place):
            cut = counter.cut(candidates(place), alone[place])
            cuts |= {place: cut} if cut and len(cut.frames) > 1 else {}
    return Cycles(counter, cuts)


def _most_repeat(places: Ints, own_cycles: Callable[[int], Cut | None]) -> bool:
    witnesses = places[np.linspace(0, len(places) - 1, min(WITNESSES, len(places))).astype(int)]
    votes = [0, 0]
    for place in witnesses.tolist():
        votes[bool(own_cycles(place))] += 1
        if 2 * max(votes) > len(witnesses):
            break
    return votes[1] > votes[0]


def _own_cycles(candidates: Candidates, count: int, plain_fit: float) -> Cut | None:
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
    best = int((fits * shares[seeds] ** (0 if count else -SHORT_CYCLE_BIAS)).argmax())
    if fits[best] <= (0 if count else plain_fit):
        return None
    mean = unit(candidates.shapes[[seeds[best], *options.pieces(best)]].sum(axis=0))
    cut = candidates.cut(candidates.segmentations(candidates.shapes @ mean[:, None]).pieces(0))
    return cut if len(cut.whole) > 1 or count else None


def _nearest(count: int, cuts: tuple[Cut | None, ...]) -> Cut | None:
    near = (cut for cut in cuts if cut and abs(len(cut.frames) - count) <= MISCOUNT * count)
    return min(near, key=lambda cut: abs(len(cut.frames) - count), default=None)


def _counter_of(examples: _Examples, features: Features) -> Counter:
    """For one action: its examples' mean shape, with each on the side that suits the others."""
    shapes, images = examples.shapes, mirrored(examples.shapes, features)
    typical = shapes[(shapes @ shapes.sum(axis=0)).argmax()]
    flipped = (images @ typical > shapes @ typical)[:, None]
    template = unit(np.where(flipped, images, shapes).sum(axis=0, keepdims=True))
    size, duration = np.array([[_middle(examples.sizes)], [_middle(examples.durations)]])
    return Counter(Tracing(), np.array([template, mirrored(template, features)]), size, duration)


def _middle(values: Floats) -> float:
    """The lower median, at a tenth of `np.median`'s cost."""
    return float(np.sort(values)[(len(values) - 1) // 2])
