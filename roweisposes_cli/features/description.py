"""`Description`: the frames of some clips as vectors, and the sums that folds have in common."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from operator import iadd
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import (
    Floats,
    Ints,
    owners,
    second_moment,
    strided,
)
from roweisposes_cli.core.resources import Memo
from roweisposes_cli.preprocess.features import Features


class Ticks(NamedTuple):
    """What a causal description knows of each row besides its values."""

    seconds: Floats  # (n_rows,): the time that the row judges; NaN in the stillness at the ends
    movement: Floats  # (n_rows,)
    tempo: Ints  # (n_rows,): 0 as recorded; a clip's rows at other tempos follow, in order
    points: Floats  # (n_rows, n_points, 3), at that time


@dataclass(frozen=True, eq=False)
class Description:
    clips: Features
    values: Floats  # (n_rows, n_features), float32
    offsets: Ints  # (n_clips + 1,): where each clip's rows start
    frame: Ints  # (n_rows,): the nearest ingested frame of the row's clip
    ticks: Ticks | None = None  # only for causal features
    # (n_clips,): clips that folds keep together have one number.
    groups: Ints | None = None
    memo: Memo = field(default_factory=partial(Memo, 128), init=False)

    @classmethod
    def gather(cls, clips: Features, offsets: Ints, parts: Iterable[tuple[Floats, Ints]]) -> Self:
        """From the values and frames of neighbouring rows, without holding them twice."""
        values, frame, done = np.empty((0, 0), np.float32), np.empty(offsets[-1], np.int32), 0
        for part, source in parts:
            if not done:
                values = np.empty((len(frame), part.shape[1]), np.float32)
            rows = slice(done, done + len(part))
            values[rows], frame[rows], done = part, source.ravel(), rows.stop
        return cls(clips, values, offsets, frame)

    @cached_property
    def by_clip(self) -> Floats:
        """(n_clips, n_frames, n_features): the values of resampled clips."""
        return self.values.reshape(len(self.clips), -1, self.values.shape[1])

    def rows_of(self, clips: Ints, step: int = 1) -> tuple[Ints, Ints]:
        """Every `step`-th row of some clips, and where each clip's rows start among them."""
        starts = self.offsets[clips]
        return strided(starts, self.offsets[clips + 1] - starts, step)

    def rows_at(self, clip: Ints, frame: Ints) -> Ints:
        """The rows that stand for ingested frames: themselves, unless clips were resampled."""
        stride = 2 * (max(self.frame.max(), frame.max(initial=0)) + 1)
        places = owners(self.offsets) * stride + self.frame
        rows = np.interp(clip * stride + frame, places, np.arange(len(places)))
        nearest: Ints = np.rint(rows).astype(int)
        return nearest.clip(self.offsets[clip], self.offsets[clip + 1] - 1)

    def moment(self, clips: Ints) -> Floats:
        """(n_features, n_features): the sum of `x x'` over the rows of some clips."""
        return self.sum_by_groups(
            "moment", clips, lambda own: second_moment(self.values, self.rows_of(own)[0])
        )

    def sum_by_groups(self, name: str, clips: Ints, term: Callable[[Ints], Floats]) -> Floats:
        """`term(clips)`, added up from each group's own, which is computed once for all folds."""
        groups = np.zeros_like(clips) if self.groups is None else self.groups[clips]
        members = (clips[groups == group] for group in np.unique(groups))
        # Adding, and never subtracting a test subject from a total, keeps that subject out exactly.
        first, *others = (
            self.memo.get((name, own.tobytes()), partial(term, own)) for own in members
        )
        return reduce(iadd, others, first.copy())
