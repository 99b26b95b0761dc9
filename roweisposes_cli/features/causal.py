"""Causal features: the posture now, and how it has been changing on several time scales."""

from functools import cache
from math import hypot
from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats
from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import UserError
from roweisposes_cli.preprocess.causal import RATE, Tracker
from roweisposes_cli.skeleton import SIDES

# Counts are in ticks. A moment is judged this much later, once its outcome has begun to show.
AHEAD = 5
# Training recordings stand still this long at both ends, so trimmed clips have a background too.
STILL = 15
# Memories of the moving averages. The differences between neighbours describe motion.
MEMORIES = (3, 8, 24, 72)
ROOT_MEMORY, ENERGY_MEMORY, SIZE_MEMORY = 4, 12, 150
# Weights beside 1 for heights and reaches. Facing is unreliable when someone turns side-on.
FACING_WEIGHT, TRAVEL_WEIGHT, MOTION_WEIGHT, ENERGY_WEIGHT = 0.2, 5.0, 2.0, 4.0
# In limb lengths: anything longer, or any larger step of the root, is a glitch and is capped.
LONGEST, FASTEST = 4.5, 1.8


def _each_side(start: str, end: str, part: str) -> list[tuple[str, str, str]]:
    return [(start.format(side), end.format(side), part.format(side)) for side in SIDES]


# From, to, and the part of the body. The limbs are rigid, and give the body's size.
_LIMBS = [
    *_each_side("{}_shoulder", "{}_elbow", "{}"),
    *_each_side("{}_elbow", "{}_wrist", "{}"),
    *_each_side("root", "{}_knee", "legs"),
]
_OTHERS = [
    *(
        line
        for start in ("{}_shoulder", "root", "head")
        for line in _each_side(start, "{}_wrist", "{}")
    ),
    *_each_side("root", "{}_ankle", "legs"),
    *_each_side("{}_ankle", "{}_wrist", "legs"),
    ("root", "head", "trunk"),
    *((f"right_{joint}", f"left_{joint}", "between") for joint in ("wrist", "elbow")),
    *((f"right_{joint}", f"left_{joint}", "legs") for joint in ("knee", "ankle")),
]
# Each random wave sees one of these.
_VIEWS = (
    ("left", "between"),
    ("right", "between"),
    ("left", "right", "between"),
    ("legs", "root"),
    ("trunk", "root"),
)


class _Lines(NamedTuple):
    matrix: Floats  # from joints to the lines, then the body's left-to-right, then its root
    limbs: int
    parts: list[str]


