"""The files of a source, without what roweisposes wrote there."""

import os
import re
from contextlib import suppress
from pathlib import Path

from roweisposes_cli.core.artifacts import is_artifact
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.video import is_video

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
