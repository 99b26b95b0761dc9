"""Track Row Column files, as OpenSim, Pose2Sim and motion-capture systems write them."""

from itertools import islice
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.files import lines, numbers
from roweisposes_cli.readers.options import MAX_FPS, METRES, MIN_FPS, Options
from roweisposes_cli.readers.recording import Recording, steady

HEADER_LINES = 5
_UNITS = {"meters": "m", "metres": "m", "millimeters": "mm", "centimeters": "cm", "inches": "in"}


def read(path: Path, options: Options) -> list[Recording]:
    text = enumerate(lines(path), 1)
    header = [line for _, line in islice((pair for pair in text if pair[1].strip()), HEADER_LINES)]
    try:
        stated = dict(zip(header[1].lower().split(), header[2].lower().split(), strict=False))
        rate, count = float(stated["datarate"]), int(float(stated["numframes"]))
        markers = [name for name in _cells(header[3])[2:] if name]
        units = _UNITS.get(stated["units"], stated["units"])
    except (LookupError, ValueError, OverflowError):
        raise UserError("its header lacks DataRate, NumFrames or Units. Is it TRC?") from None
    if units not in METRES and not options.units:
        raise UserError(f"its unit is {units}, which is not known. Give --units.")
    if not MIN_FPS <= rate <= MAX_FPS:
        raise UserError(f"its DataRate is {rate:g}. Write the frames a second there.")

    width = 2 + 3 * len(markers)
    rows = []
    for number, line in text:
        if line.strip():
            cells = _cells(line)
            # Markers that were not seen are empty, and at the end of a row they may be left off.
            missing = width - len(cells) if line.endswith("\n") and "\t" in line else 0
            cells = (
                cells + [""] * missing if any(cells[width:]) else (cells + [""] * missing)[:width]
            )
            rows.append(numbers([cell or "nan" for cell in cells], width, number))
    if not rows or len(rows) < count:
        raise UserError(f"it announces {count:,} frames, but has {len(rows):,}. It is cut off.")

    values = np.array(rows)
    convention = Convention.of(markers, options, units=units if units in METRES else None)
    recording = steady(values[:, 2:].reshape(len(rows), -1, 3), convention, rate)
    # TRC defines time by the frame number and the rate; its Time column is often rounded.
    if np.isfinite(values[:, 0]).all() and (np.diff(values[:, 0]) > 0).all():
        recording.times = (values[:, 0] - values[0, 0]) / rate
    return [recording]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
