"""Which rows of a table show several people at the same moment."""

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.people import OTHER_PERSON, apart
from roweisposes_cli.readers.sheets.pose_rows import PoseRows
from roweisposes_cli.readers.sheets.text_column import TextColumn, changes, numbered, repeats

_RECORDING = ("clip", "trial", "part")


def with_body_column(table: PoseRows) -> PoseRows:
    """A column such as `person` names the subject, unless its values share frames."""
    who = table.texts.get("subject")
    if who is None or "body" in table.texts:
        return table
    if who.changes.sum() < len(who.words):
        _note_same_frames(table, who)
        return table
    if not (_same_moment(table) & who.changes).any():
        if table.clock is None and who.changes.sum() > max(len(table.rows) / 2, 2 * len(who.words)):
            raise _no_clock()
        return table
    renamed = {"body" if role == "subject" else role: each for role, each in table.texts.items()}
    return table._replace(texts=renamed)


def _note_same_frames(table: PoseRows, who: TextColumn) -> None:
    """Subjects with the very same frames may have been filmed together. Only the user knows."""
    labels = (table.texts[role] for role in (*_RECORDING, "action") if role in table.texts)
    if table.clock and who.changes.any() and not changes(labels, len(table.rows)).any():
        first, *others = np.split(table.clock.codes, np.flatnonzero(who.changes) + 1)
        if all(np.array_equal(first, each) for each in others):
            log.info(
                "Each subject is a clip, though all have the same frames. If they are together in "
                "one recording, call their column body."
            )


def moments(table: PoseRows, poses: Floats) -> tuple[Ints, PoseRows]:
    """The moment that each row shows, and a table with one row for each moment.

    poses: each row's (joints, 3) positions, NaN where they were not seen.
    """
    body, clock, count = table.texts.get("body"), table.clock, len(table.rows)
    beside = _same_moment(table)
    if body is None:
        # A coarse clock also repeats itself, but then the pose hardly moves.
        rows = np.flatnonzero(beside)[:1000]
        if 2 * np.sum(apart(poses[rows], poses[rows + 1]) > OTHER_PERSON) <= len(rows):
            return np.arange(count), table
    elif clock is None:
        if body.take(~body.blank).changes.sum() > 2 * len(body.words):
            raise _no_clock()
        return np.arange(count), table

    moment = np.r_[0, np.cumsum(~beside)]
    table = table._replace(texts=_shared_labels(table.texts, moment))
    if body is not None and clock is not None:  # one person's rows may all follow another's
        roles = (*_RECORDING, "subject", "action")
        labels = (table.texts[role] for role in roles if role in table.texts)
        run = np.r_[0, np.cumsum(changes(labels, count))]
        moment, _ = numbered(run * len(clock.words) + clock.codes)
        moment = moment * count + repeats(moment * len(body.words) + body.codes)
    moment, firsts = numbered(moment)
    return moment, table.take(firsts)


def _same_moment(table: PoseRows) -> Bools:
    """For each row but the first, whether it has the recording and time of the one before."""
    if table.clock is None:
        return np.zeros(len(table.rows) - 1, dtype=bool)
    columns = [table.texts[role] for role in _RECORDING if role in table.texts]
    return ~changes([table.clock, *columns], len(table.rows))


def _shared_labels(texts: dict[str, TextColumn], moment: Ints) -> dict[str, TextColumn]:
    """Give all the rows of a moment the label that is commonest, so no passer-by splits a clip."""
    firsts = np.flatnonzero(np.diff(moment, prepend=-1))
    shared = dict(texts)
    for role in texts.keys() & {"subject", "action"}:
        column = texts[role]
        # Where the tracker has ids, the label is that of the person who is seen most.
        by = texts.get("body", column)
        weight = np.where(column.blank, 0, np.bincount(by.codes)[by.codes])
        alphabet = np.argsort(column.words).argsort()[column.codes]
        shared[role] = column.take(np.lexsort((alphabet, -weight, moment))[firsts][moment])
        overruled = (shared[role].codes != column.codes) & ~column.blank
        if role == "action" and 2 * len(np.unique(moment[overruled])) > len(firsts):
            raise UserError(
                "the people in its frames have different actions, but a clip has one. Pick a "
                "person with --body, or give them all the action that they do together."
            )
    return shared


def _no_clock() -> UserError:
    return UserError(
        "several people take turns in its rows, but no column says which rows belong together. "
        "Add a frame or a time column."
    )
