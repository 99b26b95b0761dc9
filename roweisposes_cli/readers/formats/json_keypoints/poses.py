"""The poses in one frame of JSON, in the shapes that trackers and their users' scripts write."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.anatomy import SIDES
from roweisposes_cli.readers.sheets.cells import is_number
from roweisposes_cli.readers.sheets.columns import SCORES

# Field names as keys, best first. OpenPose's say how many coordinates come before each score.
_STATED_DIMS = {"posekeypoints3d": 3, "posekeypoints2d": 2, "posekeypoints": 2}
_POSE = (
    *_STATED_DIMS,
    *("keypoints", "poselandmarks", "landmarks", "landmark", "pose", "poses", "joints", "body"),
    *("poseworldlandmarks", "worldlandmarks", "handlandmarks", "multihandlandmarks"),
    *("people", "bodies", "instances", "persons", "predictions"),
)
_HANDS = {side: (f"{side}handlandmarks", f"{side}hand", f"hand{side}keypoints") for side in SIDES}
_ID = ("trackid", "trackingid", "personid", "idx")
_NAME = ("name", "landmarkname", "part", "joint", "id", "index", "landmarkid")
FEWEST_POINTS = 2


class Pose(NamedTuple):
    values: Floats  # (joints, values), or flat if the file does not group them
    names: tuple[str, ...] | None = None
    dims: int | None = None  # if the file says; a value after these is the score
    body: str | None = None
    hands: tuple[Floats | None, ...] = ()  # left and right, if the file has room for them


def field(record: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    """The record's first field that has one of these keys."""
    return next(iter(_fields(tuple(record), names)), None)


@lru_cache(maxsize=256)  # every frame has the same fields
def _fields(present: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    by_key = {key(name): name for name in present}
    return [by_key[name] for name in names if name in by_key]


def holds_poses(record: Any) -> bool:
    """Whether a value is a record of one frame or one person."""
    return isinstance(record, dict) and bool(field(record, _POSE))


def poses_in(value: Any) -> Iterator[Pose]:
    """Every person in a frame. Null and empty values mean that nobody was found."""
    if pose := as_pose(value):
        yield pose
    elif isinstance(value, list):
        for each in value:
            yield from poses_in(each)
    elif isinstance(value, dict):
        for name in _fields(tuple(value), _POSE):
            if found := list(poses_in(value[name])):
                yield from [_described(found[0], value, key(name))] if len(found) == 1 else found
                return


def as_pose(value: Any) -> Pose | None:
    """The pose that a value is: a list of numbers or of points, or points by their names."""
    if not isinstance(value, list | dict) or len(value) < FEWEST_POINTS:
        return None
    if isinstance(value, dict):
        points = {name: each for name, each in value.items() if each is None or _is_point(each)}
        if field(value, _POSE) or 2 * len(points) <= len(value):
            return None
        pose = as_pose(list(points.values()))
        return pose and pose._replace(names=tuple(points))
    first: Any = next((each for each in value if each is not None), None)
    if _is_number(first) or _is_number(value[-1]):
        return Pose(_numbers(value))
    if not _is_point(first):
        return None
    if isinstance(first, list):
        return Pose(_numbers([each or [None] * len(first) for each in value]))
    axes = _fields(tuple(first), ("x", "y", "z"))
    columns, name = axes + _fields(tuple(first), SCORES)[:1], field(first, _NAME)
    records = [each if isinstance(each, dict) else {} for each in value]
    names = None if name is None else tuple(str(point.get(name)) for point in records)
    return Pose(
        _numbers([[point.get(each) for each in columns] for point in records]), names, len(axes)
    )


def _is_point(value: Any) -> bool:
    if isinstance(value, dict):
        return len(_fields(tuple(value), ("x", "y"))) == 2
    is_short = isinstance(value, list) and 2 <= len(value) <= 5
    return is_short and all(each is None or _is_number(each) for each in value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and is_number(value))


def _numbers(values: Sequence[Any]) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise UserError(f"these keypoints are not all numbers: {str(values)[:60]}") from None


def _described(pose: Pose, record: Mapping[str, Any], name: str) -> Pose:
    """The pose in the field `name`, with what the record around it says."""
    values, dims = pose.values, pose.dims
    is_coco = name == "keypoints" and field(record, ("imageid", "categoryid"))
    if values.ndim == 1 and (dims := 2 if is_coco else _STATED_DIMS.get(name)):
        values = _grouped(values, dims + 1)
    if values.ndim == 2 and (scores := field(record, ("keypointscores",))):  # MMPose's
        column = _numbers(record[scores]).reshape(-1, 1)
        if len(column) == len(values):
            values, dims = np.hstack([values[:, :3], column]), min(3, values.shape[1])
    body = record[place] if (place := field(record, _ID)) else pose.body
    while isinstance(body, list):  # OpenPose and AlphaPose wrap it
        body = body[0] if body else None
    is_id = body not in (None, -1)
    hands = pose.hands or _hands(record, name.removeprefix("posekeypoints"), values)
    return Pose(values, pose.names, dims, str(body).removesuffix(".0") if is_id else None, hands)


def _hands(record: Mapping[str, Any], ending: str, body: Floats) -> tuple[Floats | None, ...]:
    places = [field(record, (*names, names[-1] + ending)) for names in _HANDS.values()]
    found = [next(poses_in(record[place]), None) if place else None for place in places]
    # OpenPose writes empty lists when it was not asked for hands.
    if not any(found) and not any(place and "keypoints" not in place for place in places):
        return ()
    size = body.shape[-1]
    return tuple(
        hand and (_grouped(hand.values, size) if hand.values.ndim == 1 < body.ndim else hand.values)
        for hand in found
    )


def _grouped(values: Floats, size: int) -> Floats:
    if len(values) % size:
        raise UserError(f"a person has {len(values)} values, which are not {size} for each joint.")
    return values.reshape(-1, size)
