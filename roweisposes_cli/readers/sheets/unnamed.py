"""Names for joints that a file only numbers, and for columns that it does not name at all."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.data.aliases import key, our_names
from roweisposes_cli.data.anatomy import SIDES
from roweisposes_cli.data.layouts import (
    HANDS,
    LAYOUTS,
    advice,
    face,
    has_layout,
    layout,
    native_names,
)
from roweisposes_cli.readers.depth import HIGHEST_SCORE
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.sheets.cells import is_number, number

FEWEST_COLUMNS = 2 * min(map(len, LAYOUTS.values()))
MOST_OTHER_COLUMNS = 4
VALUES_A_JOINT = range(2, 10)
# MediaPipe's 33, followed by both hands, the face, or all three.
HOLISTIC = {
    len(joints): joints
    for joints in (LAYOUTS["mediapipe"] + more for more in (HANDS, face(468), face(468) + HANDS))
}


# What a tracker's own file with so many unnamed joints holds.
_BY_COUNT = {
    len(LAYOUTS[name]): name
    for name in (
        *("coco", "openpose-18", "openpose-25", "halpe", "mpii", "coco-wholebody", "halpe-136"),
        *("mediapipe", "mediapipe-hand"),
    )
}


def name_by_count(joints: list[str], dims: int | None, options: Options) -> list[str]:
    """Replace the names 0, 1, ... by those of the usual tracker that has so many joints."""
    numbers = sorted(int(joint) for joint in joints if joint.isdecimal())
    count = len(numbers)
    is_ambiguous = dims == 3 and count in (16, 17)  # Human3.6M's order is as likely
    if options.skeleton or is_ambiguous or count not in _BY_COUNT or numbers != list(range(count)):
        return joints
    log.info(f"The {count} joints are taken to be {_BY_COUNT[count]}'s. If not, give --skeleton.")
    return [LAYOUTS[_BY_COUNT[count]][int(each)] if each.isdecimal() else each for each in joints]


def skeleton_of(options: Options, count: int) -> list[str] | None:
    """The joint order that the options give. Only MediaPipe's has 33 joints."""
    if options.skeleton:
        return native_names(options.use("skeleton"))
    mediapipe = LAYOUTS["mediapipe"]
    return mediapipe if options.format == "mediapipe" or count == len(mediapipe) else None


def name_joints(joints: list[str], options: Options) -> list[str]:
    """Replace names such as P0, landmark_7 or 12, counted from 0 or 1, by the skeleton's."""
    series: dict[str, dict[str, int]] = defaultdict(dict)  # by what precedes the number
    for joint in joints:
        if match := re.fullmatch(r"(.*?)(\d{1,4})\W*", joint):
            series[match[1].casefold()][joint] = int(match[2])
    ours = our_names(joints)
    is_named = "hip_center" in ours or "left_shoulder" in ours
    hands = _name_hands(series, beside_body=is_named or any(len(s) != 21 for s in series.values()))
    joints = [hands.get(joint, joint) for joint in joints]
    series = {start: each for start, each in series.items() if not each.keys() & hands.keys()}
    if is_named or 2 * sum(map(len, series.values())) <= len(set(joints) - set(HANDS)):
        if options.skeleton and (hands or set(layout(options.skeleton)) <= set(ours)):
            options.use("skeleton")  # it repeats what the names say, which does no harm
        return joints
    # Beside the body's there may be a series for the face.
    wanted = len(skeleton_of(options, 0) or LAYOUTS["mediapipe"])
    body = max(series.values(), key=lambda numbers: (len(numbers) == wanted, len(numbers)))
    if not (skeleton := skeleton_of(options, len(body))):
        if not options.joint and has_layout(len(body)):
            log.info(f"The {len(body)} joints are only numbered. {advice(len(body))}")
        elif not options.joint and min(body.values()) > 1 and max(body.values()) < wanted:
            log.warning("If the numbered joints are some of MediaPipe's, give --format mediapipe.")
        return joints
    first = _first_number(sorted(body.values()), skeleton)
    if skeleton is LAYOUTS["mediapipe"] and len(body) in HOLISTIC:
        skeleton = HOLISTIC[len(body)]
    names = dict(enumerate(skeleton, first))
    return [names.get(body.get(joint, -1), joint) for joint in joints]


