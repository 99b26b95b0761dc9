"""Causal features: the posture now, and how it has been changing on several time scales."""

from dataclasses import replace
from functools import cache
from math import hypot
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, offsets_of
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.anatomy import SIDES, other_side
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features.description import Description
from roweisposes_cli.features.lift import Lift, Mirroring
from roweisposes_cli.preprocess.causal import RATE, Tracker
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig

# Counts are in ticks. A moment is judged this much later, once its outcome has begun to show.
AHEAD = 5
# Training recordings stand still this long at both ends, so trimmed clips have a background too.
STILL = 15
# Memories of the moving averages. The differences between neighbours describe motion.
MEMORIES = (3, 8, 24, 72)
ROOT_MEMORY, ENERGY_MEMORY, SIZE_MEMORY = 4, 8, 150
# Changes beyond this size grow as their square root, so small motions count and glitches less.
KNEE = 0.03
# Weights beside 1 for a line's rise. Facing is unreliable when someone turns side-on.
FACING_WEIGHT, LENGTH_WEIGHT, TRAVEL_WEIGHT, MOTION_WEIGHT, ENERGY_WEIGHT = 0.2, 0.6, 7.0, 0.8, 3.0
# In limb lengths: a longer line is a glitch and is ignored; a larger step of the root is capped.
LONGEST, FASTEST = 5.0, 1.8
LINES_PER_WAVE, FREQUENCY = 2, 4.0

# A tick's features are (_KINDS, _NUMBERS, lines + 1), where the root's step is the last line.
# The kinds are the posture, its change on each time scale, and the energy of the quickest change.
_KINDS = len(MEMORIES) + 2
# The numbers are a line's direction (up, to the right and back) and its length.
_NUMBERS = 4


def _each_side(*lines: tuple[str, str]) -> list[tuple[str, str]]:
    return [(start.format(side), end.format(side)) for start, end in lines for side in SIDES]


# The limbs are rigid, and give the body's size.
_LIMBS = _each_side(("{}_shoulder", "{}_elbow"), ("{}_elbow", "{}_wrist"), ("root", "{}_knee"))
_OTHERS = [
    *_each_side(*((start, "{}_wrist") for start in ("{}_shoulder", "root", "head", "{}_ankle"))),
    *_each_side(("root", "{}_ankle")),
    *((f"right_{joint}", f"left_{joint}") for joint in ("wrist", "elbow", "knee", "ankle")),
    ("root", "head"),
]
_ACROSS = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]


class _Lines(NamedTuple):
    matrix: Floats  # from joints to the lines, then the root, then the body's left-to-right
    limbs: int
    twins: Floats  # from the lines and the root to their mirror images; -1 turns a line round


