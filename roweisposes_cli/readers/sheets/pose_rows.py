"""From the rows of a table to frames, whether a row is a whole frame or one joint of it."""

import re
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.limits import check_frames, check_joints
from roweisposes_cli.readers.people import apart, side_by_side
from roweisposes_cli.readers.sheets.clock import is_count
from roweisposes_cli.readers.sheets.columns import BODY, LABELS, Columns
from roweisposes_cli.readers.sheets.sheet import Sheet
from roweisposes_cli.readers.sheets.text_column import TextColumn, changes, numbered, repeats

_SUMMARIES = {"total", "totals", "sum", "mean", "average"}
_PERFORMANCE = re.compile(
    r"(seq|sequence|sample|recording|session|segment|episode|run|performance|example|demo|file"
    r"|take|trial|rep|repetition|attempt|clip|video|vid)(id|idx|index|name|number|no|num|nr|path)?"
)
_PARTS = ("type", "landmarktype", "hand", "handedness", "handlabel", "side")
FEWEST_FRAMES = 3  # in a performance, on average
JUMP = 4  # times a large step within a performance
MOST_EMPTY_CELLS = 50  # for each one that a long table fills


class PoseRows(NamedTuple):
    """A table with one pose in each row."""

    values: Floats  # (poses, joints, values): x, y, perhaps z, perhaps a score, as in the file
    joints: list[str]
    texts: dict[str, TextColumn]  # by role, such as "subject" or "time": a cell for each pose
    others: dict[str, TextColumn]  # the columns without a role, by their names
    rows: Ints  # where each pose starts in the sheet

    @property
    def clock(self) -> TextColumn | None:
        """The column that tells one moment from the next."""
        frame, time = self.texts.get("frame"), self.texts.get("time")
        if time is None or time.blank.all():
            return frame
        return frame if frame and is_count(frame[0]) and frame.changes.any() else time

    def take(self, rows: Ints) -> "PoseRows":
        texts, others = (
            {name: column.take(rows) for name, column in columns.items()}
            for columns in (self.texts, self.others)
        )
        return PoseRows(self.values[rows], self.joints, texts, others, self.rows[rows])


def read_frames(sheet: Sheet, columns: Columns) -> PoseRows:
    places = list(dict.fromkeys([*columns.roles.values(), *columns.others.values()]))
    numbers, cells = sheet.read(columns.numbers, places)
    texts, others = (
        {name: cells[places.index(place)] for name, place in named.items()}
        for named in (columns.roles, columns.others)
    )
    rows = _filled_rows(numbers, texts)
    if not len(rows):
        raise UserError("there is a header, but there are no frames below it.")
    check_frames(len(rows))
    table = PoseRows(
        columns.by_joint(numbers), columns.joints, texts, others, np.arange(len(numbers))
    )
    if len(rows) < len(numbers):
        table = table.take(rows)
    for column in table.texts.values():
        if key(column[-1]) in _SUMMARIES and column.changes[-1:].any():
            raise UserError(f"{sheet.place(rows[-1])}: this row sums up the others. Remove it.")
    table = _with_performances(table)
    return _one_pose_a_row(table if columns.joints else _widen(table, sheet))


def _with_performances(table: PoseRows) -> PoseRows:
    """Give the role `part` to an unknown column that plainly tells performances apart.

    Each of its values is one unbroken stretch of frames, and where it changes the clock starts
    again or the pose jumps, unless its name says enough.
    """
    count, clock = len(table.rows), table.clock
    known = changes((table.texts[role] for role in LABELS if role in table.texts), count)
    frames = count if clock is None else clock.changes.sum() + 1
    candidates = []
    for name, column in table.others.items():
        cuts, stretches = (
            np.flatnonzero(column.changes & ~known),
            np.sum(column.changes | known) + 1,
        )
        if not len(cuts) or FEWEST_FRAMES * stretches > frames or key(name) in BODY:
            continue
        values = np.unique(np.r_[0, known.cumsum()] * len(column.words) + column.codes)
        restarts = clock is not None and (clock.codes[cuts + 1] < clock.codes[cuts]).all()
        is_unbroken = len(values) == stretches and not column.blank.any()
        if is_unbroken and (_PERFORMANCE.fullmatch(key(name)) or restarts or _jumps(table, cuts)):
            candidates.append((len(cuts), name))
    if not candidates:
        return table
    name = max(candidates)[1]
    log.info(f"A new clip starts wherever {name} changes. If it should not, remove that column.")
    return table._replace(texts=table.texts | {"part": table.others[name]})


