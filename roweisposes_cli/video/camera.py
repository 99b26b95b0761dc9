"""Poses as they happen: from a webcam, or from a video file played at its own pace."""

import sys
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import from_the_extra
from roweisposes_cli.video.blazepose import BlazePose, Weights
from roweisposes_cli.video.decoding import Frame, read_frames, thinned, timed
from roweisposes_cli.video.landmarks import Pose
from roweisposes_cli.video.tracking import Tracker

with from_the_extra():
    import av
    from av.container import InputContainer

PATIENCE = 3.0  # seconds without the main person, after which someone else is followed


def watch(source: int | Path) -> Generator[Pose]:
    """The main person's pose, about 15 times a second, from a camera's number or a video file.

    Each pose is of the newest frame: those that came while the caller was busy are dropped.
    Closing the generator releases the camera.
    """
    tracker = Tracker(BlazePose(Weights.load()), patience=PATIENCE)
    return _followed(source, tracker)  # The networks are ready before any frame is awaited.


def _followed(source: int | Path, tracker: Tracker) -> Generator[Pose]:
    frames = _camera_frames(source) if isinstance(source, int) else _played(source)
    with closing(_newest(frames)) as newest:
        yield from map(tracker.pose, newest)


def _newest(frames: Generator[Frame]) -> Generator[Frame]:
    """Read on another thread, which never waits for the caller, so that no backlog forms."""
    changed, closed = threading.Condition(), threading.Event()
    waiting: list[Frame] = []  # at most one
    ending: list[Exception | None] = []  # at most one

    def read() -> None:
        error = None
        try:
            with closing(frames):
                for frame in thinned(frames):
                    if closed.is_set():
                        break
                    with changed:
                        waiting[:] = [frame]
                        changed.notify()
        except Exception as caught:  # to be raised in the caller's thread
            error = caught
        with changed:
            ending.append(error)
            changed.notify()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: waiting or ending)
                if not waiting:
                    break
                frame = waiting.pop()
            yield frame
        if error := ending[0]:
            raise error
    finally:
        closed.set()
        reader.join(timeout=2)  # A camera that hangs must not keep the program from ending.


def _played(path: Path) -> Generator[Frame]:
    start = time.monotonic()
    with closing(read_frames(path, threads=2)) as frames:
        for frame in frames:
            time.sleep(max(0, start + frame.time - time.monotonic()))
            yield frame


def _camera_frames(number: int) -> Generator[Frame]:
    try:
        with _open_camera(number) as camera:
            yield from timed(_decoded(camera))
    except (av.FFmpegError, OSError) as error:
        raise UserError(
            f"Camera {number} could not be read: {error.strerror}. Is it plugged in, free of "
            "other programs, and is this terminal allowed to use it?"
        ) from error


def _open_camera(number: int) -> InputContainer:
    if sys.platform == "darwin":
        # AVFoundation's default is 29.97 frames a second, which most cameras refuse.
        return av.open(f"{number}:none", "r", "avfoundation", {"framerate": "30"})
    if sys.platform == "win32":
        devices = av.enumerate_input_devices("dshow")
        names = [device.name for device in devices if "video" in device.media_types]
        if number not in range(len(names)):
            raise UserError(f"There is no camera {number}: {len(names)} found, counted from 0.")
        return av.open(f"video={names[number]}", "r", "dshow")
    return av.open(f"/dev/video{number}", "r", "v4l2")


def _decoded(camera: InputContainer) -> Iterator[av.VideoFrame]:
    while True:
        try:
            yield from camera.decode(video=0)
            return
        except BlockingIOError:  # how AVFoundation says that the next frame is not there yet
            time.sleep(0.005)
