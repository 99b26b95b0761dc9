"""Baum-Welch for one left-to-right discrete HMM. The only module that uses hmmlearn."""

from typing import Any, NamedTuple

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from roweisposes_cli.arrays import Floats, Ints

RELATIVE_TOLERANCE = 1e-5


class Hmm(NamedTuple):
    start: Floats  # (n_states,)
    transitions: Floats  # (n_states, n_states)
    emissions: Floats  # (n_states, n_symbols)


def initial_hmm(n_states: int, n_symbols: int, rng: np.random.Generator) -> Hmm:
    """The authors' start: stay or advance alike, and nearly flat emissions."""
    transitions = np.eye(n_states) + np.eye(n_states, k=1)
    drawn = (rng.random(n_states), transitions, 1 + 0.1 * rng.random((n_states, n_symbols)))
    return Hmm(*(part / part.sum(axis=-1, keepdims=True) for part in drawn))


def has_converged(history: list[float]) -> bool:
    """Whether the last round gained next to nothing beside the gain of all rounds so far."""
    if len(history) < 3:
        return False
    return history[-1] - history[-2] <= RELATIVE_TOLERANCE * (history[-2] - history[0])


def baum_welch(hmm: Hmm, symbols: Ints, offsets: Ints, rounds: int) -> Hmm:
    """Refine `hmm` on sequences laid end to end, none of them empty."""
    packed = _PackedHmm(hmm)
    boundary_symbol = hmm.emissions.shape[1]
    sequence = np.insert(symbols, offsets[:-1], boundary_symbol)[:, None]
    history: list[float] = []
    while len(history) < rounds and not has_converged(history):
        history.append(packed.refine(sequence))
    return packed.unpacked()


class _PackedHmm(CategoricalHMM):  # type: ignore[misc]
    """Learns from many sequences in one call, as hmmlearn's cost is for each call.

    An extra state alone emits a boundary symbol that opens every sequence, and its transitions
    are the start probabilities. Every other state reaches it with weight 1, which is never
    re-estimated, so each path weighs exactly what it does in the plain model.
    """

    def __init__(self, hmm: Hmm) -> None:
        n_states, n_symbols = hmm.emissions.shape
        super().__init__(
            n_states + 1, n_features=n_symbols + 1, params="te", implementation="scaling"
        )
        self.startprob_ = np.eye(n_states + 1)[-1]
        self.transmat_ = np.zeros((n_states + 1, n_states + 1))
        self.transmat_[:-1, -1] = 1
        self.transmat_[:, :-1] = np.vstack([hmm.transitions, hmm.start])
        self.emissionprob_ = np.zeros((n_states + 1, n_symbols + 1))
        self.emissionprob_[:-1, :-1] = hmm.emissions
        self.emissionprob_[-1, -1] = 1

    def refine(self, sequence: Ints) -> float:
        """One round. `fit` would refuse the weights above, and stops by another rule."""
        counts, log_likelihood = self._do_estep(sequence, None)
        self._do_mstep(counts)
        return float(log_likelihood)

    def unpacked(self) -> Hmm:
        return Hmm(self.transmat_[-1, :-1], self.transmat_[:-1, :-1], self.emissionprob_[:-1, :-1])

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        _reestimate(self.transmat_[:, :-1], stats["trans"][:, :-1])
        _reestimate(self.emissionprob_, stats["obs"])


def _reestimate(probabilities: Floats, counts: Floats) -> None:
    # A state that was never left, or never visited, keeps its row instead of a row of zeros.
    totals = counts.sum(axis=1, keepdims=True)
    np.divide(counts, totals, out=probabilities, where=totals > 0)
