"""The poses in one frame of JSON. They are known by their shape, whatever the fields are called."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.anatomy import SIDES
from roweisposes_cli.data.layouts import HANDS, has_layout
from roweisposes_cli.readers.sheets.cells import is_number
from roweisposes_cli.readers.sheets.columns import BODY, SCORES

# Field names as keys, best first. OpenPose's say how many coordinates come before each score.
_STATED_DIMS = {"posekeypoints3d": 3, "posekeypoints2d": 2, "posekeypoints": 2}
PEOPLE = ("people", "bodies", "instances", "persons")
_POSE = (
    *_STATED_DIMS,
    *("keypoints", "poselandmarks", "landmarks", "pose", "joints", "jointpositions", "body"),
    *("keypoints2d", "pose2d", "keypoints3d", "pose3d", *PEOPLE),
)
_HANDS = [
    (f"{side}handlandmarks", f"{side}hand", f"hand{side}keypoints2d", f"hand{side}keypoints")
    for side in SIDES
]
_ANY_HAND = (*_HANDS[0], *_HANDS[1])
_ID = (*(name for name in BODY if name != "body"), "idx")
_NAME = ("name", "landmarkname", "part", "joint", "id", "index", "landmarkid")
_NO_POSE = re.compile("orient|rotat|quat|angle|score|conf|face|bone|(left|right)(hand|$)")
FEWEST_VALUES = 20  # under an unknown name; fewer may be a box or a camera's matrix
HAND_JOINTS = len(HANDS) // 2


class Part(NamedTuple):
    """A body or a hand."""

    values: Floats  # (joints, values)
    names: tuple[str, ...] | None = None
    dims: int | None = None  # if the file says; the value after these is the score


class Person(NamedTuple):
    body: Part | None
    hands: tuple[Part, ...] = ()
    id: str = ""


def field(record: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    """The record's first field that has one of these keys."""
    return next(iter(_fields(tuple(record), names)), None)


