"""Time columns: numbers in any usual unit, times of day, or dates."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.sheets.cells import is_number, number

_UNITS = {
    1.0: "s sec secs second seconds",
    1e3: "ms msec millis milliseconds",
    1e6: "us usec \N{GREEK SMALL LETTER MU}s micros microseconds",
    1e9: "ns nsec nanoseconds",
}
TICKS_A_SECOND = {word: ticks for ticks, words in _UNITS.items() for word in words.split()}

# The unit of a clock whose usual step is below each bound, given a usual frame rate.
_BY_STEP = (
    (1.5, 1.0, "seconds"),
    (2e3, 1e3, "milliseconds"),
    (1.5e5, 1e6, "microseconds"),
    (2e6, 1e7, "ticks of 100 ns"),
    (math.inf, 1e9, "nanoseconds"),
)
_DURATION = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d+(?:[.,]\d*)?)")


def stamp(cell: str, column: str, decimal: str | None = None) -> float:
    """A number as it stands, and 1:05.2, 0 days 00:01:05.2 or an ISO date in seconds."""
    text = cell.strip()
    if ":" not in text:
        value = number(text, column, decimal)
        if not math.isfinite(value):
            raise UserError(f'{column} is "{text}", but a number belongs there.')
        return value
    if match := _DURATION.fullmatch(text):
        days, hours, minutes = (int(part or 0) for part in match.groups()[:3])
        return ((days * 24 + hours) * 60 + minutes) * 60 + float(match[4].replace(",", "."))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f'{column} is "{text[:40]}", not a time. Write it in seconds.') from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_count(cell: str) -> bool:
    """Whether the first cell of a frame column is a frame's number, and not, say, its file."""
    return is_number(cell) and number(cell, "").is_integer()


def ticks_a_second(steps: Floats, options: Options, *, quiet: bool = False) -> float:
    """The unit of a clock that states none, from the steps between its frames."""
    forward = steps[steps > 0]
    step = np.median(forward) if len(forward) else 0
    if step == 1:
        if not options.use("fps"):
            raise UserError(
                "the time rises by 1 a frame, which may be frames, seconds or milliseconds. "
                "Call it frame, time_s or time_ms."
            )
        return options.rate()
    ticks, unit = next((ticks, unit) for bound, ticks, unit in _BY_STEP if step <= bound)
    if ticks != 1 and not quiet:
        log.info(
            f"From their steps, the times are taken to be {unit}. "
            "To say otherwise, call the column time_s, time_ms, time_us or time_ns."
        )
    return ticks
