"""The least-squares form of a discriminant, for vectors with more numbers than examples."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, blocks, class_sums
from roweisposes_cli.subspace.rda import ridge_solver

RIDGE = 0.15  # as a share of the mean squared length of the scaled vectors
# Added to every variance, as a share of their mean, so that a constant number is not blown up.
VARIANCE_FLOOR = 0.03


class Regression(NamedTuple):
    """`vectors @ weights + biases` is near 1 for a vector's own class, and near 0 for others."""

    weights: Floats  # (n_features, n_classes)
    biases: Floats  # (n_classes,)

    @classmethod
    def fit(cls, vectors: Floats, rows: Ints, classes: Ints, moment: Callable[[], Floats]) -> Self:
        """Ridge regression on some `rows` of (n, n_features) `vectors`, of these `classes`.

        Each number is first divided by its spread within classes, and weighted by how well it
        tells them apart on its own. `moment` gives the rows' sum of `x x'`, if that is needed.
        """
        counts = np.bincount(classes).astype(np.float32)
        sums = class_sums(vectors, classes, len(counts), rows)
        shares, center = counts / len(rows), sums.sum(axis=0) / len(rows)
        sums -= np.outer(counts, center)
        # Of two equivalent systems, one for each row or for each number, the smaller is solved.
        if by_row := len(rows) < vectors.shape[1]:
            centred = vectors[rows]
            centred -= center
            total = np.einsum("nf,nf->f", centred, centred) + 1e-20
        else:
            scatter = moment()
            for block in blocks(len(center), 256):  # the whole product would be as large again
                scatter[block] -= np.outer(len(rows) * center[block], center)
            total = np.maximum(scatter.diagonal(), 1e-20)
        between = np.minimum((1 / counts) @ np.square(sums), total)
        floor = VARIANCE_FLOOR * max((total - between).mean(), 1e-2 * total.mean())
        scales = np.sqrt(between / total / (total - between + floor))
        ridge = RIDGE * float(total @ np.square(scales)) / len(rows) + 1e-20
        weights: Floats
        if by_row:
            centred *= scales
            targets = np.eye(len(counts), dtype=np.float32)[classes] - shares
            weights = centred.T @ ridge_solver(centred @ centred.T, ridge)(targets)
        else:
            scatter *= scales
            scatter *= scales[:, None]
            weights = ridge_solver(scatter, ridge, overwrite=True)((sums * scales).T)
        weights = weights * scales[:, None]
        return cls(weights, shares - center @ weights)

    def __call__(self, vectors: Floats) -> Floats:
        return np.asarray(vectors @ self.weights + self.biases)
