"""Choose and order the people in a clip, by what they do and never by how they are listed."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, owners
from roweisposes_cli.data.clips import Clips


def act_together(clips: Clips) -> bool:
    """Whether two people stay in view in most clips of some action."""
    if clips.skeleton.people == 1:
        return False
    seen = ~np.isnan(clips.skeleton.by_person(clips.frames)[..., 0]).all(axis=-1)
    stays: Bools = 2 * np.add.reduceat(seen, clips.offsets[:-1]) >= clips.lengths[:, None]
    _, action = np.unique(clips.action, return_inverse=True)
    return bool((2 * np.bincount(action, stays.sum(axis=1) > 1) > np.bincount(action)).any())


def most_active(people: Floats, offsets: Ints, count: int) -> Floats:
    """The `count` people who move most in each clip, the most active first.

    people: (n_frames, n_people, n_joints, 3), NaN where unseen. Someone who is alone in a clip
    stands in for the absent, so that the lines between the two have no length.
    """
    if people.shape[1] == 1:
        return people if count == 1 else people.repeat(count, axis=1)
    starts, clip = offsets[:-1], owners(offsets)
    readings = np.add.reduceat(~np.isnan(people), starts)
    means = np.add.reduceat(np.nan_to_num(people), starts) / np.maximum(readings, 1)
    strays = np.nan_to_num(np.abs(people - means[clip])).sum(axis=(2, 3))
    activity = np.where(readings.any(axis=(2, 3)), np.add.reduceat(strays, starts), -1)
    order = np.argsort(-activity, axis=1)[:, :count]
    order = np.where(np.take_along_axis(activity, order, axis=1) < 0, order[:, :1], order)
    chosen: Floats = people[np.arange(len(people))[:, None], order[clip]]
    return chosen
