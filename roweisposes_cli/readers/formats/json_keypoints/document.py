"""The frames of a JSON file, and what it says about them."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.formats.json_keypoints.poses import (
    Pose,
    as_pose,
    field,
    holds_poses,
    poses_in,
)
from roweisposes_cli.readers.sheets.columns import FRAME, LABELS, TIME

_FRAMES = ("instanceinfo", "annotations", "frames", "data", "results")
_NUMBER = (*FRAME, "imageid", "imgid", "image", "filename")
_RATE = ("fps", "framerate", "videofps")
_TIME = tuple(TIME)


class Frame(NamedTuple):
    poses: list[Pose]
    number: int | None = None
    time: tuple[str, str] | None = None  # its field's key, and its value


class Document(NamedTuple):
    frames: list[Frame]
    is_one_frame: bool  # as each file in a folder of frames is
    about: dict[str, Any]  # the fields beside the frames, and those of their sub-records

    @property
    def fps(self) -> float | None:
        rate = self.about.get(field(self.about, _RATE) or "")
        return rate if isinstance(rate, int | float) and rate else None

    @property
    def labels(self) -> dict[str, str]:
        names = {role: field(self.about, LABELS[role]) for role in ("subject", "action", "trial")}
        values = {role: self.about[name] for role, name in names.items() if name}
        return {role: str(text) for role, text in values.items() if isinstance(text, str | int)}

    @property
    def joint_names(self) -> list[str] | None:
        """MMPose's `keypoint_id2name`, or the keypoints of COCO's first category."""
        names = self.about.get("keypoint_id2name")
        if isinstance(categories := self.about.get("categories"), list) and categories:
            names = isinstance(categories[0], dict) and categories[0].get("keypoints")
        if not isinstance(names, dict | list):
            return None
        return list(map(str, names.values() if isinstance(names, dict) else names))


def open_document(path: Path) -> Document:
    text = path.read_text(encoding="utf-8-sig")
    try:
        if path.suffix.lower() == ".jsonl":
            return _document([json.loads(line) for line in text.split("\n") if line.strip()])
        return _document(json.loads(text))
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(text.rstrip()) - 1 or error.msg.startswith("Unterminated")
        cure = "It is cut off." if is_cut else "Mend it, or export it again."
        raise UserError(f"it is not valid JSON ({error}). {cure}") from None
    except RecursionError:
        raise UserError("its JSON is nested too deeply to be keypoints.") from None


def last_number(name: str) -> int | None:
    """The number of a frame that is called 12, 12.jpg or take3_0012.png."""
    match = re.search(r"(\d{1,15})\D*$", re.sub(r"\.\w{1,4}$", "", name))
    return int(match[1]) if match else None


def describe(path: Path) -> str:
    """How a file starts, for a message that shows what was not understood."""
    with path.open(encoding="utf-8-sig") as file:
        return " ".join(file.read(400).split())[:100]


def _document(value: Any) -> Document:
    about: dict[str, Any] = {}
    if isinstance(value, dict) and not as_pose(value) and (name := _frames_field(value)):
        about = {each: value[each] for each in value if each != name}
        for record in list(about.values()):
            about = (record if isinstance(record, dict) else {}) | about
        value = value[name]
    if isinstance(value, dict) and not holds_poses(value) and not as_pose(value):
        frames = [_frame(each)._replace(number=last_number(name)) for name, each in value.items()]
        return Document(frames, False, about)
    if not isinstance(value, list) or _is_one_frame(value):
        return Document([_frame(value)], True, about)
    return Document(_joined(value), False, about)


def _frames_field(record: Mapping[str, Any]) -> str | None:
    """The field that lists the frames: by its name or, failing that, by its length."""
    if name := field(record, _FRAMES):
        return name if isinstance(record[name], list | dict) else None
    if field(record, ("people", "bodies", "instances", "persons", *_NUMBER)):
        return None
    lists = [name for name, each in record.items() if isinstance(each, list) and len(each) > 1]
    lists = [name for name in lists if not as_pose(record[name]) and last_number(name) is None]
    lists.sort(key=lambda name: "world" in key(name))
    return next((name for name in lists if next(poses_in(record[name]), None)), None)


def _is_one_frame(items: list[Any]) -> bool:
    """A single pose, nobody, or MMPose's list of the people in one image."""
    if not items or as_pose(items):
        return True
    is_person = isinstance(first := items[0], dict) and "bbox_score" in first
    return is_person and not field(first, _NUMBER)


def _joined(records: list[Any]) -> list[Frame]:
    """Records with the same frame or image are one frame, as COCO lists one person in each."""
    frames: dict[Any, Frame] = {}
    for place, record in enumerate(records):
        name = field(record, _NUMBER) if isinstance(record, dict) else None
        frame = _frame(record)
        if (same := frames.setdefault(str(record[name]) if name else place, frame)) is not frame:
            same.poses.extend(frame.poses)
    return list(frames.values())


def _frame(record: Any) -> Frame:
    poses = list(poses_in(record))
    if not isinstance(record, dict):
        return Frame(poses)
    number, time = field(record, _NUMBER), field(record, _TIME)
    return Frame(
        poses,
        last_number(str(record[number])) if number else None,
        (key(time), str(record[time])) if time and record[time] is not None else None,
    )
