"""Phases as poses: cut each action into equal parts, then let its frames find their own places."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, Texts, class_sums, ranges
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.labels import Labelled, numbered
from roweisposes_cli.sequence.decode import Chains, best_paths
from roweisposes_cli.subspace.rda import ridge_solver
from roweisposes_cli.subspace.scatter import Scatter

# Realignment has a ridge of its own, so every point of the Roweis map sees the same phases.
ALIGNMENT_RIDGE = 0.1


class Cut(NamedTuple):
    """The rows of some performances end to end, followed by any rows of background."""

    rows: Ints
    poses: Ints  # pose `action * n_phases + phase` is a phase; background poses come after those
    names: Texts
    actions: Texts
    lengths: Ints  # of the performances


def cut(description: Description, clips: Ints, config: Config) -> Cut:
    """Each whole clip as one performance, in phases of equal length."""
    rows, offsets = description.rows_of(clips)
    return equal_phases(rows, np.diff(offsets), description.clips.action[clips], config)


def equal_phases(rows: Ints, lengths: Ints, actions: Texts, config: Config) -> Cut:
    """For performances of these `lengths` and `actions`, whose `rows` lie end to end."""
    (names, action), count = numbered(actions), config.poses.phases
    frame = ranges(np.zeros_like(lengths), lengths)
    poses = np.repeat(action * count, lengths) + frame * count // np.repeat(lengths, lengths)
    phases = np.array([f"{name} {phase + 1}" for name in names for phase in range(count)])
    return Cut(rows, poses, phases, names, lengths)


class Realignment(NamedTuple):
    """Viterbi training: move each frame to the phase of its action that suits it, and repeat."""

    values: Floats  # (n_rows, n_features), of which `cut` names some
    cut: Cut
    n_phases: int
    moment: Floats  # the sum of `x x'` over the cut's rows

    def labelled(self, rounds: int) -> Labelled:
        poses, scatter = self.cut.poses, self._scatter(self.cut.poses)
        if rounds:
            # The phases' means move from round to round, but their spread hardly does.
            solve = ridge_solver(scatter.within, ALIGNMENT_RIDGE * scatter.mean_spread)
        for _ in range(rounds):
            poses = self._best_poses(scatter, solve)
            scatter = self._scatter(poses)
        return Labelled(self.cut.rows, poses, self.cut.names, self.cut.actions, scatter)

    def _scatter(self, poses: Ints) -> Scatter:
        sums = class_sums(self.values, poses, len(self.cut.names), self.cut.rows)
        return Scatter.from_sums(np.bincount(poses), sums, self.moment)

    def _best_poses(self, scatter: Scatter, solve: Callable[[Floats], Floats]) -> Ints:
        # The part of each squared Mahalanobis distance that differs between phases is linear.
        weights = solve(scatter.means.T).T
        biases = np.einsum("pf,pf->p", weights, scatter.center + scatter.means / 2)
        action = self.cut.poses[: self.cut.lengths.sum()] // self.n_phases
        fits = np.empty((len(action), self.n_phases), weights.dtype)
        by_action = np.split(np.argsort(action, kind="stable"), np.bincount(action).cumsum()[:-1])
        for number, places in enumerate(by_action):
            own = slice(number * self.n_phases, (number + 1) * self.n_phases)
            fits[places] = self.values[self.cut.rows[places]] @ weights[own].T - biases[own]
        phases = best_paths(Chains.end_to_end(self.n_phases), fits, self.cut.lengths)
        return np.append(action * self.n_phases + phases, self.cut.poses[len(action) :])
