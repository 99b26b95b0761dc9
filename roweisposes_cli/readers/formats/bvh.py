"""Biovision Hierarchy files: a tree of offsets, and each frame's rotations."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.files import lines, number_rows, numbers
from roweisposes_cli.readers.options import MAX_FPS, MIN_FPS, Options
from roweisposes_cli.readers.recording import Recording, steady


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def read(path: Path, options: Options) -> list[Recording]:
    header = []
    for line in lines(path):
        header.append(line)
        if re.match(r"\s*frame\s*time", line, re.IGNORECASE):
            break
    motion = re.search(
        r"frames\s*:\s*(\d+)\s+frame\s*time\s*:\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*$",
        "".join(header[-5:]),
        re.IGNORECASE,
    )
    if not motion or not (joints := _hierarchy(header)):
        raise UserError("it lacks a ROOT, Frames or Frame Time line. It is cut off, or not BVH.")
    count, frame_time = int(motion[1]), float(motion[2])
    if not 1 / MAX_FPS <= frame_time <= 1 / MIN_FPS:
        raise UserError(f"its Frame Time is {motion[2]}. Write the seconds between frames there.")
    convention = Convention.of([joint.name for joint in joints], options)
    values = number_rows(path, sum(len(joint.channels) for joint in joints), skip=len(header))
    if len(values) < count:
        raise UserError(f"it announces {count:,} frames, but has {len(values):,}. It is cut off.")
    if np.isinf(values).any():
        raise UserError(f"frame {np.isinf(values).any(axis=1).argmax()}: a value is infinite.")
    return [steady(_positions(joints, values), convention, 1 / frame_time)]


def _hierarchy(header: list[str]) -> list[_Joint]:
    """The joints in file order. End sites have no name and no channels, and are left out."""
    joints: list[_Joint] = []
    enclosing: list[int | None] = []  # None stands for an end site
    for number, line in enumerate(header, 1):
        for statement in re.split(r"([{}])", line):
            word, *rest = statement.split() or [""]
            word = word.upper()
            joint = joints[enclosing[-1]] if enclosing and enclosing[-1] is not None else None
            if word in ("ROOT", "JOINT"):
                joints.append(_Joint(" ".join(rest), enclosing[-1] if enclosing else None))
                enclosing.append(len(joints) - 1)
            elif word == "END":
                enclosing.append(None)
            elif word == "}" and enclosing:
                enclosing.pop()
            elif word == "OFFSET" and joint:
                joint.offset = numbers(rest, 3, number)
            elif word == "CHANNELS" and joint:
                joint.channels = [channel.lower() for channel in rest[1:]]
                for channel in joint.channels:
                    if not re.fullmatch("[xyz](position|rotation|scale)", channel):
                        raise UserError(f"line {number}: BVH has no channel called {channel}.")
    if enclosing:
        raise UserError("a brace in its hierarchy is not closed. Export it again.")
    return joints


def _positions(joints: list[_Joint], values: Floats) -> Floats:
    """Forward kinematics. Rotations compose in the order of their channels."""
    columns = iter(values.T)
    positions = np.empty((len(values), len(joints), 3))
    turns: list[Floats] = []
    for place, joint in enumerate(joints):
        inherited = np.eye(3) if joint.parent is None else turns[joint.parent]
        offset, turn = np.tile(joint.offset, (len(values), 1)), inherited
        for channel, column in zip(joint.channels, columns, strict=False):
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):  # stands in for the offset, as in Blender
                offset[:, axis] = column
            elif channel.endswith("rotation"):
                turn = turn @ _rotations(axis, np.radians(column))
        origin = 0 if joint.parent is None else positions[:, joint.parent]
        positions[:, place] = origin + (inherited @ offset[..., None])[..., 0]
        turns.append(turn)
    return positions


def _rotations(axis: int, angles: Floats) -> Floats:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first], matrices[:, first, second] = np.sin(angles), -np.sin(angles)
    return matrices
