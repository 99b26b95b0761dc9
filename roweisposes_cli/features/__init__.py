"""Describe preprocessed frames as the vectors that the subspace is learned on."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, blocks, norms, offsets_of, owners, ranges
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features import causal, motion, static
from roweisposes_cli.features.link_lift import LinkLift
from roweisposes_cli.features.links import links_of
from roweisposes_cli.features.resample import active_spans, resample
from roweisposes_cli.subspace.lift import Lift

_STATIC = {"positions": static.positions, "angles": static.angles, "hoj3d": static.hoj3d}
# Lifted frames are kept while they fit in this, and otherwise lifted again as they are needed.
_KEEP_LIFTED_BYTES = 400 << 20
_ROWS_IN_CACHE = 256


class Description(NamedTuple):
    values: Floats  # (n_rows, n_features)
    offsets: Ints  # where each clip's rows start
    frame: Ints  # for each row, the nearest ingested frame of its clip
    seconds: Floats = np.empty(0)  # for each causal row, the time that it judges, if any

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
        nearest: Ints = np.rint(rows).astype(int)
        return nearest.clip(self.offsets[clip], self.offsets[clip + 1] - 1)


@dataclass(frozen=True)
class Vectors:
    """Described frames, lifted on demand."""

    description: Description
    lift: Lift | LinkLift
    lifted: Floats | None = None

    def kept(self) -> Self:
        """The same, but lifted once and for all if that fits in memory."""
        values = self.description.values
        fits = len(values) * self.lift.size * values.itemsize <= _KEEP_LIFTED_BYTES
        return replace(self, lifted=self._lift(values)) if fits else self

    def __getitem__(self, rows: Ints) -> Floats:
        if self.lifted is not None:
            return self.lifted[rows]
        if isinstance(self.lift, Lift):
            return self._lift(self.description.values[rows])
        clip, frame = np.divmod(rows, self._together)
        clips, place = np.unique(clip, return_inverse=True)
        return np.asarray(self.of_clips(clips)[place * self._together + frame])

    def of_clips(self, clips: Ints) -> Floats:
        """All rows of some resampled clips, end to end."""
        count = self.description.offsets[1]
        rows = (count * clips[:, None] + np.arange(count)).ravel()
        return self._lift(self.description.values[rows]) if self.lifted is None else self[rows]

    @property
    def _together(self) -> int:
        """The rows that must be lifted at once."""
        return len(self.lift.mixing) if isinstance(self.lift, LinkLift) else 1

    def _lift(self, values: Floats) -> Floats:
        step = self._together * -(-_ROWS_IN_CACHE // self._together)
        if len(values) <= step:
            return self.lift(values)
        lifted = np.empty((len(values), self.lift.size), values.dtype)
        for block in blocks(len(values), step):
            lifted[block] = self.lift(values[block])
        return lifted


def describe(features: Clips, config: Config) -> Description:
    """One row for each frame or, with `features.frames`, that many for each clip."""
    if config.live:
        return _describe_causally(features)
    count = config.features.frames
    offsets = np.arange(len(features) + 1) * count if count else features.offsets
    values, frame, done = None, np.empty(offsets[-1], dtype=np.int32), 0
    for block in features.in_blocks(5_000):
        part, source = _describe_block(block, config)
        if values is None:
            values = np.empty((offsets[-1], part.shape[1]), np.float32)
        rows = slice(done, done + len(part))
        values[rows], frame[rows], done = part, source, rows.stop
    assert values is not None
    return Description(values, offsets, frame)


def lift_for(features: Clips, description: Description, config: Config) -> Lift | LinkLift:
    """The random features of a config. They depend on the skeleton and the seed, never on data."""
    settings, width = config.features, description.values.shape[1]
    rng = np.random.default_rng(config.seed)
    if settings.kind == "causal":
        pair = causal.frequencies(features.joints[:-1], -(-settings.lift // 2), rng)
        return Lift.of(rng, *(each / settings.bandwidth for each in pair))._replace(appends=True)
    if has_link_lift(config):
        links = links_of(features.joints[:-1])
        return LinkLift.draw(links, settings.lift, settings.frames, settings.bandwidth, rng)
    extent = np.sqrt(width) * settings.bandwidth / 2
    return Lift.of(rng, rng.normal(0, 1 / extent, (width, settings.lift)))


def has_link_lift(config: Config) -> bool:
    return config.features.kind == "bones" and config.features.lift > 0


def _describe_causally(features: Clips) -> Description:
    values, seconds = zip(*map(causal.describe_recording, features), strict=True)
    frames = [
        np.rint(np.interp(np.nan_to_num(judged), clip.times, np.arange(len(clip.times))))
        for judged, clip in zip(seconds, features, strict=True)
    ]
    offsets = offsets_of(list(map(len, values)))
    return Description(
        np.concatenate(values), offsets, np.concatenate(frames).astype(int), np.concatenate(seconds)
    )


def _describe_block(clips: Clips, config: Config) -> tuple[Floats, Ints]:
    kind, count, names = config.features.kind, config.features.frames, clips.joints[:-1]
    if not count:
        source = ranges(np.zeros_like(clips.lengths), clips.lengths)
        return _static(clips.frames[:, :-1], names, config), source
    # Stillness can be judged only where the root's path is in the same units as the joints.
    whole = np.zeros(len(clips)), clips.durations
    even = resample(
        clips, count, *(active_spans(clips) if config.preprocess.align == "clip" else whole)
    )
    if kind == "bones":
        values = motion.bones_and_motion(even, links_of(names), flat=clips.coordinates == "2d")
    else:
        values = _static(even.frames[:, :, :-1].reshape(-1, len(names), 3), names, config)
    return values.reshape(even.source.size, -1), even.source.ravel()


def _static(joints: Floats, names: tuple[str, ...], config: Config) -> Floats:
    if config.features.lift and config.preprocess.align == "frame":
        # The kernel's width is in body sizes, whatever `preprocess.size` made of the units.
        joints = joints / np.maximum(norms(joints).mean(axis=1), 1e-30)[:, None, None]
    return _STATIC[config.features.kind](joints, names)
