"""The least-squares form of a discriminant, for vectors with more numbers than examples."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, class_sums
from roweisposes_cli.subspace.rda import ridge_solver

RIDGE = 0.15  # as a share of the mean squared length of the scaled vectors
# Added to every variance, as a share of their mean, so that a constant number is not blown up.
VARIANCE_FLOOR = 0.03


class Regression(NamedTuple):
    """`vectors @ weights + biases` is near 1 for a vector's own class, and near 0 for others."""

    weights: Floats  # (n_features, n_classes)
    biases: Floats  # (n_classes,)

    @classmethod
    def fit(cls, vectors: Floats, classes: Ints) -> Self:
        """Ridge regression on (n, n_features) float32 `vectors`, which it overwrites.

        Each number is first divided by its spread within classes, and weighted by how well it
        tells them apart on its own.
        """
        counts = np.bincount(classes).astype(np.float32)
        center = vectors.mean(axis=0)
        vectors -= center
        sums = class_sums(vectors, classes, len(counts))
        total = np.einsum("nf,nf->f", vectors, vectors) + 1e-20
        between = (1 / counts) @ np.square(sums)
        within = np.maximum(total - between, 0)
        floor = VARIANCE_FLOOR * max(within.mean(), 1e-2 * total.mean())
        scales = np.sqrt(between / total / (within + floor))
        vectors *= scales
        ridge = RIDGE * float(total @ np.square(scales)) / len(vectors) + 1e-20
        shares = counts / len(vectors)
        weights: Floats
        # Of the two equivalent systems, solve the smaller.
        if len(vectors) < vectors.shape[1]:
            targets = np.eye(len(counts), dtype=np.float32)[classes] - shares
            weights = vectors.T @ ridge_solver(vectors @ vectors.T, ridge)(targets)
        else:
            weights = ridge_solver(vectors.T @ vectors, ridge)((sums * scales).T)
        weights = weights * scales[:, None]
        return cls(weights, shares - center @ weights)

    def __call__(self, vectors: Floats) -> Floats:
        return np.asarray(vectors @ self.weights + self.biases)
