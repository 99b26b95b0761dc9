"""CSV lines in, events out: a stream that no bad line can stop."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import IO, Any

from roweisposes_cli.errors import UserError, log
from roweisposes_cli.live.stream import Event, Stream, loop_of
from roweisposes_cli.readers.rows import RowParser
from roweisposes_cli.readers.table import starts_table
from roweisposes_cli.readers.tables.sheet import MAX_TITLE_LINES, split_header
from roweisposes_cli.recognizer import Recognizer

LONGEST_LINE = 1_000_000


def events_of_lines(
    recognizer: Recognizer, text: IO[str], reading: Mapping[str, Any], **options: Any
) -> Iterator[Event]:
    """A header names the columns. Ctrl-C ends the input, as its end does."""
    loop_of(recognizer)
    read = iter(partial(text.readline, LONGEST_LINE), "")
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(read, 1) if line.strip())
    stream = None
    try:
        if (header := _header(line for _, line in lines)) is None:
            return
        parser = RowParser(header, recognizer.origin.reading, **reading)
        stream = Stream(recognizer, joints=parser.joints, **options)
        checked = False
        for row, (number, line) in enumerate(lines):
            try:
                time, frame = parser.parse(line)
            except UserError as error:
                log.warning(f"Line {number} is skipped: {error}")
                continue
            if parser.anyone_seen and parser.coordinates and not checked:
                recognizer.check_coordinates(parser.coordinates)
                checked = True
            yield from stream.push(frame, row / parser.fps if time is None else time)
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
