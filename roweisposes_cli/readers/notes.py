"""Notes to the user about a source as a whole."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from logging import LogRecord

from roweisposes_cli.core.errors import listing, log
from roweisposes_cli.data.aliases import key


def report_near_twins(what: str, labels: set[str]) -> None:
    """Warn of labels such as walk, Walk and "walk.", which are most likely one."""
    plain = {label: key(unicodedata.normalize("NFKC", label)) for label in labels if label}
    spellings = Counter(plain.values())
    if twins := sorted(label for label in plain if spellings[plain[label]] > 1):
        log.warning(f"These {what} are spelled almost alike, yet count apart: {listing(twins)}.")


@contextmanager
def each_note_once(said: set[str] | None = None) -> Iterator[None]:
    """Keep a note that holds for every file from being told for each."""
    said = set() if said is None else said

    def is_new(record: LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
