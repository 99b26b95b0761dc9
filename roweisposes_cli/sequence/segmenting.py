"""Cut a sequence into the pieces that gain most, by dynamic programming."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints


def turning_points(signal: Floats, swing: float) -> Ints:
    """The first place, each peak and valley that stands out by `swing`, and the last place.

    >>> turning_points(np.array([0, 5, 4, 6, 1, 3, 7]), swing=2).tolist()
    [0, 3, 4, 6]
    """
    # One pass, whereas SciPy's prominences take quadratic time on an even oscillation.
    values, turns, lowest, highest, heading = signal.tolist(), [0], 0, 0, 0
    for place, value in enumerate(values):
        lowest = place if value < values[lowest] else lowest
        highest = place if value > values[highest] else highest
        if heading <= 0 and value > values[lowest] + swing:
            turns += [lowest] if heading else []
            heading, highest = 1, place
        elif heading >= 0 and value < values[highest] - swing:
            turns += [highest] if heading else []
            heading, lowest = -1, place
    return np.array([*turns, len(values) - 1])


class Segmentations(NamedTuple):
    """For each of several ways to value pieces, the best choice of pieces that do not overlap."""

    totals: Floats  # (n_ways,)
    firsts: Ints  # (n_pieces,)
    ending_at: Ints  # (n_points, n_ways): the best piece to end at each point, or -1 for a gap

    @classmethod
    def best(cls, firsts: Ints, lasts: Ints, gains: Floats) -> Self:
        """Piece i runs from point `firsts[i]` to `lasts[i]`, and `lasts` never decreases.

        gains: (n_pieces, n_ways). What no piece covers gains nothing.
        """
        totals = np.zeros((lasts[-1] + 1, gains.shape[1]))
        ending_at = np.full(totals.shape, -1)
        bounds = np.searchsorted(lasts, np.arange(1, len(totals) + 1)).tolist()
        for point, (start, stop) in enumerate(pairwise(bounds), 1):
            totals[point] = totals[point - 1]
            if stop > start:
                options = totals[firsts[start:stop]] + gains[start:stop]
                best = options.max(axis=0)
                ending_at[point] = np.where(best > totals[point], start + options.argmax(0), -1)
                np.maximum(best, totals[point], out=totals[point])
        return cls(totals[-1], firsts, ending_at)

    def pieces(self, way: int) -> Ints:
        """The chosen pieces, in order."""
        chosen, point = [], len(self.ending_at) - 1
        while point:
            piece = self.ending_at[point, way]
            chosen += [piece] if piece >= 0 else []
            point = self.firsts[piece] if piece >= 0 else point - 1
        return np.array(chosen[::-1], dtype=int)
