"""Reading every file of a source, and listing all the bad ones at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.readers import sources
from roweisposes_cli.readers.files import NoKeypoints, blaming
from roweisposes_cli.readers.formats import FORMATS, Format, format_of
from roweisposes_cli.readers.gather import gather
from roweisposes_cli.readers.inherit import settle
from roweisposes_cli.readers.kinds import kind_of
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.pattern import Pattern
from roweisposes_cli.readers.posture import report_posture
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.video import SUFFIXES, is_video

if TYPE_CHECKING:
    from roweisposes_cli.readers.manifest import Entry, Manifest

MOST_LISTED = 100  # files in one line of a message
_Read = Callable[[Path, Options], list[Recording]]


class _File(NamedTuple):
    recordings: list[Recording]
    kind: Coordinates | None


class _Item(NamedTuple):
    """One file to read or, where each file is a frame, a series of them."""

    source: Path
    name: str  # within the source; a series that is alone in its folder goes by the folder's
    frames: dict[Path, int]  # a series' files, and their numbers


def read_sources(
    found: Mapping[Path, list[Path]], given: dict[str, Any], remembered: Mapping[str, Any]
) -> Clips:
    """found: the files of each source. They are read together, in one format."""
    files = [path for paths in found.values() for path in paths]
    ending = Pattern({**remembered, **given}.get("pattern", "")).suffix
    container = sources.usual_format(files, ending, remembered.get("format"))
    options = settle(given, remembered, container)
    form = FORMATS[
        "json" if (options.format, container) == ("mediapipe", "json") else options.format
    ]
    with each_note_once():
        try:
            clips = _Reading(found, options, form).clips(given)
        except UserError as error:
            hint = sources.format_hint(files, form)
            if "format" in options.inherited and form.module.startswith("public"):
                hint = f"\nThe model reads {options.format} files. For a CSV, give --format table."
            raise UserError(f"{error}{hint}") from error
    options.refuse_idle()
    return clips


class _Reading:
    def __init__(self, found: Mapping[Path, list[Path]], options: Options, form: Format) -> None:
        self.source, self.options, self.format = listing(found), options, form
        self.pattern = Pattern(options.pattern) if options.pattern else None
        self.manifest: Manifest | None = None
        self.entries: dict[Path, list[Entry]] = {}
        self.complaints: list[str] = []
        self.items: dict[Path, _Item] = {}
        for source, files in found.items():
            self.items |= self._items(source, self._chosen(source, files))
        uses = Counter(item.name for item in self.items.values())
        self.names = {
            path: item.name if uses[item.name] == 1 else path.as_posix()
            for path, item in self.items.items()
        }

    def clips(self, given: dict[str, Any]) -> Clips:
        files = {}
        paths = self._with_manifest(list(self.items))
        read = self._reader_for(paths)
        unrelated = {}
        for path in paths:
            frames = self.items[path].frames
            place = path.with_stem(f"{path.stem}*") if frames else path
            try:
                with blaming(next(iter(frames), path), place):
                    if (file := self._read(path, read)).recordings:
                        files[path] = file
            except UserError as error:
                self.complaints.append(str(error))
                if isinstance(error, NoKeypoints) and path.suffix.lower() in (".json", ".xlsx"):
                    unrelated[path] = str(error)
        if files and unrelated and not self.manifest:  # such as settings, or a list of subjects
            log.warning(f"Passed over {listing(unrelated)}, in which no keypoints were found.")
            self.complaints = [each for each in self.complaints if each not in unrelated.values()]
        kind = self._drop_odd_ones(files)
        self._complain(bool(files))
        recordings = [recording for file in files.values() for recording in file.recordings]
        options = self.options
        clips = gather(recordings, kind, _recorded(options, given))
        if options.gives("image_size") and kind not in ("image", "2d"):
            raise UserError(f"--image-size is for image landmarks, but these are {kind}.")
        is_open = options.gives("skeleton") and not (options.up or options.yx)
        report_posture(clips, recordings[0].convention, order_is_open=is_open)
        return clips

    def _chosen(self, source: Path, found: list[Path]) -> list[Path]:
        if not source.is_dir():
            return found
        suffix = self.pattern.suffix if self.pattern else ""
        paths = [path for path in found if path.suffix.lower() == suffix != ""]
        if suffix in SUFFIXES:
            stems = {path.with_suffix("") for path in paths}  # a converted copy is no second clip
            paths = [
                path
                for path in found
                if is_video(path)
                and (path.suffix.lower() == suffix or path.with_suffix("") not in stems)
            ]
        if not paths or "pattern" in self.options.inherited:
            paths = sources.recordings_among(found, self.format) or paths
        if not paths:
            raise UserError(f"{source} has no files like {self.format.example}.")
        self._report_left_out(source, found, paths)
        return paths

    def _report_left_out(self, source: Path, found: list[Path], read: list[Path]) -> None:
        """Name the files that another pattern or format would read."""
        stems, chosen = {path.with_suffix("") for path in read}, set(read)
        missed, readable = [], []
        for path in (path for path in found if path not in chosen):
            name = sources.relative_name(path, source)
            # A file beside a recording of the same name, such as its video, is no loss.
            if is_video(path) and path.with_suffix("") in stems:
                continue
            is_alone = self.options.gives("pattern") and path.with_suffix("") not in stems
            if is_alone and self.pattern and self.pattern.fits_but_for_ending(name):
                missed.append(name)
            elif self.format.is_detected and path.suffix.lower() != ".txt" and format_of(path):
                readable.append(name)
        if missed:
            log.warning(
                f"Left out {counted(len(missed), 'file')} with another ending than --pattern's: "
                f"{listing(missed)}."
            )
        if readable:
            log.warning(
                f"Left out {counted(len(readable), 'file')} of another kind than the rest: "
                f"{listing(readable)}. To read them too, name them as further sources."
            )

    def _items(self, source: Path, paths: list[Path]) -> dict[Path, _Item]:
        test = getattr(self.format.reader, "holds_one_frame", None)
        series = sources.series(paths, test) if test and source.is_dir() else {}
        whole_of = {path: whole for whole, frames in series.items() for path in frames}
        wholes = dict.fromkeys(whole_of.get(path, path) for path in paths)
        in_folder, items = Counter(path.parent for path in wholes), {}
        for path in wholes:
            folder = path.parent
            is_alone = path in series and in_folder[folder] == 1 and folder != source
            named = folder.with_name(folder.name + path.suffix) if is_alone else path
            items[path] = _Item(source, sources.relative_name(named, source), series.get(path, {}))
        return items

    def _with_manifest(self, paths: list[Path]) -> list[Path]:
        if not self.options.manifest:
            return paths
        from roweisposes_cli.readers.manifest import Manifest

        self.manifest = Manifest(Path(self.options.manifest), self.complaints)
        names = self.names
        self.entries = self.manifest.assign(names)
        if unlisted := [names[path] for path in paths if path not in self.entries]:
            log.warning(
                f"Left out {counted(len(unlisted), 'file')} with no row in {self.manifest.path}: "
                f"{listing(unlisted, MOST_LISTED)}."
            )
        return [path for path in paths if path in self.entries]

    def _reader_for(self, paths: list[Path]) -> _Read:
        """The format's `read`. A slow format first reads all the well-named files together."""
        reader, well_named = self.format.reader, []
        if not hasattr(reader, "read_ahead"):
            return cast(_Read, reader.read)
        for path in paths:
            with suppress(UserError), blaming(path):  # reported in its turn
                self._labels_in_name(path)
                well_named.append(path)
        return cast(_Read, reader.read_ahead(well_named))

    def _read(self, path: Path, read: _Read) -> _File:
        frames, labels = self.items[path].frames, self._labels_in_name(path)
        recordings: list[Recording] = (
            self.format.reader.read_series(frames, self.options)
            if frames
            else read(path, self.options)
        )
        if recordings and not any((np.abs(each.frames) > 0).any() for each in recordings):
            raise UserError(
                "nobody is tracked in it: in every frame, each joint is at 0, lacks a coordinate "
                "or has a score near 0. Check the export."
            )
        kinds = (kind_of(each.frames, each.convention, self.options) for each in recordings)
        kind = next(filter(None, kinds), None)
        recordings = [recording.labelled(labels) for recording in recordings]
        if self.manifest:
            recordings = self.manifest.apply(self.entries[path], recordings, self.options.untrimmed)
        for recording in recordings:
            recording.file = self.names[path].removesuffix(path.suffix)
        return _File(recordings, kind)

    def _labels_in_name(self, path: Path) -> dict[str, str]:
        if not self.pattern:
            return {}
        item, is_inherited = self.items[path], "pattern" in self.options.inherited
        # A pattern may describe a series by its folder, its name or its files.
        others = (path, *islice(item.frames, 1))
        names = [item.name, *(sources.relative_name(each, item.source) for each in others)]
        if path == item.source:
            names = ["/".join(path.parts[-1 - self.pattern.text.count("/") :])]
        for name in dict.fromkeys(names):
            with suppress(UserError) if is_inherited else nullcontext():
                if (labels := self.pattern.labels(name)) is not None:
                    return labels
        if is_inherited:
            return {}
        start = "" if path == item.source else f", which starts inside SOURCE ({item.source})"
        raise UserError(f"it does not fit --pattern {self.pattern.text}{start}. Change either.")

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
    return {
        name: value for name, value in asdict(options).items() if name in names - {*options.idle}
    }
