"""A learned pose subspace: embed frames in it, and measure how far they are from each pose."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.arrays import Floats, Ints
from roweisposes_cli.settings import Subspace
from roweisposes_cli.subspace import distances, rda
from roweisposes_cli.subspace.scatter import Scatter


class PoseSpace(NamedTuple):
    center: Floats  # (n_features,)
    projection: Floats  # (n_features, n_dims)
    means: Floats  # (n_poses, n_dims)
    whiteners: Floats  # (n_poses, n_dims, n_dims) for the Mahalanobis distance, else empty
    penalties: Floats  # (n_poses,), added to the Mahalanobis distance

    @classmethod
    def fit(
        cls,
        scatter: Scatter,
        settings: Subspace,
        embed_labelled: Callable[[Self], Floats],
        poses: Ints,
    ) -> Self:
        """`embed_labelled` gives the frames behind `scatter`; only covariances need them."""
        projection = _directions(scatter, settings)
        # Balanced subspaces are of order 1 and can be large; the papers' span many magnitudes.
        dtype = np.float32 if settings.balanced else np.float64
        parts = (scatter.center, projection, scatter.means @ projection, np.empty(0), np.empty(0))
        space = cls(*(part.astype(dtype) for part in parts))
        if settings.distance == "euclidean":
            return space
        whiteners, log_dets = distances.pose_whiteners(
            embed_labelled(space),
            poses,
            space.means,
            settings.ridge,
            relative=settings.relative_ridge,
        )
        return space._replace(
            whiteners=whiteners.astype(dtype), penalties=log_dets * settings.log_det
        )

    def embed(self, vectors: Floats) -> Floats:
        """Roweisposes, eq. 18."""
        return (vectors - self.center) @ self.projection

    def squared_distances(self, embedded: Floats) -> Floats:
        """(n_frames, n_dims) to (n_frames, n_poses)."""
        if not len(self.whiteners):
            return distances.squared_euclidean(embedded, self.means)
        return distances.squared_mahalanobis(embedded, self.means, self.whiteners) + self.penalties

    def distances(self, embedded: Floats) -> Floats:
        """As windowing measures them: Euclidean ones plain, Mahalanobis ones squared."""
        squares = self.squared_distances(embedded)
        return squares if len(self.whiteners) else np.sqrt(squares)


def _directions(scatter: Scatter, settings: Subspace) -> Floats:
    dims = settings.dims or max(1, len(scatter.counts) - 1)
    if settings.method == "lda":
        found = rda.fisher_directions(scatter, dims, about_pose_means=settings.center == "poses")
    else:
        found = rda.roweis_directions(
            scatter, settings.r1, settings.r2, dims, balanced=settings.balanced
        )
    return rda.normalised(found, settings.normalise)
