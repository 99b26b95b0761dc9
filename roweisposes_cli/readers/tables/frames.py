"""From the rows of a table to frames, whether a row is a whole frame or one joint of it."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints
from roweisposes_cli.errors import UserError, counted, log
from roweisposes_cli.readers.aliases import key
from roweisposes_cli.readers.limits import check_frames, check_joints
from roweisposes_cli.readers.tables.columns import Columns
from roweisposes_cli.readers.tables.sheet import Labels, Sheet

_SUMMARIES = {"total", "totals", "sum", "mean", "average"}
MOST_EMPTY_CELLS = 50  # for each one that a long table fills


class Frames(NamedTuple):
    points: Floats  # (frames, joints, 2 or 3), as in the file
    joints: list[str]
    texts: dict[str, Labels]  # for each role, one cell for each frame
    rows: Ints  # where each frame starts in the sheet


def read_frames(sheet: Sheet, columns: Columns) -> Frames:
    values, cells = sheet.read(columns.numbers, list(columns.roles.values()))
    texts = dict(zip(columns.roles, cells, strict=True))
    rows = _filled_rows(values, texts)
    if not len(rows):
        raise UserError("there is a header, but there are no frames below it.")
    check_frames(len(rows))
    if len(rows) < len(values):
        values, texts = values[rows], {role: column[rows] for role, column in texts.items()}
    table = Frames(values.reshape(len(rows), -1, columns.dims), columns.joints, texts, rows)
    if _SUMMARIES & {key(column[-1]) for column in texts.values() if column[-1] != column[-2:][0]}:
        raise UserError(f"{sheet.place(rows[-1])}: this row sums up the others. Remove it.")
    table = table if columns.joints else _widen(table, sheet)
    if (bodies := table.texts.get("body")) is not None:
        bodies = bodies[bodies != ""]
        if np.sum(bodies[1:] != bodies[:-1]) > 2 * len(set(bodies)):
            raise UserError(
                f"by {sheet.header[columns.roles['body']]}, several people take turns in its rows. "
                "Keep one person in each file."
            )
    return table


def _filled_rows(values: Floats, texts: dict[str, Labels]) -> Ints:
    blank = np.isnan(values[:, 0])
    blank[blank] = np.isnan(values[blank]).all(axis=1)
    for column in texts.values():
        blank[blank] = column[blank] == ""
    rows = np.flatnonzero(~blank)
    if texts or not len(rows):
        return rows
    # With nothing but coordinates, an empty row is how a frame without a person is written.
    if empty := rows[-1] + 1 - len(rows):
        log.info(f"Took {counted(empty, 'row')} of empty cells for frames where no one was seen.")
    return np.arange(rows[-1] + 1)


def _widen(long: Frames, sheet: Sheet) -> Frames:
    """Rows that agree in labels and frame number (or else time) are one frame, in any order."""
    texts = dict(long.texts)
    names = texts.pop("joint")
    if (nameless := (names == "") & ~np.isnan(long.points).all(axis=(1, 2))).any():
        raise UserError(f"{sheet.place(long.rows[nameless.argmax()])}: the joint has no name.")
    spelling, first_rows = _numbered(names)
    joint_of, firsts = _numbered(np.array([key(name) for name in names[first_rows]], dtype=object))
    joint, first_rows = joint_of[spelling], first_rows[firsts]
    check_joints(len(first_rows))

    moment: Ints = np.zeros(len(names), dtype=np.int64)
    for role, column in texts.items():
        if role != "time" or "frame" not in texts:
            moment, _ = _numbered(moment * len(names) + _numbered(column)[0])
    repeat = _repeats(moment * len(first_rows) + joint)
    if "frame" in texts and repeat.any():
        row = int((repeat > 0).argmax())
        raise UserError(
            f"{sheet.place(long.rows[row])}: frame {texts['frame'][row]} has {names[row]} twice. "
            "Keep one person in each file, or tell recordings apart with a clip column."
        )
    frame, starts = _numbered(moment * len(names) + repeat)
    if len(starts) * len(first_rows) > MOST_EMPTY_CELLS * len(names):
        raise UserError("hardly any joints share a frame. Give each frame one number or time.")

    points = np.full((len(starts), len(first_rows), long.points.shape[2]), np.nan)
    points[frame, joint] = long.points[:, 0]
    named = names[first_rows] != ""
    per_frame = {role: column[starts] for role, column in texts.items()}
    return Frames(points[:, named], list(names[first_rows][named]), per_frame, long.rows[starts])


def _numbered(values: Labels | Ints) -> tuple[Ints, Ints]:
    """Each value's number in order of first appearance, and where each first appears."""
    runs = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])  # most columns seldom change
    heads = values[runs].tolist()
    numbers = {value: number for number, value in enumerate(dict.fromkeys(heads))}
    codes = np.fromiter(map(numbers.__getitem__, heads), np.int64, len(heads))
    firsts = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    return np.repeat(codes, np.diff(runs, append=len(values))), runs[firsts]


def _repeats(values: Ints) -> Ints:
    """How often each value has occurred before."""
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    repeats = np.empty_like(order)
    repeats[order] = np.arange(len(values)) - np.searchsorted(ranked, ranked)
    return repeats
