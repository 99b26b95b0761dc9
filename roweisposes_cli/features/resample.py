"""Give every clip the same number of frames."""

import numpy as np

from roweisposes_cli.arrays import Floats, owners
from roweisposes_cli.clips import Clips


def evenly(clips: Clips, count: int) -> Floats:
    """(n_clips, count) fractional rows of `clips.frames`, evenly spaced in time."""
    clip, first, last = owners(clips.offsets), clips.offsets[:-1], clips.offsets[1:] - 1
    progress = clips.times / np.where(clips.durations > 0, clips.durations, 1)[clip]
    # Clips two units apart on one axis let a single interpolation serve them all.
    wanted = 2 * np.arange(len(clips))[:, None] + np.linspace(0, 1, count)
    rows = np.interp(wanted, 2 * clip + progress, np.arange(len(clip)))
    return np.clip(rows, first[:, None], last[:, None])


def at_rows(values: Floats, rows: Floats) -> Floats:
    """`values` interpolated at fractional rows: shape `rows.shape + values.shape[1:]`."""
    below, above = np.floor(rows).astype(int), np.ceil(rows).astype(int)
    share = (rows - below).astype(values.dtype).reshape(rows.shape + (1,) * (values.ndim - 1))
    return values[below] + share * (values[above] - values[below])
