"""Frames in CSV, TSV or Parquet, with one row for each frame or for each joint of a frame."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from roweisposes_cli.arrays import Floats
from roweisposes_cli.errors import UserError, log
from roweisposes_cli.readers.convention import Convention, HugeCoordinate
from roweisposes_cli.readers.options import DEFAULT_FPS, Options
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.readers.tables import clock, unnamed
from roweisposes_cli.readers.tables.columns import LABELS, Columns, match_columns, names_coordinates
from roweisposes_cli.readers.tables.frames import Frames, read_frames
from roweisposes_cli.readers.tables.labels import Labels
from roweisposes_cli.readers.tables.sheet import Sheet, TextSheet, open_sheet


def read(path: Path, options: Options) -> list[Recording]:
    sheet = open_sheet(path, starts_table)
    header = sheet.header
    if unnamed.is_unnamed(header):
        if isinstance(sheet, TextSheet) and not unnamed.only_counts(header):
            sheet.read_without_header()
        header = unnamed.name_columns(sheet.header, sheet.sample, options)
    columns = match_columns(header)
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
    for run, times in zip(runs, _times(table, runs, sheet, columns, options), strict=True):
        own = {role: column[run.start] for role, column in labels.items()}
        name = own.pop("clip", "")
        recording = Recording(frames[run], times, convention, name).labelled(own)
        if not name and len(runs) > 1:
            recording.part = "_".join(filter(None, own.values()))
        if actions is not None:
            recording.spans = [
                (action, times[span.start], times[span.stop - 1])
                for span in _runs([actions.take(run)], len(times))
                if (action := actions[run.start + span.start])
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


def _times(
    table: Frames, runs: list[slice], sheet: Sheet, columns: Columns, options: Options
) -> list[Floats]:
    """Seconds since the start of each run: by the time column if it is sound, or else by --fps."""
    if "time" in table.texts and not table.texts["time"].blank.all():
        try:
            times = _timed(table, runs, sheet, columns)
        except UserError as error:
            if options.fps is None:
                raise UserError(f"{error} Or give --fps, to do without the times.") from None
            log.warning("A time column is faulty, so --fps is used in its place.")
        else:
            if options.gives("fps"):
                log.warning("--fps is not used for files that have a time column.")
            return times
    return [np.arange(run.stop - run.start) / (options.fps or DEFAULT_FPS) for run in runs]


def _timed(table: Frames, runs: list[slice], sheet: Sheet, columns: Columns) -> list[Floats]:
    cells = table.texts["time"]
    values = np.empty(len(cells.words))
    for code, frame in zip(*np.unique(cells.codes, return_index=True), strict=True):
        try:
            values[code] = clock.stamp(cells.words[code], "the time", sheet.decimal)
        except UserError as error:
            raise UserError(f"{sheet.place(table.rows[frame])}: {error}") from None
    stamps = values[cells.codes]

    steps = np.diff(stamps, prepend=np.nan)
    steps[[run.start for run in runs]] = np.nan
    if (steps < 0).any():
        frame = (steps < 0).argmax()
        raise UserError(
            f"{sheet.place(table.rows[frame])}: the time goes back from {cells[frame - 1]} to "
            f"{cells[frame]}. Sort the rows, or tell recordings apart with a clip column."
        )
    if (steps == 0).sum() > 2 * (steps > 0).sum() + 1:
        raise UserError("most frames have the time of the one before. Save more digits of it.")
    ticks = 1.0 if ":" in cells[0] else columns.ticks_a_second or clock.ticks_a_second(steps)
    return [(stamps[run] - stamps[run.start]) / ticks for run in runs]
