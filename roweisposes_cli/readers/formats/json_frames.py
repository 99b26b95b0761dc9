"""Keypoints in JSON, from any tracker: a file of frames, or numbered files of one frame each."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.layouts import LAYOUTS
from roweisposes_cli.readers.depth import dimensions
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import table
from roweisposes_cli.readers.formats.json_poses import (
    PEOPLE,
    Person,
    as_part,
    field,
    names_a_pose,
    people_in,
    pose_fields,
)
from roweisposes_cli.readers.options import Options, checked_rate
from roweisposes_cli.readers.people import MOST_KEPT, OTHER_PERSON, apart
from roweisposes_cli.readers.recording import Recording, of_values
from roweisposes_cli.readers.sheets import clock
from roweisposes_cli.readers.sheets.columns import FRAME, LABELS, TIME, names_coordinates
from roweisposes_cli.readers.sheets.sheet import TextSheet, as_csv
from roweisposes_cli.readers.sheets.unnamed import name_by_count, name_joints

_FRAMES = ("instanceinfo", "annotations", "frames", "data", "results")
_NUMBER = (*FRAME, "imageid", "imgid", "image", "filename")
_TIME = tuple(TIME)


class Frame(NamedTuple):
    people: list[Person]
    number: int | None = None
    time: tuple[str, str] | None = None  # its field's key, and its value


class Document(NamedTuple):
    frames: list[Frame]
    about: dict[str, Any]  # the fields beside the frames, and those of their sub-records
    is_one_frame: bool = False


def read(path: Path, options: Options) -> list[Recording]:
    if _is_table(value := _parsed(path)):
        names = list(dict.fromkeys(name for row in value for name in row))
        text = as_csv([names, *([row.get(name) for name in names] for row in value)])
        return table.read_sheet(TextSheet(path, table.starts_table, text), options)
    document = _document(value)
    recording = _recording(document, path, options)
    if document.is_one_frame:
        log.warning(
            f"{path} holds one frame. To read numbered frames as a clip, name their folder."
        )
    return [recording]


def holds_one_frame(path: Path) -> bool:
    return not _is_table(value := _parsed(path)) and _document(value).is_one_frame


def read_series(paths: Mapping[Path, int], options: Options) -> list[Recording]:
    """paths: the files of one frame each, and their numbers."""
    frames = []
    for path, number in paths.items():
        with blaming(path, path.name):
            document = _document(_parsed(path))
            if not document.is_one_frame:
                raise UserError("it holds several frames, but the files beside it hold one each.")
        frames.append(document.frames[0]._replace(number=number))
    return [_recording(document._replace(frames=frames), next(iter(paths)), options)]


def _parsed(path: Path) -> Any:
    text = path.read_text(encoding="utf-8-sig")
    try:
        if path.suffix.lower() == ".jsonl":
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        return json.loads(text)
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(text.rstrip()) or not text.rstrip().endswith(("]", "}"))
        cure = "It is cut off." if is_cut else "Mend it, or export it again."
        raise UserError(f"it is not valid JSON ({error}). {cure}") from None


def _is_table(value: Any) -> bool:
    """Whether it lists a table's rows, and not the points of one pose."""
    if not (value and isinstance(value, list) and all(isinstance(row, dict) for row in value)):
        return False
    first = value[0]
    is_flat = not any(isinstance(cell, list | dict) for cell in first.values())
    is_point = field(first, ("x",)) and not field(first, (*FRAME, *_TIME))
    return is_flat and not is_point and names_coordinates(list(first))


def _document(value: Any) -> Document:
    about: dict[str, Any] = {}
    if isinstance(value, dict) and (name := _frames_field(value)):
        about, value = value, value.pop(name)
        for record in list(about.values()):
            about = (record if isinstance(record, dict) else {}) | about
    if isinstance(value, dict) and not names_a_pose(value) and not as_part(value):
        numbers = {name: _last_number(name) for name in value}
        frames = [
            _frame(value[name])._replace(number=n) for name, n in numbers.items() if n is not None
        ]
        if 2 * len(frames) > len(value):
            return Document(frames, about)
    if not isinstance(value, list) or _is_one_frame(value):
        return Document([_frame(value)], about, is_one_frame=True)
    clip = isinstance(value[0], dict) and field(value[0], LABELS["clip"])
    if clip and any(isinstance(each, dict) and each.get(clip) != value[0][clip] for each in value):
        raise UserError(f"its {clip} changes. Keep one recording in each file.")
    # COCO lists one person in each record, so records of the same image are one frame.
    joined: dict[Any, Frame] = {}
    for place, record in enumerate(value):
        name, frame = field(record, _NUMBER) if isinstance(record, dict) else None, _frame(record)
        if (same := joined.setdefault(str(record[name]) if name else place, frame)) is not frame:
            same.people.extend(frame.people)
    return Document(list(joined.values()), about)


def _frames_field(record: dict[str, Any]) -> str | None:
    """The field that lists the frames: by its name, or else the one that lists several poses."""
    if (name := field(record, _FRAMES)) and isinstance(record[name], list | dict):
        return name
    if field(record, (*PEOPLE, *FRAME, "imageid")) or as_part(record):
        return None
    lists = [name for name, each in record.items() if isinstance(each, list) and len(each) > 1]
    lists = [name for name in lists if not as_part(record[name]) and _last_number(name) is None]
    return next(iter(pose_fields({name: record[name] for name in lists})), None)


def _is_one_frame(items: list[Any]) -> bool:
    """Nobody, a single pose, or a detector's list of the people in one image, with their boxes."""
    if not items or as_part(items):
        return True
    is_person = isinstance(first := items[0], dict) and field(first, ("bboxscore", "box"))
    return bool(is_person) and not field(first, (*_NUMBER, *_TIME))


