"""The Trajectories section of the CSV that Vicon Nexus exports."""

import re
from functools import partial
from itertools import dropwhile, islice, takewhile
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import BLANKS, filled_lines
from roweisposes_cli.readers.markers import marker_rows, of_markers
from roweisposes_cli.readers.options import Options, checked_rate
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.readers.sheets.cells import label, number
from roweisposes_cli.readers.sheets.sheet import split, split_header

_TITLE = re.compile(r'"?[A-Za-z][A-Za-z ]+[\s,;"]*')


def read(path: Path, options: Options) -> list[Recording]:
    """A section is its title, its rate, three lines of header, and rows up to the next title."""
    section = dropwhile(
        lambda pair: pair[1].strip(BLANKS).lower() != "trajectories", filled_lines(path)
    )
    top = [line for _, line in islice(section, 5)]
    if not top:
        raise UserError("it has no Trajectories section. Export it again with that ticked.")
    if len(top) < 5 or not (way := split_header(top[3], lambda cells: len(cells) > 4)):
        raise UserError("its Trajectories section lacks the header lines. It is cut off.")
    delimiter, axes = way
    rate, names, units = (split(top[place], delimiter) for place in (1, 2, 4))

    # Velocities and accelerations may follow each position, as X' and X''.
    starts = [place for place, axis in enumerate(axes) if axis.strip().upper() == "X"]
    if not starts or starts[-1] >= min(len(names), len(units), len(axes) - 2):
        raise UserError("its Trajectories header does not give each marker X, Y, Z and a unit.")
    rows = takewhile(lambda pair: not _TITLE.fullmatch(pair[1]), section)
    places = [0, *(start + axis for start in starts for axis in range(3))]
    values = marker_rows(rows, partial(split, delimiter=delimiter), len(axes), places)
    if not (np.diff(values[:, 0]) > 0).all():
        raise UserError("its frame numbers do not rise from row to row. Export it again.")
    times = (values[:, 0] - values[0, 0]) / checked_rate(number(rate[0], "the frame rate"))
    markers = [label(names[start]) for start in starts]
    return [of_markers(values[:, 1:], markers, times, units[starts[0]].strip(), "z", options)]
