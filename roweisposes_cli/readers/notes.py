"""Keeps a note that holds for every file of a source from being told for each."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import LogRecord

from roweisposes_cli.errors import log


@contextmanager
def each_note_once() -> Iterator[None]:
    said: set[str] = set()

    def is_new(record: LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
