"""Who is who from frame to frame, who stays, and who only passes by."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, blocks, norms
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.missing import extents

# Distances between two poses are in body sizes (see `apart`).
SAME_POSE = 0.08  # a tracker that reports one person twice gives poses this close
OTHER_PERSON = 0.2  # two rows of one moment that are further apart show two people
LONGEST_STEP = 0.6  # from one frame to the next
TOP_SPEED = 2.0  # each second that someone goes unseen

# Someone stays who is seen half as often as the person seen most, or for this long.
STAYING_SHARE, STAYING_SECONDS = 0.5, 10.0
MOST_KEPT = 6
MOST_IN_A_FRAME = 100


def apart(first: Floats, second: Floats) -> Floats:
    """(...,): how far two (..., joints, axes) poses lie apart, in sizes of the larger one.

    It is the mean over the joints that both show, and NaN if they share none or have no size.
    """
    distances = norms(first - second)
    shared = np.isfinite(distances).sum(axis=-1)
    scale = shared * np.fmax(extents(first), extents(second))
    return np.asarray(np.nansum(distances, axis=-1) / np.where(scale > 0, scale, np.nan))


class Follower:
    """Numbers the people of one frame after another.

    A tracker's id is trusted while it lasts. A pose with a new id, or with none, continues the
    nearest person who is missing from the frame and could have got there.
    """

    def __init__(self) -> None:
        self._person_of: dict[Hashable, int] = {}
        self._last: list[tuple[float, Floats]] = []  # each person's latest time and pose

    def number(self, time: float, poses: Floats, ids: Sequence[Hashable]) -> list[int]:
        """Who each of the (poses, joints, 3) is; -1 for a repeat of someone. An id may be None."""
        if len(ids) > MOST_IN_A_FRAME:
            raise UserError(f"a frame has {len(ids):,} people, and the limit is {MOST_IN_A_FRAME}.")
        people = [self._person_of.get(each, -1) for each in ids]
        if -1 in people or len(set(people)) < len(people):
            people = self._match(time, poses, people)
            self._person_of |= {
                each: person
                for each, person in zip(ids, people, strict=True)
                if each is not None and person >= 0
            }
        for place, person in enumerate(people):
            if person >= 0:
                self._last[person] = time, poses[place]
        return people

    def forget(self, track: Hashable) -> None:
        self._person_of.pop(track, None)

    def _match(self, time: float, poses: Floats, known: list[int]) -> list[int]:
        people = [person if known.count(person) == 1 else -1 for person in known]
        if self._last:
            seen_at, latest = map(np.array, zip(*self._last, strict=True))
            distances = np.nan_to_num(apart(poses[:, None], latest), nan=LONGEST_STEP)
            in_reach = distances <= LONGEST_STEP + TOP_SPEED * abs(time - seen_at)
            for place, person in np.argwhere(in_reach)[distances[in_reach].argsort()].tolist():
                if people[place] < 0 and person not in people:
                    people[place] = person
        for place, pose in enumerate(poses):
            if people[place] < 0 and not _repeats(poses, place, people):
                people[place] = len(self._last)
                self._last.append((time, pose))
        return people


def _repeats(poses: Floats, place: int, people: list[int]) -> bool:
    """Whether a pose is that of someone who already has a number in this frame."""
    return bool((apart(poses[place], poses[np.array(people) >= 0]) < SAME_POSE).any())


def follow(poses: Floats, frame: Ints, times: Floats, ids: Sequence[Hashable] | None) -> Ints:
    """(poses,): who each of the (poses, joints, 3) is, or -1. `frame` must not decrease."""
    starts = np.flatnonzero(np.diff(frame, prepend=-1))
    if len(starts) == len(frame):  # never two at once: one person, unless ids take turns
        changes = sum(before != after for before, after in pairwise(ids or ()))
        if changes < max(1, len(set(ids or ()))):
            return np.zeros(len(frame), dtype=int)
    steady = _steady_ids(poses, starts, ids)
    follower, people = Follower(), []
    bounds = pairwise([*starts.tolist(), len(frame)])
    for time, (start, stop) in zip(times[frame[starts]].tolist(), bounds, strict=True):
        people += follower.number(time, poses[start:stop], steady[start:stop])
    return np.array(people)


def _steady_ids(poses: Floats, starts: Ints, ids: Sequence[Hashable] | None) -> list[int]:
    """Ids that last while the pose under a tracker's id makes no jump.

    Many a `person` column is only the place in the tracker's list. Without ids that place is
    used, while the pose hardly moves: most frames then need no matching.
    """
    places = np.arange(len(poses)) - np.repeat(starts, np.diff(starts, append=len(poses)))
    latest: dict[Hashable, int] = {}
    before = []
    for row, each in enumerate(ids or places.tolist()):
        before.append(latest.get(each, row))
        latest[each] = row
    steady = list(range(len(poses)))
    for rows in blocks(len(poses), 10_000):
        distances = apart(poses[rows], poses[before[rows]])
        goes_on = ~(distances > LONGEST_STEP) if ids else distances < SAME_POSE
        for row in (rows.start + np.flatnonzero(goes_on)).tolist():
            steady[row] = steady[before[row]]
    return steady


def side_by_side(names: Sequence[str]) -> dict[str, dict[str, int]]:
    """For names such as anna:head and ben:head, the place of each person's joints.

    Only the people who have the fullest set of joints are given, and none if that is one.
    """
    bodies: dict[str, dict[str, int]] = {}
    for place, name in enumerate(names):
        body, _, joint = name.rpartition(":")
        bodies.setdefault(body, {})[joint] = place
    joints = max(bodies.values(), key=len).keys()
    alike = {body: own for body, own in bodies.items() if own.keys() == joints}
    return alike if len(alike) > 1 else {}


def is_seen(frames: Floats) -> Bools:
    """(...,): whether (..., joints, axes) frames show anyone."""
    return np.asarray((np.abs(frames) > 0).any(axis=(-2, -1)))


def movement(frames: Floats) -> Floats:
    """(people,): how far the joints of (frames, people, joints, 3) stray from their mean places."""
    count = np.maximum(np.isfinite(frames).sum(axis=0), 1)
    mean = np.nansum(frames, axis=0, dtype=np.float64) / count
    return np.asarray(np.nansum(norms(frames - mean), axis=(0, 2)))


def staying(frames: Floats, times: Floats) -> Ints:
    """The people of (frames, people, joints, 3) who stay, those who move most first."""
    seen = is_seen(frames).sum(axis=0)
    seconds = seen / len(times) * (times[-1] - times[0])
    stays = (seen >= STAYING_SHARE * seen.max()) | (seconds >= STAYING_SECONDS)
    # Size and place break ties, so that the order in which people were listed never counts.
    size, place = np.nansum(extents(frames), axis=0), np.nansum(frames, axis=(0, 2, 3))
    order = np.lexsort((place, -size, -movement(frames)))
    return np.asarray(order[stays[order]][:MOST_KEPT])
