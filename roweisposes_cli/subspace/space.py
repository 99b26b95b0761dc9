"""A learned pose subspace: embed frames in it, and measure how far they are from each pose."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Subspace
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.subspace import distances, rda
from roweisposes_cli.subspace.scatter import Scatter


class Mahalanobis(NamedTuple):
    whiteners: Floats  # (n_poses, n_dims, n_dims)
    penalties: Floats  # (n_poses,), added to the squared distance


class PoseSpace(NamedTuple):
    projection: Floats  # (n_features, n_dims)
    center: Floats  # (n_dims,): where the mean training frame is projected
    means: Floats  # (n_poses, n_dims)
    mahalanobis: Mahalanobis | None = None  # None for the Euclidean distance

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
        center, means = scatter.center @ projection, scatter.means @ projection
        dtype = scatter.moment.dtype
        space = cls(projection.astype(dtype), center.astype(dtype), means.astype(dtype))
        if settings.distance == "euclidean":
            return space
        whiteners, log_dets = distances.pose_whiteners(
            embed_labelled(space),
            poses,
            space.means,
            settings.ridge,
            relative=settings.relative_ridge,
        )
        mahalanobis = Mahalanobis(whiteners.astype(dtype), log_dets * settings.log_det)
        return space._replace(mahalanobis=mahalanobis)

    def embed(self, vectors: Floats) -> Floats:
        """Roweisposes, eq. 18."""
        embedded: Floats = vectors @ self.projection
        embedded -= self.center
        return embedded

    def squared_distances(self, embedded: Floats) -> Floats:
        """(n_frames, n_dims) to (n_frames, n_poses)."""
        if not self.mahalanobis:
            return distances.squared_euclidean(embedded, self.means)
        whiteners, penalties = self.mahalanobis
        return distances.squared_mahalanobis(embedded, self.means, whiteners) + penalties

    def closeness(self, embedded: Floats) -> Floats:
        """Minus half the squared distance to each pose, counted from that of the centre.

        The centre's is the same for every pose, so it favours no path and no action.
        """
        to_poses = self.squared_distances(embedded)
        if self.mahalanobis:
            to_centre = self.squared_distances(np.zeros_like(embedded[:1])).mean()
        else:
            to_centre = np.einsum("fd,fd->f", embedded, embedded)[:, None]
        closeness: Floats = (to_centre - to_poses) / 2
        return closeness

    def closeness_weights(self) -> tuple[Floats, Floats]:
        """Euclidean closeness as `vectors @ weights + biases`, which saves embedding them."""
        biases = -np.einsum("pd,pd->p", self.means, self.center + self.means / 2)
        return self.projection @ self.means.T, biases

    def distances(self, embedded: Floats) -> Floats:
        """As windowing measures them: Euclidean ones plain, Mahalanobis ones squared."""
        squares = self.squared_distances(embedded)
        return squares if self.mahalanobis else np.sqrt(squares)


def _directions(scatter: Scatter, settings: Subspace) -> Floats:
    dims = settings.dims or max(1, len(scatter.counts) - 1)
    if settings.method == "lda":
        found = rda.fisher_directions(scatter, dims, about_pose_means=settings.center == "poses")
    else:
        found = rda.roweis_directions(
            scatter, settings.r1, settings.r2, dims, balanced=settings.balanced
        )
    return rda.normalised(found, settings.normalise)
