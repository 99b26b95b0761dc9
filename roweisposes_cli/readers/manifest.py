"""Labels, and cuts by time, from a table with one row for each clip or span."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from roweisposes_cli.errors import UserError, listing
from roweisposes_cli.readers.aliases import key
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.readers.tables.cells import label
from roweisposes_cli.readers.tables.clock import stamp
from roweisposes_cli.readers.tables.columns import LABELS
from roweisposes_cli.readers.tables.records import read_records

_FIELDS = ("subject", "action", "trial")
_SPELLINGS = {"file": ("file", "filename", "path", "filepath")}
_SPELLINGS_OF_TIMES = {
    name: [word + end for word in words for end in ("", "s", "sec", "seconds", "time", "times")]
    for name, words in {"start": ("start", "begin"), "end": ("end", "stop")}.items()
}
ROUNDING = 1e-3  # seconds by which a typed time may miss its frame
OVERRUN = 1.0  # seconds by which an end may pass the last frame


@dataclass(frozen=True)
class Entry:
    place: partial[str]  # finds the row's line, when a message needs it
    file: str
    labels: dict[str, str]
    times: tuple[float, float] | None  # start and end


class Manifest:
    def __init__(self, path: Path) -> None:
        self.path = path
        spellings = _SPELLINGS | {name: LABELS[name] for name in _FIELDS} | _SPELLINGS_OF_TIMES
        self.entries = []
        with blaming(path):
            sheet, records = read_records(path, spellings, ["file"])
            for column in sheet.header:
                _refuse_other_units(column)
            for row, record in records.items():
                try:
                    entry = _entry(record, partial(sheet.place, row), sheet.decimal)
                except UserError as error:
                    raise UserError(f"{sheet.place(row)}: {error}") from None
                self.entries.append(entry)
            if not any(entry.labels or entry.times for entry in self.entries):
                raise UserError("no row has a label. Fill in the columns subject and action.")

    def assign(self, names: dict[Path, str]) -> tuple[dict[Path, list[Entry]], list[str]]:
        """Each file's rows, given the files' relative names, and complaints about the other rows.

        A row may leave out the extension or leading folders, or add some, if one file fits best.
        """
        exact = {label(name): [path] for path, name in names.items()}
        loose = defaultdict(list)
        for path in names:
            whole = label(path.absolute().as_posix()).casefold()
            for tail in {*_tails(whole), *_tails(whole.removesuffix(path.suffix.casefold()))}:
                loose[tail].append(path)
        relative = {name.casefold(): paths for name, paths in exact.items()}

        assigned, complaints = defaultdict(list), []
        for entry in self.entries:
            typed = PurePosixPath(entry.file.replace("\\", "/")).as_posix()
            longer = (relative.get(tail) for tail in _tails(typed.casefold()))
            outside = typed.startswith(("/", "../")) or typed[1:3] == ":/"
            paths = exact.get(typed) or loose.get(typed.casefold())
            paths = paths or (next(filter(None, longer), None) if outside else None)
            if paths and len(paths) == 1:
                assigned[paths[0]].append(entry)
            else:
                cause = f"may be {listing(paths)}" if paths else "is not among the recordings"
                complaints.append(f"{self.path}, {entry.place()}: {entry.file} {cause}.")
        return assigned, complaints

    def apply(
        self, entries: list[Entry], recordings: list[Recording], untrimmed: bool
    ) -> list[Recording]:
        """One file's recordings, labelled, and cut or marked with spans."""
        first, *others = entries
        if not others and not first.times:
            return [recording.labelled(first.labels) for recording in recordings]
        if len(recordings) > 1:
            raise self._mistake(first, f"cuts it, but its columns make {len(recordings)} clips")
        if whole := [entry for entry in entries if not entry.times]:
            raise self._mistake(whole[-1], "is one of several rows for it, and needs start and end")
        recording = recordings[0]
        if not untrimmed:
            return [self._cut(entry, recording) for entry in entries]

        spans = list(recording.spans)
        for entry in entries:
            if entry.labels.get("subject") != first.labels.get("subject"):
                raise self._mistake(entry, "names a second subject, but a recording has one")
            times = recording.times[self._frames(entry, recording)]
            if "action" in entry.labels:
                spans.append((entry.labels["action"], times[0], times[-1]))
        return [replace(recording.labelled(first.labels), action="", spans=spans)]

    def _cut(self, entry: Entry, recording: Recording) -> Recording:
        frames = self._frames(entry, recording)
        times = recording.times[frames]
        return replace(
            recording.labelled(entry.labels),
            frames=recording.frames[frames],
            times=times - times[0],
            name="",
            part=f"{times[0]:.2f}s",
        )

    def _frames(self, entry: Entry, recording: Recording) -> slice:
        assert entry.times
        start, end = entry.times
        first, stop = recording.times.searchsorted([start - ROUNDING, end + ROUNDING])
        duration = recording.times[-1]
        if first == stop or end > duration + OVERRUN:
            raise self._mistake(
                entry,
                f"asks for {start:g} to {end:g} s, but the frames run from 0 to {duration:.2f} s. "
                "Count seconds from the first frame, and check --fps",
            )
        return slice(first, stop)

    def _mistake(self, entry: Entry, cause: str) -> UserError:
        return UserError(f"{self.path}, {entry.place()}, {cause}.")


def _entry(record: dict[str, str], place: partial[str], decimal: str) -> Entry:
    if not record["file"]:
        raise UserError("the file cell is empty. Name the file in every row.")
    labels = {name: record[name] for name in _FIELDS if record[name]}
    if not (record["start"] or record["end"]):
        return Entry(place, record["file"], labels, None)
    start, end = (stamp(record[name], name, decimal) for name in ("start", "end"))
    if not 0 <= start < end:
        raise UserError(f"it runs from {record['start']} to {record['end']}. Mend the times.")
    return Entry(place, record["file"], labels, (start, end))


def _refuse_other_units(column: str) -> None:
    """A column such as start_frame would be passed over, and whole files taken for the cuts."""
    if key(column).startswith("start") and key(column) not in _SPELLINGS_OF_TIMES["start"]:
        raise UserError(f"{column} is not read. Give start and end, in seconds.")


def _tails(name: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = name.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
