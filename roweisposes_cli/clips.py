"""`Clips`: skeleton recordings with their labels, as every stage passes them on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np

from roweisposes_cli import artifacts
from roweisposes_cli.arrays import Floats, Ints, Texts, offsets_of, ranges

Coordinates = Literal["metric", "hip-centred", "image", "2d"]


class Spans(NamedTuple):
    """Labelled stretches of untrimmed clips, in seconds on the clip's clock, both ends included."""

    clip: Ints
    action: Texts
    start: Floats
    end: Floats


class PoseLabels(NamedTuple):
    """Poses of single frames, counted from 0 in their clip. A repeated row counts twice."""

    clip: Ints
    frame: Ints
    pose: Texts


_Table = TypeVar("_Table", Spans, PoseLabels)
_PER_CLIP = ("name", "subject", "action", "trial", "digest")


@dataclass(frozen=True, eq=False, repr=False)
class Clips:
    """Clips of any lengths, held end to end. Right-handed, with y up; NaN where not seen.

    A subject, action or trial that is not known is the empty string.
    """

    frames: Floats  # (n_frames, n_joints, 3), float32
    times: Floats  # (n_frames,) seconds since the clip's first frame; never decreasing
    offsets: Ints  # (n_clips + 1,): clip i is frames[offsets[i]:offsets[i + 1]]
    joints: tuple[str, ...]
    name: Texts
    subject: Texts
    action: Texts
    trial: Texts
    digest: Texts  # of the coordinates as ingested; it outlives preprocessing
    coordinates: Coordinates = "metric"
    reading: dict[str, Any] = field(default_factory=dict)  # the options that read the source
    spans: Spans | None = None  # set if, and only if, the clips are untrimmed
    pose_labels: PoseLabels | None = None

    @classmethod
    def from_arrays(
        cls,
        arrays: Sequence[Floats],
        joints: Sequence[str],
        *,
        times: Sequence[Floats] | None = None,
        fps: float = 30.0,
        name: Sequence[str] | None = None,
        subject: Sequence[str] | None = None,
        action: Sequence[str] | None = None,
        trial: Sequence[str] | None = None,
        **rest: Any,
    ) -> Self:
        """Gather (frames, joints, 3) arrays. Without `times`, frames are `1 / fps` apart."""
        if times is None:
            times = [np.arange(len(array)) / fps for array in arrays]
        offsets = offsets_of([len(array) for array in arrays])
        frames = np.concatenate(arrays, dtype=np.float32)
        by_name = np.argsort(joints)

        def texts(values: Sequence[str] | None) -> Texts:
            return np.array([""] * len(arrays) if values is None else values, dtype=str)

        return cls(
            frames=frames,
            times=np.concatenate([clock - clock[0] for clock in times], dtype=np.float64),
            offsets=offsets,
            joints=tuple(joints),
            name=texts([f"clip{i}" for i in range(len(arrays))] if name is None else name),
            subject=texts(subject),
            action=texts(action),
            trial=texts(trial),
            digest=texts([_digest(clip, by_name) for clip in np.split(frames, offsets[1:-1])]),
            **rest,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Clips: {len(self)} clips, {len(self.frames)} frames, {len(self.joints)} joints>"

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def durations(self) -> Floats:
        return self.times[self.offsets[1:] - 1]

    @property
    def fingerprint(self) -> str:
        """Changes whenever the ingested coordinates, their times or their labels do."""
        columns = [getattr(self, column) for column in _PER_CLIP]
        return artifacts.fingerprint(
            *columns, self.times, self.joints, self.coordinates, *(self.spans or ())
        )

    def rows(self, index: int) -> slice:
        """Where one clip lies in `frames` and `times`."""
        return slice(self.offsets[index], self.offsets[index + 1])

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Self:
        """The chosen clips, with their labels. scikit-learn passes `(indices, ...)`."""
        chosen = np.atleast_1d(np.arange(len(self))[key])
        lengths = self.lengths[chosen]
        rows = ranges(self.offsets[chosen], lengths)
        return replace(
            self,
            frames=self.frames[rows],
            times=self.times[rows],
            offsets=offsets_of(lengths),
            spans=self.spans and rows_for(self.spans, chosen),
            pose_labels=self.pose_labels and rows_for(self.pose_labels, chosen),
            **{column: getattr(self, column)[chosen] for column in _PER_CLIP},
        )

    def in_blocks(self, frames: int = 50_000) -> Iterator[Self]:
        """The same frames in order, about so many at a time, to bound working memory."""
        if len(self.frames) <= frames:
            return iter([self])
        cuts = np.flatnonzero(np.diff(self.offsets[:-1] // frames)) + 1
        return (self._view(*ends) for ends in pairwise([0, *cuts, len(self)]))

    def _view(self, first: int, stop: int) -> Self:
        """Neighbouring clips, without their spans and pose labels, and without copying them."""
        rows = slice(self.offsets[first], self.offsets[stop])
        return replace(
            self,
            frames=self.frames[rows],
            times=self.times[rows],
            offsets=self.offsets[first : stop + 1] - rows.start,
            spans=None,
            pose_labels=None,
            **{column: getattr(self, column)[first:stop] for column in _PER_CLIP},
        )

    def save(self, path: Path, kind: str = "clips", **header: Any) -> None:
        arrays = {name: getattr(self, name) for name in ("frames", "times", "offsets", *_PER_CLIP)}
        arrays["joints"] = np.array(self.joints)
        if self.spans:
            arrays |= {f"span_{name}": column for name, column in self.spans._asdict().items()}
        about = {"coordinates": self.coordinates, "reading": self.reading}
        artifacts.save_arrays(
            path, kind, arrays, about | {"fingerprint": self.fingerprint} | header
        )

    @classmethod
    def load(cls, path: Path, kind: str = "clips") -> Self:
        with artifacts.open_arrays(path, kind) as (arrays, header):
            spans = None
            if "span_clip" in arrays:
                spans = Spans(*(arrays.pop(f"span_{name}") for name in Spans._fields))
            clips = cls(
                joints=tuple(arrays.pop("joints").tolist()),
                coordinates=header["coordinates"],
                reading=header["reading"],
                spans=spans,
                **arrays,
            )
            whole = (
                clips.frames.shape == (clips.offsets[-1], len(clips.joints), 3)
                and len(clips.times) == len(clips.frames)
                and all(len(arrays[column]) == len(clips) for column in _PER_CLIP)
                and clips.lengths.min() > 0
            )
            if not whole:
                raise ValueError("the arrays do not fit one another")
            return clips


def rows_for(table: _Table, chosen: Ints) -> _Table:
    """The rows of the chosen clips, with `clip` renumbered to its place in `chosen`."""
    order = np.argsort(table.clip, kind="stable")
    first, last = np.searchsorted(table.clip[order], [chosen, chosen + 1])
    rows = order[ranges(first, last - first)]
    columns: list[Any] = [column[rows] for column in table[1:]]
    return type(table)(np.repeat(np.arange(len(chosen)), last - first), *columns)


def _digest(frames: Floats, by_name: Ints) -> str:
    # Column order, the sign of zero and the bits of a NaN do not make a clip another clip.
    canonical = frames.take(by_name, axis=1) + np.float32(0)
    canonical[np.isnan(canonical)] = 0
    return artifacts.fingerprint(canonical)
