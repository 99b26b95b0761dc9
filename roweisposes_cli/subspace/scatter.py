"""All that Roweis discriminant analysis needs to know of the labelled frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from roweisposes_cli.arrays import Floats, Ints
from roweisposes_cli.errors import UserError

# Variance under this share of the total is rounding error.
NEGLIGIBLE = 1e-11


@dataclass(frozen=True)
class Scatter:
    """Scatter matrices as sums over frames (Roweisposes, eqs. 2 to 5)."""

    counts: Floats  # (n_poses,), all positive
    center: Floats  # (n_features,)
    means: Floats  # (n_poses, n_features), from the centre
    total: Floats  # (n_features, n_features)

    def __post_init__(self) -> None:
        size = self.counts.sum() * self.center @ self.center
        if not np.trace(self.total) > NEGLIGIBLE * size:
            raise UserError("All training frames are the same, so there is nothing to learn.")

    @classmethod
    def of(cls, frames: Floats, poses: Ints) -> Self:
        """frames: (n_frames, n_features); poses: numbered from 0, with none left out."""
        center = frames.mean(axis=0, dtype=np.float64)
        centred = frames - center
        counts = np.bincount(poses).astype(np.float64)
        means = np.array([centred[poses == pose].mean(axis=0) for pose in range(len(counts))])
        return cls(counts, center, means, centred.T @ centred)

    @classmethod
    def from_sums(cls, counts: Ints, sums: Floats, second_moment: Floats) -> Self:
        """From each pose's count and sum of frames, and the sum of `x x'` over all frames."""
        center = sums.sum(axis=0) / counts.sum()
        total = second_moment - np.outer(counts.sum() * center, center)
        return cls(counts.astype(np.float64), center, sums / counts[:, None] - center, total)

    @cached_property
    def within(self) -> Floats:
        return self.total - (self.means.T * self.counts) @ self.means

    @cached_property
    def within_axes(self) -> tuple[Floats, Floats]:
        """Eigenvalues and eigenvectors of the within-pose scatter, where the frames vary at all.

        Turning the shoulders makes one direction constant; that one is left out. One in which
        only the poses' means differ is kept, with a floor under it so that it stays finite.
        """
        floor = NEGLIGIBLE * np.trace(self.total)
        spreads, axes = np.linalg.eigh(self.within)
        flat = axes[:, spreads <= floor]
        totals, turns = np.linalg.eigh(flat.T @ self.total @ flat)
        separating = flat @ turns[:, totals > floor]
        return (
            np.concatenate([np.full(separating.shape[1], floor), spreads[spreads > floor]]),
            np.hstack([separating, axes[:, spreads > floor]]),
        )
