"""A copy of a video with the answer drawn on it, in a form that browsers play."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.file_kinds import OVERLAY_MARK
from roweisposes_cli.core.outputs import same_file
from roweisposes_cli.core.resources import progress
from roweisposes_cli.video import from_the_extra
from roweisposes_cli.video.decoding import LONGEST_SIDE, read_frames, thinned
from roweisposes_cli.video.drawing import Caption, Painter
from roweisposes_cli.video.landmarks import Landmarks

with from_the_extra():
    import av
    from av.video.reformatter import VideoReformatter

__all__ = ["Caption", "check_target", "write_overlay"]

SMALLEST_SIDE = 640  # A video whose longer side is shorter is enlarged, to make room for text.
LEAST_SECONDS_APART = 0.025  # 60 frames a second become 30.
_TICK = Fraction(1, 90_000)
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's numbers


def check_target(target: Path, video: Path) -> None:
    """Refuse a bad name for the overlay of `video`. Call it before any slow work."""
    if target.suffix.lower() != ".mp4":
        raise UserError(f"An overlay is an MP4 file, so {target} must end in .mp4.")
    if same_file(target, video):
        raise UserError(f"The overlay would replace the video {video}. Give it another name.")


def write_overlay(
    target: Path,
    video: Path,
    landmarks: Landmarks,
    captions: Sequence[Caption] = (),
    *,
    timeline: bool = False,
) -> None:
    """Write H.264 with the video's own frame times, upright, and without its sound or metadata."""
    check_target(target, video)
    painter, converter = Painter(landmarks, captions, timeline), VideoReformatter()
    longest_side = min(max(*landmarks.size, SMALLEST_SIDE), LONGEST_SIDE)
    with (
        artifacts.replacing(target) as scratch,
        # An absolute path cannot be taken for a URL. `faststart` lets a browser play as it loads.
        av.open(scratch.absolute(), "w", "mp4", {"movflags": "faststart"}) as output,
        closing(read_frames(video, threads=2)) as frames,
    ):
        stream = output.add_stream("libx264", 30, {"preset": "veryfast", "crf": "21"})
        stream.metadata["handler_name"] = OVERLAY_MARK
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base, codec.color_range = "yuv420p", _TICK, _LIMITED_RANGE
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        for frame in progress(thinned(frames, LEAST_SECONDS_APART), 0, "frame"):
            picture = Image.fromarray(frame.picture(longest_side)).convert("RGB")
            painter.paint(picture, frame.time)
            if not codec.is_open:
                codec.width, codec.height = picture.size
            painted = converter.reformat(
                av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24"),
                format="yuv420p",
                dst_colorspace=_BT709,
                dst_color_range=_LIMITED_RANGE,
            )
            painted.pts, painted.time_base = round(frame.time / _TICK), _TICK
            output.mux(stream.encode(painted))
        output.mux(stream.encode())
