"""Telling the people in a video apart, by their places and the colours of their clothes."""

from dataclasses import dataclass

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.video.blazepose import Body
from roweisposes_cli.video.decoding import Picture
from roweisposes_cli.video.landmarks import JOINTS

LEVELS = 5  # of red, green and blue in a histogram
MEMORY = 150  # a person's colours are the mean of about this many sightings
SAME_PLACE = 0.5  # the share of the smaller of two bodies' boxes that lies in the other

_CORNERS = [
    JOINTS.index(f"{side}_{joint}")
    for joint in ("shoulder", "hip", "knee")
    for side in ("left", "right")
]
# (2, 40, 6) weights on those joints, for a grid of spots on the trunk and a line on each thigh.
_SPOTS = np.array(
    [
        [
            np.kron([1 - down, down, 0], [1 - across, across])
            for down in np.linspace(0.1, 0.9, 8)
            for across in np.linspace(0.2, 0.8, 5)
        ],
        [
            np.kron([0, 1 - down, down], leg)
            for down in np.linspace(0.1, 0.9, 20)
            for leg in np.eye(2)
        ],
    ]
)


@dataclass(eq=False)
class Person:
    colours: Floats
    sightings: int = 0
    prominence: float = 0.0  # their size in pixels, times the seconds for which they were seen

    def distance(self, colours: Floats) -> float:
        """Hellinger's distance: 0 for the same colours, and 1 for none in common."""
        return float(np.linalg.norm(np.sqrt(self.colours) - np.sqrt(colours)) / np.sqrt(2))

    def remember(self, colours: Floats) -> None:
        self.sightings += 1
        self.colours = self.colours + (colours - self.colours) / min(self.sightings, MEMORY)


def colours_of(body: Body, picture: Picture) -> Floats:
    """Colour histograms of the trunk and of the thighs, as one vector that sums to 1."""
    height, width, _ = picture.shape
    x, y = (_SPOTS @ body.image[_CORNERS, :2]).astype(int).transpose(2, 0, 1)
    levels = picture[y.clip(0, height - 1), x.clip(0, width - 1), :3] * ((LEVELS - 1) / 255)
    # A value is shared between its two nearest levels, so a change of light moves it gradually.
    shares = (1 - np.abs(levels[..., None] - np.arange(LEVELS))).clip(0)
    counts = np.einsum("psr,psg,psb->prgb", *shares.transpose(2, 0, 1, 3))
    return np.asarray(counts.ravel() / x.size)


def same_place(first: Body, second: Body) -> bool:
    bodies = (first, second)
    # The margin gives a width to someone who is seen from the side.
    low = np.array([body.image[:, :2].min(axis=0) - 0.05 * body.size for body in bodies])
    high = np.array([body.image[:, :2].max(axis=0) + 0.05 * body.size for body in bodies])
    shared = (high.min(axis=0) - low.max(axis=0)).clip(0).prod()
    return bool(shared > SAME_PLACE * (high - low).prod(axis=1).min())
