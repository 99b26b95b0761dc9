"""What a reader makes of a file, before the files of a source are gathered into `Clips`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.limits import check_frames
from roweisposes_cli.readers.options import DEFAULT_FPS

Span = tuple[str, float, float]  # action, start, end


@dataclass
class Recording:
    frames: Floats  # in our axes
    times: Floats  # seconds since the first frame
    convention: Convention
    name: str = ""  # empty if it is to be named after its file
    subject: str = ""
    action: str = ""
    trial: str = ""
    spans: list[Span] = field(default_factory=list)
    rank: tuple[int, ...] = ()  # its place in a public data set
    file: str = ""  # relative to the source, without the extension
    part: str = ""  # tells it from the others of its file, if it has no name

    def labelled(self, labels: Mapping[str, Any]) -> Self:
        return replace(self, **labels)


def steady(points: Floats, convention: Convention, fps: float | None) -> Recording:
    """A recording of evenly spaced (frames, joints, 2 or 3) points in the file's own axes."""
    if not len(points):
        raise UserError("there are no frames.")
    check_frames(len(points))
    times = np.arange(len(points)) / (fps or DEFAULT_FPS)
    return Recording(convention.apply(points), times, convention)