def _frame(record: Any) -> Frame:
    if not isinstance(record, dict):
        return Frame(people_in(record))
    number, time = field(record, _NUMBER), field(record, _TIME)
    return Frame(
        people_in(record),
        _last_number(str(record[number])) if number else None,
        (key(time), str(record[time])) if time and record[time] is not None else None,
    )


def _last_number(name: str) -> int | None:
    """The number of a frame that is called 12, 12.jpg or take3_0012.png."""
    match = re.search(r"(\d{1,15})\D*$", re.sub(r"(?i)\.\w{1,4}$|[23]d\b", "", name))
    return int(match[1]) if match else None


def _recording(document: Document, path: Path, options: Options) -> Recording:
    if not any(frame.people for frame in document.frames):
        with path.open(encoding="utf-8-sig") as file:
            start = " ".join(file.read(400).split())[:100]
        raise UserError(f"no keypoints were found in it. It starts with {start}")
    frames, times = _in_time(document, options)
    people = [person for frame in frames for person in frame.people]
    values, names, dims = _stacked(people, _stated_joints(document.about))
    if len(people) > MOST_KEPT * len(frames) and _is_sequence(values):
        raise UserError("its records are recordings, not frames. Keep one recording in each file.")
    if len(names) == len(LAYOUTS["coco"]):  # in 3D, so many joints may be others
        dims = dims or dimensions(values, LAYOUTS["coco"], options)
    joints = name_joints(name_by_count(names, dims, options), options)
    dims = dims or dimensions(values, joints, options)
    ids = [person.id for person in people]  # all the same where the tracker does not track
    recording = of_values(
        values,
        joints,
        [len(frame.people) for frame in frames],
        times,
        options,
        ids=ids if len(set(ids)) > 1 else None,
        dims=dims,
        up="-y" if dims == 2 else None,
    )
    labels = {
        role: str(document.about[name])
        for role in ("subject", "action", "trial")
        if (name := field(document.about, LABELS[role]))
        and isinstance(document.about[name], str | int)
    }
    return recording.labelled(labels)


def _is_sequence(poses: Floats) -> bool:
    """Whether poses follow on from each other as frames do, and a crowd's people do not."""
    steps = apart(poses[:-1, :, :2], poses[1:, :, :2])
    return bool(np.mean(steps < OTHER_PERSON) > 0.8)


def _in_time(document: Document, options: Options) -> tuple[list[Frame], Floats]:
    """The frames in order, and their times: by their own, else their numbers, else their places."""
    frames, about = document.frames, document.about
    numbers = {frame.number: frame for frame in frames if frame.number is not None}
    if len(numbers) < len(frames):
        numbers = dict(enumerate(frames))
    frames = [numbers[number] for number in sorted(numbers)]
    if len(stamps := [frame.time for frame in frames if frame.time]) == len(frames):
        times = np.array([clock.stamp(text, name) for name, text in stamps])
        if ((steps := np.diff(times)) < 0).any():
            raise UserError(f"frame {(steps < 0).argmax() + 1}: the time goes back.")
        if np.sum(steps > 0) > len(steps) / 2:
            ticks = 1.0 if ":" in stamps[0][1] else TIME[stamps[0][0]]
            return frames, (times - times[0]) / (ticks or clock.ticks_a_second(steps, options))
    rate: Any = about.get(field(about, ("fps", "framerate", "videofps")) or "")
    is_stated = isinstance(rate, int | float) and rate and not options.gives("fps")
    fps = checked_rate(rate) if is_stated else options.rate()
    return frames, (np.sort(list(numbers)) - min(numbers)) / fps


def _stated_joints(about: dict[str, Any]) -> tuple[str, ...]:
    """The names in a file's header: MMPose's, Azure Kinect's, or those of COCO's first category."""
    names = about.get(field(about, ("keypointid2name", "jointnames", "keypointnames")) or "")
    if isinstance(categories := about.get("categories"), list) and categories:
        names = isinstance(categories[0], dict) and categories[0].get("keypoints")
    names = list(names.values()) if isinstance(names, dict) else names
    return tuple(map(str, names)) if isinstance(names, list) else ()


def _stacked(people: list[Person], stated: tuple[str, ...]) -> tuple[Floats, list[str], int | None]:
    """(people, joints, values) with NaN for what is absent, the joints, and the stated dims."""
    parts = [(row, person.body) for row, person in enumerate(people) if person.body]
    if len(sizes := {len(part.values) for _, part in parts if not part.names}) > 1:
        raise UserError(
            f"one pose has {min(sizes)} joints and another has {max(sizes)}. "
            "Export all the frames the same way."
        )
    count = max(sizes, default=0)
    if count == 1:
        raise UserError(f"a pose is {parts[0][1].values.size} numbers, which fit no joint order.")
    unnamed = stated if len(stated) == count else tuple(map(str, range(count)))
    parts += [(row, hand) for row, person in enumerate(people) for hand in person.hands]
    groups = dict.fromkeys(part.names or unnamed for _, part in parts)
    if any(len(set(names)) < len(names) for names in groups):
        raise UserError("a pose has the same joint twice. List each person's points apart.")
    joints = list(dict.fromkeys(name for names in groups for name in names))
    place = {name: number for number, name in enumerate(joints)}
    places = {names: np.array([place[name] for name in names]) for names in groups}
    width = max(2, *(part.values.shape[1] for _, part in parts))
    values = np.full((len(people), len(joints), width), np.nan)
    for row, part in parts:
        values[row, places[part.names or unnamed], : part.values.shape[1]] = part.values
    return values, joints, next((part.dims for _, part in parts if part.values.size), None)
