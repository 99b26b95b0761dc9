"""Which files of a source to read, and in which format."""

import os
import re
from contextlib import suppress
from pathlib import Path

from roweisposes_cli.core.artifacts import is_artifact
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.readers.formats import FORMATS

_BY_EXTENSION = ("table", "bvh", "trc", "ntu", "npy")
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
            (ours if is_our_table(path) else found).append(path)
    if ours:
        log.info(f"Passed over what roweisposes wrote: {listing(sorted(ours))}.")
    return sorted(found, key=_natural)


def belongs(path: Path, format_name: str) -> bool:
    return bool(re.fullmatch(FORMATS[format_name].files, path.name, re.IGNORECASE))


def recordings_among(files: list[Path], format_name: str) -> list[Path]:
    """The format's files. Beside other tables, .txt files are taken for notes."""
    own = [path for path in files if belongs(path, format_name)]
    notes = [path.name for path in own if path.suffix.lower() == ".txt"]
    if 0 < len(notes) < len(own):
        log.info(f"Passed over {listing(notes)}. To read .txt files, name them with --pattern.")
        return [path for path in own if path.suffix.lower() != ".txt"]
    return own


def format_by_extension(files: list[Path]) -> str:
    """The format that most of the files' extensions name. Notes in .txt files do not count."""
    files = [path for path in files if path.suffix.lower() != ".txt"]
    counts = {name: sum(belongs(path, name) for path in files) for name in _BY_EXTENSION}
    return max(counts, key=counts.__getitem__)


def format_hint(files: list[Path], tried: str) -> str:
    """A sentence that names another format whose files these seem to be, if there is one."""
    particular = [name for name in FORMATS if FORMATS[name].module != "formats.table"]
    fitting = [name for name in particular if any(belongs(path, name) for path in files[:100])]
    return f" The names suggest --format {fitting[0]}." if fitting and tried not in fitting else ""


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
