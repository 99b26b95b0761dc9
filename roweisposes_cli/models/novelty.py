"""How far a clip lies from an action, measured outside the pose subspace too.

The subspace keeps only what tells the known actions apart, and a score that is linear in the
frame grows with any distance. So noise can score higher than a true performance.
"""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, class_sums
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.labels import numbered

# The covariance is estimated from at most this many clips, which keeps it quick and small.
MOST_CLIPS = 256
# It gets a ridge of this share of the mean variance within actions,
RIDGE = 0.3
# and of this share of all variance, since one person's clips differ far less than people do.
TOTAL_RIDGE = 0.05
# An action's least movement is this quantile of its training clips'.
LEAST_MOVING = 0.1


class Novelty(NamedTuple):
    """Each clip stands for itself by the mean of its frames."""

    means: Floats  # (n_actions, n_features)
    # The inverse covariance within actions is `(I - factors' factors) / ridge`.
    factors: Floats  # (n_factors, n_features)
    ridge: float
    least_movement: Floats  # (n_actions,)
    weight: float = 1.3  # of the distance, as it is taken from a model's own familiarity

    @classmethod
    def fit(cls, description: Description, clips: Ints) -> Self:
        from scipy.linalg import cholesky, solve_triangular

        _, action = numbered(description.clips.action[clips])
        counts, points = np.bincount(action), description.clip_means[clips]
        means = (class_sums(points, action, len(counts)) / counts[:, None]).astype(np.float32)
        sample = np.random.default_rng(0).permutation(len(clips))[:MOST_CLIPS]
        offsets = points[sample] - means[action[sample]]
        spreads = RIDGE * np.square(offsets).mean() + TOTAL_RIDGE * points.var(axis=0).mean()
        ridge = max(float(spreads), 1e-12)
        # By Woodbury's identity, a system of the sample's size inverts the covariance.
        gram = offsets @ offsets.T + np.float32(len(sample) * ridge) * np.eye(
            len(sample), dtype="f"
        )
        factors = solve_triangular(cholesky(gram, lower=True), offsets, lower=True)
        moved = description.movement[clips][np.lexsort((description.movement[clips], action))]
        least = moved[counts.cumsum() - counts + (LEAST_MOVING * counts).astype(int)]
        return cls(means, factors, ridge, least)

    def distance(self, description: Description, clips: Ints, action: Ints) -> Floats:
        """(n_clips,): the log of the squared Mahalanobis distance to each `action`, per feature."""
        offsets = description.clip_means[clips] - self.means[action]
        squares = np.square(offsets).sum(axis=1) - np.square(offsets @ self.factors.T).sum(axis=1)
        return np.asarray(np.log(np.maximum(squares / (self.ridge * offsets.shape[1]), 1e-6)))

    def liveliness(self, description: Description, clips: Ints, action: Ints) -> Floats:
        """(n_clips,): how much each clip moves, as a multiple of the least that `action` does."""
        least = self.least_movement[action]
        return np.asarray((description.movement[clips] + 1e-3) / (least + 1e-3))
