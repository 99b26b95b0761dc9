"""Phases as poses: cut each action into equal parts, then let its frames find their own places."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, ranges
from roweisposes_cli.features import Vectors
from roweisposes_cli.sequence.decode import Chains, best_paths
from roweisposes_cli.subspace.rda import ridge_solver
from roweisposes_cli.subspace.scatter import Scatter

FRAMES_AT_ONCE = 4096
# Realignment has a ridge of its own, so every point of the Roweis map sees the same phases.
ALIGNMENT_RIDGE = 0.1


def equal_phases(lengths: Ints, action: Ints, count: int) -> Ints:
    """A pose for each frame of some performances. Pose `action * count + phase` is a phase."""
    frame = ranges(np.zeros_like(lengths), lengths)
    return np.asarray(
        np.repeat(action * count, lengths) + frame * count // np.repeat(lengths, lengths)
    )


def second_moment(vectors: Vectors, rows: Ints) -> Floats:
    """The sum of `x x'` over some frames, a block at a time."""
    # Lifted frames are bounded and wide, so float32 is both exact enough and worth having.
    dtype = np.float32 if len(vectors.lift.phases) else np.float64
    moment: Floats = np.zeros((vectors.lift.size, vectors.lift.size), dtype)
    for block in blocks(len(rows), FRAMES_AT_ONCE):
        frames: Floats = vectors[rows[block]].astype(moment.dtype, copy=False)
        moment += frames.T @ frames
    return moment


@dataclass(frozen=True)
class Phases:
    """Training frames: performances end to end, then any background, whose poses stay put."""

    vectors: Vectors
    rows: Ints
    lengths: Ints  # of the performances, each at least `count`
    start: Ints  # each row's first pose; background poses are numbered after the phases
    count: int  # phases of each action
    moment: Floats  # of all the rows

    def realigned(self, rounds: int) -> tuple[Ints, Scatter]:
        poses, scatter = self.start, self._scatter(self.start)
        if rounds:
            # The phases' means move from round to round, but their spread hardly does.
            solve = ridge_solver(scatter.within, ALIGNMENT_RIDGE * scatter.mean_spread)
        for _ in range(rounds):
            poses = self._best_poses(scatter, solve)
            scatter = self._scatter(poses)
        return poses, scatter

    def _scatter(self, poses: Ints) -> Scatter:
        counts = np.bincount(poses)
        sums = np.zeros((len(counts), len(self.moment)), self.moment.dtype)
        for own, places, frames in self._by_action(len(poses)):
            member = np.arange(len(counts))[own, None] == poses[places]
            sums[own] += member.astype(sums.dtype) @ frames
        return Scatter.from_sums(counts, sums, self.moment)

    def _best_poses(self, scatter: Scatter, solve: Callable[[Floats], Floats]) -> Ints:
        # The part of each squared Mahalanobis distance that differs between phases is linear.
        weights = solve(scatter.means.T).T
        biases = np.einsum("pf,pf->p", weights, scatter.center + scatter.means / 2)
        fits = np.empty((self.lengths.sum(), self.count), weights.dtype)
        for own, places, frames in self._by_action(len(fits)):
            fits[places] = frames @ weights[own].T - biases[own]
        phases = best_paths(Chains.end_to_end(self.count), fits, self.lengths)
        poses = self.start.copy()
        poses[: len(phases)] += phases - poses[: len(phases)] % self.count
        return poses

    def _by_action(self, stop: int) -> Iterator[tuple[slice, Ints, Floats]]:
        """Frames before `stop` that share `count` poses: those poses, their places, and they."""
        for action, members in enumerate(self._members):
            own = slice(action * self.count, (action + 1) * self.count)
            for block in blocks(len(members) * (members[0] < stop), FRAMES_AT_ONCE):
                yield own, members[block], self.vectors[self.rows[members[block]]]

    @cached_property
    def _members(self) -> list[Ints]:
        action = self.start // self.count
        return np.split(np.argsort(action, kind="stable"), np.cumsum(np.bincount(action))[:-1])
