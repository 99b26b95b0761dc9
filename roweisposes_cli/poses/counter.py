"""`Counter`: cut clips into repetitions, by the shape of one repetition of each action."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, unit
from roweisposes_cli.poses.candidates import Candidates, Cut, Traces
from roweisposes_cli.poses.shapes import Tracing, backwards
from roweisposes_cli.preprocess.features import Features


class Counter(NamedTuple):
    """A cut's fit is the mean squared likeness of its pieces to a template, from 0 to 1."""

    tracing: Tracing
    templates: Floats  # (2, n_actions, n_numbers): each action's mean shape, and its mirror image
    sizes: Floats  # (n_actions,): of a usual repetition
    durations: Floats  # (n_actions,): likewise, in seconds
    sure_likeness: float = 0.6  # a clip that is this like one repetition is not looked into
    # A repetition has at least these shares of its action's usual size and duration.
    least_size: float = 0.2
    least_duration: float = 0.25
    brevity_cost: float = 0.15  # to a quick piece's likeness, times its squared log-tempo
    least_fit: float = 0.08  # of a set,
    margin: float = 0.03  # which also fits this much better than the clip as one performance
    rival_share: float = 0.6  # of the best fit, which another action's cut needs to be offered too
    # A piece is plainly of an action if it is this like it, and so much less like the main one.
    clear_likeness: float = 0.5
    mixed_margin: float = 0.25
    way_back_likeness: float = 0.6  # an action this like another one backwards is its way back

    def cuts(self, traces: Traces, clips: Ints) -> Iterator[tuple[int, list[Cut]]]:
        """Each clip that may be a set, by its place in `clips`, with one or more ways to cut it."""
        shapes, _, legs = (column[clips] for column in traces.glance)
        alone = self.likeness(shapes).max(axis=1).clip(0)
        doubtful = (legs >= self.tracing.cyclic_legs) & (alone < self.sure_likeness)
        for place in np.flatnonzero(doubtful).tolist():
            cuts = self.ways_to_cut(traces.candidates(int(clips[place])), alone[place] ** 2)
            if cuts and len(cuts[0].frames) > 1:
                yield place, cuts

    def singles(self, features: Features) -> Features:
        """The same clips, with its middle repetition in place of each set."""
        clips = np.arange(len(features))
        first, last = np.zeros_like(clips), features.lengths - 1
        for clip, (cut, *_) in self.cuts(Traces(features, self.tracing), clips):
            first[clip], last[clip] = cut.frames[cut.whole[len(cut.whole) // 2]]
        return features.pieces(clips, first, last + 1)

    def ways_to_cut(self, candidates: Candidates, fit_alone: float) -> list[Cut]:
        """The cuts that fit better than the clip as one performance, the best first.

        Half of one action can have the shape of another, so a cut with far more or fewer pieces,
        or that covers far more or less of the clip, is offered too, for the recogniser to judge.
        """
        weights = self._plausibility(candidates)
        likeness = self.likeness(candidates.shapes) * weights
        options = candidates.segmentations(np.column_stack([likeness, likeness.max(axis=1)]))
        fits, needed = options.totals[:-1], max(self.least_fit, fit_alone + self.margin)
        ranked, cuts = np.argsort(-fits), []
        if options.totals[-1] >= needed:
            pieces = self._mixture(likeness, options.pieces(-1), ranked[0])
            if len(pieces) > 1:
                cut = candidates.exactly(pieces, options.totals[-1] - fit_alone)
                cuts.append(cut._replace(mixed=True))
        offered: list[Floats] = []
        for action in ranked[fits[ranked] >= max(needed, self.rival_share * fits.max())].tolist():
            pieces = options.pieces(action)
            extent = np.array([len(pieces), candidates.shares[pieces].sum()])
            if any((3 * np.abs(extent - other) < other).all() for other in offered):
                continue
            offered.append(extent)
            if len(pieces) > 2:
                # The clip's own mean repetition has this person's manner, which a template lacks.
                own = unit(candidates.shares[pieces] @ candidates.shapes[pieces])
                both = likeness[:, action] + (candidates.shapes @ own).clip(0) * weights[:, action]
                pieces = candidates.segmentations(both[:, None]).pieces(0)
            cuts.append(candidates.cut(pieces, fits[action] - fit_alone))
        return cuts

    def likeness(self, shapes: Floats) -> Floats:
        """(n_pieces, n_actions), from -1 to 1, on whichever side the piece was done."""
        return np.asarray((shapes @ self.templates.mT).max(axis=0))

    def _mixture(self, likeness: Floats, pieces: Ints, main: int) -> Ints:
        """The clear ones among `pieces`, if any is plainly of another action than `main`."""
        # Whoever stands up again and again sits down in between, and that is still one set.
        way_back = self.likeness(backwards(self.templates[0, [main]], self.tracing))[0]
        others = likeness[pieces] * (way_back < self.way_back_likeness)
        best, own = others.max(axis=1), likeness[pieces, main]
        stands_out = (best > self.clear_likeness) & (best > own + self.mixed_margin)
        clear = np.maximum(best, own) > self.clear_likeness
        return np.asarray(pieces[clear & stands_out.any()])

    def _plausibility(self, candidates: Candidates) -> Floats:
        """(n_pieces, n_actions): 1, less for a piece that is quick, and 0 if too quick or small."""
        shares = np.clip(candidates.durations[:, None] / (self.durations + 1e-9), 1e-3, 1)
        large = candidates.sizes[:, None] >= self.least_size * self.sizes
        possible = large & (shares >= self.least_duration)
        return np.asarray(possible * (1 - self.brevity_cost * np.log(shares) ** 2), np.float32)
