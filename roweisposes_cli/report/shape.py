"""What the data tell of points whose names tell nothing: their bones, and their best side."""

import warnings
from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Floats, norms, unit
from roweisposes_cli.data.skeleton import Pair

UP = np.array([0.0, 1.0, 0.0])
# In choosing bones, the range of a distance counts this many times as much as its length.
# Neighbouring fingertips are near each other too, but they do not stay so.
_RANGE_WEIGHT = 6
# Of a shape's two broad sides, the upper one is shown, or else the one that faces a depth camera.
_VIEWERS_SIDE = np.array([0, 1, -0.5])
# A shape lies flat if it is thinnest within 25 degrees of the vertical.
_LYING = np.cos(np.radians(25))


def inferred_bones(bodies: Floats, known: Sequence[Pair]) -> tuple[Pair, ...]:
    """The short, steady links that join (n, n_points, 3) bodies into a tree with the `known` bones.

    A point that keeps no steady distance from any other, such as a ball, stays loose.
    """
    from scipy.sparse.csgraph import minimum_spanning_tree

    if not len(bodies) or len(known) == bodies.shape[1] - 1:
        return ()
    distances = np.sort(norms(bodies[:, :, None] - bodies[:, None]), axis=0)  # NaN goes last
    seen = np.isfinite(distances).sum(axis=0)
    # `np.nanquantile` would loop over the pairs in Python.
    ranks = np.multiply.outer([0.05, 0.5, 0.95], np.maximum(seen - 1, 0)).round().astype(int)
    low, length, high = np.take_along_axis(distances, ranks, axis=0).astype(float)
    if not (length > 0).any():
        return ()
    size = np.median(length[length > 0])
    # SciPy takes a cost of 0 for no link, so all costs start from 1.
    cost = np.where(high - low < size, 2 + (length + _RANGE_WEIGHT * (high - low)) / size, 0)
    for inner, outer in known:
        cost[inner, outer] = cost[outer, inner] = 1
    first, second = minimum_spanning_tree(cost).nonzero()
    return tuple((int(a), int(b)) for a, b in zip(first, second, strict=True) if cost[a, b] > 1)


def broadside(bodies: Floats, bones: Sequence[Pair]) -> tuple[Floats, Floats]:
    """The picture's upward and rightward directions that show (n, n_points, 3) bodies broadest.

    The viewer looks along their thinnest direction. What is higher is drawn higher, unless they
    lie flat, as a hand over a sensor may: then their loose ends, such as fingertips, point up.
    """
    offsets = np.nan_to_num(bodies - centres(bodies)[:, None])
    # Each body at one size, so that a mistracked one cannot decide.
    offsets /= np.maximum(np.linalg.norm(offsets, axis=(1, 2), keepdims=True), 1e-30)
    thinnest, _, longest = np.linalg.eigh(np.einsum("fpi,fpj->ij", offsets, offsets))[1].T
    towards_viewer = thinnest * np.copysign(1, thinnest @ _VIEWERS_SIDE)
    top = UP
    if towards_viewer @ UP > _LYING:
        ends = np.bincount(np.array(bones, dtype=int).ravel(), minlength=bodies.shape[1]) == 1
        top = offsets[:, ends].sum(axis=(0, 1)) + 1e-6 * longest  # which decides if there are none
    right = unit(np.cross(top, towards_viewer))
    return np.cross(towards_viewer, right), right


def centres(bodies: Floats) -> Floats:
    """The mean of each (..., n_points, 3) body's points that were seen; NaN if none was."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmean(bodies, axis=-2))
