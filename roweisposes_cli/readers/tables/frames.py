"""From the rows of a table to frames, whether a row is a whole frame or one joint of it."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.limits import check_frames, check_joints
from roweisposes_cli.readers.tables.columns import Columns
from roweisposes_cli.readers.tables.labels import Labels
from roweisposes_cli.readers.tables.sheet import Sheet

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
        values, texts = values[rows], {role: column.take(rows) for role, column in texts.items()}
    table = Frames(values.reshape(len(rows), -1, columns.dims), columns.joints, texts, rows)
    for column in texts.values():
        if key(column[-1]) in _SUMMARIES and column.changes[-1:].any():
            raise UserError(f"{sheet.place(rows[-1])}: this row sums up the others. Remove it.")
    table = table if columns.joints else _widen(table, sheet)
    # Subjects may come back clip after clip, but not row after row.
    for role, usual in {"body": 0, "subject": len(table.rows) / 2}.items():
        who = table.texts.get(role)
        if who and who.take(~who.blank).changes.sum() > max(usual, 2 * len(who.words)):
            raise UserError(
                f"by {sheet.header[columns.roles[role]]}, several people take turns in its rows. "
                "Keep one person in each file."
            )
    return table


def _filled_rows(values: Floats, texts: dict[str, Labels]) -> Ints:
    blank = np.isnan(values[:, 0])
    blank[blank] = np.isnan(values[blank]).all(axis=1)
    for column in texts.values():
        blank &= column.blank
    rows = np.flatnonzero(~blank)
    if texts or not len(rows):
        return rows
    # With nothing but coordinates, an empty row is how a frame without a person is written.
    if empty := int(rows[-1]) + 1 - len(rows):
        log.info(f"Took {counted(empty, 'row')} of empty cells for frames where no one was seen.")
    return np.arange(rows[-1] + 1)


def _widen(long: Frames, sheet: Sheet) -> Frames:
    """Rows that agree in labels and frame number (or else time) are one frame, in any order."""
    texts = dict(long.texts)
    names = texts.pop("joint")
    if len(nameless := long.rows[names.blank][~np.isnan(long.points[names.blank, 0, 0])]):
        raise UserError(f"{sheet.place(nameless[0])}: the joint has no name. Fill it in.")
    joints = names.map(key)
    count = len(joints.words)
    check_joints(count)

    frame, starts = _numbered(np.zeros(len(long.rows), dtype=np.int64))
    for role, column in texts.items():
        if role != "time" or "frame" not in texts:
            frame, starts = _numbered(frame * len(column.words) + column.codes)
    if len(starts) * count > MOST_EMPTY_CELLS * len(frame):
        raise UserError("hardly any joints share a frame. Give each frame one number or time.")
    if np.bincount(cell := frame * count + joints.codes).max() > 1:
        repeat = _repeats(cell)
        if "frame" in texts:
            row = (repeat > 0).argmax()
            raise UserError(
                f"{sheet.place(long.rows[row])}: frame {texts['frame'][row]} has {names[row]} "
                "twice. Keep one person in each file, or tell recordings apart with a clip column."
            )
        frame, starts = _numbered(frame * len(frame) + repeat)

    points = np.full((len(starts), count, long.points.shape[2]), np.nan)
    points[frame, joints.codes] = long.points[:, 0]
    spelled = {key(name): name for name in reversed(names.words)}
    if "" in joints.words:
        points = np.delete(points, joints.words.index(""), axis=1)
    per_frame = {role: column.take(starts) for role, column in texts.items()}
    return Frames(
        points, [spelled[word] for word in joints.words if word], per_frame, long.rows[starts]
    )


def _numbered(values: Ints) -> tuple[Ints, Ints]:
    """Each value's number in order of first appearance, and where each first appears."""
    runs = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])  # far fewer to sort than rows
    _, firsts, distinct = np.unique(values[runs], return_index=True, return_inverse=True)
    numbers = firsts.argsort().argsort()[distinct]
    return np.repeat(numbers, np.diff(runs, append=len(values))), runs[np.sort(firsts)]


def _repeats(values: Ints) -> Ints:
    """How often each value has occurred before."""
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    repeats = np.empty_like(order)
    repeats[order] = np.arange(len(values)) - np.searchsorted(ranked, ranked)
    return repeats
