"""Which files of a source to read, and in which format."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from roweisposes_cli.core.artifacts import is_artifact
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import FORMATS, Format, format_of
from roweisposes_cli.video import SUFFIXES, is_video

_RAWNESS = {"json": 1, "c3d": 1, "yolo": 1, "video": 2}
_NUMBERED = re.compile(r"(.*?)[\W_]*(\d{1,15})(_keypoints|_landmarks|_pose)?", re.IGNORECASE)
# How the tables of `predict -o` and `spot -o` start.
_OUR_HEADER = re.compile(rb"clip[,\t](predicted[,\t]confidence|action[,\t]group[,\t]start)[,\t]")


def all_files(source: Path) -> list[Path]:
    """A file itself, or a folder's files in natural order, but for hidden ones and our own."""
    if not source.exists():
        raise UserError(f"{source} does not exist. Name a file or a folder of recordings.")
    if not source.is_dir():
        if not source.is_file():
            raise UserError(f"{source} is a pipe or a device. Save it as a file first.")
        return [source]
    found: list[Path] = []
    ours: list[Path] = []
    visited = set()
    for folder, folders, names in os.walk(source, followlinks=True, onerror=_refuse_folder):
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        if Path(folder) != source and _holds_results(Path(folder)):
            ours.append(Path(folder))
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for path in (Path(folder, name) for name in names if not name.startswith((".", "~$"))):
            is_ours = kind_of(path) == "overlay" if is_video(path) else is_our_table(path)
            (ours if is_ours else found).append(path)
    if ours:
        log.info(f"Passed over what roweisposes wrote: {listing(sorted(ours))}.")
    return sorted(found, key=_natural)


def recordings_among(files: list[Path], form: Format) -> list[Path]:
    """The format's files. Beside other tables, .txt files are taken for notes."""
    own = list(filter(form.fits_name, files))
    # Other files may share the ending, as a config.json beside keypoints does.
    strays = dict.fromkeys(path for path in own if form.content and not form.fits(path))
    if 0 < len(strays) < len(own):
        log.info(f"Passed over {listing(strays)}, in which no keypoints were found.")
        own = [path for path in own if path not in strays]
    notes = [path.name for path in own if path.suffix.lower() == ".txt"]
    if 0 < len(notes) < len(own):
        log.info(f"Passed over {listing(notes)}. To read .txt files, name them with --pattern.")
        return [path for path in own if path.suffix.lower() != ".txt"]
    return own


def usual_format(files: list[Path], ending: str = "", remembered: str | None = None) -> str:
    """The format of most of the files, unless a pattern's `ending` or a model asks for another.

    Poses that were exported from others outrank those: tables before JSON or C3D before videos.
    """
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


def series(
    paths: list[Path], holds_one_frame: Callable[[Path], bool]
) -> dict[Path, dict[Path, int]]:
    """Numbered files of one frame each, with their numbers, under the name of their recording."""
    groups: dict[Path, dict[Path, int]] = defaultdict(dict)
    for path in paths:
        if match := _NUMBERED.fullmatch(path.stem):
            groups[path.parent / f"{match[1] or 'frames'}{path.suffix}"][path] = int(match[2])

    def are_frames(files: Iterable[Path]) -> bool:
        for path in islice(files, 3):
            with suppress(UserError), blaming(path):  # its reader will say what is wrong with it
                return holds_one_frame(path)
        return False

    return {name: files for name, files in groups.items() if are_frames(files)}


def relative_name(path: Path, source: Path) -> str:
    return path.name if path == source else path.relative_to(source).as_posix()


def _holds_results(folder: Path) -> bool:
    summed_up = any((folder / name).is_file() for name in ("metrics.json", "sweep.json"))
    return summed_up and any(map(is_our_table, folder.glob("*.parquet")))


def is_our_table(path: Path) -> bool:
    with suppress(UserError, OSError):  # the reader will say what is wrong with it
        if path.suffix.lower() == ".parquet":
            return is_artifact(path)
        if path.suffix.lower() in (".csv", ".tsv") and path.is_file():
            with path.open("rb") as file:
                return bool(_OUR_HEADER.match(file.read(64)))
    return False


def _natural(path: Path) -> tuple[list[str], Path]:
    """Sorts s2 before s10."""
    return [
        re.sub(r"\d+", lambda run: run[0].zfill(20), part.casefold()) for part in path.parts
    ], path


def _refuse_folder(error: OSError) -> None:
    raise UserError(f"{error.filename}: {error.strerror}.")
