"""The options shared by every command that reads recordings."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def _pairs(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    pairs = {}
    for value in values:
        theirs, _equals, ours = map(str.strip, value.rpartition("="))
        if not (theirs and ours):
            raise click.BadParameter(f"write {value} as THEIRS=OURS, as in L.Wrist=left_wrist.")
        pairs[theirs] = ours
    return pairs or None


_OPTIONS: dict[str, dict[str, Any]] = {
    "--format": {
        "metavar": "NAME",
        "help": "video, table (CSV, TSV, Parquet or .xlsx), mediapipe, json, yolo, c3d, vicon, "
        "motive, bvh, trc, ntu or npy; or a public data set: utkinect, tst, msr-action3d, "
        "utd-mhad, florence3d, authors-utkinect, authors-tst, authors-ucfkinect. "
        "[default: what the files show]",
    },
    "--pattern": {
        "metavar": "PATTERN",
        "help": "Take labels from the paths inside SOURCE, as in '{action}/{subject}_{trial}.csv'.",
    },
    "--manifest": {
        "metavar": "FILE",
        "help": "Take labels from a table with the columns file, subject and action, and "
        "optionally trial, count, start and end (seconds from the file's first frame).",
    },
    "--untrimmed": {
        "is_flag": True,
        "help": "Keep recordings whole. Actions mark spans, and the rest is background.",
    },
    "--skeleton": {
        "metavar": "NAME",
        "help": "The joint order, where a file does not name its joints: kinect-v1, kinect-v2, "
        "azure, openni, mediapipe, mediapipe-hand, coco, coco-wholebody, halpe, halpe-136, "
        "mpii, openpose-18, openpose-25 or h36m.",
    },
    "--joint": {
        "metavar": "THEIRS=OURS",
        "multiple": True,
        "callback": _pairs,
        "help": "Give a joint one of our names, as in L.Wrist=left_wrist. Repeat as needed.",
    },
    "--up": {
        "type": click.Choice(["x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"], False),
        "metavar": "AXIS",
        "help": "The axis that points up: x, y, z, -x, -y or -z. [default: y; -y for landmarks "
        "from video]",
    },
    "--mirrored/--no-mirrored": {"help": "The axes are left-handed, as in Unity and Unreal."},
    "--units": {
        "type": click.Choice(["m", "dm", "cm", "mm", "in", "ft"], case_sensitive=False),
        "help": "The unit of length. [default: what the file says, or m]",
    },
    "--fps": {
        "type": click.FloatRange(min=0, min_open=True),
        "metavar": "RATE",
        "help": "Frames a second, for files without times. [default: 30]",
    },
    "--image-size": {
        "metavar": "WIDTHxHEIGHT",
        "help": "The video's size, for landmarks given as fractions of the image.",
    },
    "--dims": {
        "type": click.Choice(["2", "3"]),
        "help": "Whether a joint's unnamed third value is a score (2) or a depth (3).",
    },
    "--yx": {"is_flag": True, "help": "Each joint gives y before x, as MoveNet does."},
    "--body": {
        "metavar": "ID",
        "help": "Read only the person with this id. Where there are no ids, 1 is the main person.",
    },
    "--skip-bad": {
        "is_flag": True,
        "help": "Leave out bad files and manifest rows, and list them.",
    },
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and hand the command those that were given as one dict, `reading`."""
    names = [flag[2:].partition("/")[0].replace("-", "_") for flag in _OPTIONS]

    @wraps(command)
    def with_reading(*args: Any, **kwargs: Any) -> Any:
        values = {name: kwargs.pop(name) for name in names}
        reading = {name: value for name, value in values.items() if value is not None}
        return command(*args, reading=reading, **kwargs)

    for flag, settings in reversed(_OPTIONS.items()):
        with_reading = click.option(flag, default=None, **settings)(with_reading)
    return with_reading
