"""C3D files (c3d.org), as optical motion-capture systems write them."""

import warnings
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.limits import check_frames
from roweisposes_cli.readers.markers import of_markers
from roweisposes_cli.readers.options import UP_AXES, Options, checked_rate
from roweisposes_cli.readers.recording import Recording, steady_times

# Parameters that list the "points" which hold a model's results, and no positions.
_NOT_MARKERS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def read(path: Path, options: Options) -> list[Recording]:
    from c3d import Reader

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            reader = Reader(file)
            announced, markers = int(reader.frame_count), int(reader.point_used)
            check_frames(announced)
            if not markers:
                raise UserError("it has no markers, only analog channels such as force plates.")
            frames = np.array([points for _, points, _ in reader.read_frames()])
            names = _texts(reader, "LABELS")[:markers]
            results = {name for kind in _NOT_MARKERS for name in _texts(reader, kind)}
            unit, screen = ("".join(_texts(reader, name)[:1]) for name in ("UNITS", "Y_SCREEN"))
        except (UserError, OSError, MemoryError):
            raise
        except Exception as error:  # the library raises whatever a damaged file runs into
            raise UserError(f"it is not a whole C3D file: {error}.") from error
    if len(frames) < announced or not len(frames):
        raise UserError(
            f"it announces {announced:,} frames, but has {len(frames):,}. It is cut off."
        )

    kept = [
        place for place, name in enumerate(names) if not {name, name.rpartition(":")[2]} & results
    ]
    # The fourth value is the residual, which is negative for a marker that was not seen.
    points = np.where(frames[:, kept, 3:4] < 0, np.nan, frames[:, kept, :3])
    times = steady_times(len(points), checked_rate(float(reader.point_rate)))
    up = screen.lower().removeprefix("+")
    names = [names[place] for place in kept]
    return [of_markers(points, names, times, unit or "mm", up if up in UP_AXES else "z", options)]


def _texts(reader: Any, name: str) -> list[str]:
    """A parameter's strings. Past 255 of them, it goes on as NAME2, NAME3 and so on."""
    parts = (reader.get(f"POINT:{name}{number if number > 1 else ''}") for number in count(1))
    return [
        str(text).strip(" \0")
        for part in takewhile(lambda part: part is not None, parts)
        for text in part.string_array.ravel()
    ]
