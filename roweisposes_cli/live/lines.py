"""CSV lines in, events out: a stream that no bad line can stop."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import IO, Any

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.live.stream import Event, Stream
from roweisposes_cli.readers.formats.table import starts_table
from roweisposes_cli.readers.rows import RowParser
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
    recognizer: Recognizer, text: IO[str], reading: Mapping[str, Any], **options: Any
) -> Iterator[Event]:
    """A header names the columns. Ctrl-C ends the input, as its end does."""
    Stream(recognizer, **options)  # a wrong model or option is refused before any waiting
    read = iter(partial(text.readline, LONGEST_LINE), "")
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(read, 1) if line.strip())
    stream = None
    try:
        if (header := _header(line for _, line in lines)) is None:
            return
        parser = RowParser(header, recognizer.origin.reading, **reading)
        stream = Stream(recognizer, joints=parser.joints, **options)
        checked, row = False, 0
        times: set[float] = set()
        for row, (number, line) in enumerate(lines):
            if row == PATIENCE and len(times) < 2:
                raise UserError(_NO_PROGRESS)
            try:
                time, frame = parser.parse(line)
            except UserError as error:
                log.warning(f"Line {number} is skipped: {error}")
                continue
            if parser.anyone_seen and parser.coordinates and not checked:
                recognizer.check_coordinates(parser.coordinates)
                checked = True
            time = row / parser.fps if time is None else time
            if row < PATIENCE:
                times.add(time)
            yield from stream.push(frame, time)
        if row > 1 and len(times) < 2:
            raise UserError(_NO_PROGRESS)
    except KeyboardInterrupt:
        pass
    if stream:
        yield from stream.finish()


def _header(lines: Iterator[str]) -> str | None:
    """The line that starts the table, after any titles; failing that the first, to be refused."""
    first = None
    for line in islice(lines, MAX_TITLE_LINES):
        if split_header(line.removeprefix("\ufeff"), starts_table):
            return line
        first = first or line
    return first
