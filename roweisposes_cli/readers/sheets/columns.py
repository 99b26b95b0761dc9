"""What each column of a table of frames holds, judged by its name."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.aliases import is_known, key
from roweisposes_cli.readers.options import METRES
from roweisposes_cli.readers.sheets.cells import is_number
from roweisposes_cli.readers.sheets.clock import TICKS_A_SECOND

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
FRAME = (*(f"frame{end}" for end in ("", "number", "id", "index", "idx", "no", "num")), "fnum")
_JOINT = tuple(
    word + end
    for end in ("name", "", "type", "id", "index", "idx")
    for word in ("joint", "landmark", "keypoint", "marker", "bodypart")
)
TIME = {
    word + unit: ticks
    for word in ("time", "t", "timestamp", "elapsed", "elapsedtime", "datetime")
    for unit, ticks in ({"": None} | TICKS_A_SECOND).items()
} | {"seconds": 1.0, "ts": None}
BODY = (
    *("body", "bodyid", "trackid", "trackingid", "individual", "individuals"),
    *("personid", "skeletonid", "trackerid", "track"),
    "person",  # if another column names the subject
)
SCORES = (  # best first
    *("visibility", "confidence", "conf", "score", "likelihood", "probability", "prob"),
    *("visible", "vis", "v", "c", "s", "p", "presence"),
)
_ROLES = LABELS | {"frame": FRAME, "time": tuple(TIME), "body": BODY}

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
# A box around the person, or the same joints in other coordinates.
_SECONDARY = re.compile("box|world", re.IGNORECASE)
_INDEX = re.compile(r"|index|unnamed\d+|level\d+|indexlevel\d+")
# Keys of what trackers write beside a position.
_BESIDE_A_JOINT = re.compile(r"[vcw]\d*|(visibility|presence|confidence|conf|score|state)\d+")


class Axes(NamedTuple):
    """The coordinate columns that a header names."""

    joints: dict[str, dict[str, int]]  # their name, then the axis, to a place in the header
    units: frozenset[str]
    repeated: str | None  # a column that is there twice


@dataclass(frozen=True)
class Columns:
    joints: list[str]  # their names; none if the table has one row for each joint
    numbers: list[int]  # x, y, perhaps z and perhaps the score of each joint in turn
    scored: tuple[bool, ...]  # for each joint, whether it has a score
    dims: int
    units: str | None
    roles: dict[str, int]  # where the labels, frame, time, body and joint are
    ticks_a_second: float | None  # if the time column's name says
    ignored: list[str]  # the other columns, but for an index and those that go with a joint
    others: dict[str, int]  # those of them that may label a clip

    def by_joint(self, numbers: Floats) -> Floats:
        """(rows, numbers) as (rows, joints, values), with NaN for a score that a joint lacks."""
        if any(self.scored) and not all(self.scored):
            ends = np.cumsum(np.add(self.scored, self.dims))
            numbers = np.insert(numbers, ends[~np.array(self.scored)], np.nan, axis=1)
        return numbers.reshape(len(numbers), len(self.scored), self.dims + any(self.scored))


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


def match_columns(header: Sequence[str], sample: Sequence[list[str]] = ()) -> Columns:
    """`sample` holds the first rows."""
    header = _with_group_names(header, sample)
    if not names_coordinates(header):
        raise UserError(
            f"no columns are named like left_wrist_x and left_wrist_y; the first line has "
            f"{listing([name[:40] for name in header], 5) or 'nothing'}. "
            "Check the header and --format."
        )
    found, units, repeated = _axes(tuple(header))
    if repeated:
        raise UserError(
            f"two columns are called {repeated}; the header has {listing(header, 12)}. "
            "Give each column the name of its joint, as in left_wrist_x."
        )
    joints = {name: axes for name, axes in found.items() if len(axes) > 1 or is_known(name)}
    joints = {name: axes for name, axes in joints.items() if not _SECONDARY.search(name)} or joints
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
            del joints[name]  # such as a joint's pixel beside its position
    if len(units) > 1:
        raise UserError(f"the coordinates mix {listing(sorted(units))}. Convert them to one unit.")

    def cells(place: int) -> list[str]:
        return [row[place] for row in sample if place < len(row)]

    free = {key(name): place for place, name in enumerate(header) if place not in roles.values()}
    numbers, scored = [], []
    for name, axes in joints.items():
        score = _score_of("" if long else key(name), free)
        scored.append(score is not None and all(map(is_number, cells(score)[:1])))
        numbers += [axes[axis] for axis in wanted] + ([score or 0] if scored[-1] else [])
    used = {*numbers, *(place for role, place in roles.items() if role != "body")}
    unused = other_columns(header, used, joints)
    return Columns(
        joints=[] if long else list(joints),
        numbers=numbers,
        scored=tuple(scored),
        dims=len(wanted),
        units=next(iter(units), None),
        roles=roles,
        ticks_a_second=TIME[key(header[roles["time"]])] if "time" in roles else None,
        ignored=[name for name, place in unused.items() if place != roles.get("body")],
        others={name: place for name, place in unused.items() if _may_be_label(cells(place))},
    )


def other_columns(
    header: Sequence[str], used: Collection[int], joints: Collection[str] = ()
) -> dict[str, int]:
    """The places of the unused columns that a user may have meant as labels."""
    unused = {name: place for place, name in enumerate(header) if place not in used}
    if not unused:
        return {}
    companion = re.compile(f"(?i:{'|'.join(map(re.escape, joints)) or '$'})(?![a-z])")
    return {
        name: place
        for name, place in unused.items()
        if not (_INDEX.fullmatch(key(name)) or _BESIDE_A_JOINT.fullmatch(key(name)))
        and not companion.match(name)
    }


def _may_be_label(sample: Sequence[str]) -> bool:
    """False for a measurement, which changes from row to row and is not worth reading as text."""
    return len(set(sample)) <= max(3, len(sample) / 2) or not all(map(is_number, sample))


def _with_group_names(header: Sequence[str], sample: Sequence[list[str]]) -> Sequence[str]:
    """Where Joint, X, Y, Z repeats along a row, name each group's columns after its joint."""
    starts = [place for place, name in enumerate(header) if key(name) in _JOINT]
    rows = [row for row in sample if len(row) >= len(header)]
    if len({key(header[place]) for place in starts}) != 1 or len(starts) < 2 or not rows:
        return header
    names, size = list(header), starts[1] - starts[0]
    for start in starts:
        joint, *others = {row[start].strip() for row in rows} - {""} or {""}
        if others or not joint:
            return header
        names[start : start + size] = (f"{joint} {name}" for name in header[start : start + size])
    return names


