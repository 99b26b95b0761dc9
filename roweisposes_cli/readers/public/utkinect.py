"""UTKinect-Action3D (Xia, Chen and Aggarwal, 2012): whole recordings and a file of spans."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import lines, number_rows
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.recording import Recording

UTKINECT = DataSet(
    "UTKinect",
    skeleton="kinect-v1",
    units="m",
    fps=15,
    actions=names("walk, sitDown, standUp, pickUp, carry, throw, push, pull, waveHands, clapHands"),
    poses=names(
        "stand, sit, bend, hands together in front, start of throw, hand near shoulder, "
        "hand straight in front, cross, hands up, hands open in front"
    ),
)
COUNTER_HZ = 30
LABEL_FILE = "actionLabel.txt"
_MISTYPED_STARTS = {("s03_e01", "push", 2556): 3556}


def read(path: Path, options: Options) -> list[Recording]:
    rows = number_rows(path, 1 + 20 * 3)
    counter, points = rows[:, 0], rows[:, 1:]
    if not (np.isfinite(counter).all() and (np.diff(counter) >= 0).all()):
        raise UserError("the frame numbers in the first column do not rise. Get the file again.")
    times = (counter - counter[0]) / COUNTER_HZ
    whole = replace(UTKINECT.recording(points), times=times)
    if not (match := re.search(r"s(\d+)_e(\d+)", path.name)):
        return [whole]

    subject, trial = map(int, match.groups())
    clips = []
    for action, (first, last) in _labelled(path, match[0]).items():
        inside = (counter >= first) & (counter <= last)
        if not inside.any() or last > counter[-1] + COUNTER_HZ:
            raise UserError(f"it is cut off before the end of {action}. Get the file again.")
        clip = UTKINECT.clip(points[inside], subject, trial, UTKINECT.actions.index(action) + 1)
        clips.append(replace(clip, times=times[inside] - times[inside][0]))
        whole.spans.append((action, times[inside][0], times[inside][-1]))
    if options.untrimmed:
        return [replace(whole, name=match[0], subject=str(subject), trial=str(trial))]
    return clips


def _labelled(path: Path, recording: str) -> dict[str, tuple[int, int]]:
    """The first and last frame number of each action of one recording."""
    beside = (folder / LABEL_FILE for folder in path.absolute().parents[:2])
    if not (label_file := next(filter(Path.is_file, beside), None)):
        raise UserError(f"{LABEL_FILE} is missing. Put it in this folder or the one above.")
    text = "".join(lines(label_file)).partition(recording)[2]
    entries = re.findall(r"(\w+):\s*(\d+|NaN)\s+(\d+|NaN)", re.split(r"s\d+_e\d+", text)[0])
    if sorted(action for action, _, _ in entries) != sorted(UTKINECT.actions):
        raise UserError(f"{label_file} does not list its ten actions. Get that file again.")
    return {
        action: (_MISTYPED_STARTS.get((recording, action, int(first)), int(first)), int(last))
        for action, first, last in entries
        if "NaN" not in (first, last)
    }
