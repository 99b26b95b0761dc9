"""The units of a source, with their names: a file, or a series of files of one frame each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import Format
from roweisposes_cli.readers.pattern import Pattern

_NUMBERED = re.compile(r"(.*?)[\W_]*(\d{1,15})(_keypoints|_landmarks|_pose)?", re.IGNORECASE)


class Item(NamedTuple):
    path: Path  # for a series, that of its files without their numbers
    source: Path
    name: str  # within the source; a series that is alone in its folder goes by the folder's
    series: dict[Path, int]  # its files and their frame numbers, if it is one

    def blaming(self) -> AbstractContextManager[None]:
        shown = self.path.with_stem(f"{self.path.stem}*") if self.series else self.path
        return blaming(next(iter(self.series), self.path), shown)

    def labels(self, pattern: Pattern) -> dict[str, str]:
        """A pattern may describe a series by its folder, its name or its files."""
        if self.path == self.source:
            names, start = ["/".join(self.path.parts[-1 - pattern.text.count("/") :])], ""
        else:
            paths = (self.path, *islice(self.series, 1))
            names = [self.name, *(path.relative_to(self.source).as_posix() for path in paths)]
            start = f", which starts inside SOURCE ({self.source})"
        for name in dict.fromkeys(names):
            if (labels := pattern.labels(name)) is not None:
                return labels
        raise UserError(f"it does not fit --pattern {pattern.text}{start}. Change either.")


def items_of(source: Path, paths: list[Path], form: Format) -> list[Item]:
    """paths: the files to read in the folder `source`."""
    holds_one_frame = getattr(form.reader, "holds_one_frame", None)
    series = _series(paths, holds_one_frame) if holds_one_frame else {}
    whole_of = {path: whole for whole, files in series.items() for path in files}
    wholes = dict.fromkeys(whole_of.get(path, path) for path in paths)
    in_folder, items = Counter(path.parent for path in wholes), []
    for path in wholes:
        folder = path.parent
        is_alone = path in series and in_folder[folder] == 1 and folder != source
        named = folder.with_name(folder.name + path.suffix) if is_alone else path
        items.append(Item(path, source, named.relative_to(source).as_posix(), series.get(path, {})))
    return items


def _series(
    paths: list[Path], holds_one_frame: Callable[[Path], bool]
) -> dict[Path, dict[Path, int]]:
    """Numbered files of one frame each, with their numbers, under the name of their recording."""
    groups: dict[Path, dict[Path, int]] = defaultdict(dict)
    for path in paths:
        if match := _NUMBERED.fullmatch(path.stem):
            groups[path.parent / f"{match[1] or 'frames'}{path.suffix}"][path] = int(match[2])

    def are_frames(files: dict[Path, int]) -> bool:
        for path in islice(files, 3):
            with suppress(UserError), blaming(path):  # its reader will say what is wrong with it
                return holds_one_frame(path)
        return False

    return {name: files for name, files in groups.items() if are_frames(files)}
