"""The default's features: where each link points, and how that is changing."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, cross, unit
from roweisposes_cli.features.links import Links
from roweisposes_cli.features.resample import Resampled

KINDS = 3  # direction, change and bend
# How much say an upright body has in what is up, beside the camera's say of 1.
LEVELLING = 3.0
# Changes beyond this size grow as their square root, so small motions count and glitches less.
KNEE = 0.03
BEND_WEIGHT, TRAVEL_WEIGHT, DURATION_WEIGHT = 0.6, 1.5, 0.5

_ONES = np.ones((3, 3), np.float32)


def bones_and_motion(clips: Resampled, links: Links, *, flat: bool) -> Floats:
    """(n_clips, n_frames, KINDS, n_links + 1, 3): each link's direction, change and bend.

    The last row is the whole body's: its change is the root's, and in place of a direction it
    has the clip's duration, which resampling would otherwise erase.
    """
    count, frames = clips.source.shape
    lines = (clips.frames.reshape(count * frames, -1) @ links.lines).reshape(count, frames, -1, 3)
    directions = lines / np.sqrt(_squared_lengths(lines) + 1e-30)
    course = np.concatenate([directions[:, :, :-2], clips.frames[:, :, -1:]], axis=2)
    if not flat:
        axes = _own_axes(lines[:, :, -2], directions[:, :, -1])
        course = (course.reshape(count, -1, 3) @ axes).reshape(course.shape)
    padded = np.concatenate([course[:, :1], course, course[:, -1:]], axis=1)
    change = padded[:, 2:] - padded[:, :-2]
    bend = padded[:, 2:] + padded[:, :-2] - 2 * course
    features: Floats = np.stack([course, compressed(change), BEND_WEIGHT * compressed(bend)], 2)
    features[:, :, :, -1] *= np.array([[0], [TRAVEL_WEIGHT], [0]], np.float32)
    features[:, :, 0, -1, 1] = DURATION_WEIGHT * np.log(np.maximum(clips.seconds, 0.01))[:, None]
    return features


def compressed(change: Floats) -> Floats:
    return np.asarray(change / np.sqrt(np.sqrt(_squared_lengths(change) + KNEE**2)))


def _squared_lengths(vectors: Floats) -> Floats:
    """Beside each of a vector's three parts, which is far faster than broadcasting it there."""
    return np.asarray(np.square(vectors).reshape(-1, 3) @ _ONES).reshape(vectors.shape)


def _own_axes(across: Floats, axis: Floats) -> Floats:
    """(n_clips, 3, 3): right, up and back as columns, for the body as the action starts.

    Up leans towards the body's own axis while it stands, which undoes much of a camera's tilt.
    """
    standing = np.square(np.square(np.maximum(axis[..., 1:2], 0)))
    up = LEVELLING / axis.shape[1] * (standing * axis).sum(axis=1)
    up[:, 1] += 1
    up = unit(up)
    across = across[:, : max(1, axis.shape[1] // 5)].sum(axis=1)
    across[~across.any(axis=1), 0] = 1
    back = unit(cross(across, up))
    return np.stack([cross(up, back), up, back], axis=-1)
