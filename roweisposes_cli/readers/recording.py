"""What a reader makes of a file, before the files of a source are gathered into `Clips`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.depth import dimensions, with_score
from roweisposes_cli.readers.limits import check_frames
from roweisposes_cli.readers.options import DEFAULT_FPS, Options
from roweisposes_cli.readers.people import follow, is_seen, staying

Span = tuple[str, float, float]  # action, start, end
OWN_FIELDS = ("subject", "action", "trial")


@dataclass
class Recording:
    frames: Floats  # (frames, people, joints, 3), in our axes
    times: Floats  # seconds since the first frame
    convention: Convention
    name: str = ""  # empty if it is to be named after its file
    subject: str = ""
    action: str = ""
    trial: str = ""
    labels: dict[str, str] = field(default_factory=dict)  # any others, such as a view
    confidence: Floats | None = None  # (frames, people, joints)
    spans: list[Span] = field(default_factory=list)
    rank: tuple[int, ...] = ()  # its place in a public data set
    file: str = ""  # relative to the source, without the extension
    part: str = ""  # tells it from the others of its file, if it has no name

    def labelled(self, labels: Mapping[str, str]) -> Self:
        own: dict[str, Any] = {name: text for name, text in labels.items() if name in OWN_FIELDS}
        others = {name: text for name, text in labels.items() if name not in own}
        return replace(self, **own, labels=self.labels | others)

    def take(self, frames: slice = slice(None), people: Ints | slice = slice(None)) -> Self:
        times = self.times[frames]
        scores = None if self.confidence is None else self.confidence[frames, people]
        return replace(
            self, frames=self.frames[frames, people], times=times - times[0], confidence=scores
        )


def steady_times(count: int, fps: float | None) -> Floats:
    if not count:
        raise UserError("there are no frames.")
    check_frames(count)
    return np.arange(count) / (fps or DEFAULT_FPS)


def steady(points: Floats, convention: Convention, fps: float | None) -> Recording:
    """One person's evenly spaced (frames, joints, 2 or 3) points, in the file's own axes."""
    times = steady_times(len(points), fps)
    return Recording(convention.apply(points)[:, None], times, convention)


@dataclass(frozen=True)
class Poses:
    """What a tracker found: any number of poses in each frame, in the order of the frames."""

    points: Floats  # (poses, joints, 3), in our axes
    scores: Floats | None  # (poses, joints)
    frame: Ints  # (poses,): a place in the recording's times
    ids: Sequence[str] | None = None  # the tracker's own, if it tells people apart

    def take(self, rows: Ints) -> "Poses":
        scores = None if self.scores is None else self.scores[rows]
        ids = None if self.ids is None else [self.ids[row] for row in rows.tolist()]
        return Poses(self.points[rows], scores, self.frame[rows], ids)


def of_poses(poses: Poses, times: Floats, convention: Convention, body: str | None) -> Recording:
    """Everyone, each followed through the frames, or else the one person that `body` names."""
    if body and poses.ids is not None:
        if body not in poses.ids:
            raise no_such_body(body, poses.ids)
        poses, body = poses.take(np.flatnonzero(np.array(poses.ids) == body)), None
    if poses.ids is None and np.array_equal(poses.frame, np.arange(len(times))):
        frames = poses.points[:, None]  # the usual case, which needs no copy
        scores = None if poses.scores is None else poses.scores[:, None]
    else:
        poses = poses.take(np.flatnonzero(is_seen(poses.points)))
        person = follow(poses.points, poses.frame, times, poses.ids)

        def laid_out(values: Floats) -> Floats:
            shape = (len(times), person.max(initial=0) + 1, *values.shape[1:])
            table = np.full(shape, np.nan, dtype=np.float32)
            table[poses.frame[person >= 0], person[person >= 0]] = values[person >= 0]
            return table

        frames = laid_out(poses.points)
        scores = None if poses.scores is None else laid_out(poses.scores)
    recording = Recording(frames, times, convention, confidence=scores)
    if not body:
        return recording
    ranked = {str(rank): person for rank, person in enumerate(staying(frames, times), 1)}
    if body not in ranked:
        raise UserError(
            f"its people have no ids, so --body counts those who stay, from 1 for the main "
            f"person. There is no {body} among {listing(ranked)}."
        )
    return recording.take(people=ranked[body][None])


def of_values(
    values: Floats,
    joints: Sequence[str],
    people: Sequence[int],
    times: Floats,
    options: Options,
    *,
    ids: Sequence[str] | None = None,
    dims: int | None = None,
    units: str | None = None,
    up: str | None = None,
) -> Recording:
    """A tracker's (poses, joints, values), of which each frame has so many `people` in turn.

    dims, units, up: what the file or its format states.
    """
    dims = dims or dimensions(values, joints, options)
    convention = Convention.of(joints, options, dims=dims, units=units, up=up, values=values)
    frame = np.repeat(np.arange(len(times)), people)
    poses = Poses(*convention.readings(with_score(values, dims)), frame, ids)
    return of_poses(poses, times, convention, options.body)


def no_such_body(body: str, ids: Sequence[str]) -> UserError:
    return UserError(f"--body {body}: its people are called {listing(dict.fromkeys(ids))}.")
