"""Steadying landmarks over time, with the filters of MediaPipe 0.10.21."""

import math
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.video.blazepose import Body

SPEED_CUTOFF = 1.0  # Hz
VISIBILITY_CUTOFF = 0.5  # Hz; MediaPipe's weight of 0.1 for each frame, at 30 frames a second


class OneEuroFilter:
    """A low-pass filter that lags less the faster its values move (Casiez et al., 2012).

    Its cutoff is `at_rest + by_speed * speed`, in Hz.
    """

    def __init__(self, first: Floats, at_rest: float, by_speed: float) -> None:
        self._at_rest, self._by_speed = at_rest, by_speed
        self._raw, self._velocity = first, np.zeros_like(first)
        self._smooth = first

    def __call__(self, values: Floats, seconds: float, unit: float = 1) -> Floats:
        """Smooth the values that came `seconds` after the last. Speed is in `unit`s a second."""
        velocity = (values - self._raw) / (unit * seconds)
        self._velocity += _weight(SPEED_CUTOFF, seconds) * (velocity - self._velocity)
        cutoff = self._at_rest + self._by_speed * np.abs(self._velocity)
        self._raw = values
        self._smooth = self._smooth + _weight(cutoff, seconds) * (values - self._smooth)
        return np.asarray(self._smooth)


class Smoother:
    """The filters of one track. `body` is the smoothed body at `time`."""

    def __init__(self, first: Body, time: float) -> None:
        self.body, self.time = first, time
        self._image = OneEuroFilter(first.image, 0.05, 80)
        self._world = OneEuroFilter(first.world, 0.1, 40)
        self._visibility = OneEuroFilter(first.visibility, VISIBILITY_CUTOFF, 0)
        # MediaPipe has 10 for the 40. At half its frame rate, the crop then lags behind a fall.
        self._alignment = OneEuroFilter(first.alignment, 0.01, 40)

    def update(self, body: Body, time: float) -> None:
        seconds, self.time = time - self.time, time
        self.body = Body(
            self._image(body.image, seconds, body.size),
            self._world(body.world, seconds),
            self._visibility(body.visibility, seconds),
            self._alignment(body.alignment, seconds, body.size),
            body.fit,
        )


def _weight(cutoff: Any, seconds: float) -> Any:
    """The weight of a new value in a first-order low-pass filter."""
    return 1 / (1 + 1 / (2 * math.pi * cutoff * seconds))
