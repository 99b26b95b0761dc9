"""Which files of a source to read, and in which format."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from roweisposes_cli.core.artifacts import is_artifact
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import FORMATS, format_of
from roweisposes_cli.video import SUFFIXES, is_video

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


def recordings_among(files: list[Path], format_name: str) -> list[Path]:
    """The format's files. Beside other tables, .txt files are taken for notes."""
    own = [path for path in files if FORMATS[format_name].fits_name(path)]
    # Other files may share the ending, as a config.json beside keypoints does.
    if FORMATS[format_name].content:
        strays = dict.fromkeys(path for path in own if not FORMATS[format_name].fits(path))
        if strays and len(strays) < len(own):
            log.info(f"Passed over what does not look like {format_name} data: {listing(strays)}.")
            own = [path for path in own if path not in strays]
    notes = [path.name for path in own if path.suffix.lower() == ".txt"]
    if 0 < len(notes) < len(own):
        log.info(f"Passed over {listing(notes)}. To read .txt files, name them with --pattern.")
        return [path for path in own if path.suffix.lower() != ".txt"]
    return own


def format_by_extension(files: list[Path]) -> str:
    """The format of most of the files. Notes in .txt files do not count beside others.

    Videos count only where no file holds poses, as those were most likely made from them.
    """
    if any(map(is_video, files)):
        files = _no_videos(files)
        if not any(map(_holds_poses, files)):
            return "video"
    counts = Counter(
        filter(None, (format_of(path) for path in files if path.suffix.lower() != ".txt"))
    )
    if not counts and files:  # a file that is empty or damaged still has its ending
        named = (name for name in FORMATS if FORMATS[name].is_detected)
        by_name = next((name for name in named if FORMATS[name].fits_name(files[0])), "table")
        return format_of(files[0]) or by_name
    return max(FORMATS, key=counts.__getitem__)


def format_wanted(files: list[Path], ending: str, remembered: str | None) -> str:
    """Like `format_by_extension`, but a pattern's `ending`, or else a model, can ask for videos."""
    if named := [path for path in files if path.suffix.lower() == ending != ""]:
        return "video" if is_video(named[0]) else format_by_extension(_no_videos(files))
    is_asked_for = remembered == "video" or ending in SUFFIXES
    return "video" if is_asked_for and any(map(is_video, files)) else format_by_extension(files)


def _no_videos(files: list[Path]) -> list[Path]:
    return [path for path in files if not is_video(path)]


def _holds_poses(path: Path) -> bool:
    """Whether a file is in a format of ours, and no table of something else, such as labels."""
    fitting = {form.module for form in FORMATS.values() if form.fits(path)}
    if fitting != {"formats.table"}:
        return bool(fitting)
    with suppress(UserError), blaming(path):
        return bool(FORMATS["table"].reader.has_coordinates(path))
    return False


def format_hint(files: list[Path], tried: str) -> str:
    """A sentence that names another format whose files these seem to be, if there is one."""
    files = files if format_by_extension(files) == "video" else _no_videos(files)
    particular = [name for name in FORMATS if FORMATS[name].module != "formats.table"]
    fitting = [name for name in particular if any(FORMATS[name].fits(path) for path in files[:100])]
    return f" The files suggest --format {fitting[0]}." if fitting and tried not in fitting else ""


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
