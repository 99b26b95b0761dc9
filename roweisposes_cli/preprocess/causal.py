"""Repair and resample frames one at a time, knowing nothing of those to come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import listing, log
from roweisposes_cli.data.missing import missing_readings
from roweisposes_cli.data.skeleton import Skeleton

RATE = 15  # ticks a second, whatever the tracker's own rate
# A shorter gap is bridged; after a longer one, the person is lost.
LOST_SECONDS = 1.0
LONG_ABSENCE = 150


class Step(NamedTuple):
    """What one frame brought about, in this order."""

    lost: bool
    found: bool
    ticks: list[Floats]


class Tracker:
    """Frames at any times, with any gaps, in; whole bodies at `RATE` out."""

    def __init__(self, present: Sequence[str], wanted: Sequence[str]) -> None:
        Skeleton(tuple(present)).require(wanted)
        groups = [Skeleton(tuple(present)).sources(joint) for joint in wanted]
        self._names = list(dict.fromkeys(name for group in groups for name in group))
        self._places = np.array([present.index(name) for name in self._names])
        self._midpoints = np.array([np.isin(self._names, group) / len(group) for group in groups])
        self._readings: Floats | None = None
        self.found_at = self.seen_at = 0.0
        self._ticks = 0
        self._absences: int | Ints = 0  # the frames since each joint's last reading

    def push(self, time: float, frame: Floats) -> Step:
        lost = self._readings is not None and time - self.seen_at > LOST_SECONDS
        if lost:
            self._readings = None
        before, readings = self._readings, self._repaired(frame.take(self._places, axis=0))
        if readings is None or (before is not None and time < self.seen_at):
            return Step(lost, False, [])
        if before is None:
            self.found_at, self.seen_at, self._ticks = time, time, 0
        ticks = []
        while (early := time - self.found_at - self._ticks / RATE) > -1e-6:
            between = readings
            if before is not None and early > 1e-6:
                between = readings + (before - readings) * (early / (time - self.seen_at))
            ticks.append(self._midpoints @ between)
            self._ticks += 1
        self._readings, self.seen_at = readings, time
        return Step(lost, before is None, ticks)

    def _repaired(self, readings: Floats) -> Floats | None:
        """Missing joints move with the others. With most of them missing, nobody is there."""
        x = readings[:, 0].tolist()
        if all(x) and x[0] != x[-1] and abs(readings.sum()) < np.inf:
            self._absences = 0
            return readings
        missing = missing_readings(readings, self._names) | np.isinf(readings).any(axis=1)
        if missing.mean() > 0.5:
            return None
        self._absences = (self._absences + 1) * missing
        if np.any(gone := self._absences == LONG_ABSENCE):
            names = listing(np.array(self._names)[gone])
            log.warning(f"No reading of {names} for {LONG_ABSENCE} frames; events may be wrong.")
        last = np.zeros_like(readings) if self._readings is None else self._readings
        moved = (readings[~missing] - last[~missing]).mean(axis=0)
        return np.where(missing[:, None], last + moved, readings)
