"""The default's features: where each link points, and how that is changing."""

import numpy as np

from roweisposes_cli.arrays import Floats, cross, norms, unit
from roweisposes_cli.features.links import Links
from roweisposes_cli.features.resample import Resampled

# How much say an upright body has in what is up, beside the camera's say of 1.
LEVELLING = 1.5
# Changes beyond this size grow as their square root, so small motions count and glitches less.
KNEE = 0.03
BEND_WEIGHT = 0.6
TURN_WEIGHT = 1.0
TRAVEL_WEIGHT = 2.3
DURATION_WEIGHT = 0.5

# What a mirror does to x, y and z of a direction, a change, a bend and a turn (a cross product).
MIRROR_SIGNS = np.array([[-1, 1, 1], [-1, 1, 1], [-1, 1, 1], [1, -1, -1]])


def bones_and_motion(clips: Resampled, links: Links, *, flat: bool) -> Floats:
    """(n_clips, n_frames, n_links + 1, 4, 3): each link's direction, change, bend and turn.

    The last row is the whole body's: its change is the root's, and in place of a direction it
    has the clip's duration, which resampling would otherwise erase.
    """
    joints, path = clips.frames[:, :, :-1], clips.frames[:, :, -1:]
    course = np.concatenate([unit(links.vectors @ joints) * links.weights[:, None], path], axis=2)
    if not flat:
        course = course @ _own_axes(joints, links)[:, None]
    steps = np.diff(course, axis=1, prepend=course[:, :1], append=course[:, -1:])
    before, after, soft = steps[:, :-1], steps[:, 1:], compressed(steps)
    change = compressed(before + after)
    bend = BEND_WEIGHT * compressed(after - before)
    turn = TURN_WEIGHT * compressed(cross(soft[:, 1:], soft[:, :-1]))
    features = np.stack([course, change, bend, turn], axis=3)
    features[:, :, -1] *= np.array([[0], [TRAVEL_WEIGHT], [0], [0]], np.float32)
    features[:, :, -1, 0, 1] = DURATION_WEIGHT * np.log(np.maximum(clips.seconds, 0.01))[:, None]
    return features


def mirror_of(weights: Floats, links: Links, signs: Floats = MIRROR_SIGNS) -> Floats:
    """Weights (n_links + 1, n_kinds, 3, n) that give on a body what these give on its mirror image."""
    flips = np.append(links.flips, 1)[:, None, None]
    # A turn is a product of two steps, so it does not care which way its link points.
    all_signs = signs * np.where(signs[:, :1] < 0, flips, 1)
    return weights[[*links.twins, -1]] * all_signs[..., None]


def compressed(change: Floats) -> Floats:
    return change / np.sqrt(np.hypot(norms(change), np.float32(KNEE)))[..., None]


def _own_axes(joints: Floats, links: Links) -> Floats:
    """(n_clips, 3, 3): right, up and back as columns, for the body as the action starts.

    Up leans towards the body's own axis while it stands, which undoes much of a camera's tilt.
    """
    axis = unit(links.upward @ joints)
    standing = np.maximum(axis[..., 1:2], 0) ** 4
    up = unit(LEVELLING * (standing * axis).mean(axis=1) + np.array([0, 1, 0], np.float32))
    across = links.across @ joints[:, : max(1, joints.shape[1] // 5)].sum(axis=1)
    across[~across.any(axis=1), 0] = 1
    back = unit(cross(across, up))
    return np.stack([cross(up, back), up, back], axis=-1)