class Describer:
    """Takes one person's ticks in turn. The root is the first joint."""

    def __init__(self, joints: tuple[str, ...], *, flat: bool) -> None:
        self._lines, self._flat = _lines_of(joints), flat
        self._count, self._size = 0, 0.0
        self._posture = np.zeros((_NUMBERS, len(self._lines.twins)), np.float32)
        self._changes = np.zeros((_KINDS - 1, self._posture.size), np.float32)
        self._gains = 1 / np.array([1, *MEMORIES], np.float32)[:, None]
        self._weights = np.array([MOTION_WEIGHT] * len(MEMORIES) + [ENERGY_WEIGHT], np.float32)

    def push(self, joints: Floats) -> Floats:
        self._measure(joints)
        posture, changes = self._posture.ravel(), self._changes
        if self._count == 1:
            self._averages = np.tile(posture, (len(self._gains), 1))
        self._averages += self._gains * (posture - self._averages)
        np.subtract(self._averages[:-1], self._averages[1:], out=changes[:-1])
        changes[-1] += (np.abs(changes[0]) - changes[-1]) / ENERGY_MEMORY
        compressed = changes * self._weights[:, None] / np.sqrt(np.abs(changes) + KNEE)
        return np.concatenate([posture, compressed.ravel()])

    def _measure(self, joints: Floats) -> None:
        rows = self._lines.matrix @ joints
        if not self._count:
            self._smooth = rows[-2:].copy()
        self._count += 1
        self._smooth += (rows[-2:] - self._smooth) / ROOT_MEMORY
        rows[-2] -= self._smooth[0]
        x, rise, z = rows[:-1].T
        along_floor = x + 1j * z
        run = np.abs(along_floor)
        length = np.hypot(run, rise)
        limbs = sorted(length[: self._lines.limbs].tolist())
        self._size += (limbs[len(limbs) // 2] - self._size) / min(self._count, SIZE_MEMORY)
        size = self._size or 1.0

        right_x, _, right_z = self._smooth[1].tolist()
        facing = 1 if self._flat else complex(right_x, -right_z) / (hypot(right_x, right_z) or 1)
        turned = along_floor * (FACING_WEIGHT * facing)
        numbers = np.array([rise, turned.real, turned.imag, length * (LENGTH_WEIGHT / size)])
        # The root's step keeps its size in every number, and its length is that along the floor.
        length[-1] = max(size, length[-1] / FASTEST) / TRAVEL_WEIGHT
        numbers[:-1] /= length + 1e-9 * size
        numbers[-1, -1] = run[-1] / length[-1]
        np.copyto(self._posture, numbers, where=length < LONGEST * size)


def movement(features: Floats) -> Floats:
    """How much the body moves at each tick, on a time scale that jitter hardly reaches."""
    width = features.shape[-1] // _KINDS
    change = features[..., 2 * width : 3 * width]
    return np.asarray((change * change).sum(axis=-1))


def frequencies(
    joints: tuple[str, ...], count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Random frequencies (kinds, numbers, lines + 1, count), and those for the mirror image.

    A wave sees only a few lines, so what the rest of the body does cannot throw it off.
    """
    twins = _lines_of(joints).twins
    lines = rng.random((len(twins) - 1, count)).argsort(axis=0) < LINES_PER_WAVE
    seen = np.vstack([lines, np.arange(count) % 2])
    weights = rng.normal(0, FREQUENCY, (_KINDS, _NUMBERS, *seen.shape)) * seen
    weights /= np.sqrt(_KINDS * _NUMBERS * (LINES_PER_WAVE + seen[-1] / 2))
    mirror = np.array([twins, -twins, twins, abs(twins)])
    # The last kind, energy, has no sign.
    return weights, np.concatenate([mirror @ weights[:-1], abs(mirror) @ weights[-1:]])


class CausalMotion(NamedTuple):
    """A tick's numbers, followed by random Fourier features of them."""

    lift: Lift | None

    @classmethod
    def draw(cls, rig: Rig, config: Config) -> Self:
        rng, count = np.random.default_rng(config.seed), -(-config.features.lift // 2)
        if not count:
            return cls(None)
        both = np.concatenate(frequencies(rig.joints, count, rng), axis=-1).reshape(-1, 2 * count)
        phases = np.tile(rng.uniform(0, 2 * np.pi, count), 2)
        return cls(Lift.dense(both / config.features.bandwidth, phases, Mirroring(count)))

    def describe(self, features: Features) -> Description:
        numbers, seconds = zip(*map(describe_recording, features), strict=True)
        frames = (
            np.rint(np.interp(np.nan_to_num(judged), clip.times, np.arange(len(clip.times))))
            for judged, clip in zip(seconds, features, strict=True)
        )
        parts = zip(map(self.lifted, numbers), (each.astype(int) for each in frames), strict=True)
        description = Description.gather(features, offsets_of(list(map(len, numbers))), parts)
        return replace(description, seconds=np.concatenate(seconds))

    def lifted(self, numbers: Floats) -> Floats:
        """(n_ticks, n_numbers) to (n_ticks, n_features)."""
        return np.hstack([numbers, self.lift(numbers.T).T]) if self.lift else numbers


def numbers_in(description: Description) -> Floats:
    """(n_rows, n_numbers): the part of a causal description from before the lift."""
    return description.values[
        :, : _KINDS * _NUMBERS * len(_lines_of(description.clips.joints).twins)
    ]


def describe_recording(clip: Clips) -> tuple[Floats, Floats]:
    """A row for each tick, and the time that it judges: NaN in the stillness added at the ends."""
    rows: list[Floats] = []
    times: list[Floats] = []
    for found_at, ticks in _sightings(clip):
        describer = Describer(clip.joints, flat=clip.coordinates == "2d")
        rows += map(describer.push, [*ticks[:1] * STILL, *ticks, *ticks[-1:] * STILL])
        judged = found_at + np.arange(len(ticks)) / RATE
        times.append(np.pad(judged, (STILL + AHEAD, STILL - AHEAD), constant_values=np.nan))
    if not rows:
        raise UserError(f"No frame of {clip.name[0]} shows most of a body. Leave that clip out.")
    return np.array(rows), np.concatenate(times)


def _sightings(clip: Clips) -> list[tuple[float, list[Floats]]]:
    """When the person was found, and the ticks until they were lost, each time."""
    tracker = Tracker(clip.joints, clip.joints)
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
    limbs, others, across = (
        [(start, end) for start, end in lines if start in row and end in row]
        for lines in (_LIMBS, _OTHERS, _ACROSS)
    )
    if not limbs:
        raise UserError("Live recognition needs an arm or a thigh among preprocess.joints.")
    lines = limbs + others
    rightward = sum((row[end] - row[start] for start, end in across), np.zeros(len(joints)))
    matrix = [*(row[end] - row[start] for start, end in lines), row["root"], rightward]
    twins = np.eye(len(lines) + 1)
    mirrored = [tuple(map(other_side, line)) for line in lines]
    twins[:-1, :-1] = [[(a == b) - (a == b[::-1]) for a in lines] for b in mirrored]
    return _Lines(np.array(matrix), len(limbs), twins)
