"""Labels from file names, by a pattern such as {action}/{subject}_{trial}.csv."""

import re
from pathlib import PurePosixPath

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.readers.sheets.cells import label
from roweisposes_cli.video import SUFFIXES, is_video

FIELDS = ("action", "subject", "trial", "count")
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "{}": "[^/]*"}


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = label(text).replace("\\", "/").removeprefix("./")
        self._parts = re.split(r"(\{[^{}]*\}|\*\*/|\*)", self.text)
        for part in self._parts[1::2]:
            if part not in _WILDCARDS and part[1:-1] not in FIELDS:
                raise UserError(
                    f"--pattern has the unknown field {part}. {suggestion(part[1:-1], FIELDS)} "
                    "Write * for a part that does not matter."
                )
        self.suffix = PurePosixPath("name" + self._parts[-1].rpartition("/")[2]).suffix.lower()

    def labels(self, name: str) -> dict[str, str] | None:
        """The fields of a relative path, or None if it does not match."""
        # Phones differ in their endings, so one video ending stands for them all.
        if not self.suffix or (is_video(name) and self.suffix in SUFFIXES):
            name = name.removesuffix(PurePosixPath(name).suffix) + self.suffix
        name = label(name)
        # A trial is a number if it can be, which settles anna_lee_2.
        for trial in (r"\d+", "[^/]+"):
            short, long = (re.fullmatch(self._regex(trial, lazy), name, re.I) for lazy in ("?", ""))
            if short and long:
                if short.groupdict() != long.groupdict():
                    ways = (", ".join(map(" ".join, m.groupdict().items())) for m in (short, long))
                    raise UserError(
                        f"--pattern fits the name in two ways ({' or '.join(ways)}). "
                        "Rename the file, or label the files with --manifest."
                    )
                return {field: value.strip() for field, value in short.groupdict().items()}
        return None

    def fits_but_for_ending(self, name: str) -> bool:
        renamed = label(name.removesuffix(PurePosixPath(name).suffix) + self.suffix)
        return bool(self.suffix and re.fullmatch(self._regex("[^/]+", ""), renamed, re.I))

    def _regex(self, trial: str, lazy: str) -> str:
        pieces = []
        for place, part in enumerate(self._parts):
            field = part[1:-1]
            if place % 2 == 0:
                pieces.append(re.escape(part))
            elif part in _WILDCARDS:
                pieces.append(_WILDCARDS[part])
            elif part in self._parts[:place]:
                pieces.append(f"(?P={field})")
            else:
                text = {"trial": trial, "count": r"[1-9]\d*"}.get(field, "[^/]+")
                zeros = "0*" if field == "count" else ""
                pieces.append(f"{zeros}(?P<{field}>{text}{lazy})")
        return "".join(pieces)
