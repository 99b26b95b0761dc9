"""Phases as poses: cut each clip into equal parts, then let its frames find their own places."""

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, blocks
from roweisposes_cli.features import Vectors
from roweisposes_cli.sequence.decode import Chains, best_paths
from roweisposes_cli.subspace.scatter import Scatter

CLIPS_AT_ONCE = 256
# Realignment has its own ridge, so that every point of the Roweis map sees the same phases.
ALIGNMENT_RIDGE = 0.1


def equal_phases(n_frames: int, n_phases: int) -> Ints:
    return np.arange(n_frames) * n_phases // n_frames


def second_moment(vectors: Vectors, rows: Ints) -> Floats:
    """The sum of `x x'` over (n_clips, n_frames) rows."""
    moment = np.zeros((vectors.lift.size, vectors.lift.size))
    for block in blocks(len(rows), CLIPS_AT_ONCE):
        lifted = vectors[rows[block].ravel()]
        moment += lifted.T @ lifted
    return moment


def find_phases(
    vectors: Vectors, rows: Ints, actions: Ints, moment: Floats, n_phases: int, rounds: int
) -> tuple[Ints, Scatter]:
    """The pose, `action * n_phases + phase`, of (n_clips, n_frames) rows; and their scatter."""
    from scipy.linalg import cho_factor, cho_solve

    n_actions, width = actions.max() + 1, len(moment)
    phases = np.tile(equal_phases(rows.shape[1], n_phases), (len(rows), 1))
    weights = biases = None
    for remaining in range(rounds, -1, -1):
        sums = np.zeros((n_actions, n_phases, width))
        for action in range(n_actions):
            own = np.flatnonzero(actions == action)
            for clips in (own[block] for block in blocks(len(own), CLIPS_AT_ONCE)):
                lifted = vectors[rows[clips].ravel()]
                if weights is not None:
                    fit = lifted @ weights[action].T + biases[action]
                    phases[clips] = best_paths(
                        Chains.end_to_end(n_phases), fit.reshape(len(clips), -1, n_phases)
                    )
                member = phases[clips].ravel() == np.arange(n_phases)[:, None]
                sums[action] += member.astype(np.float32) @ lifted
        poses = actions[:, None] * n_phases + phases
        scatter = Scatter.from_sums(np.bincount(poses.ravel()), sums.reshape(-1, width), moment)
        if remaining:
            w = scatter.within / rows.size
            w[np.diag_indices(width)] += (
                ALIGNMENT_RIDGE * np.trace(scatter.total) / rows.size / width
            )
            s = cho_solve(cho_factor(w), scatter.means.T).T
            biases = (
                -np.einsum("pf,pf->p", s, scatter.means / 2 + scatter.center)
                .reshape(n_actions, -1)
                .astype(np.float32)
            )
            weights = s.reshape(n_actions, n_phases, -1).astype(np.float32)
    return poses, scatter
