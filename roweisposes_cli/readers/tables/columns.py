"""What each column of a table of frames holds, judged by its name."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.aliases import is_known, key
from roweisposes_cli.readers.options import METRES
from roweisposes_cli.readers.tables.clock import TICKS_A_SECOND

# Spellings as keys, best first.
LABELS = {
    "clip": ("clip", "clipid", "clipname", "video", "videoid", "videoname"),
    "subject": (
        *("subject", "subjectid", "subjectname", "subj", "participant", "participantid"),
        *("person", "performer", "actor", "user", "userid"),
    ),
    "trial": ("trial", "trialid", "trialnumber", "repetition", "rep", "take", "attempt"),
    "action": (
        *("action", "activity", "class", "label", "gesture"),
        *("actionname", "activityname", "classname", "exercise"),
    ),
}
_FRAME = tuple(f"frame{end}" for end in ("", "number", "id", "index", "idx", "no", "num"))
_JOINT = tuple(
    word + end
    for end in ("name", "", "type", "id", "index", "idx")
    for word in ("joint", "landmark", "keypoint", "marker", "bodypart")
)
_TIME = {
    word + unit: ticks
    for word in ("time", "t", "timestamp", "elapsed", "elapsedtime", "datetime")
    for unit, ticks in ({"": None} | TICKS_A_SECOND).items()
} | {"seconds": 1.0, "ts": None}
_BODY = ("body", "bodyid", "person", "personid", "trackingid", "trackid", "skeletonid")
_ROLES = LABELS | {"frame": _FRAME, "time": tuple(_TIME), "body": _BODY}

_UNIT = re.compile(rf"[\s_]*[(\[\s_]({'|'.join(METRES)}|px)[)\]]?$", re.IGNORECASE)
_POSITION = r"(?:[\W_]*(?:position|pos|coord))?"
_FORMS = [
    re.compile(rf"(?P<joint>.*?){_POSITION}[\W_]*(?P<axis>[xyz])[)\]]?", re.IGNORECASE),
    re.compile(r"(?P<axis>[xyz])[\W_]*(?P<joint>.+)", re.IGNORECASE),
]
_NOT_A_POSITION = re.compile(
    r"(?:^|[\W_\d]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:q|quat|quaternion|rot|rotation|ori|orientation|vel|velocity|acc|accel|acceleration)$"
)
# Keys of a table's index, and of what trackers write beside a position.
_UNREMARKABLE = re.compile(
    r"|index|unnamed\d+|level\d+|indexlevel\d+|[vcw]\d*"
    r"|.*(visibility|presence|confidence|conf|score|likelihood|state|tracked)\d*"
)


class Axes(NamedTuple):
    """The coordinate columns that a header names."""

    joints: dict[str, dict[str, int]]  # their name, then the axis, to a place in the header
    units: frozenset[str]


@dataclass(frozen=True)
class Columns:
    joints: list[str]  # their names; none if the table has one row for each joint
    numbers: list[int]  # x, y and z of each joint in turn
    dims: int
    units: str | None
    roles: dict[str, int]  # where the labels, frame, time, body and joint are
    ticks_a_second: float | None  # if the time column's name says
    ignored: list[str]  # the other columns, but for those that go with a joint


def places_of(header: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    keys = [key(name) for name in header]
    places: dict[str, int] = {}
    for role, names in spellings.items():
        free = (name for name in names if name in keys and keys.index(name) not in places.values())
        if name := next(free, None):
            if keys.count(name) > 1:
                raise UserError(f"two columns are called {header[keys.index(name)]}. Remove one.")
            places[role] = keys.index(name)
    return places


def names_coordinates(header: Sequence[str]) -> bool:
    return any({"x", "y"} <= set(axes) for axes in _axes(tuple(header)).joints.values())


def match_columns(header: Sequence[str]) -> Columns:
    if not names_coordinates(header):
        raise UserError(
            f"no columns are named like left_wrist_x and left_wrist_y; the first line has "
            f"{listing([name[:20] for name in header], 5) or 'nothing'}. "
            "Check the header and --format."
        )
    found, units = _axes(tuple(header))
    joints = {name: axes for name, axes in found.items() if len(axes) > 1 or is_known(name)}
    spellings = (*_JOINT, "name", "id") if "" in joints and len(joints) == 1 else _JOINT
    roles = places_of(header, _ROLES | {"joint": spellings})
    if long := "joint" in roles and ("" in joints or len(joints) == 1):
        joints = {"each joint": joints.get("") or joints.popitem()[1]}
    elif set(joints) == {""}:
        raise UserError("there are x and y columns, but none that names the joint. Call it joint.")
    else:
        joints.pop("", None)
    wanted = "xyz" if any("z" in axes for axes in joints.values()) else "xy"
    for name, axes in list(joints.items()):
        if lacking := [axis for axis in wanted if axis not in axes]:
            if long or is_known(name) or re.search(r"^\D*\d+$", name):
                raise UserError(f"{name} has no {lacking[0]} column. Add it, or remove the joint.")
            del joints[name]  # such as a bounding box, or a joint's pixel beside its position
    if len(units) > 1:
        raise UserError(f"the coordinates mix {listing(sorted(units))}. Convert them to one unit.")
    numbers = [axes[axis] for axes in joints.values() for axis in wanted]
    used = {*numbers, *(place for role, place in roles.items() if role != "body")}
    return Columns(
        joints=[] if long else list(joints),
        numbers=numbers,
        dims=len(wanted),
        units=next(iter(units), None),
        roles=roles,
        ticks_a_second=_TIME[key(header[roles["time"]])] if "time" in roles else None,
        ignored=ignored_columns(header, used, joints),
    )


def ignored_columns(
    header: Sequence[str], used: Collection[int], joints: Collection[str] = ()
) -> list[str]:
    """The unused columns that a user may have meant as labels."""
    companions = tuple(map(key, joints))
    return [
        name
        for place, name in enumerate(header)
        if place not in used
        and not key(name).startswith(companions)
        and not _UNREMARKABLE.fullmatch(key(name))
    ]


@lru_cache(maxsize=16)  # the files of a folder share their header
def _axes(header: tuple[str, ...]) -> Axes:
    """By the form, axis last or axis first, that pairs up more columns."""
    readings = [_axes_in_form(header, form) for form in _FORMS]
    return max(readings, key=lambda found: sum(len(axes) > 1 for axes in found.joints.values()))


def _axes_in_form(header: tuple[str, ...], form: re.Pattern[str]) -> Axes:
    joints: dict[str, dict[str, int]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    units = set()
    for place, name in enumerate(header):
        match = len(name) < 200 and form.fullmatch(_UNIT.sub("", name.strip()))
        if not match or _NOT_A_POSITION.search(match["joint"]):
            continue
        joint, axis = spelled.setdefault(key(match["joint"]), match["joint"]), match["axis"].lower()
        if axis in joints[joint] and len(joints[joint]) > 1:
            raise UserError(f"two columns are called {name}. Keep one person in each file.")
        joints[joint][axis] = place
        if (unit := _UNIT.search(name.strip())) and unit[1].lower() in METRES:
            units.add(unit[1].lower())
    return Axes(dict(joints), frozenset(units))
