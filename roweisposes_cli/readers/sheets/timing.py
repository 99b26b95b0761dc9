"""When each frame of a table was taken: by its time, else by its number, else by its row."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.sheets import clock
from roweisposes_cli.readers.sheets.pose_rows import PoseRows
from roweisposes_cli.readers.sheets.sheet import Sheet

Timing = tuple[slice | Ints, Floats]  # a clip's frames in order, and seconds since the first


def timings(
    table: PoseRows,
    clips: list[slice],
    sheet: Sheet,
    ticks_a_second: float | None,
    options: Options,
    *,
    any_order: bool,
) -> list[Timing]:
    """`any_order` lets times go back, as they do where one person's rows follow another's."""
    role = None
    if "time" in table.texts and not table.texts["time"].blank.all():
        try:
            stamps, steps = _stamps(table, "time", clips, sheet)
            if (steps == 0).sum() > 2 * (np.abs(steps) > 0).sum() + 1:
                raise UserError(
                    "most frames have the time of the one before. Save more digits of it."
                )
            role = "time"
        except UserError as error:
            if options.fps is None:
                raise UserError(f"{error} Or give --fps, to do without the times.") from None
            log.warning("A time column is faulty, so --fps is used in its place.")
    if role is None:
        role, ticks_a_second = "frame", options.rate()
        if "frame" not in table.texts or not clock.is_count(table.texts["frame"][0]):
            return [(rows, np.arange(rows.stop - rows.start) / ticks_a_second) for rows in clips]
        stamps, steps = _stamps(table, "frame", clips, sheet)
        if (steps == 0).sum() > max(1, len(steps) / 3):
            raise UserError(
                "many rows have the frame number of the one before. Tell people apart with a body "
                "column, or rename the column if it does not count frames."
            )

    timed: list[Timing] = []
    for rows in clips:
        order: slice | Ints = rows
        if (back := steps[rows] < 0).any():
            order = rows.start + stamps[rows].argsort()
            # Sorting a clock that repeats itself would shuffle recordings together.
            if not (np.diff(stamps[order]).all() and (role == "frame" or any_order)):
                cells, frame = table.texts[role], rows.start + int(back.argmax())
                raise UserError(
                    f"{sheet.place(table.rows[frame])}: the {role} goes back from "
                    f"{cells[frame - 1]} to {cells[frame]}. If another recording starts there, "
                    "tell them apart with a trial or clip column. If it is all one recording, "
                    "sort its rows."
                )
            if role == "frame":
                log.info("The rows are out of order, so they are sorted by their frame numbers.")
        timed.append((order, stamps[order] - stamps[order][0]))
    stated = 1.0 if ":" in table.texts[role][0] else ticks_a_second
    ticks = stated or clock.ticks_a_second(steps, options)
    return [(order, elapsed / ticks) for order, elapsed in timed]


def _stamps(table: PoseRows, role: str, clips: list[slice], sheet: Sheet) -> tuple[Floats, Floats]:
    """A clock's values, and its steps from the frame before, with NaN where a clip starts."""
    cells = table.texts[role]
    values = np.empty(len(cells.words))
    for code, frame in zip(*np.unique(cells.codes, return_index=True), strict=True):
        try:
            values[code] = clock.stamp(cells.words[code], f"the {role}", sheet.decimal)
        except UserError as error:
            raise UserError(f"{sheet.place(table.rows[frame])}: {error}") from None
    steps = np.diff(values[cells.codes], prepend=np.nan)
    steps[[rows.start for rows in clips]] = np.nan
    return values[cells.codes], steps
