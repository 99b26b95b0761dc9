"""How much live input resembles the training data, measured outside the pose subspace too.

The subspace keeps only what tells the known poses apart, so it finds some pose near to anything.
"""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, class_sums, unit
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.novelty import Gaussians
from roweisposes_cli.models.summary import trends
from roweisposes_cli.poses.spans import Performances

MOST_SAMPLED = 3000
# Bounds on the usual cosine between a performance and its template. Few people make it too high.
LEAST_USUAL, MOST_USUAL = 0.4, 0.8
SPREAD_FLOOR = 0.3  # added to each feature's spread, as a share of their mean
# A tick is unfamiliar if its log-distance is this much above what this share of training keeps to.
USUAL_SHARE, UNFAMILIAR_MARGIN = 0.98, 0.1


class Templates(NamedTuple):
    """The usual course of the features through each chain: their mean and two slowest trends."""

    center: Floats  # (n_features,)
    scales: Floats  # (n_features,)
    courses: Floats  # (n_chains, 3 * n_features)

    @classmethod
    def fit(cls, description: Description, clips: Ints, acted: Performances) -> Self:
        sample = _sample(description, clips)
        spread = sample.std(axis=0)
        empty = cls(sample.mean(axis=0), 1 / (spread + SPREAD_FLOOR * spread.mean()), sample[:0])
        runs, chain = zip(acted.starts, acted.starts + acted.lengths, strict=True), acted.chain
        own = np.array([empty._course(description.values[start:stop]) for start, stop in runs])
        sums = class_sums(own, chain, chain.max() + 1)
        # A performance is judged by the others, as a new one will be.
        alike = np.einsum("nf,nf->n", own, unit(sums[chain] - own))
        usual = np.array([np.median(alike[chain == each]) for each in range(len(sums))])
        usual = np.where(usual > 0, usual.clip(LEAST_USUAL, MOST_USUAL), MOST_USUAL)
        return empty._replace(courses=(unit(sums) / usual[:, None]).astype(np.float32))

    def likeness(self, features: Floats) -> Floats:
        """(n_ticks, n_features) to (n_chains,): about 1 for a usual performance."""
        return np.asarray(self.courses @ self._course(features))

    def _course(self, features: Floats) -> Floats:
        course = trends(len(features)) @ features
        course[0] -= self.center
        return unit((course * self.scales).ravel())


class Habitat(NamedTuple):
    """Where the training ticks lie, those of actions and of the background alike."""

    gaussian: Gaussians
    limit: float

    @classmethod
    def fit(cls, description: Description, clips: Ints) -> Self:
        sample = _sample(description, clips)
        alike = np.zeros(len(sample), dtype=int)
        gaussian = Gaussians.fit(sample, np.arange(len(sample)), alike)
        usual = np.quantile(gaussian.log_distance(sample, alike), USUAL_SHARE)
        return cls(gaussian, float(usual) + UNFAMILIAR_MARGIN)

    def holds(self, features: Floats) -> bool:
        """Whether a tick's (n_features,) are like some in training."""
        return bool(self.gaussian.log_distance(features[None], np.zeros(1, int))[0] <= self.limit)


def _sample(description: Description, clips: Ints) -> Floats:
    rows, _ = description.rows_of(clips)
    return description.values[rows[:: -(-len(rows) // MOST_SAMPLED)]]
