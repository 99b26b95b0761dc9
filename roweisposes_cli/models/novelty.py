"""How far a clip lies from an action, measured outside the pose subspace too.

The subspace keeps only what tells the known actions apart, and a score that is linear in the
frame grows with any distance. So noise can score higher than a true performance.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, class_sums, norms
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.labels import numbered

# A covariance is estimated from at most this many clips, which keeps it quick and small.
MOST_CLIPS = 192
# It gets a ridge of this share of the mean variance within actions,
RIDGE = 0.3
# and of this share of all variance, since one person's clips differ far less than people do.
TOTAL_RIDGE = 0.05
# An action's least movement is this quantile of its training clips'.
LEAST_MOVING = 0.1


class Gaussians(NamedTuple):
    """One for each action, with a covariance that they share."""

    means: Floats  # (n_actions, n_features)
    # The inverse covariance is `(I - factors' factors) / ridge`.
    factors: Floats  # (n_factors, n_features)
    ridge: float

    @classmethod
    def fit(cls, points: Floats, rows: Ints, action: Ints) -> Self:
        """To some `rows` of (n, n_features) points, which are of these actions."""
        from scipy.linalg import cholesky, solve_triangular

        counts = np.bincount(action).astype(np.float32)
        means = class_sums(points, action, len(counts), rows) / counts[:, None]
        sample = np.random.default_rng(0).permutation(len(rows))[:MOST_CLIPS]
        chosen = points[rows[sample]]
        offsets = chosen - means[action[sample]]
        spreads = RIDGE * np.square(offsets).mean() + TOTAL_RIDGE * chosen.var(axis=0).mean()
        ridge = max(float(spreads), 1e-12)
        # By Woodbury's identity, a system of the sample's size inverts the covariance.
        gram = offsets @ offsets.T
        gram.flat[:: len(gram) + 1] += len(sample) * ridge
        return cls(means, solve_triangular(cholesky(gram, lower=True), offsets, lower=True), ridge)

    def log_distance(self, points: Floats, action: Ints) -> Floats:
        """(n,): the log of each point's squared Mahalanobis distance, for each feature."""
        offsets = points - self.means[action]
        squares = np.square(offsets).sum(axis=1) - np.square(offsets @ self.factors.T).sum(axis=1)
        return np.asarray(np.log(np.maximum(squares / (self.ridge * offsets.shape[1]), 1e-6)))


class Outlines(NamedTuple):
    """A few numbers for each clip."""

    mean_frame: Floats  # (n_clips, n_features)
    # (n_clips, 3 * n_joints): each joint's usual distance from the root and from the joint listed
    # before it, and its height at the start. These stay sharp where tracking is poor.
    build: Floats
    movement: Floats  # (n_clips,): how far the joints stray, beside their distance from the root

    @classmethod
    def of(cls, description: Description, samples: int) -> "Outlines":
        """From so many frames of each clip. They are worked out once for all folds."""

        def outline() -> Outlines:
            clips, offsets, values = description.clips, description.offsets, description.values
            counts = np.diff(offsets).astype(np.float32)
            means = np.empty((len(clips), values.shape[1]), np.float32)
            for mean, (start, stop) in zip(means, pairwise(offsets.tolist()), strict=True):
                values[start:stop].sum(axis=0, out=mean)
            means /= counts[:, None]
            within = np.outer(counts - 1, np.linspace(0, 1, samples)).astype(int)
            rows = clips.offsets[:-1, None] + description.frame[offsets[:-1, None] + within]
            parts = (_measured(clips.frames[rows[block]]) for block in blocks(len(clips), 512))
            return cls(means, *map(np.concatenate, zip(*parts, strict=True)))

        return description.memo.get(("outlines", samples), outline)


def _measured(joints: Floats) -> tuple[Floats, Floats]:
    """The builds and movements of (n_clips, n_samples, n_joints, 3) frames."""
    count, samples = joints.shape[:2]
    radii = norms(joints)
    lengths = np.dstack([radii, norms(joints - np.roll(joints, 1, axis=2))])
    heights = np.sort(joints[:, :3, :, 1], axis=1)[:, 1]
    build = np.hstack([np.sort(lengths, axis=1)[:, samples // 2], 2 * heights])
    strays = joints.reshape(count, samples, -1).var(axis=1).sum(axis=1)
    return build, np.sqrt(strays / np.square(radii).sum(axis=2).mean(axis=1))


class Novelty(NamedTuple):
    mean_frames: Gaussians
    builds: Gaussians
    least_movement: Floats  # (n_actions,)
    samples: int
    weight: float = 1.3  # of the mean frame's distance, as it is taken from a model's familiarity
    held: float = 0.035  # an action that moves less is a posture, and its movement is jitter

    @classmethod
    def fit(cls, description: Description, clips: Ints, samples: int = 9) -> Self:
        _, action = numbered(description.clips.action[clips])
        mean_frame, build, movement = Outlines.of(description, samples)
        counts, ranked = np.bincount(action), movement[clips[np.lexsort((movement[clips], action))]]
        least = ranked[counts.cumsum() - counts + (LEAST_MOVING * counts).astype(int)]
        mean_frames, builds = (Gaussians.fit(each, clips, action) for each in (mean_frame, build))
        return cls(mean_frames, builds, least, samples)

    def measure(self, description: Description, clips: Ints, action: Ints) -> tuple[Floats, Floats]:
        """How each clip compares with an `action`.

        Returns the (n_clips, 2) log-distances of its mean frame and its build, and its (n_clips,)
        movement as a multiple of the least that the action shows.
        """
        mean_frame, build, movement = (
            part[clips] for part in Outlines.of(description, self.samples)
        )
        distances = [
            self.mean_frames.log_distance(mean_frame, action),
            self.builds.log_distance(build, action),
        ]
        least = self.least_movement[action]
        liveliness = np.where(least < self.held, 1, movement / np.maximum(least, self.held))
        return np.column_stack(distances), liveliness
