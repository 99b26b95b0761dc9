"""The CSV that OptiTrack's Motive exports."""

from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.files import filled_lines, lines
from roweisposes_cli.readers.markers import marker_rows, of_markers
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.readers.sheets.sheet import split, split_header

MOST_HEADER_LINES = 10
_KINDS = ("bone", "marker", "bonemarker", "rigidbody")  # the first that a file has is read


def read(path: Path, options: Options) -> list[Recording]:
    """Settings on one line; each column's kind, name, ..., quantity and axis on one line each."""
    delimiter, settings = split_header(next(lines(path), "")) or (",", [])
    cells_of = partial(split, delimiter=delimiter)
    filled = filled_lines(path)
    header = []
    for _, line in islice(filled, 1, MOST_HEADER_LINES):
        header.append(cells_of(line))
        if key(header[-1][0]) == "frame":
            break
    if len(header) < 4 or key(header[-1][0]) != "frame":
        raise UserError("it lacks the header lines that name its columns. Export it with them.")
    stated = dict(zip(settings[::2], settings[1::2], strict=False))
    if stated.get("Coordinate Space") == "Local":
        raise UserError("its bones are relative to their parents. Export it in global coordinates.")

    starts: dict[str, dict[int, str]] = {kind: {} for kind in _KINDS}
    for place, (kind, name, *_, quantity, axis) in enumerate(zip(*header, strict=False)):
        if key(kind) in starts and key(quantity + axis) == "positionx" and "Unlabeled" not in name:
            starts[key(kind)][place] = name.strip()
    if not (points := next(filter(None, starts.values()), None)):
        raise UserError("it has no positions of bones, labelled markers or rigid bodies.")
    places = [1, *(start + axis for start in points for axis in range(3))]
    values = marker_rows(filled, cells_of, max(len(header[-1]), places[-1] + 1), places)
    if not (np.diff(values[:, 0]) > 0).all():
        raise UserError("its times do not rise from row to row. Export it again.")
    times, unit = values[:, 0] - values[0, 0], stated.get("Length Units", "m")
    return [of_markers(values[:, 1:], list(points.values()), times, unit, "y", options)]
