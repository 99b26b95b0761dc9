"""Frames in CSV, TSV, Parquet or .xlsx, with a row for each pose or for each of its joints."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, offsets_of, ranges
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.readers.convention import Convention, HugeCoordinate
from roweisposes_cli.readers.depth import dimensions
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Poses, Recording, Span, no_such_body, of_poses
from roweisposes_cli.readers.sheets import unnamed
from roweisposes_cli.readers.sheets.cells import as_label
from roweisposes_cli.readers.sheets.columns import LABELS, Columns, match_columns, names_coordinates
from roweisposes_cli.readers.sheets.moments import moments, with_body_column
from roweisposes_cli.readers.sheets.opening import open_sheet
from roweisposes_cli.readers.sheets.pose_rows import PoseRows, read_frames
from roweisposes_cli.readers.sheets.sheet import Sheet, TextSheet
from roweisposes_cli.readers.sheets.text_column import TextColumn, changes
from roweisposes_cli.readers.sheets.timing import timings


def read(path: Path, options: Options) -> list[Recording]:
    return read_sheet(open_sheet(path, starts_table), options)


def read_sheet(sheet: Sheet, options: Options) -> list[Recording]:
    header = sheet.header
    if is_unnamed := unnamed.is_unnamed(header):
        above = sheet.line_above if isinstance(sheet, TextSheet) else ()
        if isinstance(sheet, TextSheet) and not unnamed.only_counts(header):
            sheet.read_without_header()
        header = unnamed.name_columns(sheet.header, sheet.sample, options, above)
    columns = match_columns(header, sheet.sample)
    table = with_body_column(read_frames(sheet, columns))
    if options.body and (body := table.texts.get("body")):
        if options.body not in body.words:
            raise no_such_body(options.body, body.words)
        table = table.take(np.flatnonzero(body.codes == body.words.index(options.body)))
    convention = convention_of(table.joints, columns, options, table.values, is_unnamed)
    return _recordings(table, sheet, columns, convention, options)


def starts_table(cells: list[str]) -> bool:
    return (len(cells) > 2 and names_coordinates(cells)) or unnamed.is_unnamed(cells)


def has_coordinates(path: Path) -> bool:
    return starts_table(open_sheet(path, starts_table).header)


def convention_of(
    joints: list[str], columns: Columns, options: Options, values: Floats | None, is_unnamed: bool
) -> Convention:
    """values: (poses, joints, values) as in the file, if any have been read."""
    names, dims = unnamed.name_joints(joints, options), columns.dims
    if values is not None and values.shape[2] == dims:
        dims = dimensions(values, names, options, is_named_z=not is_unnamed)
    return Convention.of(names, options, dims=dims, units=columns.units, values=values)


def _recordings(
    table: PoseRows, sheet: Sheet, columns: Columns, convention: Convention, options: Options
) -> list[Recording]:
    try:
        points, scores = convention.readings(table.values)
    except HugeCoordinate as error:
        raise UserError(f"{sheet.place(table.rows[error.frame])}: {error.cause}") from None
    moment, timed = moments(table, points)
    by_moment, counts = np.argsort(moment, kind="stable"), np.bincount(moment)
    firsts, is_shared = offsets_of(counts), bool(counts.max() > 1)

    labels = {role: timed.texts[role] for role in (*LABELS, "part") if role in timed.texts}
    actions = labels.pop("action", None) if options.untrimmed else None
    runs = _runs(labels.values(), len(counts))
    if len(runs) > 1 and (lone := [run.start for run in runs if run.stop - run.start == 1]):
        log.warning(
            f"{sheet.path}, {sheet.place(timed.rows[lone[0]])}: this frame is a clip of its own, "
            "as its labels differ from its neighbours'. Check them."
        )
    clips = timings(timed, runs, sheet, columns.ticks_a_second, options, any_order=is_shared)
    rows_of_clips = [
        by_moment[ranges(firsts[:-1][order], counts[order])] if is_shared else order
        for order, _ in clips
    ]
    others = _other_labels(table, columns, rows_of_clips)

    recordings, body = [], table.texts.get("body")
    for place, (order, times) in enumerate(clips):
        rows = rows_of_clips[place]
        frame = np.repeat(np.arange(len(times)), counts[order])
        ids = None if body is None else body.take(rows).cells()
        poses = Poses(points[rows], None if scores is None else scores[rows], frame, ids)
        recording = of_poses(poses, times, convention, options.body)

        own = {role: column.take(order)[0] for role, column in labels.items()}
        recording.name = own.pop("clip", "")
        if len(runs) > 1:
            recording.part = "_".join(filter(None, own.values()))
        own.pop("part", None)
        if actions is not None:
            recording.spans = _spans(actions.take(order), times)
        recordings.append(recording.labelled({name: others[name][place] for name in others} | own))
    return recordings


def _other_labels(
    table: PoseRows, columns: Columns, clips: list[Ints | slice]
) -> dict[str, list[str]]:
    """The columns without a role that have one value in the rows of each clip."""
    constant = {name: column.constant(clips) for name, column in table.others.items()}
    if varying := [name for name in columns.ignored if not constant.get(name)]:
        log.info(f"Ignored these columns, which vary within a clip: {listing(varying)}.")
    found = (as_label(name, cells) for name, cells in constant.items() if cells)
    return {name: cells for each in found for name, cells in each.items()}


def _spans(actions: TextColumn, times: Floats) -> list[Span]:
    return [
        (action, times[span.start], times[span.stop - 1])
        for span in _runs([actions], len(times))
        if (action := actions[span.start])
    ]


def _runs(columns: Iterable[TextColumn], count: int) -> list[slice]:
    """The stretches in which none of the columns changes."""
    cuts = np.flatnonzero(changes(columns, count)) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts, count])]
