"""CSV lines in, events out: a stream that no bad line can stop."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.live.feed import Frames, Watchdog, events_of_frames
from roweisposes_cli.live.stream import Event, Stream
from roweisposes_cli.readers.formats.table import starts_table
from roweisposes_cli.readers.rows import RowParser
from roweisposes_cli.readers.scene import Timed
from roweisposes_cli.readers.sheets.sheet import MAX_TITLE_LINES, split_header
from roweisposes_cli.recognition.recognizer import Recognizer

LONGEST_LINE = 1_000_000
# A stream that has got nowhere after this many rows never will, and silence would hide that.
PATIENCE = 300
_NO_PROGRESS = (
    "The stream's rows cannot be read, or all have one time. Check them against the header; "
    "without sound times, leave that column out and give --fps."
)


def events_of_lines(
    recognizer: Recognizer,
    text: IO[str],
    reading: Mapping[str, Any],
    on_stall: Callable[[Event], object] | None = None,
    **options: Any,
) -> Iterator[Event]:
    """A header names the columns. Otherwise as `events_of_frames`."""
    Stream(recognizer, **options)  # a wrong model or option is refused before any waiting
    read = iter(partial(text.readline, LONGEST_LINE), "")
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(read, 1) if line.strip())
    header = None
    with Watchdog() as watchdog, watchdog.waiting(), suppress(KeyboardInterrupt):
        header = _header(line for _, line in lines)
    if header is None:
        return
    origin = recognizer.origin
    parser = RowParser(header, origin.reading, people=origin.rig.people, **reading)
    stream = Stream(recognizer, joints=parser.joints, **options)

    def frames() -> Frames:
        for number, (time, frame) in enumerate(_parsed(parser, lines)):
            if parser.anyone_seen and parser.coordinates:
                recognizer.check_coordinates(parser.coordinates)
            stream.read_by = parser.convention
            yield number / parser.fps if time is None else time, frame

    yield from events_of_frames(stream, frames(), on_stall)


def _parsed(parser: RowParser, lines: Iterator[tuple[int, str]]) -> Iterator[Timed]:
    """The frames of numbered lines."""
    row = 0
    times: set[float] = set()
    for row, (number, line) in enumerate(lines):
        if row == PATIENCE and len(times) < 2:
            raise UserError(_NO_PROGRESS)
        try:
            frames = parser.push(line)
        except UserError as error:
            log.warning(f"Line {number} is skipped: {error}")
            continue
        if len(times) < 2:
            times.update(row if time is None else time for time, _ in frames)
        yield from frames
    last = parser.finish()
    if row > 1 and len(times) + len(last) < 2:
        raise UserError(_NO_PROGRESS)
    yield from last


def _header(lines: Iterator[str]) -> str | None:
    """The line that starts the table, after any titles; failing that the first, to be refused."""
    first = None
    for line in islice(lines, MAX_TITLE_LINES):
        if split_header(line.removeprefix("\ufeff"), starts_table):
            return line
        first = first or line
    return first
