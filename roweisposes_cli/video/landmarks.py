"""What is found in a video: BlazePose's 33 landmarks of one person, frame by frame."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats
from roweisposes_cli.data.layouts import layout

JOINTS = layout("mediapipe")


class Pose(NamedTuple):
    """One frame. Where nobody is seen, positions are NaN and confidences are 0.

    Both sets of positions have MediaPipe's axes: x to the right, y down, z away from the camera.
    """

    time: float  # seconds since the first frame
    image: Floats  # (33, 3) in pixels of the upright picture; z is 0 between the hips
    world: Floats  # (33, 3) in metres from the point between the hips
    confidence: Floats  # (33,) the probability that a joint is visible

    @classmethod
    def nobody(cls, time: float) -> Self:
        nowhere = np.full((len(JOINTS), 3), np.nan)
        return cls(time, nowhere, nowhere, np.zeros(len(JOINTS)))


class Landmarks(NamedTuple):
    """The poses of a whole video, with the frames on the first axis."""

    times: Floats  # (frames,)
    image: Floats  # (frames, 33, 3)
    world: Floats  # (frames, 33, 3)
    confidence: Floats  # (frames, 33)
    size: tuple[int, int]  # width and height of the upright picture, in square pixels

    @classmethod
    def of(cls, poses: Sequence[Pose], size: tuple[int, int]) -> Self:
        times, *columns = zip(*poses, strict=True)
        image, world, confidence = (np.array(column, np.float32) for column in columns)
        return cls(np.array(times), image, world, confidence, size)

    @property
    def found(self) -> Bools:
        """(frames,) whether the person is seen."""
        return np.asarray(np.isfinite(self.image[:, 0, 0]))
