"""Remove where a body is, which way it faces and how large it is."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, owners


class Body(NamedTuple):
    """What alignment reads from each frame."""

    joints: Floats  # (n_frames, n_joints, 3), from the root
    root: Floats  # (n_frames, 3)
    shoulders: Floats  # (n_frames, 3), from the left one to the right one
    size: Floats  # (n_frames,)


def turned(points: Floats, rightward: Floats) -> Floats:
    """Points (..., n, 3) turned about y so that `rightward` (..., 3) points along +x.

    Where `rightward` is vertical or zero, the points stay as they are.
    """
    return points @ _turns(rightward)


def _turns(rightward: Floats) -> Floats:
    angle = np.arctan2(rightward[..., 2], rightward[..., 0] + 0)  # + 0 turns -0 into 0
    matrices = np.zeros((*angle.shape, 3, 3), angle.dtype)
    matrices[..., 0, 0] = matrices[..., 2, 2] = np.cos(angle)
    matrices[..., 2, 0] = np.sin(angle)
    matrices[..., 0, 2] = -matrices[..., 2, 0]
    matrices[..., 1, 1] = 1
    return matrices


def by_frame(body: Body, offsets: Ints, size: float) -> tuple[Floats, Floats]:
    """The papers' way (Roweisposes, IV-A). The root's path stays as the camera saw it."""
    joints = turned(body.joints, body.shoulders)
    if size:
        # A frame whose root and spine coincide borrows its clip's usual size.
        usual = usual_sizes(body.size, offsets)[owners(offsets)]
        joints *= (size / np.where(body.size > 1e-6 * usual, body.size, usual))[:, None, None]
    return joints, body.root


def by_clip(body: Body, offsets: Ints) -> tuple[Floats, Floats]:
    """One facing and size for each clip, so that turning and crouching remain visible."""
    clip, starts = owners(offsets), offsets[:-1]
    rightward = np.add.reduceat(body.shoulders, starts)
    matrices = (_turns(rightward) / usual_sizes(body.size, offsets)[:, None, None])[clip]
    path = body.root - body.root[starts][clip]
    return body.joints @ matrices, (path[:, None] @ matrices)[:, 0]


def usual_sizes(sizes: Floats, offsets: Ints) -> Floats:
    """Each clip's median size, over the frames that have one; 0 if none has."""
    ordered = np.concatenate([np.sort(own) for own in np.split(sizes, offsets[1:-1])])
    sized = np.add.reduceat(sizes > 0, offsets[:-1])
    return np.asarray(ordered[offsets[1:] - np.maximum(1, (sized + 1) // 2)])
