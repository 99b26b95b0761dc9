"""Baum-Welch for one left-to-right discrete HMM. The only module that uses hmmlearn."""

from typing import Any, NamedTuple

import numpy as np

# The compiled recursions, without hmmlearn's classes: those import scikit-learn, which takes
# longer than all the fits of Table I. pyproject.toml pins hmmlearn to 0.3 for this.
from hmmlearn import _hmmc

from roweisposes_cli.core.arrays import Floats, Ints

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
    start, transitions, emissions = _with_boundary(hmm)
    sequence = np.insert(symbols, offsets[:-1], hmm.emissions.shape[1])
    # Each frame and state's place in the flattened emission matrix.
    places = (sequence[:, None] + emissions.shape[1] * np.arange(len(start))).ravel()
    history: list[float] = []
    while len(history) < rounds and not has_converged(history):
        likelihoods = emissions.T[sequence]
        log_likelihood, forward, scales = _hmmc.forward_scaling(start, transitions, likelihoods)
        backward = _hmmc.backward_scaling(start, transitions, likelihoods, scales)
        moves = _hmmc.compute_scaling_xi_sum(forward, transitions, backward, likelihoods)
        visits = forward * backward
        visits /= visits.sum(axis=1, keepdims=True)
        _reestimate(transitions[:, :-1], moves[:, :-1])
        emitted: Any = np.bincount(places, visits.ravel(), emissions.size)
        _reestimate(emissions, emitted.reshape(emissions.shape))
        history.append(log_likelihood)
    return Hmm(transitions[-1, :-1], transitions[:-1, :-1], emissions[:-1, :-1])


def _with_boundary(hmm: Hmm) -> Hmm:
    """The HMM that reads many sequences as one, since hmmlearn's cost is for each call.

    An extra state alone emits a boundary symbol that opens every sequence, and its transitions
    are the start probabilities. Every other state reaches it with weight 1, which is never
    re-estimated, so each path weighs exactly what it does in the plain model.
    """
    n_states, n_symbols = hmm.emissions.shape
    transitions = np.zeros((n_states + 1, n_states + 1))
    transitions[:-1, -1] = 1
    transitions[:, :-1] = np.vstack([hmm.transitions, hmm.start])
    emissions = np.zeros((n_states + 1, n_symbols + 1))
    emissions[:-1, :-1], emissions[-1, -1] = hmm.emissions, 1
    return Hmm(np.eye(n_states + 1)[-1], transitions, emissions)


def _reestimate(probabilities: Floats, counts: Floats) -> None:
    # A state that was never left, or never visited, keeps its row instead of a row of zeros.
    totals = counts.sum(axis=1, keepdims=True)
    np.divide(counts, totals, out=probabilities, where=totals > 0)
