"""Frames in CSV, TSV or Parquet, with one row for each frame or for each joint of a frame."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.convention import Convention, HugeCoordinate
from roweisposes_cli.readers.notes import report_ignored
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.readers.tables import unnamed
from roweisposes_cli.readers.tables.columns import LABELS, Columns, match_columns, names_coordinates
from roweisposes_cli.readers.tables.frames import read_frames
from roweisposes_cli.readers.tables.labels import Labels
from roweisposes_cli.readers.tables.sheet import TextSheet, open_sheet
from roweisposes_cli.readers.tables.timing import timings


def read(path: Path, options: Options) -> list[Recording]:
    sheet = open_sheet(path, starts_table)
    header = sheet.header
    if unnamed.is_unnamed(header):
        if isinstance(sheet, TextSheet) and not unnamed.only_counts(header):
            sheet.read_without_header()
        header = unnamed.name_columns(sheet.header, sheet.sample, options)
    columns = match_columns(header)
    report_ignored("the recordings", columns.ignored, [*LABELS, "frame", "time"])
    table = read_frames(sheet, columns)
    convention = convention_of(table.joints, columns, options)
    try:
        frames = convention.apply(table.points)
    except HugeCoordinate as error:
        raise UserError(f"{sheet.place(table.rows[error.frame])}: {error.cause}") from None

    labels = {role: table.texts[role] for role in LABELS if role in table.texts}
    actions = labels.pop("action", None) if options.untrimmed else None
    runs = _runs(labels.values(), len(frames))
    if len(runs) > 1 and (lone := [run.start for run in runs if run.stop - run.start == 1]):
        log.warning(
            f"{path}, {sheet.place(table.rows[lone[0]])}: this frame is a clip of its own, as its "
            "labels differ from its neighbours'. Check them."
        )
    recordings = []
    for order, times in timings(table, runs, sheet, columns, options):
        own = {role: column.take(order)[0] for role, column in labels.items()}
        name = own.pop("clip", "")
        recording = Recording(frames[order], times, convention, name).labelled(own)
        if not name and len(runs) > 1:
            recording.part = "_".join(filter(None, own.values()))
        if actions is not None:
            marks = actions.take(order)
            recording.spans = [
                (action, times[span.start], times[span.stop - 1])
                for span in _runs([marks], len(times))
                if (action := marks[span.start])
            ]
        recordings.append(recording)
    return recordings


def starts_table(cells: list[str]) -> bool:
    return (len(cells) > 2 and names_coordinates(cells)) or unnamed.is_unnamed(cells)


def convention_of(joints: list[str], columns: Columns, options: Options) -> Convention:
    names = unnamed.name_joints(joints, options)
    return Convention.of(names, options, dims=columns.dims, units=columns.units)


def _runs(columns: Iterable[Labels], count: int) -> list[slice]:
    """The stretches in which none of the columns changes."""
    changes = np.zeros(count - 1, dtype=bool)
    for column in columns:
        changes |= column.changes
    return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(changes) + 1), count])]
