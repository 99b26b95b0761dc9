"""Describe preprocessed frames as the vectors that the subspace is learned on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, offsets_of, owners, ranges
from roweisposes_cli.clips import Clips
from roweisposes_cli.features import motion, resample, static
from roweisposes_cli.settings import Config
from roweisposes_cli.subspace.lift import Lift

_STATIC = {"positions": static.positions, "angles": static.angles, "hoj3d": static.hoj3d}
# Lifted frames are kept while they fit in this, and otherwise lifted again as they are needed.
_KEEP_LIFTED_BYTES = 400 << 20


class Description(NamedTuple):
    values: Floats  # (n_rows, n_features)
    offsets: Ints  # where each clip's rows start
    frame: Ints  # for each row, the nearest ingested frame of its clip

    def rows_of(self, clips: Ints, step: int = 1) -> tuple[Ints, Ints]:
        """Every `step`-th row of some clips, and where each clip's rows start among them."""
        lengths = -(-np.diff(self.offsets)[clips] // step)
        within = step * ranges(np.zeros_like(lengths), lengths)
        return np.repeat(self.offsets[clips], lengths) + within, offsets_of(lengths)

    def rows_at(self, clip: Ints, frame: Ints) -> Ints:
        """The rows that stand for ingested frames: themselves, unless clips were resampled."""
        stride = 2 * (max(self.frame.max(), frame.max(initial=0)) + 1)
        places = owners(self.offsets) * stride + self.frame
        rows = np.interp(clip * stride + frame, places, np.arange(len(places)))
        return np.clip(np.rint(rows).astype(int), self.offsets[clip], self.offsets[clip + 1] - 1)


@dataclass(frozen=True)
class Vectors:
    """Described frames, lifted on demand."""

    description: Description
    lift: Lift

    def __getitem__(self, rows: Ints) -> Floats:
        return self.lift(self.description.values[rows]) if self._all is None else self._all[rows]

    @cached_property
    def _all(self) -> Floats | None:
        values = self.description.values
        fits = len(values) * self.lift.size * values.itemsize <= _KEEP_LIFTED_BYTES
        return self.lift(values) if fits else None


def describe(features: Clips, config: Config) -> Description:
    """One row for each frame or, with `features.frames`, that many for each clip."""
    count = config.features.frames
    offsets = np.arange(len(features) + 1) * count if count else features.offsets
    values, frame, done = None, np.empty(offsets[-1], dtype=np.int32), 0
    for block in features.in_blocks(20_000):
        part, source = _describe_block(block, config)
        if values is None:
            values = np.empty((offsets[-1], part.shape[1]), np.float32)
        rows = slice(done, done + len(part))
        values[rows], frame[rows], done = part, source, rows.stop
    assert values is not None
    return Description(values, offsets, frame)


def lift_for(features: Clips, description: Description, config: Config) -> Lift:
    """The random features of a config. They depend on the skeleton and the seed, never on data."""
    settings = config.features
    width = description.values.shape[1]
    unit = config.preprocess.size or 1 if config.preprocess.align == "frame" else 1
    scale = 0.3 / settings.bandwidth / (unit if settings.kind == "positions" else 1)
    return Lift.draw(width, settings.lift, scale, np.random.default_rng(config.seed))


def _describe_block(clips: Clips, config: Config) -> tuple[Floats, Ints]:
    settings, names = config.features, clips.joints[:-1]
    frames, offsets = clips.frames, clips.offsets
    rows = np.arange(len(frames), dtype=float)
    if settings.frames:
        rows = resample.evenly(clips, settings.frames).ravel()
        frames, offsets = (
            resample.at_rows(frames, rows),
            np.arange(len(clips) + 1) * settings.frames,
        )
    source = np.rint(rows).astype(int) - clips.offsets[owners(offsets)]
    if settings.kind == "bones":
        return motion.bones_and_motion(frames, names, offsets), source
    return _STATIC[settings.kind](frames[:, :-1], names), source
