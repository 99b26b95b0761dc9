"""Give every clip the same number of frames, spent on the part where something happens."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, medians, norms, owners, shifted
from roweisposes_cli.preprocess.features import Features

# How far the frames are spaced by the motion between them (1) and not by time (0). Pauses and
# personal rhythm then matter less, and a held posture still gets its frames.
BY_MOTION = 0.6
# Motion is measured at this many moments for each frame that is kept.
FINER = 3


class StillEnds(NamedTuple):
    """When the start or the end of a clip counts as still. Lengths are in body sizes."""

    share: float = 0.1  # it is still until it has moved this share of its furthest excursion,
    limit: float = 0.07  # or this far (root mean square over the joints), whichever is less,
    steps: float = 1.5  # but at least this many median steps, which in a still clip are jitter
    seconds_kept: float = 0.15

    def active(self, clips: Features) -> tuple[Floats, Floats]:
        """(n_clips,) twice: the times at which each clip starts and stops moving."""
        clip, first, last = owners(clips.offsets), clips.offsets[:-1], clips.offsets[1:] - 1
        joints = shifted(clips.frames, clips.path).reshape(len(clip), -1)
        steps = np.zeros(len(clip), np.float32)
        steps[1:] = norms(joints[1:] - joints[:-1])
        steps[first] = 0
        jitter = self.steps * medians(steps, clips.offsets)
        limit = self.limit * np.sqrt(len(clips.joints))

        def away_from(ends: Ints) -> Ints:
            moved = norms(joints - joints.take(ends[clip], axis=0))
            enough = np.minimum(self.share * np.maximum.reduceat(moved, first), limit)
            return np.flatnonzero(moved > np.maximum(enough, jitter)[clip])

        leaves, arrives = last.copy(), first.copy()
        rows = away_from(first)
        np.minimum.at(leaves, clip[rows], rows - 1)
        rows = away_from(last)
        np.maximum.at(arrives, clip[rows], rows + 1)
        moves, durations = leaves < arrives, clips.durations
        start = np.maximum(clips.times[leaves] - self.seconds_kept, 0)
        end = np.minimum(clips.times[arrives] + self.seconds_kept, durations)
        return np.where(moves, start, 0), np.where(moves, end, durations)


class Resampled(NamedTuple):
    joints: Floats  # (n_clips, n_frames, n_joints, 3)
    path: Floats  # (n_clips, n_frames, 3)
    times: Floats  # (n_clips, n_frames)
    source: Ints  # (n_clips, n_frames): the nearest frame of the clip as it was


class Sampling(NamedTuple):
    frames: int
    by_motion: float = 0
    still_ends: StillEnds | None = None  # None keeps the whole clip

    @classmethod
    def of(cls, config: Config) -> Self:
        # Motion can be judged only where the root's path is in the same units as the joints.
        if config.preprocess.align == "frame":
            return cls(config.features.frames)
        return cls(config.features.frames, BY_MOTION, StillEnds())

    def __call__(self, clips: Features) -> Resampled:
        whole = np.zeros(len(clips)), clips.durations
        start, end = self.still_ends.active(clips) if self.still_ends else whole
        progress: Floats = np.linspace(0, 1, self.frames)
        if self.by_motion:
            progress = self._spaced_by_motion(clips, start, end)
        return at_times(clips, start[:, None] + (end - start)[:, None] * progress)

    def _spaced_by_motion(self, clips: Features, start: Floats, end: Floats) -> Floats:
        """(n_clips, n_frames) shares of the time from `start` to `end`."""
        fine = np.linspace(0, 1, FINER * self.frames)
        joints, path, *_ = at_times(clips, start[:, None] + (end - start)[:, None] * fine)
        points = np.dstack([joints.reshape(*path.shape[:2], -1), path])
        # A step is measured across its two neighbours too, which evens out jitter.
        steps = np.arange(len(fine) - 1)
        later, earlier = (points.take(steps + shift, axis=1, mode="clip") for shift in (2, -1))
        motion = norms(later - earlier).astype(float) + 1e-6
        shares = motion * (self.by_motion / motion.sum(axis=1, keepdims=True))
        covered = np.zeros((len(clips), len(fine)))
        np.cumsum(shares + (1 - self.by_motion) / len(steps), axis=1, out=covered[:, 1:])
        apart = 2.0 * np.arange(len(clips))[:, None]  # so that one interpolation serves all clips
        wanted = np.linspace(0, 1, self.frames) * covered[:, -1:]
        return np.interp(wanted + apart, (covered + apart).ravel(), np.tile(fine, len(clips)))


def at_times(clips: Features, times: Floats) -> Resampled:
    """The clips, interpolated at (n_clips, n_frames) seconds."""
    first, last = clips.offsets[:-1, None], clips.offsets[1:, None] - 1
    # With the clips one after another on a single clock, one interpolation serves them all.
    durations = clips.durations
    delay = np.cumsum(durations + 1) - durations
    clock = clips.times + np.repeat(delay, clips.lengths)
    rows = np.interp(times + delay[:, None], clock, np.arange(len(clock)))
    rows = np.minimum(np.maximum(rows, first), last)
    below = rows.astype(int)
    above, share = np.minimum(below + 1, last), (rows - below).astype(np.float32)[..., None]

    def between(values: Floats) -> Floats:
        flat = values.reshape(len(values), -1)
        earlier, moved = flat.take(below, axis=0), flat.take(above, axis=0)
        moved -= earlier
        moved *= share
        earlier += moved
        return np.asarray(earlier.reshape(*below.shape, *values.shape[1:]))

    source = np.rint(rows).astype(int) - first
    return Resampled(between(clips.frames), between(clips.path), times, source)
