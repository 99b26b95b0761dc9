"""Labels, and cuts by time, from a table with one row for each clip or span."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.recording import OWN_FIELDS, Recording
from roweisposes_cli.readers.sheets.cells import as_label, label
from roweisposes_cli.readers.sheets.clock import stamp
from roweisposes_cli.readers.sheets.columns import LABELS
from roweisposes_cli.readers.sheets.opening import read_records

_TIMES = {"start": ("start", "begin", "from", "onset"), "end": ("end", "stop", "to", "offset")}
_SPELLINGS = {
    "file": ("file", "filename", "path", "filepath"),
    **{name: LABELS[name] for name in OWN_FIELDS},
    **{
        name: [word + end for word in words for end in ("", "s", "sec", "seconds", "time", "times")]
        for name, words in _TIMES.items()
    },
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
    """A faulty row is left out, and told of in `complaints`."""

    def __init__(
        self, path: Path, names: dict[Path, str], complaints: list[str], *, picked: bool
    ) -> None:
        """names: the source's files, with their names within it.

        picked: whether they were named one by one, so that rows of other files are no fault.
        """
        self.path, self.complaints, self._picked = path, complaints, picked
        with blaming(path):
            sheet, records = read_records(path, _SPELLINGS, ["file"])
            for column in sheet.header:
                _refuse_other_units(column)
            labels: dict[str, list[str]] = {}
            for name in next(iter(records.values()), {}):
                if name != "file" and name not in _TIMES:
                    labels |= as_label(name, [record[name] for record in records.values()])
            has_times = any(row[name] for row in records.values() for name in _TIMES)
            if not (has_times or any(map(any, labels.values()))):
                raise UserError("no row has a label. Fill in the columns subject and action.")
        entries = []
        for index, (row, record) in enumerate(records.items()):
            own = {name: cells[index] for name, cells in labels.items() if cells[index]}
            place = partial(sheet.place, row)
            with self._row(place):
                entries.append(_entry(record, own, place, sheet.decimal))
        self.rows_of = self._assign(entries, names)
        if unlisted := [name for file, name in names.items() if file not in self.rows_of]:
            log.warning(
                f"Left out {counted(len(unlisted), 'file')} with no row in {path}: "
                f"{listing(unlisted, 100)}."
            )

    def _assign(self, entries: list[Entry], names: dict[Path, str]) -> dict[Path, list[Entry]]:
        """Each file's rows.

        A row may leave out the extension or leading folders, or add some, if one file fits best.
        """
        exact = {label(name): [path] for path, name in names.items()}
        loose = defaultdict(list)
        for path in names:
            whole = label(path.absolute().as_posix()).casefold()
            ending, name = path.suffix.casefold(), label(names[path]).casefold()
            # A folder of frames goes by the folder's name, which its path does not end in.
            ways = (whole, whole.removesuffix(ending), name.removesuffix(ending))
            for tail in {tail for way in ways for tail in _tails(way)}:
                loose[tail].append(path)
        relative = {name.casefold(): paths for name, paths in exact.items()}

        assigned = defaultdict(list)
        for entry in entries:
            typed = PurePosixPath(entry.file.replace("\\", "/")).as_posix()
            longer = (relative.get(tail) for tail in _tails(typed.casefold()))
            outside = typed.startswith(("/", "../")) or typed[1:3] == ":/"
            paths = exact.get(typed) or loose.get(typed.casefold())
            paths = paths or (next(filter(None, longer), None) if outside else None)
            if self._picked and not paths:
                continue
            with self._row(entry.place):
                if not paths or len(paths) > 1:
                    cause = f"may be {listing(paths)}" if paths else "is not among the recordings"
                    raise UserError(f"{entry.file} {cause}.")
                assigned[paths[0]].append(entry)
        return assigned

    def apply(self, file: Path, recordings: list[Recording], untrimmed: bool) -> list[Recording]:
        """One file's recordings, labelled, and cut or marked with spans."""
        entries = self.rows_of[file]
        first = entries[0]
        if len(entries) == 1 and not first.times:
            return [recording.labelled(first.labels) for recording in recordings]
        if len(recordings) > 1:
            raise UserError(
                f"{self.path}, {first.place()}, cuts it, but its columns make "
                f"{len(recordings)} clips."
            )
        recording, cuts = recordings[0], []
        for entry in entries:
            with self._row(entry.place):
                if untrimmed and entry.labels.get("subject") != first.labels.get("subject"):
                    raise UserError(f"it names a second subject, but {entry.file} has one.")
                cuts.append((entry.labels, _frames(entry, recording.times)))
        if not untrimmed or not cuts:
            return [_cut(recording, frames).labelled(labels) for labels, frames in cuts]
        spans = [
            (labels["action"], recording.times[frames.start], recording.times[frames.stop - 1])
            for labels, frames in cuts
            if "action" in labels
        ]
        shared = {
            name: text
            for name, text in first.labels.items()
            if name in OWN_FIELDS
            or (name != "count" and all(labels.get(name, text) == text for labels, _ in cuts))
        }
        if all("count" in labels for labels, _ in cuts):
            shared["count"] = str(sum(int(labels["count"] or 0) for labels, _ in cuts) or "")
        return [replace(recording.labelled(shared), action="", spans=spans or recording.spans)]

    @contextmanager
    def _row(self, place: partial[str]) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.complaints.append(f"{self.path}, {place()}: {error}")


def _cut(recording: Recording, frames: slice) -> Recording:
    """A part of a recording, to which the count of the whole does not apply."""
    labels = {name: text for name, text in recording.labels.items() if name != "count"}
    part = f"{recording.times[frames.start]:.2f}s"
    return replace(recording.take(frames), name="", part=part, labels=labels)


def _frames(entry: Entry, times: Floats) -> slice:
    if not entry.times:
        raise UserError(f"{entry.file} has several rows, so each needs start and end.")
    start, end = entry.times
    first, stop = times.searchsorted([start - ROUNDING, end + ROUNDING])
    if first == stop or end > times[-1] + OVERRUN:
        raise UserError(
            f"the times miss the frames of {entry.file}, which run from 0 to {times[-1]:.2f} s. "
            "Count seconds from the first frame, and check --fps."
        )
    return slice(first, stop)


def _entry(
    record: dict[str, str], labels: dict[str, str], place: partial[str], decimal: str
) -> Entry:
    if not record["file"]:
        raise UserError("the file cell is empty. Name the file in every row.")
    if not (record["start"] or record["end"]):
        return Entry(place, record["file"], labels, None)
    start, end = (stamp(record[name], name, decimal) for name in ("start", "end"))
    if not 0 <= start < end:
        raise UserError(f"it runs from {record['start']} to {record['end']}. Mend the times.")
    return Entry(place, record["file"], labels, (start, end))


def _refuse_other_units(column: str) -> None:
    """A column such as start_frame would be passed over, and whole files taken for the cuts."""
    if key(column).startswith("start") and key(column) not in _SPELLINGS["start"]:
        raise UserError(f"{column} is not read. Give start and end, in seconds.")


def _tails(name: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = name.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