def _name_hands(series: dict[str, dict[str, int]], *, beside_body: bool) -> dict[str, str]:
    """Names for series of 21 such as left_hand_0 or, beside a body, hand_1_0."""
    hands = {key(start): each for start, each in series.items() if len(each) == len(HANDS) // 2}
    sides = {
        side: each
        for start, each in hands.items()
        for side in SIDES
        if re.search(rf"{side}|^{side[0]}h|hand{side[0]}$", start)
    }
    unsided = [each for start, each in hands.items() if "hand" in start]
    if not sides and beside_body and len(unsided) == 2:
        sides = dict(zip(SIDES, unsided, strict=True))  # each frame's wrists decide later
    return {
        joint: name
        for side, each in sides.items()
        for joint, name in zip(
            sorted(each, key=each.__getitem__),
            (name for name in HANDS if name.startswith(side)),
            strict=True,
        )
    }


def _first_number(numbers: list[int], skeleton: list[str]) -> int:
    """The number that the skeleton's first joint goes by."""
    first, last = numbers[0], numbers[-1]
    counted = first <= 1 and last - first + 1 == len(numbers)
    mediapipe = skeleton is LAYOUTS["mediapipe"]
    if counted and (len(numbers) == len(skeleton) or (mediapipe and len(numbers) in HOLISTIC)):
        return first
    # Some of the skeleton's joints, unless they are as many as another skeleton has.
    is_other = counted and has_layout(len(numbers))
    if last < len(skeleton) and not is_other and (first == 0 or (mediapipe and not counted)):
        return 0
    raise UserError(
        f"there are {len(numbers)} joints, numbered {first} to {last}, but that skeleton has "
        f"{len(skeleton)}. {advice(len(numbers))}"
    )


def is_unnamed(cells: Sequence[str]) -> bool:
    """Whether a line is a row of data, or a header that only counts its columns."""
    numbers = sum(bool(cell.strip()) and is_number(cell) for cell in cells)
    return numbers >= max(FEWEST_COLUMNS, len(cells) / 2)


def only_counts(header: Sequence[str]) -> bool:
    counts = [int(cell) for cell in header if cell.isdecimal()]
    return len(counts) >= FEWEST_COLUMNS and all(b == a + 1 for a, b in pairwise(counts))


def name_columns(
    header: list[str], sample: Sequence[list[str]], options: Options, line_above: Sequence[str] = ()
) -> list[str]:
    """A header for columns that hold each joint's values in turn, between a few others."""
    header = list(header)
    counted = [place for place, cell in enumerate(header) if cell.isdecimal()]
    free = counted or list(range(len(header)))
    fitting = [count for count in map(len, LAYOUTS.values()) if _fits(len(free), count)]
    if not (joints := skeleton_of(options, 0)):
        if len(line_above) == len(header):
            raise UserError(
                f"these column names are not understood: {listing(line_above, 5)}. Name them like "
                "left_wrist_x."
            )
        raise UserError(f"its {len(free)} columns have no names. {advice(*fitting)}")
    if len(joints) not in fitting:
        raise UserError(
            f"its {len(free)} unnamed columns do not fit {len(joints)} joints. {advice(*fitting)}"
        )
    stride, others = divmod(len(free), len(joints))
    rows = [row for row in sample if len(row) >= len(header)]
    for _ in range(others):
        first, last = (_role([row[place] for row in rows]) for place in (free[0], free[-1]))
        if first is None and last is None:
            raise UserError(
                f"{others} of its unnamed columns are no coordinates, and it is not clear which. "
                "Add a header that names the columns."
            )
        end, role = (-1, last) if first is None or last == "action" else (0, first)
        header[free.pop(end)] = role if role and role not in header else ""

    axes = ["x", "y", "z"][:stride]
    fourth = [row[place] for row in rows for place in free[3::stride]]
    if stride in (4, 5) and all(map(is_number, fourth)):
        scores = np.array([number(cell, "") for cell in fourth])
        axes += [] if ((scores < 0) | (scores > HIGHEST_SCORE)).any() else ["score"]
    for position, place in enumerate(free):
        joint, value = divmod(position, stride)
        header[place] = f"{joints[joint]}_{axes[value]}" if value < len(axes) else ""
    return header


def _fits(columns: int, joints: int) -> bool:
    return columns // joints in VALUES_A_JOINT and columns % joints <= MOST_OTHER_COLUMNS


def _role(cells: list[str]) -> str | None:
    """What a column is, by its first cells: a role, "" for a counter, or None for a coordinate."""
    if not all(map(is_number, cells)):
        return "time" if ":" in cells[0] else "action"
    values = np.array([number(cell, "") for cell in cells])
    if len(values) < 2 or not np.isfinite(values).all():
        return None
    steps, whole = np.diff(values), (values % 1 == 0).all()
    if (steps >= 0).all() and np.median(steps) > 0:
        return "" if whole and np.median(steps) < 4 else "time"
    return "" if whole and not steps.any() else None
