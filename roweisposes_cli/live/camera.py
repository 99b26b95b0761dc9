"""A camera's pictures in; events out, and landmarks to train on."""

import csv
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.live.feed import events_of_frames
from roweisposes_cli.live.stream import Event, Stream
from roweisposes_cli.readers import landmark_table
from roweisposes_cli.readers.formats.video import CONVENTION
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.video.camera import watch
from roweisposes_cli.video.landmarks import JOINTS, Pose


def events_of_camera(
    recognizer: Recognizer,
    source: int | Path,
    record: Path | None = None,
    on_stall: Callable[[Event], object] | None = None,
    **options: Any,
) -> Iterator[Event]:
    """source: a camera's number, or a video to play. Otherwise as `events_of_frames`."""
    coordinates = recognizer.origin.coordinates
    if not all(map(Skeleton(JOINTS).sources, recognizer.origin.rig.of_kept_joints().required)):
        raise UserError("A camera gives a body's joints, and this model was trained on others.")
    if coordinates == "metric":
        recognizer.check_coordinates(CONVENTION.coordinates)
    stream = Stream(recognizer, joints=JOINTS, **options)
    stream.read_by = None  # the axes are known, so no option for them is to be advised
    with closing(_frames(watch(source), coordinates, record)) as frames:
        yield from events_of_frames(stream, frames, on_stall)


def record_camera(source: int | Path, record: Path) -> None:
    with suppress(KeyboardInterrupt):
        for _ in _frames(watch(source), CONVENTION.coordinates, record):
            pass


def _frames(
    poses: Generator[Pose], coordinates: Coordinates, record: Path | None
) -> Generator[tuple[float, Floats]]:
    """Seconds and (33, 3) frames in our axes. Each is in `record` before it is given."""
    with ExitStack() as stack:
        writer = None
        for pose in stack.enter_context(closing(poses)):
            frame = _frame(pose, coordinates)
            # The file is opened late, so that a camera that fails replaces nothing.
            if record and writer is None:
                record.parent.mkdir(parents=True, exist_ok=True)
                file = record.open("w", buffering=1, encoding="utf-8", newline="")
                writer = csv.writer(stack.enter_context(file))
                writer.writerow(landmark_table.HEADER)
                log.info(f"Recording to {record}. Ctrl-C ends it.")
            if writer:
                writer.writerow(landmark_table.cells(pose.time, frame, pose.confidence))
            yield pose.time, frame


def _frame(pose: Pose, coordinates: Coordinates) -> Floats:
    """Models of another tracker's landmarks in the picture get those, in pixels."""
    points = {"image": pose.image, "2d": pose.image * (1, 1, 0)}.get(coordinates, pose.world)
    frames, _ = CONVENTION.readings(np.column_stack([points, pose.confidence])[None])
    return np.asarray(frames[0])
