"""The people in front of a tracker, from poses that arrive one at a time."""

from collections import deque

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import log
from roweisposes_cli.data.missing import extents
from roweisposes_cli.readers.people import (
    LONGEST_STEP,
    OTHER_PERSON,
    Follower,
    apart,
    is_seen,
    movement,
    staying,
)

Timed = tuple[float | None, Floats]  # seconds, if known, and (people, joints, 3) positions

RECENT_SECONDS = 6.0  # who stays is judged over this long, once a second
TAKEOVER = 2.0  # someone takes a place over by moving this many times as much as its holder


class Scene:
    """Joins the poses of each moment into one frame of the `people` who matter most.

    A frame is given as soon as it has as many poses as the one before, so a steady scene adds
    no delay. Each person keeps their place in the frame.
    """

    def __init__(self, joints: int, people: int) -> None:
        self._nobody = np.full((joints, 3), np.nan, dtype=np.float32)
        self._people, self._follower = people, Follower()
        self._moment: tuple[str | None, float | None] = None, None
        self._poses: list[tuple[str | None, Floats]] = []
        self._expected, self._is_given = 0, False
        self._recent: deque[tuple[float, dict[int, Floats]]] = deque()
        self._pose_of: dict[str | None, Floats] = {}
        self._shown: list[int] = []
        self._judged_at, self._is_crowded, self._told = -np.inf, False, False

    def push(
        self, moment: str | None, time: float | None, pose: Floats, body: str | None
    ) -> list[Timed]:
        """`moment` is the same for the poses of one frame, or None if nothing tells."""
        frames = []
        if not self._is_someone_else(moment, pose, body):
            frames = self.finish()
            self._expected, self._is_given = len(self._poses), False
            self._moment, self._poses = (moment, time), []
        self._poses.append((body, pose))
        if moment is None or (len(self._poses) == self._expected and not self._jumps(pose)):
            frames += self.finish()
        return frames

    def finish(self) -> list[Timed]:
        if self._is_given or not self._poses:
            return []
        self._is_given, time = True, self._moment[1]
        seen = [(body, pose) for body, pose in self._poses if is_seen(pose)]
        # The larger of two newcomers is followed first, however they are listed.
        if len(seen) > 1:
            seen.sort(key=lambda each: -extents(each[1]))
        if time is None:
            self._shown, present = [0], {0: self._poses[0][1]}
        else:
            present = self._followed(time, seen)
        places = [*self._shown, *[-1] * self._people][: self._people]
        return [(time, np.array([present.get(person, self._nobody) for person in places]))]

    def _jumps(self, pose: Floats) -> bool:
        """Whether a pose is far from the only person so far, whose own row may be still to come."""
        if self._is_crowded or not self._recent:
            return False
        return any(apart(pose, last) > OTHER_PERSON for last in self._recent[-1][1].values())

    def _is_someone_else(self, moment: str | None, pose: Floats, body: str | None) -> bool:
        """A coarse clock also repeats itself, but then the id is the same or the pose is near."""
        if moment is None or moment != self._moment[0] or not self._poses:
            return False
        if body is not None:
            return all(body != other for other, _ in self._poses)
        return all(apart(pose, other) > OTHER_PERSON for _, other in self._poses)

    def _followed(self, time: float, seen: list[tuple[str | None, Floats]]) -> dict[int, Floats]:
        poses, ids = np.array([pose for _, pose in seen]), [body for body, _ in seen]
        self._is_crowded |= len(seen) > 1
        for body, pose in seen if self._is_crowded else ():
            if apart(pose, self._pose_of.get(body, pose)) > LONGEST_STEP:
                self._follower.forget(body)  # the id has passed to someone else
            self._pose_of[body] = pose
        # Until two are seen at once there is one person, however far the pose jumps.
        known = ids if self._is_crowded else ["" for _ in ids]
        people = self._follower.number(time, poses, known)
        present = {person: pose for person, pose in zip(people, poses, strict=True) if person >= 0}
        self._recent.append((time, present))
        while abs(time - self._recent[0][0]) > RECENT_SECONDS:
            self._recent.popleft()
        is_due = len(self._shown) < self._people or abs(time - self._judged_at) >= 1
        if is_due and present.keys() - self._shown:
            self._judged_at = time
            self._choose()
        return present

    def _choose(self) -> None:
        times = np.array([time for time, _ in self._recent])
        around = sorted({*self._shown, *(each for _, present in self._recent for each in present)})
        frames = np.array(
            [[present.get(each, self._nobody) for each in around] for _, present in self._recent]
        )
        stayers = [around[place] for place in staying(frames, times)]
        is_here = is_seen(frames[times > times[-1] - 1]).any(axis=0)
        merit = dict(zip(around, np.where(is_here, movement(frames), -1), strict=True))
        latest = self._recent[-1][1]
        for person in (*stayers, *latest):
            if person in self._shown or person not in latest:
                continue
            if len(self._shown) < self._people:
                self._shown.append(person)
                continue
            weakest = min(self._shown, key=merit.__getitem__)
            if merit[weakest] < 0 or (
                person in stayers and merit[person] > TAKEOVER * merit[weakest]
            ):
                self._shown[self._shown.index(weakest)] = person
        if latest.keys() - self._shown and not self._told:
            self._told = True
            log.info("More people are in view than are followed. To pick one, give --body.")
