"""In which format and with which options to read a source, and which of its files."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import FORMATS, Format, format_named, format_of
from roweisposes_cli.readers.options import Options, as_typed, flag
from roweisposes_cli.readers.pattern import Pattern
from roweisposes_cli.video import SUFFIXES, is_video

# Files often lie beside what was exported from them, so the rawer format gives way.
_RAWNESS = {"json": 1, "c3d": 1, "yolo": 1, "video": 2}
_NOT_INHERITED = ("manifest", "skip_bad", "untrimmed", "body")


def options_in_force(
    given: dict[str, Any], remembered: Mapping[str, Any], detected: str
) -> Options:
    """Given options win. A change of format drops those that described the old one."""
    old = remembered.get("format", "table")
    # Public data sets and MediaPipe look like any table, so there the model knows better.
    keeps_format = detected == "table" and not format_named(old).is_detected
    keeps_format |= (old, detected) == ("mediapipe", "json")  # its landmarks come in either
    name = given.get("format", old if keeps_format else detected)
    if unused := [flag(option) for option in given if option not in format_named(name).options]:
        raise UserError(f"The {name} format has no use for {', '.join(unused)}. Leave that out.")
    reused = {
        option: value
        for option, value in remembered.items()
        if option not in (*given, *_NOT_INHERITED)
        and option in format_named(name).options
        and (name == old or option == "pattern")
    }
    if reused:
        log.info(f"Reading as the model's training data was read: {as_typed(reused)}")
    return Options(**reused | given | {"format": name}, inherited=frozenset(reused))


def usual_format(files: list[Path], ending: str = "", remembered: str | None = None) -> str:
    """The format of most of the files, unless a pattern's `ending` or a model asks for another."""
    found = defaultdict(list)
    for path in files:
        if name := format_of(path):
            found[name].append(path)
    if len(found) > 1 and not any(map(_has_coordinates, found.get("table", ()))):
        found.pop("table", None)  # they hold labels or notes
    if "video" in found and _public_format(files):
        del found["video"]
    if not found:  # a file that is empty or damaged still has its ending
        named = (name for name in ("table", "json") if any(map(FORMATS[name].fits_name, files)))
        return next(named, "table")

    def rank(name: str) -> tuple[bool, bool, int, int]:
        endings = [path.suffix.lower() for path in found[name]]
        is_wanted = name == "video" and (remembered == "video" or ending in SUFFIXES)
        count = len(endings) - endings.count(".txt")
        return ending not in endings, not is_wanted, _RAWNESS.get(name, 0), -count

    return min((name for name in FORMATS if name in found), key=rank)


def _has_coordinates(path: Path) -> bool:
    with suppress(UserError), blaming(path):
        return bool(FORMATS["table"].reader.has_coordinates(path))
    return False


def _public_format(files: list[Path]) -> str | None:
    public = (name for name, form in FORMATS.items() if form.module.startswith("public"))
    return next((name for name in public if any(map(FORMATS[name].fits, files[:100]))), None)


def format_hint(files: list[Path], tried: Format) -> str:
    """A sentence that names another format whose files these seem to be, if there is one."""
    if tried.module != "formats.table" and any(map(tried.fits, files[:100])):
        return ""
    name = _public_format(files) or usual_format(files)
    is_news = name != "table" and FORMATS[name] is not tried
    return f" The files suggest --format {name}." if is_news else ""


def files_to_read(source: Path, found: list[Path], form: Format, options: Options) -> list[Path]:
    """A folder's files with the pattern's ending, or else those of the format."""
    pattern = Pattern(options.pattern or "")
    paths = [path for path in found if path.suffix.lower() == pattern.suffix != ""]
    stems = {path.with_suffix("") for path in paths}
    if pattern.suffix in SUFFIXES:  # any video will do, but a converted copy is no second clip
        is_new = {path: path.with_suffix("") not in stems for path in filter(is_video, found)}
        paths = [path for path in is_new if is_new[path] or path.suffix.lower() == pattern.suffix]
    if not paths or "pattern" in options.inherited:
        paths = _recordings_among(found, form) or paths
    if not paths:
        raise UserError(f"{source} has no files like {form.example}.")

    # A file beside a recording of the same name, such as its video, is no loss.
    stems, chosen = {path.with_suffix("") for path in paths}, set(paths)
    left_out = defaultdict(list)
    for path in (path for path in found if path not in chosen):
        name, is_alone = path.relative_to(source).as_posix(), path.with_suffix("") not in stems
        if is_alone and options.gives("pattern") and pattern.fits_but_for_ending(name):
            left_out["with another ending than --pattern's"].append(name)
        elif (is_alone or not is_video(path)) and _is_other_kind(path, form):
            left_out["of another kind than the rest"].append(name)
    for why, names in left_out.items():
        log.warning(
            f"Left out {counted(len(names), 'file')} {why}: {listing(names)}. To read them too, "
            "name them as further sources."
        )
    return paths


def _is_other_kind(path: Path, form: Format) -> bool:
    return form.is_detected and path.suffix.lower() != ".txt" and bool(format_of(path))


def _recordings_among(files: list[Path], form: Format) -> list[Path]:
    """The format's files, without the notes, settings and lists that share their endings."""
    own = list(filter(form.fits_name, files))
    notes = [path.name for path in own if path.suffix.lower() == ".txt"]
    if 0 < len(notes) < len(own):
        log.info(f"Passed over {listing(notes)}. To read .txt files, name them with --pattern.")
        own = [path for path in own if path.suffix.lower() != ".txt"]
    is_mixed = any(path.suffix.lower() != ".xlsx" for path in own)
    holds = {
        path: _has_coordinates(path)
        if is_mixed and path.suffix.lower() == ".xlsx"
        else form.fits(path)
        for path in own
    }
    if any(holds.values()) and (strays := [path for path in own if not holds[path]]):
        log.info(f"Passed over {listing(strays)}, in which no keypoints were found.")
        return list(filter(holds.__getitem__, own))
    return own
