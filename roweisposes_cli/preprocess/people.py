"""Choose and order the people in a clip, by what they do and never by how they are listed."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, norms, owners
from roweisposes_cli.data.clips import Clips

STAYING_SHARE = 0.8  # of the frames of whoever is seen most; someone with fewer passes by


def act_together(clips: Clips) -> bool:
    """Whether two people stay in view in most clips of some action."""
    if clips.skeleton.people == 1:
        return False
    stays = _staying(clips.skeleton.by_person(clips.frames), clips.offsets)
    _, action = np.unique(clips.action, return_inverse=True)
    return bool((2 * np.bincount(action, stays.sum(axis=1) > 1) > np.bincount(action)).any())


def performers(people: Floats, offsets: Ints, count: int) -> Floats:
    """The one or two people who perform in each clip, the more active first.

    people: (n_frames, n_people, n_joints, 3), NaN where unseen. Those who stay come before those
    who pass by. Among them, one performer is the most active, and two are the closest pair.
    Someone who is alone stands in for the absent, so that the lines between the two have no length.
    """
    if people.shape[1] == 1:
        return people if count == 1 else people.repeat(count, axis=1)
    starts, clip = offsets[:-1], owners(offsets)
    readings = np.add.reduceat(~np.isnan(people), starts)
    means = np.add.reduceat(np.nan_to_num(people), starts) / np.maximum(readings, 1)
    strays = np.nan_to_num(np.abs(people - means[clip])).sum(axis=(2, 3))
    activity = np.where(readings.any(axis=(2, 3)), np.add.reduceat(strays, starts), -1)
    if people.shape[1] > count:
        stays = _staying(people, offsets)
        stays = _closest_pair(people, starts, stays) if count == 2 else stays
        np.put_along_axis(activity, np.lexsort((-activity, ~stays))[:, count:], -1, axis=1)
    order = np.argsort(-activity, axis=1)[:, :count]
    order = np.where(np.take_along_axis(activity, order, axis=1) < 0, order[:, :1], order)
    ordered: Floats = people[np.arange(len(people))[:, None], order[clip]]
    return ordered


def _staying(people: Floats, offsets: Ints) -> Bools:
    """(n_clips, n_people)."""
    seen = np.add.reduceat(~np.isnan(people[..., 0]).all(axis=-1), offsets[:-1])
    return np.asarray(seen > STAYING_SHARE * seen.max(axis=1, keepdims=True))


def _closest_pair(people: Floats, starts: Ints, stays: Bools) -> Bools:
    """(n_clips, n_people): of three or more who stay, the two who keep nearest to each other."""
    readings = (~np.isnan(people)).sum(axis=2)
    centres = np.nansum(people, axis=2) / np.where(readings, readings, np.nan)
    gaps = norms(centres[:, :, None] - centres[:, None])
    together = np.maximum(np.add.reduceat(~np.isnan(gaps), starts), 1)
    usual = np.add.reduceat(np.nan_to_num(gaps), starts) / together
    pairs = stays[:, :, None] & stays[:, None] & ~np.eye(stays.shape[1], dtype=bool)
    nearest = np.where(pairs, usual, np.inf).min(axis=2)
    return np.asarray(stays & (nearest == nearest.min(axis=1, keepdims=True)))
