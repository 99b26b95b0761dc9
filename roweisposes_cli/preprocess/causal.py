"""Repair and resample frames one at a time, knowing nothing of those to come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import listing, log
from roweisposes_cli.data.missing import is_whole, missing_readings
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.repair import place_hidden
from roweisposes_cli.preprocess.rig import Rig

RATE = 15  # ticks a second, whatever the tracker's own rate
# A shorter gap is bridged; after a longer one, the person is lost.
LOST_SECONDS = 1.0
# Someone is in view while this share of their joints is, and at least two.
LEAST_SEEN = 1 / 3
LONG_ABSENCE = 150  # frames


class Step(NamedTuple):
    """What one frame brought about, in this order."""

    lost: bool
    found: bool
    ticks: list[Floats]  # each (n_points, 3)


class Tracker:
    """Takes frames at any times and with any gaps, and gives the rig's points at a steady rate."""

    def __init__(self, present: Sequence[str], rig: Rig, rate: int, *, flat: bool) -> None:
        """`present` names the joints of one person in a frame."""
        self._people = [_Person(Skeleton(tuple(present)), rig, flat) for _ in range(rig.people)]
        self._rate, self._ticks = rate, 0
        self._points: Floats | None = None
        self.found_at = self.seen_at = 0.0

    def push(self, time: float, frame: Floats) -> Step:
        """frame: (rig.people, len(present), 3), with NaN for what is not seen."""
        lost = self._points is not None and time - self.seen_at > LOST_SECONDS
        if lost:
            self._points = None
        before = self._points
        if before is not None and time < self.seen_at:
            return Step(lost, False, [])
        bodies = [person.body(time, frame[place]) for place, person in enumerate(self._people)]
        if all(person.seen_at != time for person in self._people):
            return Step(lost, False, [])
        # Someone who is alone stands in for the absent, as in clips.
        anyone = next(body for body in bodies if body is not None)
        points = np.concatenate([anyone if body is None else body for body in bodies])
        if before is None:
            self.found_at, self.seen_at, self._ticks = time, time, 0
        ticks = []
        while (early := time - self.found_at - self._ticks / self._rate) > -1e-6:
            between = points
            if before is not None and early > 1e-6:
                between = points + (before - points) * (early / (time - self.seen_at))
            ticks.append(between)
            self._ticks += 1
        self._points, self.seen_at = points, time
        return Step(lost, before is None, ticks)


class _Person:
    def __init__(self, present: Skeleton, rig: Rig, flat: bool) -> None:
        groups = [present.sources(joint) for joint in rig.joints]
        self._names = list(dict.fromkeys(name for group in groups for name in group))
        self._places = np.array([present.joints.index(name) for name in self._names], dtype=int)
        self._midpoints = np.array([np.isin(self._names, own) / max(len(own), 1) for own in groups])
        self._absent = np.array([not group for group in groups])
        self._has_all = all(groups)
        self._rig, self._flat = rig.of_kept_joints(), flat
        self._latest: Floats | None = None
        self._absences: int | Ints = 0  # the frames since each joint's last reading
        self.seen_at = -np.inf

    def body(self, time: float, frame: Floats) -> Floats | None:
        """(len(rig.joints), 3): as seen now or a moment ago, or None for someone who is away."""
        if time - self.seen_at > LOST_SECONDS:
            self._latest = None
        readings = frame.take(self._places, axis=0)
        if self._has_all and is_whole(readings):
            self._latest, self.seen_at, self._absences = self._midpoints @ readings, time, 0
            return self._latest
        missing = missing_readings(readings, self._names) | np.isinf(readings).any(axis=1)
        hidden = self._absent | (self._midpoints @ missing > 0)
        if np.count_nonzero(~hidden) < max(2, LEAST_SEEN * len(hidden)):
            return self._latest
        self._absences = (self._absences + 1) * (hidden & ~self._absent)
        if np.any(gone := self._absences == LONG_ABSENCE):
            names = listing(np.array(self._rig.joints)[gone])
            log.warning(f"No reading of {names} for {LONG_ABSENCE} frames; the others must do.")
        points = self._midpoints @ np.where(missing[:, None], 0, readings)
        points[hidden] = np.nan
        place_hidden(points[None], self._rig, flat=self._flat, last_seen=self._latest)
        self._latest, self.seen_at = points, time
        return np.asarray(points)


def sightings(clip: Features, rate: int) -> list[tuple[float, Floats]]:
    """Each time that someone was found, and the (n_ticks, n_points, 3) until they were lost."""
    tracker = Tracker(clip.rig.joints, clip.rig, rate, flat=clip.coordinates == "2d")
    found: list[tuple[float, list[Floats]]] = []
    for time, frame in zip(clip.times.tolist(), clip.skeleton.by_person(clip.frames), strict=True):
        step = tracker.push(time, frame)
        if step.found:
            found.append((time, []))
        if step.ticks:
            found[-1][1].extend(step.ticks)
    return [(time, np.array(ticks)) for time, ticks in found]
