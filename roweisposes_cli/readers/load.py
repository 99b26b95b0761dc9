"""Reading every file of a source, and listing all the bad ones at once."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.readers import sources
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import FORMATS
from roweisposes_cli.readers.gather import gather
from roweisposes_cli.readers.inherit import settle
from roweisposes_cli.readers.kinds import kind_of
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.pattern import Pattern
from roweisposes_cli.readers.posture import report_posture
from roweisposes_cli.readers.recording import Recording

if TYPE_CHECKING:
    from roweisposes_cli.readers.manifest import Entry, Manifest

MOST_LISTED = 100  # files in one line of a message


class _File(NamedTuple):
    recordings: list[Recording]
    kind: Coordinates | None


def read_source(source: Path, given: dict[str, Any], remembered: Mapping[str, Any]) -> Clips:
    found = sources.all_files(source)
    if manifest := given.get("manifest"):
        found = [path for path in found if path.resolve() != Path(manifest).resolve()]
    options = settle(given, remembered, sources.format_by_extension(found))
    with each_note_once():
        try:
            return _Reading(source, options).clips(found, _recorded(options, given))
        except UserError as error:
            hint = sources.format_hint(found, options.format)
            if "format" in options.inherited and FORMATS[options.format].module != "formats.table":
                hint = f"\nThe model reads {options.format} files. For a CSV, give --format table."
            raise UserError(f"{error}{hint}") from error


class _Reading:
    def __init__(self, source: Path, options: Options) -> None:
        self.source, self.options = source, options
        self.pattern = Pattern(options.pattern) if options.pattern else None
        self.manifest: Manifest | None = None
        self.entries: dict[Path, list[Entry]] = {}
        self.complaints: list[str] = []

    def clips(self, found: list[Path], reading: dict[str, Any]) -> Clips:
        files = {}
        for path in self._with_manifest(self._chosen(found)):
            try:
                with blaming(path):
                    file = self._read(path)
            except UserError as error:
                self.complaints.append(str(error))
            else:
                if file.recordings:
                    files[path] = file
        kind = self._drop_odd_ones(files)
        self._complain(bool(files))
        recordings = [recording for file in files.values() for recording in file.recordings]
        clips = gather(recordings, kind, reading)
        if self.options.gives("image_size") and kind not in ("image", "2d"):
            raise UserError(f"--image-size is for image landmarks, but these are {kind}.")
        report_posture(clips, recordings[0].convention)
        return clips

    def _chosen(self, found: list[Path]) -> list[Path]:
        if not self.source.is_dir():
            return found
        suffix = self.pattern.suffix if self.pattern else ""
        paths = [path for path in found if path.suffix.lower() == suffix != ""]
        if not paths or "pattern" in self.options.inherited:
            paths = sources.recordings_among(found, self.options.format) or paths
        if not paths:
            raise UserError(
                f"{self.source} has no files like {FORMATS[self.options.format].example}."
            )
        if self.pattern and self.options.gives("pattern"):
            self._report_other_endings(self.pattern, found, paths)
        return paths

    def _report_other_endings(self, pattern: Pattern, found: list[Path], read: list[Path]) -> None:
        """A file beside a recording of the same name, such as its video, is no loss."""
        stems = {path.with_suffix("") for path in read}
        others = (path for path in found if path.with_suffix("") not in stems)
        names = (sources.relative_name(path, self.source) for path in others)
        if missed := [name for name in names if pattern.fits_but_for_ending(name)]:
            log.warning(
                f"Left out {counted(len(missed), 'file')} with another ending than --pattern's: "
                f"{listing(missed)}."
            )

    def _with_manifest(self, paths: list[Path]) -> list[Path]:
        if not self.options.manifest:
            return paths
        from roweisposes_cli.readers.manifest import Manifest

        self.manifest = Manifest(Path(self.options.manifest), self.complaints)
        names = {path: sources.relative_name(path, self.source) for path in paths}
        self.entries = self.manifest.assign(names)
        if unlisted := [names[path] for path in paths if path not in self.entries]:
            log.warning(
                f"Left out {counted(len(unlisted), 'file')} with no row in {self.manifest.path}: "
                f"{listing(unlisted, MOST_LISTED)}."
            )
        return [path for path in paths if path in self.entries]

    def _read(self, path: Path) -> _File:
        name = sources.relative_name(path, self.source)
        labels = self._labels_in_name(path, name)
        recordings = FORMATS[self.options.format].read(path, self.options)
        if recordings and not any((np.abs(each.frames) > 0).any() for each in recordings):
            raise UserError(
                "nobody is tracked in it: every joint is at 0 or lacks a coordinate in every "
                "frame. Check the export."
            )
        kinds = (kind_of(each.frames, each.convention, self.options) for each in recordings)
        kind = next(filter(None, kinds), None)
        recordings = [recording.labelled(labels) for recording in recordings]
        if self.manifest:
            recordings = self.manifest.apply(self.entries[path], recordings, self.options.untrimmed)
        for recording in recordings:
            recording.file = name.removesuffix(path.suffix)
        return _File(recordings, kind)

    def _labels_in_name(self, path: Path, name: str) -> dict[str, str]:
        if not self.pattern:
            return {}
        if path == self.source:
            name = "/".join(path.parts[-1 - self.pattern.text.count("/") :])
        if "pattern" in self.options.inherited:
            with suppress(UserError):
                return self.pattern.labels(name) or {}
            return {}
        if (labels := self.pattern.labels(name)) is None:
            start = "" if path == self.source else f", which starts inside SOURCE ({self.source})"
            raise UserError(f"it does not fit --pattern {self.pattern.text}{start}. Change either.")
        return labels

    def _drop_odd_ones(self, files: dict[Path, _File]) -> Coordinates:
        """Keep the files with the commonest joints and kind of coordinates, and return that."""
        if not files:
            return "metric"
        joints = {path: file.recordings[0].convention.joints for path, file in files.items()}
        keys = {names: frozenset(map(key, names)) for names in set(joints.values())}
        usual = Counter(keys[names] for names in joints.values()).most_common(1)[0][0]
        model = next(path for path in files if keys[joints[path]] == usual)
        kinds = Counter(file.kind for file in files.values() if file.kind)
        kind = max(
            kinds, key=kinds.__getitem__, default=files[model].recordings[0].convention.coordinates
        )
        for path, file in list(files.items()):
            if differing := keys[joints[path]] ^ usual:
                odd = [name for name in (*joints[model], *joints[path]) if key(name) in differing]
                cause = f"its joints differ from those of {model} in {listing(odd)}"
            elif file.kind not in (kind, None):
                cause = f"its coordinates are {file.kind}, but most files' are {kind}"
            else:
                continue
            self.complaints.append(f"{path}: {cause}. Export all the files the same way.")
            del files[path]
        return kind

    def _complain(self, any_good: bool) -> None:
        if not self.complaints:
            if not any_good:
                raise UserError(f"{self.source} holds no usable recording.")
            return
        if not any_good and len(self.complaints) == 1:
            raise UserError(self.complaints[0])
        listed = _by_cause(self.complaints, most=MOST_LISTED if any_good else 5)
        found = f"{counted(len(self.complaints), 'problem')}:\n{listed}"
        if not any_good:
            raise UserError(f"Nothing in {self.source} could be read. There are {found}")
        if not self.options.skip_bad:
            raise UserError(f"Found {found}\nMend them, or leave them out with --skip-bad.")
        log.warning(f"Skipped {found}")


def _by_cause(complaints: list[str], most: int) -> str:
    """One line for each cause, so that a fault of every file is told once."""
    places = defaultdict(list)
    for complaint in complaints:
        place, _, cause = complaint.partition(": ")
        places[cause].append(place)
    return "\n".join(f"  {listing(where, most)}: {cause}" for cause, where in places.items())


def _recorded(options: Options, given: dict[str, Any]) -> dict[str, Any]:
    """The options to remember: those given or inherited, and a format told by the extension."""
    names = {*given, *options.inherited, *(["format"] if options.format != "table" else [])}
    return {name: value for name, value in asdict(options).items() if name in names}
