"""Remove where a body is, which way it faces and how large it is."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, medians, owners


class Body(NamedTuple):
    """What alignment reads from each frame."""

    joints: Floats  # (n_frames, n_joints, 3), from the root
    root: Floats  # (n_frames, 3)
    rightward: Floats  # (n_frames, 3), from the left shoulder to the right; 0 if unknown
    size: Floats  # (n_frames,)


def turned(points: Floats, rightward: Floats) -> Floats:
    """Points (..., n, 3) turned about y so that `rightward` (..., 3) points along +x.

    Where `rightward` is vertical or zero, the points stay as they are.
    """
    return np.asarray(points @ _turns(rightward))


def _turns(rightward: Floats) -> Floats:
    angle = np.arctan2(rightward[..., 2], rightward[..., 0] + 0)  # + 0 turns -0 into 0
    matrices = np.zeros((*angle.shape, 3, 3), angle.dtype)
    matrices[..., 0, 0] = matrices[..., 2, 2] = np.cos(angle)
    matrices[..., 2, 0] = np.sin(angle)
    matrices[..., 0, 2] = -matrices[..., 2, 0]
    matrices[..., 1, 1] = 1
    return matrices


def by_frame(body: Body, offsets: Ints, size: float) -> tuple[Floats, Floats]:
    """The papers' way (Roweisposes, IV-A): the joints, and the root's path as the camera saw it."""
    joints = turned(body.joints, body.rightward)
    if size:
        # A frame whose root and spine coincide borrows its clip's usual size.
        usual = medians(body.size, offsets)[owners(offsets)]
        joints *= (size / np.where(body.size > 1e-6 * usual, body.size, usual))[:, None, None]
    return joints, body.root


def by_clip(body: Body, offsets: Ints) -> tuple[Floats, Floats]:
    """One facing and size for each clip, so that turning and crouching remain visible.

    Returns the joints, and the root's path from where it starts.
    """
    path = body.root - body.root[offsets[:-1]].repeat(np.diff(offsets), axis=0)
    rightward = np.add.reduceat(body.rightward, offsets[:-1])
    matrices = _turns(rightward) / medians(body.size, offsets)[:, None, None]
    for (start, stop), matrix in zip(pairwise(offsets.tolist()), matrices, strict=True):
        for points in (body.joints[start:stop].reshape(-1, 3), path[start:stop]):
            points[:] = points @ matrix
    return body.joints, path
