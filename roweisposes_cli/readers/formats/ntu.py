"""The .skeleton files of NTU RGB+D (Shahroudy and others, 2016)."""

import re
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.readers.files import filled_lines, numbers
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording, of_values, steady_times

JOINTS = 25
FPS = 30


def read(path: Path, options: Options) -> list[Recording]:
    text = ((number, line.split()) for number, line in filled_lines(path))

    def next_line() -> tuple[int, list[str]]:
        if (line := next(text, None)) is None:
            raise UserError("it ends before its last frame. It is cut off.")
        return line

    def next_count(of: str, expected: int | None = None) -> int:
        number, cells = next_line()
        if len(cells) != 1 or not cells[0].isdecimal() or expected not in (None, int(cells[0])):
            raise UserError(f"line {number}: the number of {of} belongs here. Check --format.")
        return int(cells[0])

    count = next_count("frames")
    people, ids, points = [], [], []
    for _ in range(count):
        people.append(next_count("bodies"))
        for _ in range(people[-1]):
            ids.append(next_line()[1][0])
            joints = [next_line() for _ in range(next_count(f"joints, {JOINTS},", JOINTS))]
            points.append(np.array([numbers(cells[:3], 3, number) for number, cells in joints]))
    if not points:
        raise UserError("no frame has a body in it.")
    names, times = native_names("kinect-v2"), steady_times(count, FPS)
    recording = of_values(np.array(points), names, people, times, options, ids=ids, dims=3)
    if name := re.match(r"(S\d+C\d+)P(\d+)(R\d+)(A\d+)", path.name):
        labels = {"subject": str(int(name[2])), "action": name[4], "trial": name[1] + name[3]}
        recording = recording.labelled(labels)
    return [recording]
