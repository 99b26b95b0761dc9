from itertools import combinations, pairwise

import numpy as np
import pytest

from roweisposes_cli.sequence.segmenting import Segmentations, turning_points


@pytest.mark.parametrize("seed", range(5))
def test_no_choice_of_pieces_gains_more(seed):
    pairs = [(first, last) for last in range(6) for first in range(max(0, last - 3), last)]
    firsts, lasts = np.transpose(pairs)
    gains = np.random.default_rng(seed).normal(size=(len(pairs), 3))
    choices = [
        list(chosen)
        for count in range(6)
        for chosen in combinations(range(len(pairs)), count)
        if all(lasts[a] <= firsts[b] for a, b in pairwise(chosen))
    ]
    best = Segmentations.best(firsts, lasts, gains)
    for way in range(3):
        wanted = max(choices, key=lambda chosen: gains[chosen, way].sum())
        assert best.pieces(way).tolist() == wanted
        assert best.totals[way] == pytest.approx(gains[wanted, way].sum())


def test_turning_points_are_a_waves_extremes_and_not_its_jitter():
    noise = np.random.default_rng(0).uniform(-0.01, 0.01, 401)
    turns = turning_points(np.sin(np.linspace(0, 4 * np.pi, 401)) + noise, swing=0.1)
    np.testing.assert_allclose(turns, [0, 50, 150, 250, 350, 400], atol=7)
