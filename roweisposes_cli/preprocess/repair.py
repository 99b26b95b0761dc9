"""Fill in the readings that a tracker did not make."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, norms, owners
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess.align import turned
from roweisposes_cli.preprocess.rig import Rig


def interpolate_gaps(frames: Floats, times: Floats, offsets: Ints) -> None:
    """Fill NaN joints in place: linearly in time, and with the nearest reading at a clip's ends.

    A joint that a clip never shows stays NaN.
    """
    joint, row = np.nonzero(np.isnan(frames[..., 0]).T)
    if not len(row):
        return
    # A gap is a run of neighbouring rows of one joint.
    firsts = np.flatnonzero(np.r_[True, (np.diff(row) != 1) | (np.diff(joint) != 0)])
    lengths = np.diff(firsts, append=len(row))
    before = np.repeat(row[firsts] - 1, lengths)
    after = before + 1 + np.repeat(lengths, lengths)
    clip = owners(offsets)[row]
    has_before, has_after = before >= offsets[clip], after < offsets[clip + 1]
    before = np.where(has_before, before, np.where(has_after, after, row))
    after = np.where(has_after, after, before)
    gap = times[after] - times[before]
    share = ((times[row] - times[before]) / np.where(gap > 0, gap, np.inf))[:, None]
    frames[row, joint] = (1 - share) * frames[before, joint] + share * frames[after, joint]


def place_hidden(points: Floats, rig: Rig, *, flat: bool, last_seen: Floats | None = None) -> None:
    """Give the joints that one clip never shows a place, in (n_frames, len(rig.needed), 3).

    Each follows its neighbour in the skeleton as it would in someone who stands still, so hidden
    legs say nothing about the action. A point with no known neighbour goes to the centroid.
    A stream gives the body as it was `last_seen`, and hidden joints then keep their places in that.
    """
    names, hidden = rig.needed, np.isnan(points[0, :, 0])
    centroid = points[:, ~hidden].mean(axis=1)
    if last_seen is None:
        rest = _fitted_rest(points, ~hidden, rig) * (1, 1, not flat)
        from_centroid = np.zeros_like(rest)
    else:
        rest = from_centroid = last_seen - last_seen[~hidden].mean(axis=0)
    outwards = Skeleton.of(names).bones
    steps = [*outwards, *(bone[::-1] for bone in outwards)]
    while step := next(((a, b) for a, b in steps if hidden[b] and not hidden[a]), None):
        anchor, joint = step
        known = last_seen is not None or (names[anchor] in rig.rest and names[joint] in rig.rest)
        points[:, joint] = points[:, anchor] + known * (rest[joint] - rest[anchor])
        hidden[joint] = False
    points[:, hidden] = centroid[:, None] + from_centroid[hidden]


def _fitted_rest(points: Floats, seen: Bools, rig: Rig) -> Floats:
    """(n_joints, 3): the rig's standing body, with the size and facing of the joints in view."""
    rest = np.array([rig.rest.get(name, (0, 0, 0)) for name in rig.needed], dtype=float)
    usable = np.flatnonzero(seen & [name in rig.rest for name in rig.needed])
    shown = Skeleton(tuple(rig.needed[place] for place in usable))
    if not shown.bones:
        return np.zeros_like(rest)
    inner, outer = usable[np.transpose(shown.bones)]
    lengths = np.median(norms(points[:, outer] - points[:, inner]), axis=0)
    scale = lengths.sum() / norms(rest[outer] - rest[inner]).sum()
    pairs = points[:, usable] - points[:, usable[list(shown.mirror)]]
    rightward = np.sign(rest[usable, 0]) @ pairs.mean(axis=0)
    return np.asarray(turned(scale * rest, rightward * (1, 1, -1)))
