"""Roweis discriminant analysis, and Fisher's: the directions that span the pose subspace."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.subspace.scatter import Scatter

# Balanced scatters may come from float32 sums, whose smallest eigenvalues are noise.
LEAST_RIDGE = 1e-3


def roweis_directions(
    scatter: Scatter, r1: float, r2: float, dims: int, *, balanced: bool = False
) -> Floats:
    """The leading solutions of `R1 u = l R2 u`, with `U' R2 U = I` (Roweisposes, eqs. 13 to 16).

    With the delta kernel on labels, `R1 = r1 sum(n_j^2 m_j m_j') + (1 - r1) S_T` and
    `R2 = r2 S_W + (1 - r2) I`. `balanced` frees r1 and r2 from the data's size and units: R1's
    terms get the same trace, S_W becomes a covariance, and I takes its mean eigenvalue.
    Returns (n_features, at most dims).
    """
    counts, means = scatter.counts, scatter.means
    supervised, plain, within, ridge = r1, 1 - r1, r2, 1 - r2
    if balanced:
        label_trace = float(counts**2 @ np.einsum("pf,pf->p", means, means))
        supervised /= max(label_trace / scatter.total_trace, scatter.negligible)
        ridge = max(ridge, LEAST_RIDGE) * scatter.mean_spread
        within, ridge = within / float(counts.sum()), ridge / float(counts.sum())
    # As S_T = S_W + sum(n_j m_j m_j'), R1 is `plain * S_W + factors' factors`.
    factors = means * np.sqrt(supervised * counts**2 + plain * counts)[:, None]
    if r1 == 1:
        dims = min(dims, max(1, len(counts) - 1))
    if r1 == 1 and balanced and len(factors) <= 2 * factors.shape[1]:
        # Every solution lies in the span of R2^-1 factors', so a problem of that size is enough.
        solved = ridge_solver(within * scatter.within, ridge)(factors.T)
        values, vectors = _leading(factors @ solved, dims)
        return np.asarray(solved @ (vectors / np.sqrt(values)))
    return _general(scatter, factors, plain, within, ridge, dims)


def fisher_directions(scatter: Scatter, dims: int, *, about_pose_means: bool = False) -> Floats:
    """Classical LDA, (S_B, S_W). S_B is about the mean frame, or the mean of the pose means."""
    means = scatter.means - scatter.means.mean(axis=0) if about_pose_means else scatter.means
    return _general(scatter, means * np.sqrt(scatter.counts)[:, None], 0, 1, 0, dims)


def normalised(directions: Floats, how: Literal["constraint", "length", "largest"]) -> Floats:
    """Directions as they are, of length 1, or with a largest entry of 1; that entry positive."""
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    sizes = {"constraint": 1, "length": np.linalg.norm(directions, axis=0), "largest": abs(largest)}
    return np.asarray(directions * np.sign(largest) / sizes[how])


def ridge_solver(
    matrix: Floats, ridge: float, *, overwrite: bool = False
) -> Callable[[Floats], Floats]:
    """Solves `(matrix + ridge I) x = b` for any `b`, from one Cholesky factorisation."""
    from scipy.linalg import cho_factor, cho_solve

    ridged = matrix if overwrite else matrix.copy()
    ridged.flat[:: len(ridged) + 1] += ridge
    # The transpose is the same matrix in the order that LAPACK wants, which saves a copy.
    factor = cho_factor(ridged.T, lower=True, overwrite_a=True, check_finite=False)
    return partial(cho_solve, factor, check_finite=False)


def _general(
    scatter: Scatter, factors: Floats, plain: float, within: float, ridge: float, dims: int
) -> Floats:
    # R2 is diagonal on the axes of S_W, which all points of the Roweis map share.
    spreads, axes = scatter.within_axes
    stretch = 1 / np.sqrt(within * spreads + ridge)
    whitened = factors @ axes * stretch
    r1_matrix = whitened.T @ whitened + np.diag(plain * spreads * stretch**2)
    return np.asarray(axes @ (stretch[:, None] * _leading(r1_matrix, dims)[1]))


def _leading(matrix: Floats, dims: int) -> tuple[Floats, Floats]:
    from scipy.linalg import eigh  # NumPy's would do float32 work in float64

    values, vectors = eigh(matrix, driver="evd", check_finite=False)
    rank = int(np.count_nonzero(values > values[-1] * np.finfo(values.dtype).eps * 4))
    leading = len(values) - 1 - np.arange(min(dims, rank))
    return values[leading], vectors[:, leading]
