"""The default's features: where each link points, and how that is changing."""

import numpy as np

from roweisposes_cli.arrays import Floats, cross, unit
from roweisposes_cli.features.links import Links
from roweisposes_cli.features.resample import Resampled

KINDS = 3  # direction, change and bend
# How much say an upright body has in what is up, beside the camera's say of 1.
LEVELLING = 3.0
# Changes beyond this size grow as their square root, so small motions count and glitches less.
KNEE = 0.03
BEND_WEIGHT, TRAVEL_WEIGHT, DURATION_WEIGHT = 0.6, 1.5, 0.5


def bones_and_motion(clips: Resampled, links: Links, *, flat: bool) -> Floats:
    """(n_clips, n_frames, n_links + 1, KINDS, 3): each link's direction, change and bend.

    The last row is the whole body's: its change is the root's, and in place of a direction it
    has the clip's duration, which resampling would otherwise erase.
    """
    joints, path = clips.frames[:, :, :-1], clips.frames[:, :, -1:]
    course = np.concatenate([unit(links.vectors @ joints), path], axis=2)
    if not flat:
        course = (course.reshape(len(course), -1, 3) @ _own_axes(joints, links)).reshape(
            course.shape
        )
    padded = np.concatenate([course[:, :1], course, course[:, -1:]], axis=1)
    change = padded[:, 2:] - padded[:, :-2]
    bend = padded[:, 2:] + padded[:, :-2] - 2 * course
    features: Floats = np.concatenate(
        [course, compressed(change), BEND_WEIGHT * compressed(bend)], axis=-1
    )
    features = features.reshape(*course.shape[:-1], KINDS, 3)
    features[:, :, -1] *= np.array([[0], [TRAVEL_WEIGHT], [0]], np.float32)
    features[:, :, -1, 0, 1] = DURATION_WEIGHT * np.log(np.maximum(clips.seconds, 0.01))[:, None]
    return features


def compressed(change: Floats) -> Floats:
    # A product with ones puts each vector's squared length beside all three of its parts.
    squares = np.square(change).reshape(-1, 3) @ np.ones((3, 3), np.float32) + KNEE**2
    return np.asarray(change / np.sqrt(np.sqrt(squares)).reshape(change.shape))


def _own_axes(joints: Floats, links: Links) -> Floats:
    """(n_clips, 3, 3): right, up and back as columns, for the body as the action starts.

    Up leans towards the body's own axis while it stands, which undoes much of a camera's tilt.
    """
    axis = unit(links.upward @ joints)
    standing = np.square(np.square(np.maximum(axis[..., 1:2], 0)))
    up = LEVELLING / joints.shape[1] * (standing * axis).sum(axis=1)
    up[:, 1] += 1
    up = unit(up)
    across = links.across @ joints[:, : max(1, joints.shape[1] // 5)].sum(axis=1)
    across[~across.any(axis=1), 0] = 1
    back = unit(cross(across, up))
    return np.stack([cross(up, back), up, back], axis=-1)
