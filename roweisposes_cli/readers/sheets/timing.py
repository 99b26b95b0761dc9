"""When each frame of a table was taken: by its time, else by its number, else by its row."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.sheets import clock
from roweisposes_cli.readers.sheets.columns import Columns
from roweisposes_cli.readers.sheets.frames import Frames
from roweisposes_cli.readers.sheets.sheet import Sheet

Timing = tuple[slice | Ints, Floats]  # a run's frames in order, and seconds since the first


class _GoesBack(UserError):
    """No frame rate mends this: it would join recordings, or play one in the wrong order."""


def timings(
    table: Frames,
    runs: list[slice],
    sheet: Sheet,
    columns: Columns,
    options: Options,
    *,
    any_order: bool,
) -> list[Timing]:
    """`any_order` lets times go back, as they do where one person's rows follow another's."""
    if "time" in table.texts and not table.texts["time"].blank.all():
        try:
            return _by_time(table, runs, sheet, columns, options, any_order)
        except _GoesBack:
            raise
        except UserError as error:
            if options.fps is None:
                raise UserError(f"{error} Or give --fps, to do without the times.") from None
            log.warning("A time column is faulty, so --fps is used in its place.")
    fps = options.rate()
    if "frame" in table.texts and clock.is_count(table.texts["frame"][0]):
        return _by_number(table, runs, sheet, fps)
    return [(run, np.arange(run.stop - run.start) / fps) for run in runs]


def _by_time(
    table: Frames,
    runs: list[slice],
    sheet: Sheet,
    columns: Columns,
    options: Options,
    any_order: bool,
) -> list[Timing]:
    stamps = _stamps(table, "time", sheet)
    orders: list[slice | Ints] = list(runs)
    if any_order and all(len(np.unique(stamps[run])) == len(stamps[run]) for run in runs):
        orders = [run.start + stamps[run].argsort() for run in runs]
        stamps = np.concatenate([stamps[order] for order in orders])
    steps = _steps(stamps, runs)
    if (steps < 0).any():
        raise _goes_back(table, "time", int((steps < 0).argmax()), sheet)
    if (steps == 0).sum() > 2 * (steps > 0).sum() + 1:
        raise UserError("most frames have the time of the one before. Save more digits of it.")
    stated = 1.0 if ":" in table.texts["time"][0] else columns.ticks_a_second
    ticks = stated or clock.ticks_a_second(steps, options)
    return [
        (order, (stamps[run] - stamps[run.start]) / ticks)
        for order, run in zip(orders, runs, strict=True)
    ]


def _by_number(table: Frames, runs: list[slice], sheet: Sheet, fps: float) -> list[Timing]:
    """Rows may come in any order, so long as their numbers tell them apart."""
    numbers = _stamps(table, "frame", sheet)
    steps = _steps(numbers, runs)
    if (steps == 0).sum() > max(1, len(steps) / 3):
        raise UserError(
            "many rows have the frame number of the one before. Tell people apart with a body "
            "column, or rename the column if it does not count frames."
        )
    timed: list[Timing] = []
    for run in runs:
        order: slice | Ints = run
        if (back := steps[run] < 0).any():
            order = run.start + numbers[run].argsort()
            if not np.diff(numbers[order]).all():
                raise _goes_back(table, "frame", run.start + int(back.argmax()), sheet)
            log.info("The rows are out of order, so they are sorted by their frame numbers.")
        timed.append((order, (numbers[order] - numbers[order][0]) / fps))
    return timed


def _stamps(table: Frames, role: str, sheet: Sheet) -> Floats:
    cells = table.texts[role]
    values = np.empty(len(cells.words))
    for code, frame in zip(*np.unique(cells.codes, return_index=True), strict=True):
        try:
            values[code] = clock.stamp(cells.words[code], f"the {role}", sheet.decimal)
        except UserError as error:
            raise UserError(f"{sheet.place(table.rows[frame])}: {error}") from None
    return values[cells.codes]


def _steps(stamps: Floats, runs: list[slice]) -> Floats:
    """From the frame before; NaN where a run starts."""
    steps = np.diff(stamps, prepend=np.nan)
    steps[[run.start for run in runs]] = np.nan
    return steps


def _goes_back(table: Frames, role: str, frame: int, sheet: Sheet) -> _GoesBack:
    cells = table.texts[role]
    return _GoesBack(
        f"{sheet.place(table.rows[frame])}: the {role} goes back from {cells[frame - 1]} to "
        f"{cells[frame]}. If another recording starts there, tell them apart with a trial or clip "
        "column. If it is all one recording, sort its rows."
    )
