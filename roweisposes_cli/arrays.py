"""Array types, and ragged data held as one array plus offsets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each of some runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(np.asarray(lengths, dtype=np.int64))])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    shifts: Ints = np.repeat(starts - offsets[:-1], lengths)
    return shifts + np.arange(len(shifts))


def owners(offsets: Ints) -> Ints:
    """For each row, the number of the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `range(count)`."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def norms(vectors: Floats) -> Floats:
    """Lengths along the last axis; several times faster than `np.linalg.norm` on short ones."""
    lengths: Floats = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return lengths


def unit(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1. A zero vector stays zero."""
    return vectors / np.maximum(norms(vectors), 1e-30)[..., None]


def cross(first: Floats, second: Floats) -> Floats:
    """`np.cross`, without its cost for each call."""
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return first[..., ahead] * second[..., behind] - first[..., behind] * second[..., ahead]
