"""`Counter`: cut clips into repetitions, by the shape of one repetition of each action."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, unit
from roweisposes_cli.poses.shapes import Candidates, Course, Cut, Tracing, backwards
from roweisposes_cli.preprocess.features import Features


class Counter(NamedTuple):
    """A cut's fit is the mean squared likeness of its pieces to a template, from 0 to 1."""

    tracing: Tracing
    templates: Floats  # (2, n_actions, n_numbers): each action's mean shape, and its mirror image
    sizes: Floats  # (n_actions,): of a usual repetition
    durations: Floats  # (n_actions,): likewise, in seconds
    # A clip with fewer legs, or this like one repetition of some action, is not looked into.
    fewest_legs: float = 2.6
    sure_likeness: float = 0.6
    # A repetition has at least these shares of its action's usual size and duration.
    least_size: float = 0.2
    least_duration: float = 0.25
    least_fit: float = 0.1  # of a set,
    margin: float = 0.05  # which also fits this much better than the clip as one performance
    mixed_margin: float = 0.1  # pieces of several actions fit this much better again
    way_back_likeness: float = 0.6  # an action this like another one backwards is its way back

    def cuts(self, features: Features, clips: Ints) -> dict[int, Cut]:
        """The cuts of those clips that are sets, by their places in `clips`."""
        course = Course.of(features, clips, self.tracing, glance=True)
        alone = self.likeness(course.whole_shapes()[0]).max(axis=1).clip(0)
        doubtful = (course.legs() >= self.fewest_legs) & (alone < self.sure_likeness)
        cuts = {
            place: self.cut(Candidates.of(features, clips[place], self.tracing), alone[place] ** 2)
            for place in np.flatnonzero(doubtful).tolist()
        }
        return {place: cut for place, cut in cuts.items() if cut and len(cut.frames) > 1}

    def singles(self, features: Features) -> Features:
        """The same clips, with its middle repetition in place of each set."""
        clips = np.arange(len(features))
        first, last = np.zeros_like(clips), features.lengths - 1
        for clip, cut in self.cuts(features, clips).items():
            first[clip], last[clip] = cut.frames[cut.whole[len(cut.whole) // 2]]
        return features.pieces(clips, first, last + 1)

    def cut(self, candidates: Candidates, fit_alone: float) -> Cut | None:
        """The best cut of a clip, unless it fits no better than the clip as one performance."""
        possible = (candidates.durations[:, None] >= self.least_duration * self.durations) & (
            candidates.sizes[:, None] >= self.least_size * self.sizes
        )
        likeness = self.likeness(candidates.shapes) * possible
        options = candidates.segmentations(np.column_stack([likeness, likeness.max(axis=1)]))
        action = int(options.totals[:-1].argmax())
        fit, needed = options.totals[action], max(self.least_fit, fit_alone + self.margin)
        if options.totals[-1] > max(fit, needed) + self.mixed_margin:
            # Whoever stands up again and again sits down in between, and that is still one set.
            way_back = self.likeness(backwards(self.templates[0, [action]], self.tracing))[0]
            others = (way_back < self.way_back_likeness) | (np.arange(len(way_back)) == action)
            mixed = candidates.segmentations(likeness[:, others].max(axis=1, keepdims=True))
            if mixed.totals[0] > max(fit, needed) + self.mixed_margin:
                return candidates.cut(mixed.pieces(0))._replace(lead=mixed.totals[0] - fit_alone)
        if fit < needed:
            return None
        # The clip's own mean repetition knows this person's manner, which the template does not.
        pieces = options.pieces(action)
        if len(pieces) > 2:
            own = candidates.shapes @ unit(candidates.shares[pieces] @ candidates.shapes[pieces])
            both = likeness[:, action] + own.clip(0) * possible[:, action]
            pieces = candidates.segmentations(both[:, None]).pieces(0)
        return candidates.cut(pieces)._replace(lead=fit - fit_alone)

    def likeness(self, shapes: Floats) -> Floats:
        """(n_pieces, n_actions), from -1 to 1, on whichever side the piece was done."""
        return np.asarray((shapes @ self.templates.mT).max(axis=0))
