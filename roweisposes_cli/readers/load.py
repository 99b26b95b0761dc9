"""Reading every file of a source, and listing all the bad ones at once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.readers.choice import (
    files_to_read,
    format_hint,
    options_in_force,
    usual_format,
)
from roweisposes_cli.readers.formats import FORMATS, Format
from roweisposes_cli.readers.gather import gather, odd_joints
from roweisposes_cli.readers.items import Item, items_of
from roweisposes_cli.readers.kinds import kind_of
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.pattern import Pattern
from roweisposes_cli.readers.people import is_seen
from roweisposes_cli.readers.posture import report_posture, starting_axis
from roweisposes_cli.readers.recording import Recording

MOST_LISTED = 100  # files in one line of a message


class _File(NamedTuple):
    recordings: list[Recording]
    kind: Coordinates | None


@each_note_once()
def read_sources(
    found: Mapping[Path, list[Path]], given: dict[str, Any], remembered: Mapping[str, Any]
) -> Clips:
    """found: the files of each source. They are read together, in one format."""
    paths = [path for files in found.values() for path in files]
    ending = Pattern({**remembered, **given}.get("pattern", "")).suffix
    usual = usual_format(paths, ending, remembered.get("format"))
    options = options_in_force(given, remembered, usual)
    form = FORMATS["json" if (options.format, usual) == ("mediapipe", "json") else options.format]
    complaints: list[str] = []
    try:
        files = _read_all(_items(found, form, options), form, options, complaints)
        kind = _drop_odd_ones(files, complaints) if files else "metric"
        _complain(complaints, listing(found), any_good=bool(files), skip=options.skip_bad)
    except UserError as error:
        hint = format_hint(paths, form)
        if "format" in options.inherited and form.module.startswith("public"):
            hint = f"\nThe model reads {options.format} files. For a CSV, give --format table."
        raise UserError(f"{error}{hint}") from error
    if options.gives("image_size") and kind not in ("image", "2d"):
        raise UserError(f"--image-size is for image landmarks, but these are {kind}.")

    recordings = [recording for file in files.values() for recording in file.recordings]
    names = {*given, *options.inherited, *(["format"] if options.format != "table" else [])}
    to_remember = names - set(options.idle)
    reading = {name: value for name, value in asdict(options).items() if name in to_remember}
    clips = gather(recordings, kind, reading)
    may_be_yx = options.gives("skeleton") and not (options.up or options.yx)
    if "up" in form.options:
        report_posture(clips, recordings[0].convention, may_be_yx=may_be_yx)
    elif starting_axis(clips) != "y":
        log.warning("The people do not start upright. If the camera was turned, rotate the video.")
    options.refuse_idle()
    return clips


def _items(found: Mapping[Path, list[Path]], form: Format, options: Options) -> list[Item]:
    items: dict[Path, Item] = {}
    for source, files in found.items():
        if source.is_dir():
            chosen = files_to_read(source, files, form, options)
            items |= {item.path: item for item in items_of(source, chosen, form)}
        else:
            items |= {path: Item(path, source, path.name, {}) for path in files}
    return list(items.values())


def _read_all(
    items: list[Item], form: Format, options: Options, complaints: list[str]
) -> dict[Path, _File]:
    uses = Counter(item.name for item in items)  # sources may have files of the same name
    names = {
        each.path: each.name if uses[each.name] == 1 else each.path.as_posix() for each in items
    }
    if options.manifest:
        from roweisposes_cli.readers.manifest import Manifest

        picked = all(item.path == item.source for item in items)
        manifest = Manifest(Path(options.manifest), names, complaints, picked=picked)
        items = [item for item in items if item.path in manifest.rows_of]

    pattern, labels = Pattern(options.pattern or ""), dict[Path, dict[str, str]]()
    for item in items:
        with _complaining(complaints), item.blaming():
            labels[item.path] = _labels_in_name(item, pattern, options)
    # A slow format reads all its files together.
    read_ahead = getattr(form.reader, "read_ahead", None)
    read = read_ahead(list(labels)) if read_ahead else form.reader.read

    files = {}
    for item in (item for item in items if item.path in labels):
        with _complaining(complaints), item.blaming():
            if item.series:
                recordings = form.reader.read_series(item.series, options)
            else:
                recordings = read(item.path, options)
            if recordings and not any(is_seen(each.frames).any() for each in recordings):
                raise UserError(
                    "nobody is tracked in it: in every frame, each joint is at 0, lacks a "
                    "coordinate or has a score near 0. Check the export."
                )
            if options.skip_bad:
                recordings = list(_with_someone(recordings, item.path, complaints))
            kinds = (kind_of(each.frames, each.convention, options) for each in recordings)
            kind = next(filter(None, kinds), None)
            recordings = [recording.labelled(labels[item.path]) for recording in recordings]
            if options.manifest:
                recordings = manifest.apply(item.path, recordings, options.untrimmed)
            for recording in recordings:
                recording.file = names[item.path].removesuffix(item.path.suffix)
            if recordings:
                files[item.path] = _File(recordings, kind)
    return files


def _with_someone(
    recordings: list[Recording], path: Path, complaints: list[str]
) -> Iterator[Recording]:
    for number, recording in enumerate(recordings, 1):
        if is_seen(recording.frames).any():
            yield recording
        else:
            complaints.append(f"{path}, clip {recording.name or number}: nobody is tracked in it.")


@contextmanager
def _complaining(complaints: list[str]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        complaints.append(str(error))


def _labels_in_name(item: Item, pattern: Pattern, options: Options) -> dict[str, str]:
    if "pattern" in options.inherited:  # new recordings need not be named like the training data
        with suppress(UserError):
            return item.labels(pattern)
    return item.labels(pattern) if options.gives("pattern") else {}


def _drop_odd_ones(files: dict[Path, _File], complaints: list[str]) -> Coordinates:
    """Keep the files with the commonest joints and kind of coordinates, and return that kind."""
    conventions = {path: file.recordings[0].convention for path, file in files.items()}
    keys = {path: frozenset(map(key, each.joints)) for path, each in conventions.items()}
    usual = Counter(keys.values()).most_common(1)[0][0]
    model = next(path for path in files if keys[path] == usual)
    kinds = Counter(file.kind for file in files.values() if file.kind)
    kind = max(kinds, key=kinds.__getitem__, default=conventions[model].coordinates)
    for path, file in list(files.items()):
        if keys[path] != usual:
            odd = odd_joints(conventions[model].joints, conventions[path].joints)
            cause = f"its joints differ from those of {model} in {listing(odd)}"
        elif file.kind not in (kind, None):
            cause = f"its coordinates are {file.kind}, but most files' are {kind}"
        else:
            continue
        complaints.append(f"{path}: {cause}. Export all the files the same way.")
        del files[path]
    return kind


def _complain(complaints: list[str], source: str, *, any_good: bool, skip: bool) -> None:
    """One line for each cause, so that a fault of every file is told once."""
    if not any_good and len(complaints) < 2:
        raise UserError(complaints[0] if complaints else f"{source} holds no usable recording.")
    places = defaultdict(list)
    for place, _, cause in (complaint.partition(": ") for complaint in complaints):
        places[cause].append(place)
    most = MOST_LISTED if any_good else 5
    lines = (f"\n  {listing(where, most)}: {cause}" for cause, where in places.items())
    found = f"{counted(len(complaints), 'problem')}:{''.join(lines)}"
    if not any_good:
        raise UserError(f"Nothing in {source} could be read. There are {found}")
    if complaints and not skip:
        raise UserError(f"Found {found}\nMend them, or leave them out with --skip-bad.")
    if complaints:
        log.warning(f"Skipped {found}")
