"""A camera's pictures as frames for a stream, and as a recording to train on."""

import csv
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.readers import landmark_table
from roweisposes_cli.readers.formats.video import CONVENTION
from roweisposes_cli.video.camera import watch
from roweisposes_cli.video.landmarks import Pose


def camera_frames(
    source: int | Path, coordinates: Coordinates, record: Path | None
) -> Generator[tuple[float, Floats]]:
    """Seconds and (33, 3) frames in our axes. Each is in `record` before it is given."""
    with ExitStack() as stack:
        writer = None
        for pose in stack.enter_context(closing(watch(source))):
            frame = _frame(pose, coordinates)
            # The file is opened late, so that a camera that fails replaces nothing.
            if record and writer is None:
                record.parent.mkdir(parents=True, exist_ok=True)
                file = record.open("w", buffering=1, encoding="utf-8", newline="")
                writer = csv.writer(stack.enter_context(file))
                writer.writerow(landmark_table.HEADER)
            if writer:
                writer.writerow(landmark_table.cells(pose.time, frame, pose.confidence))
            yield pose.time, frame


def _frame(pose: Pose, coordinates: Coordinates) -> Floats:
    """Models of another tracker's landmarks in the picture get those, in pixels."""
    points = {"image": pose.image, "2d": pose.image * (1, 1, 0)}.get(coordinates, pose.world)
    frames, _ = CONVENTION.readings(np.column_stack([points, pose.confidence])[None])
    return np.asarray(frames[0])
