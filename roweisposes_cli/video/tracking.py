"""Following one person from frame to frame.

As in MediaPipe, each frame is cropped where the last one had the body, and the detector runs when
that fails. It also runs once a second, to learn who else is there. So a crop that slides onto a
passer-by is noticed, and the right person is picked up again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.video.blazepose import BlazePose, Body
from roweisposes_cli.video.crop import Crop
from roweisposes_cli.video.decoding import LONGEST_SIDE, Frame, Picture
from roweisposes_cli.video.landmarks import Pose
from roweisposes_cli.video.people import Person, colours_of, same_place
from roweisposes_cli.video.smoothing import Smoother

SEARCH_SECONDS = 1.0
MOST_DETECTIONS = 4
# The detector misses people who bend or lie, so their last place is tried for this many seconds.
RETRY_SECONDS = 2.0
CREDIBLE_FIT = 0.45  # A further body with a lower fit is often a shadow or a piece of furniture.
BETTER_FIT = 0.15  # by which a fresh estimate must beat the tracked one to replace it
# Colours are weak evidence: a fall or a lamp changes them, and many people dress alike. So a body
# where the main person last was is taken for another's only if it is twice as like that other.
IN_PLACE_FACTOR = 0.5
COLOUR_NOISE = 0.05  # is added to each distance, so that tiny ones decide nothing


@dataclass(frozen=True, eq=False)
class Sighting:
    body: Body
    colours: Floats


class Tracker:
    """Gives the main person's pose in each frame of one video.

    people: those known from an earlier pass, the main person first. Without any, the main person
        is the largest in the first frame that shows someone.
    patience: the seconds that the main person may be gone before another takes their place.
    """

    def __init__(
        self, networks: BlazePose, people: Sequence[Person] = (), patience: float = math.inf
    ) -> None:
        self.people = list(people)
        self._networks, self._patience = networks, patience
        self._track: Smoother | None = None
        self._last_search = -SEARCH_SECONDS

    def pose(self, frame: Frame) -> Pose:
        """Frames must come in the order of their times."""
        longest_side = max(frame.view.size)
        picture = frame.picture(min(longest_side, LONGEST_SIDE))
        tracked = None
        if self._track and frame.time - self._track.time <= RETRY_SECONDS:
            tracked = self._look(picture, _next_crop(self._track.body))
        main = tracked
        if (
            tracked is None
            or frame.time - self._last_search >= SEARCH_SECONDS
            or self.people[0] not in self._matched([tracked])
        ):
            main = self._search(picture, frame.time, tracked)
        if main is None:
            return Pose.nobody(frame.time)
        if self._track and main is tracked:
            self._track.update(main.body, frame.time)
        else:
            self._track = Smoother(main.body, frame.time)
        self.people[0].remember(main.colours)
        image, world, visibility, *_ = self._track.body
        return Pose(frame.time, image * (longest_side / max(picture.shape[:2])), world, visibility)

    def _look(self, picture: Picture, crop: Crop) -> Sighting | None:
        body = self._networks.estimate(picture, crop)
        return Sighting(body, colours_of(body, picture)) if body else None

    def _search(self, picture: Picture, time: float, tracked: Sighting | None) -> Sighting | None:
        """Take note of everyone in the picture, and return the main person if they are there."""
        sightings = self._everyone(picture, tracked)
        matched = self._matched(sightings)
        for sighting in sorted(sightings, key=lambda sighting: -sighting.body.size):
            new = sighting not in matched.values()
            if new and (sighting.body.fit >= CREDIBLE_FIT or not self.people):
                self.people.append(Person(sighting.colours))
                matched[self.people[-1]] = sighting
        seconds, self._last_search = min(time - self._last_search, SEARCH_SECONDS), time
        for person, sighting in matched.items():
            person.prominence += seconds * sighting.body.size
            if person is not self.people[0]:
                person.remember(sighting.colours)
        if self._track and time - self._track.time > self._patience:
            self.people.sort(key=lambda person: person not in matched)
        return matched.get(self.people[0]) if matched else None

    def _everyone(self, picture: Picture, tracked: Sighting | None) -> list[Sighting]:
        sightings = [tracked] if tracked else []
        for crop in self._networks.detect(picture)[:MOST_DETECTIONS]:
            if tracked and _same_crop(crop, _next_crop(tracked.body)):
                continue
            if new := self._look(picture, crop):
                rivals = [old for old in sightings if same_place(new.body, old.body)]
                if all(new.body.fit > rival.body.fit + BETTER_FIT for rival in rivals):
                    sightings = [*(old for old in sightings if old not in rivals), new]
        return sightings

    def _matched(self, sightings: Sequence[Sighting]) -> dict[Person, Sighting]:
        """Pair known people with sightings, the most alike first."""
        pairs = list(product(self.people, sightings))
        if len(pairs) > 1:
            pairs.sort(key=lambda pair: self._unlikeness(*pair))
        matched: dict[Person, Sighting] = {}
        for person, sighting in pairs:
            if person not in matched and sighting not in matched.values():
                matched[person] = sighting
        return matched

    def _unlikeness(self, person: Person, sighting: Sighting) -> float:
        distance = person.distance(sighting.colours) + COLOUR_NOISE
        if person is self.people[0] and self._track and same_place(self._track.body, sighting.body):
            return IN_PLACE_FACTOR * distance
        return distance


def _next_crop(body: Body) -> Crop:
    hips, top = body.alignment
    return Crop.around(complex(*hips), complex(*top))


def _same_crop(first: Crop, second: Crop) -> bool:
    return abs(first.centre - second.centre) + abs(first.across - second.across) < second.side / 5