def _score_of(joint: str, places: Mapping[str, int]) -> int | None:
    """Where a joint's score is, among columns given by their keys."""
    names = (name for word in SCORES for name in (joint + word, word + joint))
    return next((places[name] for name in names if name in places), None)


@lru_cache(maxsize=16)  # the files of a folder share their header
def _axes(header: tuple[str, ...]) -> Axes:
    """By the form, axis last or axis first, that pairs up more columns."""
    readings = [_axes_in_form(header, form) for form in _FORMS]
    return max(readings, key=lambda found: sum(len(axes) > 1 for axes in found.joints.values()))


def _axes_in_form(header: tuple[str, ...], form: re.Pattern[str]) -> Axes:
    joints: dict[str, dict[str, int]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    units, repeated = set(), None
    for place, name in enumerate(header):
        match = len(name) < 200 and form.fullmatch(_UNIT.sub("", name.strip()))
        if not match or _NOT_A_POSITION.search(match["joint"]):
            continue
        joint, axis = spelled.setdefault(key(match["joint"]), match["joint"]), match["axis"].lower()
        if axis in joints[joint] and len(joints[joint]) > 1:
            repeated = repeated or name
        joints[joint][axis] = place
        if (unit := _UNIT.search(name.strip())) and unit[1].lower() in METRES:
            units.add(unit[1].lower())
    return Axes(dict(joints), frozenset(units), repeated)
