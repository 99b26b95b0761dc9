"""Remove where a body is, which way it faces and how large it is."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, owners, unit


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
    facing = unit(rightward[..., ::2])
    cos, sin = facing[..., :1], facing[..., 1:]
    cos = np.where((cos == 0) & (sin == 0), 1, cos)
    x, z = points[..., 0], points[..., 2]
    return np.stack([cos * x + sin * z, points[..., 1], cos * z - sin * x], axis=-1)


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
    rightward = np.add.reduceat(body.shoulders, starts)[clip]
    path = body.root - body.root[starts][clip]
    points = turned(np.concatenate([body.joints, path[:, None]], axis=1), rightward)
    points /= usual_sizes(body.size, offsets)[clip, None, None]
    return points[:, :-1], points[:, -1]


def usual_sizes(sizes: Floats, offsets: Ints) -> Floats:
    """Each clip's median size, over the frames that have one; 0 if none has."""
    ordered = sizes[np.lexsort((sizes, owners(offsets)))]
    sized = np.add.reduceat(sizes > 0, offsets[:-1])
    return ordered[offsets[1:] - np.maximum(1, (sized + 1) // 2)]
