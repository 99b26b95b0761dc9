"""`Clips`: skeleton recordings with their labels, as every stage passes them on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Floats, Ints, Texts, offsets_of, ranges, strided
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.outputs import claim
from roweisposes_cli.data.skeleton import Skeleton

Coordinates = Literal["metric", "hip-centred", "image", "2d"]
LARGEST_FRACTION = 10  # of the image; landmarks that reach further are in pixels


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
# Each table's field, and what the names of its columns start with in a file.
_TABLES: dict[str, tuple[str, Any]] = {
    "spans": ("span_", Spans),
    "pose_labels": ("pose_", PoseLabels),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clips:
    """Clips of any lengths, held end to end. Right-handed, with y up; NaN where not seen.

    A subject, action, trial or other label that is not known is the empty string.

    >>> clips = Clips.from_arrays([np.ones((9, 2, 3)), np.ones((4, 2, 3))], ["thumb", "index"])
    >>> clips, clips[1].frames.shape
    (<Clips: 2 clips, 13 frames, 2 joints>, (4, 2, 3))
    """

    frames: Floats  # (n_frames, n_joints, 3), float32
    times: Floats  # (n_frames,) seconds since the clip's first frame; never decreasing
    offsets: Ints  # (n_clips + 1,): clip i is frames[offsets[i]:offsets[i + 1]]
    joints: tuple[str, ...]  # of all the people in a frame: see `Skeleton`
    name: Texts
    subject: Texts
    action: Texts
    trial: Texts
    digest: Texts  # of the coordinates as ingested; it outlives preprocessing
    coordinates: Coordinates = "metric"
    reading: dict[str, Any] = field(default_factory=dict)  # the options that read the source
    spans: Spans | None = None  # set if, and only if, the clips are untrimmed
    pose_labels: PoseLabels | None = None
    confidence: Floats | None = None  # (n_frames, n_joints), float32; NaN where none was given
    labels: Mapping[str, Texts] = field(default_factory=dict)  # other columns, such as a view

    _per_frame: ClassVar[tuple[str, ...]] = ("frames", "times", "confidence")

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
        confidence: Sequence[Floats] | None = None,
        labels: Mapping[str, Sequence[Any]] | None = None,
        **rest: Any,
    ) -> Self:
        """Gather (frames, joints, 3) or (frames, people, joints, 3) arrays, in our own axes.

        times: (frames,) seconds for each clip; without them, frames are `1 / fps` apart.
        confidence: for each clip, an array of its shape without the last axis.
        """
        skeleton = _skeleton_of(arrays, tuple(map(str, joints)))
        if times is None:
            times = [np.arange(len(array)) / fps for array in arrays]
        if list(map(len, times)) != list(map(len, arrays)):
            raise UserError("times must give each clip one time for each of its frames.")
        offsets = offsets_of([len(array) for array in arrays])
        frames = np.concatenate(arrays, dtype=np.float32).reshape(offsets[-1], -1, 3)
        by_name = np.argsort(skeleton.names)

        def texts(values: Sequence[Any] | None) -> Texts:
            if values is not None and len(values) != len(arrays):
                raise UserError(f"There are {len(arrays)} arrays, but {len(values)} labels.")
            return np.array([""] * len(arrays) if values is None else values, dtype=str)

        if confidence is not None:
            scores = np.concatenate(confidence, dtype=np.float32)
            rest["confidence"] = scores.reshape(frames.shape[:2])
        return cls(
            frames=frames,
            times=np.concatenate([clock - clock[0] for clock in times], dtype=np.float64),
            offsets=offsets,
            joints=skeleton.names,
            name=texts([f"clip{i}" for i in range(len(arrays))] if name is None else name),
            subject=texts(subject),
            action=texts(action),
            trial=texts(trial),
            digest=texts([_digest(clip, by_name) for clip in np.split(frames, offsets[1:-1])]),
            labels={column: texts(values) for column, values in (labels or {}).items()},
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
    def skeleton(self) -> Skeleton:
        return Skeleton.of(self.joints)

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def durations(self) -> Floats:
        return self.times[self.offsets[1:] - 1]

    @property
    def counts(self) -> Ints:
        """(n_clips,): the repetitions in each clip by its `count` label; 0 where none is given."""
        given = self.labels.get("count", [""] * len(self))
        return np.array([int(text or 0) for text in given], dtype=int)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the ingested coordinates, their times or their labels do."""
        columns = [getattr(self, column) for column in _PER_CLIP]
        others = (*(self.spans or ()), *sorted(self.labels.items()))
        return artifacts.fingerprint(*columns, self.times, self.joints, self.coordinates, *others)

    def rows(self, index: int) -> slice:
        """Where one clip lies in `frames` and `times`."""
        return slice(self.offsets[index], self.offsets[index + 1])

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Self:
        """The chosen clips, with their labels. scikit-learn passes `(indices, ...)`."""
        chosen = np.atleast_1d(np.arange(len(self))[key])
        if not len(chosen):
            raise UserError(f"That selects none of the {len(self)} clips.")
        lengths = self.offsets[chosen + 1] - self.offsets[chosen]
        return self._part(
            chosen,
            ranges(self.offsets[chosen], lengths),
            offsets=offsets_of(lengths),
            spans=self.spans and rows_for(self.spans, chosen),
            pose_labels=self.pose_labels and rows_for(self.pose_labels, chosen),
        )

    def pieces(self, clip: Ints, first: Ints, stop: Ints) -> Self:
        """Frames `first` to `stop` of each `clip`, with its labels and a clock of their own."""
        starts, lengths = self.offsets[clip] + first, stop - first
        rows, offsets = ranges(starts, lengths), offsets_of(lengths)
        pieces = self._part(clip, rows, offsets=offsets, spans=None, pose_labels=None)
        return replace(pieces, times=pieces.times - np.repeat(self.times[starts], lengths))

    def thinned(self, most: int) -> Self:
        """Every n-th frame of the clips that have more than `most`."""
        rows, offsets = strided(self.offsets[:-1], self.lengths, -(-self.lengths // most))
        return self._part(slice(None), rows, offsets=offsets, spans=None, pose_labels=None)

    def in_blocks(self, frames: int = 50_000) -> Iterator[Self]:
        """The same clips in order, about so many frames at a time, to bound working memory.

        A block shares its arrays with the whole, and has no spans or pose labels.
        """
        if len(self.frames) <= frames:
            yield self
            return
        cuts = np.flatnonzero(np.diff(self.offsets[:-1] // frames)) + 1
        for first, stop in pairwise([0, *cuts, len(self)]):
            rows = slice(self.offsets[first], self.offsets[stop])
            offsets = self.offsets[first : stop + 1] - rows.start
            yield self._part(
                slice(first, stop), rows, offsets=offsets, spans=None, pose_labels=None
            )

    def _part(self, clips: Ints | slice, rows: Ints | slice, **changes: Any) -> Self:
        changes |= {column: getattr(self, column)[clips] for column in _PER_CLIP}
        changes |= {name: values[rows] for name, values in self._frame_columns().items()}
        labels = {column: values[clips] for column, values in self.labels.items()}
        return replace(self, labels=labels, **changes)

    def _frame_columns(self) -> dict[str, Floats]:
        columns = {name: getattr(self, name) for name in self._per_frame}
        return {name: values for name, values in columns.items() if values is not None}

    def save(
        self, path: str | PathLike[str], kind: str = "clips", *, force: bool = False, **header: Any
    ) -> None:
        """Write the clips.npz that the commands read. Only `force` replaces other files."""
        claim({Path(path): kind}, force=force)
        arrays: artifacts.Arrays = self._frame_columns() | {"joints": np.array(self.joints)}
        arrays |= {name: getattr(self, name) for name in ("offsets", *_PER_CLIP)}
        for table, (prefix, _) in _TABLES.items():
            if rows := getattr(self, table):
                arrays |= {prefix + name: column for name, column in rows._asdict().items()}
        if self.labels:
            arrays["label_names"] = np.array(list(self.labels))
            arrays["label_values"] = np.array(list(self.labels.values()))
        about = {name: getattr(self, name) for name in ("coordinates", "reading", "fingerprint")}
        artifacts.save_arrays(Path(path), kind, arrays, about | header)

    @classmethod
    def load(cls, path: str | PathLike[str], kind: str = "clips") -> Self:
        with artifacts.open_arrays(Path(path), kind) as (arrays, header):
            for table, (prefix, row) in _TABLES.items():
                if f"{prefix}clip" in arrays:
                    arrays[table] = row(*(arrays.pop(prefix + name) for name in row._fields))
            if "label_names" in arrays:
                names, values = arrays.pop("label_names").tolist(), arrays.pop("label_values")
                arrays["labels"] = dict(zip(names, values, strict=True))
            arrays["joints"] = tuple(arrays["joints"].tolist())
            clips = cls(coordinates=header["coordinates"], reading=header["reading"], **arrays)
            per_clip = [*(arrays[column] for column in _PER_CLIP), *clips.labels.values()]
            whole = (
                clips.frames.shape == (clips.offsets[-1], len(clips.joints), 3)
                and all(len(each) == len(clips.frames) for each in clips._frame_columns().values())
                and all(len(column) == len(clips) for column in per_clip)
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


def _skeleton_of(arrays: Sequence[Floats], joints: tuple[str, ...]) -> Skeleton:
    """Refuses arrays that do not all hold frames of these joints."""
    if not len(arrays) or not joints:
        raise UserError("Give at least one array, and the names of its joints.")
    people = np.shape(arrays[0])[1:2] if np.ndim(arrays[0]) == 4 else ()
    frame = (*people, len(joints), 3)
    for place, shape in enumerate(map(np.shape, arrays)):
        if shape[1:] != frame or not shape[0]:
            raise UserError(
                f"Array {place} has the shape {shape}, but a clip of these joints is "
                f"(frames, {', '.join(map(str, frame))}), with at least one frame."
            )
    return Skeleton(joints, *people) if people else Skeleton.of(joints)


def _digest(frames: Floats, by_name: Ints) -> str:
    # Column order, the sign of zero and the bits of a NaN do not make a clip another clip.
    canonical = frames.take(by_name, axis=1) + np.float32(0)
    canonical[np.isnan(canonical)] = 0
    return artifacts.fingerprint(canonical)
