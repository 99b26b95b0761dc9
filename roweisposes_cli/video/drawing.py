"""What an overlay draws on a picture: the skeleton, a caption and a timeline."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.video.landmarks import Landmarks
from roweisposes_cli.video.lettering import LINE_HEIGHT, Lettering

# Okabe and Ito's colours, which the colour-blind can tell apart.
PALETTE = ("#E69F00", "#56B4E9", "#009E73", "#F0E442", "#CC79A7", "#D55E00", "#0072B2")
SIDE_COLOURS = {"left": "#FFB000", "right": "#56D0FF"}
VISIBLE = 0.5  # A bone with a less confident end is drawn faintly.
_SHADE, _GREY = (0, 0, 0, 175), "#B8B8B8"

_LIMBS = ("shoulder elbow wrist index", "shoulder hip knee ankle heel foot_index ankle")
_LINES = [
    *((f"left_{joint} right_{joint}".split(), "white") for joint in ("shoulder", "hip")),
    (["left_ear", "nose", "right_ear"], "white"),
    *(
        ([f"{side}_{joint}" for joint in limb.split()], colour)
        for side, colour in SIDE_COLOURS.items()
        for limb in _LIMBS
    ),
]
_BONES = [
    ([native_names("mediapipe").index(joint) for joint in ends], colour)
    for joints, colour in _LINES
    for ends in pairwise(joints)
]


class Caption(NamedTuple):
    """An answer for the seconds from `start` to `end` of a video."""

    action: str
    confidence: float | None  # from 0 to 1
    start: float
    end: float
    repetitions: int | None = None  # the running count, this one included


class Painter:
    def __init__(self, landmarks: Landmarks, captions: Sequence[Caption], timeline: bool) -> None:
        self._landmarks, self._timeline = landmarks, timeline
        self._captions = sorted(captions, key=lambda caption: caption.start)
        actions = sorted({caption.action for caption in captions})
        self._colours = dict(zip(actions, cycle(PALETTE)))
        self._lettering = Lettering(actions)
        self._strip: Image.Image | None = None

    def paint(self, picture: Image.Image, time: float) -> None:
        """Draw on an RGB picture of the video. All its pictures must have one size."""
        pen = ImageDraw.Draw(picture, "RGBA")
        unit = max(picture.size) // 32  # the size of the letters, and the measure of all else
        self._skeleton(pen, time, picture.width / self._landmarks.size[0], unit)
        # A caption that lasts to the last analysed frame also holds for those after it.
        self._caption(pen, min(time, float(self._landmarks.times[-1])), picture.width, unit)
        if self._timeline:
            self._strip = self._strip or self._whole_timeline(picture.width, unit * 2 // 3)
            top, now = picture.height - self._strip.height, self._column(time, picture.width)
            picture.paste(self._strip, (0, top))
            pen.rectangle((now - 2, top - unit // 3, now + 1, picture.height), "white", "black")

    def _skeleton(self, pen: ImageDraw.ImageDraw, time: float, scale: float, unit: int) -> None:
        """The pose at `time`, between those of the two nearest frames that were analysed."""
        times, image, _, confidence, _ = self._landmarks
        before = max(0, int(np.searchsorted(times, time, "right")) - 1)
        points = image[before, :, :2]
        if before + 1 < len(times) and np.isfinite(image[before + 1]).all():
            share = (time - times[before]) / (times[before + 1] - times[before])
            points = points + share * (image[before + 1, :, :2] - points)
        if not np.isfinite(points).all():
            return
        width = unit // 6
        for ends, colour in _BONES:
            line = (scale * points[ends]).ravel().tolist()
            if confidence[before, ends].min() < VISIBLE:
                pen.line(line, (255, 255, 255, 110), max(1, width // 2))
            else:
                pen.line(line, _SHADE, width + 2)
                pen.line(line, colour, width)
                for centre in (line[:2], line[2:]):
                    pen.circle(centre, width, colour, "black")

    def _caption(self, pen: ImageDraw.ImageDraw, time: float, width: int, unit: int) -> None:
        """The latest caption. After its end it turns grey, so that its count can still be read."""
        begun = bisect_right(self._captions, time, key=lambda caption: caption.start)
        if not begun:
            return
        action, confidence, _, end, repetitions = self._captions[begun - 1]
        facts = [] if confidence is None else [f"{confidence:.0%}"]
        facts += [] if repetitions is None else [f"count {repetitions}"]
        texts = [self._lettering.shown[action], *([" · ".join(facts)] if facts else [])]
        masks = [self._lettering.mask(text, unit, width - 2 * unit) for text in texts]
        edge, line = unit // 2, round(LINE_HEIGHT * unit)
        right, bottom = 3 * edge + max(mask.width for mask in masks), edge + line * len(masks)
        pen.rectangle((edge, edge, right, bottom), _SHADE)
        if time <= end:
            pen.rectangle((edge, edge, edge + unit // 5, bottom), self._colours[action])
        for row, mask in enumerate(masks):
            pen.bitmap((2 * edge, edge + row * line), mask, "white" if time <= end else _GREY)

    def _whole_timeline(self, width: int, size: int) -> Image.Image:
        """A bar for each caption, with its action's name where that fits."""
        strip = Image.new("RGB", (width, round(LINE_HEIGHT * size)), "#202020")
        pen = ImageDraw.Draw(strip)
        for action, _, start, end, _ in self._captions:
            left = self._column(start, width)
            right = max(left + 1, self._column(end, width) - 2)
            pen.rectangle((left, 0, right, strip.height), self._colours[action])
            name = self._lettering.mask(self._lettering.shown[action], size, width)
            if name.width + size // 2 < right - left:
                pen.bitmap((left + size // 4, 0), name, "black")
        return strip

    def _column(self, time: float, width: int) -> int:
        return round((width - 1) * min(1, time / (float(self._landmarks.times[-1]) or 1)))
