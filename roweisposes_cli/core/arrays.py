"""Array types, and ragged data held as one array plus offsets."""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]

ROWS_AT_ONCE = 2048
_NEXT_AXIS = np.array([1, 2, 0])


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each of some runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.asarray(lengths, dtype=np.int64).cumsum()])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    shifts: Ints = np.repeat(starts - offsets[:-1], lengths)
    return shifts + np.arange(len(shifts))


def strided(starts: Ints, lengths: Ints, steps: Ints | int) -> tuple[Ints, Ints]:
    """`arange(start, start + length, step)` for each run, end to end, and their offsets."""
    counts = -(-lengths // steps)
    each_step = np.broadcast_to(steps, len(counts)).repeat(counts)
    within = each_step * ranges(np.zeros_like(counts), counts)
    return starts.repeat(counts) + within, offsets_of(counts)


def owners(offsets: Ints) -> Ints:
    """For each row, the number of the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


def medians(values: Floats, offsets: Ints) -> Floats:
    """The median of each run's positive values, or 0 if it has none."""
    runs = (np.sort(values[start:stop]) for start, stop in pairwise(offsets.tolist()))
    positive = np.add.reduceat(values > 0, offsets[:-1])
    middles = offsets[1:] - np.maximum(1, (positive + 1) // 2)
    return np.asarray(np.concatenate(list(runs))[middles])


def logistic(log_odds: Floats) -> Floats:
    """SciPy's `expit`, without the time that it takes to import. This form cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def in_order(labels: Texts) -> list[str]:
    """The distinct labels, in order of appearance."""
    return list(dict.fromkeys(labels.tolist()))


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `range(count)`."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def class_sums(values: Floats, classes: Ints, count: int, rows: Ints | None = None) -> Floats:
    """(count, n_features): each class's sum of some `rows` of `values`, or of all, with no copy."""
    from scipy.sparse import csr_array

    rows = np.arange(len(values)) if rows is None else rows
    ones = np.ones(len(rows), values.dtype)
    return np.asarray(csr_array((ones, (classes, rows)), (count, len(values))) @ values)


def second_moment(values: Floats, rows: Ints) -> Floats:
    """(n_features, n_features): the sum of `x x'` over some rows of `values`."""
    parts = (values[rows[block]] for block in blocks(len(rows), ROWS_AT_ONCE))
    return reduce(iadd, (part.T @ part for part in parts))


def norms(vectors: Floats) -> Floats:
    """Lengths along the last axis; many times faster than `np.linalg.norm` on short ones."""
    if vectors.shape[-1] > 3:
        return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))
    squares = np.square(vectors).reshape(-1, vectors.shape[-1])
    lengths: Floats = np.sqrt(squares @ np.ones(squares.shape[1], squares.dtype))
    return lengths.reshape(vectors.shape[:-1])


def shifted(points: Floats, shifts: Floats) -> Floats:
    """(n, n_points, 3) points plus (n, 3) shifts; several times faster than broadcasting."""
    moved: Floats = (shifts @ _once_for_each_point(points.shape[1])).reshape(points.shape)
    moved += points
    return moved


def centroids(points: Floats) -> Floats:
    """(n, n_points, 3) to (n, 3); many times faster than `mean(axis=1)`."""
    sums = points.reshape(len(points), -1) @ _once_for_each_point(points.shape[1]).T
    return np.asarray(sums / points.shape[1])


@cache
def _once_for_each_point(count: int) -> Floats:
    return np.tile(np.eye(3, dtype=np.float32), count)


def unit(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(norms(vectors), 1e-30)[..., None])


def cross(first: Floats, second: Floats) -> Floats:
    """`np.cross`, without its cost for each call."""
    rolled = first * second.take(_NEXT_AXIS, -1) - first.take(_NEXT_AXIS, -1) * second
    return rolled.take(_NEXT_AXIS, -1)
