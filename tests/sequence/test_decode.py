import itertools

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from roweisposes_cli.sequence.baum_welch import initial_hmm
from roweisposes_cli.sequence.decode import Chains, best_paths, log_likelihoods


def every_path(chains, emissions):
    n_frames, n_states = emissions.shape
    scores = {}
    for path in itertools.product(range(n_states), repeat=n_frames):
        steps = list(itertools.pairwise(path))
        if all(after - before in (0, 1) for before, after in steps):
            moves = sum((chains.stay if a == b else chains.advance)[a] for a, b in steps)
            ends = chains.start[path[0]] + chains.end[path[-1]]
            scores[path] = ends + moves + emissions[np.arange(n_frames), path].sum()
    return scores


@given(st.integers(1, 3), st.integers(1, 5), st.integers(0, 999))
def test_the_decoder_agrees_with_enumerating_every_path(n_states, n_frames, seed):
    rng = np.random.default_rng(seed)
    chains = Chains(*rng.normal(size=(4, n_states)))
    emissions = rng.normal(size=(1, n_frames, n_states))
    scores = every_path(chains, emissions[0])
    assert np.allclose(log_likelihoods(chains, emissions), max(scores.values()))
    assert np.allclose(
        log_likelihoods(chains, emissions, forward=True), logsumexp(list(scores.values()))
    )
    assert tuple(best_paths(chains, emissions[0])) == max(scores, key=scores.get)


def test_padded_clips_score_as_hmmlearn_scores_each_alone():
    rng = np.random.default_rng(0)
    hmm = initial_hmm(4, 5, rng)
    oracle = CategoricalHMM(4, n_features=5)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = hmm
    advance = np.append(np.diag(hmm.transitions, 1), 1)
    chains = Chains(*np.log([hmm.start, np.diag(hmm.transitions), advance, np.ones(4)]))
    symbols, lengths = rng.integers(5, size=(3, 9)), np.array([9, 1, 4])
    emissions = np.log(hmm.emissions.T)[symbols]
    alone = [row[:length, None] for row, length in zip(symbols, lengths, strict=True)]
    assert np.allclose(
        log_likelihoods(chains, emissions, lengths, forward=True), [oracle.score(x) for x in alone]
    )
    assert np.allclose(
        log_likelihoods(chains, emissions, lengths), [oracle.decode(x)[0] for x in alone]
    )


def test_end_to_end_paths_visit_every_state_even_if_one_fits_best():
    paths = best_paths(Chains.end_to_end(3), np.tile([0.0, 9.0, 0.0], (12, 1)), np.array([3, 5, 4]))
    assert paths.tolist() == [0, 1, 2, 0, 1, 1, 1, 2, 0, 1, 1, 2]
