"""Local video files as timed, upright pictures."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import from_the_extra

with from_the_extra():
    import av
    from av.container import InputContainer
    from av.video.reformatter import VideoReformatter

Picture = NDArray[np.uint8]  # (height, width, 4): red, green, blue and alpha

# Frames that follow sooner than this are skipped: 30 or 60 a second become 15, and 25 become 12.5.
LEAST_SECONDS_APART = 0.058
# Larger pictures are scaled down. The networks see a person at 256 pixels in any case.
LONGEST_SIDE = 1280
MAX_PIXELS = 8192 * 8192
# FFmpeg knows a file by its content, and follows a playlist or a session description to any
# address. So it gets an open file, may open nothing else, and tries only these containers.
_LOCAL_ONLY = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "none"}
# A video may end this many seconds before its header says, without counting as cut off.
_END_TOLERANCE = 0.5


class Frame(NamedTuple):
    """A decoded frame. Its picture is made on demand, since many frames are skipped."""

    time: float  # seconds since the first frame
    stored: av.VideoFrame
    view: "View"

    def picture(self, longest_side: int = LONGEST_SIDE) -> Picture:
        return self.view.picture(self.stored, longest_side)


class View:
    """How a player shows a video's frames: stretched to square pixels, then turned upright."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        # The matrix takes a stored (x, y) to (ax + cy, bx + dy): a quarter turn, a mirror or both.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = (
            np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]] if matrix else (1, 0, 0, 1)
        )
        self._sideways = abs(b) > abs(a)
        self._steps = [-1 if sign < 0 else 1 for sign in ((b, c) if self._sideways else (d, a))]
        width, height = max(1, round(first.width * pixel_aspect)), first.height
        self.size = (height, width) if self._sideways else (width, height)
        self._converter = VideoReformatter()

    def picture(self, stored: av.VideoFrame, longest_side: int) -> Picture:
        scale = longest_side / max(self.size)
        width, height = (2 * max(1, round(side * scale / 2)) for side in self.size)  # H.264's rule
        if self._sideways:
            width, height = height, width
        colours = self._converter.reformat(stored, width, height, "rgba", threads=1).to_ndarray()
        pixels = colours.view(np.uint32)[..., 0]  # whole pixels move faster than their bytes
        upright = (pixels.T if self._sideways else pixels)[:: self._steps[0], :: self._steps[1]]
        return np.ascontiguousarray(upright)[..., None].view(np.uint8)


def read_frames(path: Path, threads: int = 1) -> Generator[Frame]:
    """Every frame of a video file. Damage raises a `UserError` when it is reached."""
    with _opened(path) as container:
        stream = _video_stream(container, path)
        stream.thread_type, stream.thread_count = "AUTO", threads
        end, count = 0.0, 0
        for frame in timed(container.decode(stream), float(stream.sample_aspect_ratio or 1)):
            if frame.stored.is_corrupt:
                raise _damaged(path, f"its picture is broken at {frame.time:.1f} s")
            end, count = max(frame.time, frame.stored.time), count + 1
            yield frame
        if not count:
            raise _damaged(path, "it has no frames")
        # Either sign alone is harmless: trimming hides frames, and a last frame may be held.
        if count != stream.frames and end < (promised := _seconds(stream)) - _END_TOLERANCE:
            raise _damaged(path, f"it ends after {end:.1f} of its {promised:.1f} s")


def duration(path: Path) -> float:
    """A video's seconds according to its header, or 0 if that does not say."""
    with _opened(path) as container:
        return _seconds(_video_stream(container, path))


def timed(stored_frames: Iterable[av.VideoFrame], pixel_aspect: float = 1) -> Iterator[Frame]:
    """Frames on their container's clock, without any that fail to advance it."""
    view, start, last = None, 0.0, -np.inf
    for stored in stored_frames:
        if stored.pts is None or stored.time <= last:
            continue
        if view is None:
            view, start = View(stored, pixel_aspect), stored.time
        last = stored.time
        yield Frame(last - start, stored, view)


def thinned(frames: Iterable[Frame], seconds_apart: float = LEAST_SECONDS_APART) -> Iterator[Frame]:
    last = -np.inf
    for frame in frames:
        if frame.time - last >= seconds_apart:
            last = frame.time
            yield frame


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise UserError(f"{path}: it is not a file. Only videos on this computer are read.")
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_LOCAL_ONLY, metadata_errors="ignore") as opened,
        ):
            yield opened
    except PermissionError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except (av.FFmpegError, OSError) as error:
        raise _damaged(path, "it cannot be decoded as MP4, MOV, MKV, WebM or AVI") from error


def _video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise UserError(f"{path}: it holds no video that can be decoded. Is it sound only?")
    if stream.width * stream.height > MAX_PIXELS:
        raise UserError(
            f"{path}: it has {stream.width} x {stream.height} pixels. The limit is {MAX_PIXELS:,}."
        )
    return stream


def _seconds(stream: av.VideoStream) -> float:
    return float((stream.duration or 0) * (stream.time_base or 0))


def _damaged(path: Path, how: str) -> UserError:
    return UserError(f"{path}: the video is damaged, as {how}. Copy or export it again.")
