"""Phases as poses: cut each clip into equal parts, then let its frames find their own places."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, blocks
from roweisposes_cli.features import Vectors
from roweisposes_cli.sequence.decode import Chains, best_paths
from roweisposes_cli.subspace.rda import ridge_solver
from roweisposes_cli.subspace.scatter import Scatter

CLIPS_AT_ONCE = 256
# Realignment has a ridge of its own, so every point of the Roweis map sees the same phases.
ALIGNMENT_RIDGE = 0.1


def equal_phases(n_clips: int, n_frames: int, n_phases: int) -> Ints:
    return np.tile(np.arange(n_frames) * n_phases // n_frames, (n_clips, 1))


def second_moment(vectors: Vectors, clips: Ints) -> Floats:
    """The sum of `x x'` over the frames of some clips, a block at a time."""
    # Lifted frames are bounded and wide, so float32 is both exact enough and worth having.
    dtype = np.float32 if len(vectors.lift.phases) else np.float64
    moment = np.zeros((vectors.lift.size, vectors.lift.size), dtype)
    for block in blocks(len(clips), CLIPS_AT_ONCE):
        frames = vectors.of_clips(clips[block]).astype(dtype, copy=False)
        moment += frames.T @ frames
    return moment


@dataclass(frozen=True)
class Phases:
    """Training clips of one length. Pose `action * count + phase` is a phase of an action."""

    vectors: Vectors
    clips: Ints
    action: Ints  # of each clip, numbered from 0
    count: int
    moment: Floats  # of all their frames

    def poses(self, phases: Ints) -> Ints:
        return self.action[:, None] * self.count + phases

    def scatter(self, phases: Ints) -> Scatter:
        """phases: (n_clips, n_frames)."""
        sums = np.zeros((self.action.max() + 1, self.count, len(self.moment)), self.moment.dtype)
        for action, own, frames in self._by_action():
            sums[action] += np.eye(self.count, dtype=sums.dtype)[phases[own].ravel()].T @ frames
        counts = np.bincount(self.poses(phases).ravel())
        return Scatter.from_sums(counts, sums.reshape(len(counts), -1), self.moment)

    def realigned(self, phases: Ints, rounds: int) -> tuple[Ints, Scatter]:
        scatter = self.scatter(phases)
        if rounds:
            # The phases' means move from round to round, but their spread hardly does.
            solve = ridge_solver(scatter.within, ALIGNMENT_RIDGE * scatter.mean_spread)
        for _ in range(rounds):
            phases = self._best_phases(scatter, solve, phases.shape[1])
            scatter = self.scatter(phases)
        return phases, scatter

    def _best_phases(
        self, scatter: Scatter, solve: Callable[[Floats], Floats], n_frames: int
    ) -> Ints:
        # The part of each squared Mahalanobis distance that differs between phases is linear.
        weights = solve(scatter.means.T).T
        biases = np.einsum("pf,pf->p", weights, scatter.center + scatter.means / 2)
        fits = np.empty((len(self.clips), n_frames, self.count), weights.dtype)
        for action, own, frames in self._by_action():
            poses = slice(action * self.count, (action + 1) * self.count)
            fits[own] = (frames @ weights[poses].T - biases[poses]).reshape(len(own), n_frames, -1)
        return best_paths(Chains.end_to_end(self.count), fits)

    def _by_action(self) -> Iterator[tuple[int, Ints, Floats]]:
        for action in range(self.action.max() + 1):
            members = np.flatnonzero(self.action == action)
            for block in blocks(len(members), CLIPS_AT_ONCE):
                yield action, members[block], self.vectors.of_clips(self.clips[members[block]])