@lru_cache(maxsize=256)  # every frame has the same fields
def _fields(present: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    by_key = {key(name): name for name in present}
    return [by_key[name] for name in names if name in by_key]


def names_a_pose(record: Mapping[str, Any]) -> bool:
    return bool(field(record, _POSE + _ANY_HAND))


def people_in(value: Any) -> list[Person]:
    """Everyone in a frame. Null and empty values mean that nobody was found."""
    if body := as_part(value):
        return [Person(body)]
    if isinstance(value, list):
        return [person for each in value for person in people_in(each)]
    if not isinstance(value, dict):
        return []
    hands = _hands(value)
    for name in pose_fields(value):
        if found := people_in(value[name]):
            return found if len(found) > 1 else [_described(found[0], value, key(name), hands)]
    return [Person(None, hands)] if hands else []


def pose_fields(record: Mapping[str, Any]) -> list[str]:
    """The fields that are named for poses, or else the one that holds some."""
    if known := _fields(tuple(record), _POSE):
        return known
    names = [
        name
        for name, value in record.items()
        if not _NO_POSE.search(key(name))
        and any(not one.body or one.body.values.size >= FEWEST_VALUES for one in people_in(value))
    ]
    names = [name for name in names if "world" not in key(name)] or names
    if len(names) > 1:
        raise UserError(
            f"several fields hold points: {listing(names)}. Keep one recording in each file, with "
            "each frame's pose in a field called keypoints."
        )
    return names


def as_part(value: Any) -> Part | None:
    """The points that this is: a list of numbers, points in a list or by name, or x, y lists."""
    if not isinstance(value, list | dict) or len(value) < 2:
        return None
    if isinstance(value, dict):
        if (axes := _axes(value)) and isinstance(value[axes[0]], list):  # as Ultralytics writes
            columns = axes + _fields(tuple(value), SCORES)[:1]
            return Part(_numbers([value[name] for name in columns]).T, None, len(axes))
        if field(value, _POSE):
            return None
        points = {name: each for name, each in value.items() if each is None or _is_point(each)}
        if 2 * len(points) <= len(value):
            return None
        part = as_part(list(points.values()))
        return part and part._replace(names=tuple(points))
    first: Any = next((each for each in value if each is not None), None)
    if _is_number(first) or _is_number(value[-1]):
        # Numbers in a row are grouped so that they fit a known skeleton, or else left as one row.
        size = next((n for n in (3, 4, 2, 5) if has_layout(len(value) / n)), len(value))
        return None if isinstance(first, list | dict) else Part(_numbers(value).reshape(-1, size))
    if not _is_point(first):
        return None
    if isinstance(first, list):
        return Part(_numbers([each or [None] * len(first) for each in value]))
    records = [each if isinstance(each, dict) else {} for each in value]
    if not _axes(first):
        first, records = _flat(first), list(map(_flat, records))
    axes, name = _axes(first), field(first, _NAME)
    columns = axes + _fields(tuple(first), SCORES)[:1]
    names = None if name is None else tuple(_text(point.get(name)) for point in records)
    values = _numbers([[point.get(column) for point in records] for column in columns]).T
    return Part(values, names, len(axes))


def _axes(record: Mapping[str, Any]) -> list[str]:
    axes = _fields(tuple(record), ("x", "y", "z"))
    return axes if len(axes) > 1 else []


def _flat(point: dict[str, Any]) -> dict[str, Any]:
    """PoseNet and Kinect put x, y and z in a record of their own."""
    inner = point.get(field(point, ("position", "pos")) or "")
    return point | inner if isinstance(inner, dict) else point


def _is_point(value: Any) -> bool:
    if isinstance(value, dict):
        has_axes = _axes(value) or _axes(_flat(value))
        return bool(has_axes) and not isinstance(value.get("x"), list) and not field(value, _POSE)
    is_short = isinstance(value, list) and 2 <= len(value) <= 5
    return is_short and all(each is None or _is_number(each) for each in value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and is_number(value))


def _text(value: Any) -> str:
    return str(value).removesuffix(".0")


def _numbers(values: Sequence[Any]) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise UserError(f"these keypoints are not all numbers: {str(values)[:60]}") from None


def _described(
    person: Person, record: Mapping[str, Any], name: str, hands: tuple[Part, ...]
) -> Person:
    """The person in the field `name`, with what the record around them says."""
    if body := person.body:
        is_coco = name == "keypoints" and field(record, ("imageid", "categoryid"))
        is_flat = not body.dims and len(record[field(record, (name,)) or ""]) == body.values.size
        if is_flat and (dims := 2 if is_coco else _STATED_DIMS.get(name)):
            body = Part(_grouped(body.values, (-1, dims + 1)), None, dims)
        elif scores := field(record, ("keypointscores",)):  # as MMPose writes
            points, column = body.values[:, :3], _numbers(record[scores]).reshape(-1, 1)
            if len(column) == len(points):
                body = Part(np.hstack([points, column]), body.names, points.shape[1])
    stated = record[place] if (place := field(record, _ID)) else person.id
    while isinstance(stated, list):  # OpenPose and AlphaPose wrap it
        stated = stated[0] if stated else None
    known = "" if stated in (None, -1) else _text(stated)
    return Person(body, person.hands or hands, known)


def _hands(record: Mapping[str, Any]) -> tuple[Part, ...]:
    """Both hands if the record has room for them, with no values for one that was not found."""
    if not field(record, _ANY_HAND):
        return ()
    places = [field(record, names) for names in _HANDS]
    found = [people_in(record[place])[:1] if place else [] for place in places]
    # OpenPose writes empty lists when it was not asked for hands.
    if not any(found) and all(not place or "keypoints" in place for place in places):
        return ()
    hands = [each[0].body if each else None for each in found]
    return tuple(
        Part(
            _grouped(hand.values, (HAND_JOINTS, -1)) if hand else np.zeros((HAND_JOINTS, 0)),
            tuple(HANDS[start : start + HAND_JOINTS]),
            hand.dims if hand else None,
        )
        for hand, start in zip(hands, (0, HAND_JOINTS), strict=True)
    )


def _grouped(values: Floats, shape: tuple[int, int]) -> Floats:
    if values.size % max(shape):
        raise UserError(f"a pose has {values.size} values, which is no multiple of {max(shape)}.")
    return values.reshape(shape)
