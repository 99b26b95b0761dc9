"""Track Row Column files, as OpenSim, Pose2Sim and motion-capture systems write them."""

from itertools import islice
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import NOT_UTF8, filled_lines
from roweisposes_cli.readers.markers import marker_rows, of_markers
from roweisposes_cli.readers.options import Options, checked_rate
from roweisposes_cli.readers.recording import Recording

HEADER_LINES = 5
ROUNDING = 0.0051  # seconds by which a time with two decimals may miss its frame


def read(path: Path, options: Options) -> list[Recording]:
    # The first line holds the file's path in its writer's encoding, and is not needed.
    filled = filled_lines(path, errors="replace")
    header = [line for _, line in islice(filled, HEADER_LINES)]
    if "\N{REPLACEMENT CHARACTER}" in "".join(header[1:]) or "\0" in "".join(header):
        raise UserError(NOT_UTF8)
    try:
        stated = dict(zip(header[1].lower().split(), header[2].lower().split(), strict=False))
        rate, count = float(stated["datarate"]), int(float(stated["numframes"]))
        markers, unit = [name for name in _cells(header[3])[2:] if name], stated["units"]
    except (LookupError, ValueError, OverflowError):
        raise UserError("its header lacks DataRate, NumFrames or Units. Is it TRC?") from None

    width = 2 + 3 * len(markers)
    values = marker_rows(filled, _cells, width, range(width))
    if len(values) < count:
        raise UserError(f"it announces {count:,} frames, but has {len(values):,}. It is cut off.")
    times = _times(values[:, 0], values[:, 1], checked_rate(rate))
    return [of_markers(values[:, 2:], markers, times, unit, "y", options)]


def _times(numbers: Floats, stamps: Floats, rate: float) -> Floats:
    """The Time column, as OpenSim reads it, or the frame numbers where it only rounds them."""
    if not (np.isfinite(numbers).all() and (np.diff(numbers) > 0).all()):
        numbers = np.arange(len(numbers), dtype=float)
    counted: Floats = (numbers - numbers[0]) / rate
    if not (np.isfinite(stamps).all() and (np.diff(stamps) >= 0).all() and stamps[-1] > stamps[0]):
        return counted
    stated: Floats = stamps - stamps[0]
    return counted if np.abs(stated - counted).max() <= ROUNDING else stated


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
