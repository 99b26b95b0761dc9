"""Distances from embedded frames to the poses."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints

# Keeps the covariance of a pose with very few frames invertible.
LEAST_RIDGE = 1e-6


def squared_euclidean(frames: Floats, means: Floats) -> Floats:
    """From each frame to each pose mean (Roweisposes, eq. 19, squared).

    frames: (n_frames, n_dims); means: (n_poses, n_dims). Returns (n_frames, n_poses).
    """
    squares = frames @ (-2 * means.T)
    squares += np.einsum("pd,pd->p", means, means)
    squares += np.einsum("fd,fd->f", frames, frames)[:, None]
    return np.asarray(np.maximum(squares, 0, out=squares))


def squared_mahalanobis(frames: Floats, means: Floats, whiteners: Floats) -> Floats:
    """`(z - m)' (C + ridge I)^-1 (z - m)`, for each frame and pose. Returns (n_frames, n_poses)."""
    whitened = ((frames - mean) @ whitener for mean, whitener in zip(means, whiteners, strict=True))
    return np.column_stack([np.einsum("fd,fd->f", each, each) for each in whitened])


def pose_whiteners(
    frames: Floats, poses: Ints, means: Floats, ridge: float, *, relative: bool
) -> tuple[Floats, Floats]:
    """For each pose's sample covariance C: `(C + ridge I)^-1/2`, and `log det(C + ridge I)`.

    A `relative` ridge is a share of the mean variance within poses.
    """
    deviations = (frames - means[poses]).astype(np.float64)
    variance = max(float(np.mean(deviations**2)), LEAST_RIDGE * float(np.var(means, axis=0).mean()))
    ridge = max(ridge * variance if relative else ridge, LEAST_RIDGE * variance)
    own = (deviations[poses == pose] for pose in range(len(means)))
    spreads, axes = np.linalg.eigh([rows.T @ rows / max(len(rows) - 1, 1) for rows in own])
    spreads = np.maximum(spreads, 0) + ridge
    return axes / np.sqrt(spreads)[:, None], np.log(spreads).sum(axis=1)