class Describer:
    """Takes one person's ticks in turn. The root is the first joint."""

    def __init__(self, joints: tuple[str, ...], *, flat: bool) -> None:
        self._lines, self._flat = _lines_of(joints), flat
        self._gains = 1 / np.array([1, *MEMORIES])[:, None]
        self._count, self._size = 0, 0.0
        # The posture, its moving averages' differences, and the recent energy of each number.
        self._features = np.zeros((len(MEMORIES) + 2, 4 * len(self._lines.parts) + 2))
        self._weights = np.array([1, *[MOTION_WEIGHT] * len(MEMORIES), ENERGY_WEIGHT])[:, None]

    def push(self, joints: Floats) -> Floats:
        posture, motion, energy = self._posture(joints), self._features[1:-1], self._features[-1]
        if self._count == 1:
            self._averages = np.tile(posture, (len(self._gains), 1))
        self._averages += self._gains * (posture - self._averages)
        np.subtract(self._averages[:-1], self._averages[1:], out=motion)
        energy += (np.abs(motion[0]) - energy) / ENERGY_MEMORY
        return (self._features * self._weights).astype(np.float32).ravel()

    def _posture(self, joints: Floats) -> Floats:
        """Each line's height, reach along the floor, and direction there; the root's speed."""
        rows = self._lines.matrix @ joints
        x, y, z = rows[:-2].T
        along_floor = x + 1j * z
        reach = np.abs(along_floor)
        length = np.hypot(reach, y)
        if not self._count:
            self._smooth = rows[-2:].copy()
        self._count += 1
        limbs = sorted(length[: self._lines.limbs].tolist())
        self._size += (limbs[len(limbs) // 2] - self._size) / min(self._count, SIZE_MEMORY)
        self._smooth += (rows[-2:] - self._smooth) / ROOT_MEMORY
        size = self._size or 1.0

        right_x, _, right_z = self._smooth[0].tolist()
        facing = 1 if self._flat else complex(right_x, -right_z) / (hypot(right_x, right_z) or 1)
        turned = along_floor * (FACING_WEIGHT * facing)
        posture = self._features[0]
        lines = np.array([y, reach, turned.real, turned.imag])
        posture[:-2] = (lines / np.maximum(size, length / LONGEST)).ravel()
        step_x, step_y, step_z = (rows[-1] - self._smooth[1]).tolist()
        scale = TRAVEL_WEIGHT / max(size, hypot(step_x, step_y, step_z) / FASTEST)
        posture[-2:] = step_y * scale, hypot(step_x, step_z) * scale
        return np.asarray(posture)


def frequencies(joints: tuple[str, ...], count: int, rng: np.random.Generator) -> Floats:
    """(n_features, count) random frequencies of about unit length, each on one view."""
    parts = np.tile(_lines_of(joints).parts * 4 + ["root"] * 2, len(MEMORIES) + 2)
    views = np.array([seen for view in _VIEWS if (seen := np.isin(parts, view)).any()])
    seen = views[np.arange(count) % len(views)].T
    return np.asarray(rng.normal(size=seen.shape) * seen / np.sqrt(seen.sum(axis=0)))


def describe_recording(clip: Clips) -> tuple[Floats, Floats]:
    """A row for each tick, and the time that it judges: NaN in the stillness added at the ends."""
    joints, rows, times = clip.joints[:-1], [], []
    for found_at, ticks in _sightings(clip):
        describer = Describer(joints, flat=clip.coordinates == "2d")
        rows += map(describer.push, [*ticks[:1] * STILL, *ticks, *ticks[-1:] * STILL])
        judged = found_at + np.arange(len(ticks)) / RATE
        times.append(np.pad(judged, (STILL + AHEAD, STILL - AHEAD), constant_values=np.nan))
    if not rows:
        raise UserError(f"No frame of {clip.name[0]} shows most of a body. Leave that clip out.")
    return np.array(rows), np.concatenate(times)


def _sightings(clip: Clips) -> list[tuple[float, list[Floats]]]:
    """When the person was found, and the ticks until they were lost, each time."""
    tracker = Tracker(clip.joints, clip.joints[:-1])
    sightings: list[tuple[float, list[Floats]]] = []
    for time, frame in zip(clip.times.tolist(), clip.frames, strict=True):
        _, found, ticks = tracker.push(time, frame)
        if found:
            sightings.append((time, []))
        if ticks:
            sightings[-1][1].extend(ticks)
    return sightings


@cache
def _lines_of(joints: tuple[str, ...]) -> _Lines:
    row = dict(zip(joints, np.eye(len(joints)), strict=True))
    row["root"] = row[joints[0]]
    limbs, others = (
        [line for line in lines if set(line[:2]) <= set(row)] for lines in (_LIMBS, _OTHERS)
    )
    if not limbs:
        raise UserError("Live recognition needs an arm or a thigh among preprocess.joints.")
    pairs = [(f"left_{joint}", f"right_{joint}") for joint in ("shoulder", "hip")]
    across = sum(
        (row[right] - row[left] for left, right in pairs if {left, right} <= set(row)),
        0 * row["root"],
    )
    matrix = [*(row[end] - row[start] for start, end, _ in limbs + others), across, row["root"]]
    return _Lines(np.array(matrix), len(limbs), [part for _, _, part in limbs + others])
