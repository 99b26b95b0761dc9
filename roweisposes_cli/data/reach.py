"""Positions that no limb of the body in a clip could reach."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, medians, owners
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.missing import missing_readings

# A body's radius is the median distance of its joints from their centre. A stretched arm ends
# about three radii out.
FARTHEST = 6.0
# A point that is always far out, such as a racket's tip, may go this many times as far.
LEEWAY = 2.5
FEWEST_POINTS = 6  # fewer do not say how large the body is


def unreachable(clips: Clips) -> Bools:
    """(n_frames, n_joints): readings that lie much further from their body than any limb goes.

    Each person of each clip is judged alone, by distances only, so no anatomy is needed and
    turning or scaling a clip changes nothing.
    """
    skeleton = clips.skeleton
    wild = np.zeros((len(clips.frames), skeleton.people, len(skeleton.joints)), dtype=bool)
    start = 0
    for block in clips.in_blocks(4000):
        for person, frames in enumerate(skeleton.by_person(block.frames).swapaxes(0, 1)):
            seen = np.where(missing_readings(frames, skeleton.joints)[..., None], np.nan, frames)
            wild[start : start + len(frames), person] = too_far(seen, block.offsets)
        start += len(block.frames)
    return wild.reshape(len(wild), -1)


def too_far(frames: Floats, offsets: Ints) -> Bools:
    """The same for one person's (n_frames, n_joints, 3) frames, NaN where a joint is unseen."""
    points = frames.T.copy()  # as (3, joints, frames), every sum runs along whole rows
    seen = ~np.isnan(points[0])
    if not seen.all():
        points[:, ~seen] = 0
    distances = _from_centre(points, seen, seen)
    # A wild point drags the centre along, so take it again from the nearer points.
    near = seen & (distances <= 1.5 * distances.sum(axis=0) / np.maximum(seen.sum(axis=0), 1))
    distances = _from_centre(points, near, seen)

    count, clip = seen.sum(axis=0), owners(offsets)
    radius = np.sort(distances.T)[np.arange(len(count)), -np.maximum(1, (count + 1) // 2)]
    radius[count < FEWEST_POINTS] = 0
    # In 2D a body grows as it comes nearer, so a frame's own radius counts too, up to a point.
    usual = medians(radius, offsets)[clip]
    wild: Bools = (distances > FARTHEST * np.clip(radius, usual, 2 * usual)) & (radius > 0)
    for each in np.unique(clip[wild.any(axis=0)]):
        rows = slice(offsets[each], offsets[each + 1])
        for joint in np.flatnonzero(wild[:, rows].any(axis=1)):
            own = np.sort(distances[joint, rows][seen[joint, rows]])
            wild[joint, rows] &= distances[joint, rows] > LEEWAY * own[len(own) // 10]
    return wild.T


def _from_centre(points: Floats, counted: Bools, seen: Bools) -> Floats:
    """(joints, frames): distances from the mean of the `counted` points; 0 where not `seen`."""
    weights = counted / np.maximum(counted.sum(axis=0), 1).astype(np.float32)
    offsets = points - np.einsum("ajf,jf->af", points, weights)[:, None]
    return np.asarray(np.sqrt(np.einsum("ajf,ajf->jf", offsets, offsets)) * seen)