def _jumps(table: PoseRows, cuts: Ints) -> bool:
    """Whether the pose moves far more after these rows than it does from row to row."""
    usual = np.setdiff1d(np.arange(0, len(table.rows) - 1, 1 + len(table.rows) // 1000), cuts)
    at_cuts, elsewhere = (
        np.nan_to_num(apart(table.values[rows, :, :2], table.values[rows + 1, :, :2]))
        for rows in (cuts[:1000], usual)
    )
    return bool(len(usual) and np.median(at_cuts) > JUMP * np.quantile(elsewhere, 0.9))


def _one_pose_a_row(table: PoseRows) -> PoseRows:
    """People who stand side by side, as anna:head and ben:head do, get a row each."""
    bodies = side_by_side(table.joints)
    if not bodies or "body" in table.texts:
        return table
    count, first = len(table.rows), next(iter(bodies.values()))
    values = table.values[:, [[own[joint] for joint in first] for own in bodies.values()]]
    texts = (
        table.texts
        if table.clock
        else table.texts | {"frame": TextColumn.of(map(str, range(count)))}
    )
    tall = table._replace(texts=texts, values=values[:, 0, :0])
    tall = tall.take(np.repeat(np.arange(count), len(bodies)))
    tall.texts["body"] = TextColumn(np.tile(np.arange(len(bodies)), count), list(bodies))
    return tall._replace(values=values.reshape(-1, *values.shape[2:]), joints=list(first))


def _filled_rows(values: Floats, texts: dict[str, TextColumn]) -> Ints:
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


def _with_part_in_names(long: PoseRows, column: str) -> PoseRows:
    """Where each hand, the face and the body count their joints from 0, put the part before."""
    others = dict(long.others)
    part, joint = others.pop(column), long.texts["joint"]
    codes, firsts = numbered(part.codes.astype(np.int64) * len(joint.words) + joint.codes)
    names = TextColumn(codes, [f"{part[row]}_{joint[row]}" for row in firsts])
    return long._replace(texts=long.texts | {"joint": names}, others=others)


def _widen(long: PoseRows, sheet: Sheet) -> PoseRows:
    """Rows that agree in labels and frame number (or else time) are one frame, in any order."""
    texts = dict(long.texts)
    names = texts.pop("joint")
    if len(nameless := long.rows[names.blank][~np.isnan(long.values[names.blank, 0, 0])]):
        raise UserError(f"{sheet.place(nameless[0])}: the joint has no name. Fill it in.")
    joints = names.map(key)
    count = len(joints.words)
    check_joints(count)

    frame, starts = numbered(np.zeros(len(long.rows), dtype=np.int64))
    for role, column in texts.items():
        if role != "time" or "frame" not in texts:
            frame, starts = numbered(frame * len(column.words) + column.codes)
    if len(starts) * count > MOST_EMPTY_CELLS * len(frame):
        raise UserError("hardly any joints share a frame. Give each frame one number or time.")
    if np.bincount(cell := frame * count + joints.codes).max() > 1:
        if part := next((name for name in long.others if key(name) in _PARTS), None):
            return _widen(_with_part_in_names(long, part), sheet)
        repeat = repeats(cell)
        if "frame" in texts:
            row = (repeat > 0).argmax()
            raise UserError(
                f"{sheet.place(long.rows[row])}: frame {texts['frame'][row]} has {names[row]} "
                "twice. Tell people apart with a body column, and recordings with a clip column."
            )
        frame, starts = numbered(frame * len(frame) + repeat)

    values = np.full((len(starts), count, long.values.shape[2]), np.nan)
    values[frame, joints.codes] = long.values[:, 0]
    spelled = {key(name): name for name in reversed(names.words)}
    if "" in joints.words:
        values = np.delete(values, joints.words.index(""), axis=1)
    wide = long._replace(texts=texts).take(starts)
    return wide._replace(values=values, joints=[spelled[word] for word in joints.words if word])
