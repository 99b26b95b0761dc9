"""The .skeleton files of NTU RGB+D (Shahroudy and others, 2016)."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.files import lines, numbers
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording, steady

JOINTS = 25
FPS = 30
Body = dict[int, Floats]  # its joints in each frame that shows it


def read(path: Path, options: Options) -> list[Recording]:
    count, bodies = _bodies(path)
    if not bodies:
        raise UserError("no frame has a body in it.")
    body = max(bodies, key=_activity)
    points = np.full((count, JOINTS, 3), np.nan)
    points[list(body)] = list(body.values())
    recording = steady(points, Convention.of(native_names("kinect-v2"), options), FPS)
    if name := re.match(r"(S\d+C\d+)P(\d+)(R\d+)(A\d+)", path.name):
        labels = {"subject": str(int(name[2])), "action": name[4], "trial": name[1] + name[3]}
        recording = recording.labelled(labels)
    return [recording]


def _bodies(path: Path) -> tuple[int, list[Body]]:
    """The number of frames, and each body, followed by its tracking id."""
    text = ((number, line.split()) for number, line in enumerate(lines(path), 1) if line.strip())

    def next_line() -> tuple[int, list[str]]:
        if (line := next(text, None)) is None:
            raise UserError("it ends before its last frame. It is cut off.")
        return line

    def next_count(of: str, expected: int | None = None) -> int:
        number, cells = next_line()
        if len(cells) != 1 or not cells[0].isdecimal() or expected not in (None, int(cells[0])):
            raise UserError(f"line {number}: the number of {of} belongs here. Check --format.")
        return int(cells[0])

    bodies: dict[str, Body] = defaultdict(dict)
    count = next_count("frames")
    for frame in range(count):
        for _ in range(next_count("bodies")):
            tracking_id = next_line()[1][0]
            joints = [next_line() for _ in range(next_count(f"joints, {JOINTS},", JOINTS))]
            bodies[tracking_id][frame] = np.array(
                [numbers(cells[:3], 3, number) for number, cells in joints]
            )
    return count, list(bodies.values())


def _activity(body: Body) -> float:
    """How far the joints stray from their mean places, over all the frames that show the body."""
    points = np.nan_to_num(list(body.values()), posinf=0, neginf=0)
    points = points[points.any(axis=(1, 2))]
    return float(np.abs(points - points.mean(axis=0)).sum()) if len(points) else -1.0
