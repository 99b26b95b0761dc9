import numpy as np
import pytest
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from roweisposes_cli.core.arrays import offsets_of
from roweisposes_cli.sequence.baum_welch import baum_welch, initial_hmm


class RelativeGain(ConvergenceMonitor):
    @property
    def converged(self):
        history = list(self.history)
        return len(history) > 2 and history[-1] - history[-2] <= self.tol * (
            history[-2] - history[0]
        )


@pytest.mark.parametrize(("n_states", "rounds"), [(1, 50), (2, 50), (3, 4), (5, 50)])
def test_the_packed_fit_is_plain_hmmlearns_fit(n_states, rounds):
    rng = np.random.default_rng(n_states)
    lengths = np.append(rng.integers(6, 15, size=17), 1)
    # Symbol 6 never occurs.
    symbols = np.concatenate([np.sort(rng.integers(6, size=length)) for length in lengths])
    start = initial_hmm(n_states, 7, rng)
    plain = CategoricalHMM(
        n_states, n_features=7, n_iter=rounds, init_params="", implementation="scaling"
    )
    plain.startprob_, plain.transmat_, plain.emissionprob_ = start
    plain.monitor_ = RelativeGain(1e-5, rounds, verbose=False)
    plain.fit(symbols[:, None], lengths)

    ours = baum_welch(start, symbols, offsets_of(lengths), rounds)
    for mine, theirs in zip(
        ours, (plain.startprob_, plain.transmat_, plain.emissionprob_), strict=True
    ):
        np.testing.assert_allclose(mine, theirs, atol=1e-9)


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(1, 8),
)
def test_every_row_stays_a_distribution_however_little_data_there_is(sequences, n_states):
    start = initial_hmm(n_states, 4, np.random.default_rng(0))
    fitted = baum_welch(
        start, np.concatenate(sequences), offsets_of([len(s) for s in sequences]), 50
    )
    for part in fitted:
        assert np.allclose(part.sum(axis=-1), 1)
