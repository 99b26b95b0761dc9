"""Telling the people in a video apart, by their places and the colours of their clothes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.video.blazepose import Body
from roweisposes_cli.video.decoding import Picture
from roweisposes_cli.video.landmarks import JOINTS

LEVELS = 5  # of red, green and blue in a histogram
MEMORY = 150  # a person's colours are the mean of about this many sightings
FAMILIAR_DISTANCE = 0.2  # between colours that one person commonly shows
CREDIBLE_FIT = 0.45  # A body with a lower fit may be a shadow or a piece of furniture.
CLEARLY_MORE = 1.5  # times as prominent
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


@dataclass(frozen=True, eq=False)
class Sighting:
    body: Body
    colours: Floats

    @property
    def credible(self) -> bool:
        return self.body.fit >= CREDIBLE_FIT


@dataclass(eq=False)
class Person:
    colours: Floats
    body: Body | None = None  # where they last were
    last_familiar: Body | None = None  # where they last had their usual colours
    sightings: int = 0  # credible ones, with their usual colours
    prominence: float = 0.0  # grows with the time for which they are seen, large and central

    def distance(self, colours: Floats) -> float:
        """Hellinger's distance: 0 for the same colours, and 1 for none in common."""
        return float(np.linalg.norm(self.colours - colours) / np.sqrt(2))

    def was_at(self, body: Body) -> bool:
        return any(old and same_place(old, body) for old in (self.body, self.last_familiar))

    def forget_places(self) -> None:
        self.body = self.last_familiar = None

    def remember(self, sighting: Sighting) -> None:
        """Unfamiliar colours are learned slowly, as they may be those of someone in front."""
        self.body = sighting.body
        if not sighting.credible:
            return
        familiar = not self.sightings or self.distance(sighting.colours) < FAMILIAR_DISTANCE
        if familiar:
            self.sightings, self.last_familiar = self.sightings + 1, sighting.body
        weight = 1 / (min(self.sightings, MEMORY) if familiar else MEMORY)
        self.colours = self.colours + weight * (sighting.colours - self.colours)


def main_first(people: Sequence[Person]) -> list[Person]:
    """The first person to be seen stays first, unless another is clearly more prominent."""
    leader = max(people, key=lambda person: person.prominence)
    overtaken = leader.prominence > CLEARLY_MORE * people[0].prominence
    return sorted(people, key=lambda person: overtaken and person is not leader)


def colours_of(body: Body, picture: Picture) -> Floats:
    """The square roots of the colour histograms of trunk and thighs, as one unit vector."""
    height, width, _ = picture.shape
    x, y = (_SPOTS @ body.image[_CORNERS, :2]).astype(int).transpose(2, 0, 1)
    levels = picture[y.clip(0, height - 1), x.clip(0, width - 1), :3] * ((LEVELS - 1) / 255)
    # A value is shared between its two nearest levels, so a change of light moves it gradually.
    shares = (1 - np.abs(levels[..., None] - np.arange(LEVELS))).clip(0)
    counts = np.einsum("psr,psg,psb->prgb", *shares.transpose(2, 0, 1, 3))
    return np.asarray(np.sqrt(counts.ravel() / x.size))


def same_place(first: Body, second: Body) -> bool:
    bodies = (first, second)
    # The margin gives a width to someone who is seen from the side.
    low = np.array([body.image[:, :2].min(axis=0) - 0.05 * body.size for body in bodies])
    high = np.array([body.image[:, :2].max(axis=0) + 0.05 * body.size for body in bodies])
    shared = (high.min(axis=0) - low.max(axis=0)).clip(0).prod()
    return bool(shared > SAME_PLACE * (high - low).prod(axis=1).min())
