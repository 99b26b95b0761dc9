"""The one decoder: forward and Viterbi for left-to-right HMMs, over log-emissions."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, offsets_of


class Chains(NamedTuple):
    """Left-to-right HMMs as log-probabilities, each (..., n_states).

    `advance[..., s]` is the step from state s to s + 1.
    """

    start: Floats
    stay: Floats
    advance: Floats
    end: Floats

    @classmethod
    def end_to_end(cls, n_states: int) -> Self:
        """The chain that must be walked from its first state to its last, at any pace."""
        free = np.zeros(n_states, np.float32)
        start = np.where(np.arange(n_states) == 0, free, -np.inf)
        return cls(start, free, free, start[::-1])

    def pick(self, which: int | Ints) -> Self:
        return type(self)(*(part[which] for part in self))


def moves(chains: Chains, trellis: Floats) -> tuple[Floats, Floats]:
    """The score of reaching each state by staying in it, and by advancing into it."""
    # Shifting the flat array is far faster than shifting each short chain.
    shifted = np.empty(trellis.size + 1, np.result_type(trellis, chains.advance))
    np.add(trellis, chains.advance, out=shifted[1:].reshape(trellis.shape))
    advanced = shifted[:-1].reshape(trellis.shape)
    advanced[..., 0] = -np.inf
    return trellis + chains.stay, advanced


def log_likelihoods(
    chains: Chains, emissions: Floats, lengths: Ints | None = None, *, forward: bool = False
) -> Floats:
    """The score of the best path (Viterbi) or, with `forward`, of all paths together.

    emissions: (n_clips, n_frames, ..., n_states), padded past `lengths`. Returns (n_clips, ...).
    """
    combine = np.logaddexp if forward else np.maximum
    trellis: Floats = chains.start + emissions[:, 0]
    for frame in range(1, emissions.shape[1]):
        stepped = combine(*moves(chains, trellis)) + emissions[:, frame]
        if lengths is not None:
            finished = lengths <= frame
            stepped[finished] = trellis[finished]
        trellis = stepped
    return np.asarray(combine.reduce(trellis + chains.end, axis=-1))


def best_paths(chains: Chains, emissions: Floats, lengths: Ints | None = None) -> Ints:
    """Viterbi's state for each frame, through one HMM.

    emissions: (n_frames, n_states), of one clip or of clips of `lengths` laid end to end.
    """
    lengths = np.array([len(emissions)]) if lengths is None else lengths
    # With the longest first, the clips that reach any frame are the first so many.
    starts = offsets_of(lengths)[np.argsort(-lengths, kind="stable")]
    reaching = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    came_by_advancing = np.zeros(emissions.shape, dtype=bool)
    trellis = chains.start + emissions[starts]
    for frame, count in enumerate(reaching[1:], 1):
        rows = starts[:count] + frame
        stayed, advanced = moves(chains, trellis[:count])
        came_by_advancing[rows] = advanced > stayed
        trellis[:count] = np.maximum(stayed, advanced) + emissions[rows]
    paths = np.empty(len(emissions), dtype=np.int64)
    state = (trellis + chains.end).argmax(axis=-1)
    for frame, count in reversed(list(enumerate(reaching))):
        rows = starts[:count] + frame
        paths[rows] = state[:count]
        state[:count] -= came_by_advancing[rows, state[:count]]
    return paths
