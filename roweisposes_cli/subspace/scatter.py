"""All that Roweis discriminant analysis needs to know of the labelled frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError


@dataclass(frozen=True)
class Scatter:
    """Scatter matrices as sums over frames (Roweisposes, eqs. 2 to 5)."""

    counts: Floats  # (n_poses,), all positive
    center: Floats  # (n_features,)
    means: Floats  # (n_poses, n_features), from the centre
    moment: Floats  # (n_features, n_features): the sum of `(x - origin) (x - origin)'`
    offset: Floats  # the centre, from that origin

    def __post_init__(self) -> None:
        if not self.total_trace > self.negligible * self.counts.sum() * (self.center @ self.center):
            raise UserError("All training frames are the same, so there is nothing to learn.")

    @classmethod
    def of(cls, frames: Floats, poses: Ints) -> Self:
        """frames: (n_frames, n_features); poses: numbered from 0, with none left out."""
        center = frames.mean(axis=0, dtype=np.float64)
        centred = frames - center
        counts = np.bincount(poses).astype(np.float64)
        means = np.array([centred[poses == pose].mean(axis=0) for pose in range(len(counts))])
        return cls(counts, center, means, centred.T @ centred, np.zeros_like(center))

    @classmethod
    def from_sums(cls, counts: Ints, sums: Floats, second_moment: Floats) -> Self:
        """From each pose's count and sum of frames, and the sum of `x x'` over all frames."""
        sizes = counts.astype(sums.dtype)
        center = sums.sum(axis=0) / sizes.sum()
        return cls(sizes, center, sums / sizes[:, None] - center, second_moment, center)

    @property
    def negligible(self) -> float:
        """Variance under this share of the total is rounding error."""
        return 1e-11 if self.moment.dtype == np.float64 else 1e-7

    @property
    def total_trace(self) -> float:
        return float(np.trace(self.moment) - self.counts.sum() * (self.offset @ self.offset))

    @property
    def mean_spread(self) -> float:
        """The mean eigenvalue of the within-pose scatter; never quite zero."""
        between = self.counts @ np.einsum("pf,pf->p", self.means, self.means)
        spread = max(self.total_trace - float(between), 1e-4 * self.total_trace) / len(self.center)
        # Where frames hardly vary, a ridge must still outweigh the rounding of their moment.
        return max(spread, float(50 * np.finfo(self.moment.dtype).eps * np.trace(self.moment)))

    @cached_property
    def within(self) -> Floats:
        weighted = (self.means + self.offset) * np.sqrt(self.counts)[:, None]
        return np.asarray(self.moment - weighted.T @ weighted)

    @cached_property
    def within_axes(self) -> tuple[Floats, Floats]:
        """Eigenvalues and eigenvectors of the within-pose scatter, where the frames vary at all.

        Turning the shoulders makes one direction constant; that one is left out. One in which
        only the poses' means differ is kept, with a floor under it so that it stays finite.
        """
        floor = self.negligible * self.total_trace
        spreads, axes = np.linalg.eigh(self.within)
        flat = axes[:, spreads <= floor]
        apart = self.means @ flat
        totals, turns = np.linalg.eigh((apart.T * self.counts) @ apart)
        separating = flat @ turns[:, totals > floor]
        return (
            np.concatenate([np.full_like(totals[totals > floor], floor), spreads[spreads > floor]]),
            np.hstack([separating, axes[:, spreads > floor]]),
        )
