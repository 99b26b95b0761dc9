"""Following one person from frame to frame.

As in MediaPipe, each frame is cropped where the last one had the body, and the detector runs when
that fails. It also runs once a second, to learn who else is there. So a crop that slides onto a
passer-by is noticed, and the right person is picked up again.
"""

import math
from collections.abc import Sequence
from itertools import product

from roweisposes_cli.video.blazepose import BlazePose, Body
from roweisposes_cli.video.crop import Crop
from roweisposes_cli.video.decoding import LONGEST_SIDE, Frame, Picture
from roweisposes_cli.video.landmarks import Pose
from roweisposes_cli.video.people import Person, Sighting, colours_of, same_place
from roweisposes_cli.video.smoothing import Smoother

SEARCH_SECONDS = 1.0
# A track with a poor fit has probably slipped off the body, so the detector is asked sooner.
POOR_FIT, SEARCH_SECONDS_IF_POOR = 0.3, 0.2
MOST_DETECTIONS = 4
# The detector misses people who bend or lie, so their last place is tried for this many seconds.
RETRY_SECONDS = 2.0
BETTER_FIT = 0.15  # by which a fresh estimate must beat the tracked one to replace it
# Colours are weak evidence: a fall or a lamp changes them, and many people dress alike. So a body
# where someone last was is taken for another's only if it is twice as like that other.
IN_PLACE_FACTOR = 0.5
COLOUR_NOISE = 0.05  # is added to each distance, so that tiny ones decide nothing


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
        for person in people:
            person.forget_places()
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
            or frame.time - self._last_search >= _search_seconds(tracked.body)
            or self.people[0] not in _matched(self.people, [tracked])
        ):
            main = self._search(picture, frame.time, tracked)
        if main is None:
            return Pose.nobody(frame.time)
        if self._track and main is tracked:
            self._track.update(main.body, frame.time)
        else:
            self._track = Smoother(main.body, frame.time)
        self.people[0].remember(main)
        image, world, visibility, *_ = self._track.body
        return Pose(frame.time, image * (longest_side / max(picture.shape[:2])), world, visibility)

    def _look(self, picture: Picture, crop: Crop) -> Sighting | None:
        body = self._networks.estimate(picture, crop)
        return Sighting(body, colours_of(body, picture)) if body else None

    def _search(self, picture: Picture, time: float, tracked: Sighting | None) -> Sighting | None:
        """Take note of everyone in the picture, and return the main person if they are there."""
        sightings = self._everyone(picture, tracked)
        matched = _matched(self.people, sightings)
        for sighting in sorted(sightings, key=lambda sighting: -sighting.body.size):
            new = sighting not in matched.values()
            if new and (sighting.credible or not self.people):
                self.people.append(Person(sighting.colours))
                matched[self.people[-1]] = sighting
        seconds, self._last_search = min(time - self._last_search, SEARCH_SECONDS), time
        for person, sighting in matched.items():
            off_centre = abs(sighting.body.alignment[0, 0] / picture.shape[1] - 0.5)
            person.prominence += seconds * sighting.body.size * max(0, 1 - 1.5 * off_centre)
        for person in self.people[1:]:
            person.forget_places()
            if person in matched:
                person.remember(matched[person])
        if self._track and time - self._track.time > self._patience:
            self.people.sort(key=lambda person: person not in matched)
        return matched.get(self.people[0]) if matched else None

    def _everyone(self, picture: Picture, tracked: Sighting | None) -> list[Sighting]:
        """One sighting for each body, which is the tracked one unless another is clearly better."""
        sightings = [tracked] if tracked else []
        crops = self._networks.detect(picture)[:MOST_DETECTIONS]
        # The detector often sees only one of two people, so the crop may have left ours behind.
        if tracked and (earlier := self.people[0].last_familiar):
            crops.append(_next_crop(earlier))
        for crop in crops:
            if tracked and _same_crop(crop, _next_crop(tracked.body)):
                continue
            if new := self._look(picture, crop):
                rivals = [old for old in sightings if same_place(new.body, old.body)]
                if all(new.body.fit > rival.body.fit + BETTER_FIT for rival in rivals):
                    sightings = [*(old for old in sightings if old not in rivals), new]
        return sightings


def _matched(people: Sequence[Person], sightings: Sequence[Sighting]) -> dict[Person, Sighting]:
    """Pair known people with sightings, the most alike first."""
    pairs = list(product(people, sightings))
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: _unlikeness(*pair))
    matched: dict[Person, Sighting] = {}
    for person, sighting in pairs:
        if person not in matched and sighting not in matched.values():
            matched[person] = sighting
    return matched


def _unlikeness(person: Person, sighting: Sighting) -> float:
    if not person.sightings:  # Their colours may be a wall's, so the likeliest body is theirs.
        return 1 - sighting.body.fit
    factor = IN_PLACE_FACTOR if person.was_at(sighting.body) else 1
    return factor * (person.distance(sighting.colours) + COLOUR_NOISE)


def _search_seconds(tracked: Body) -> float:
    return SEARCH_SECONDS_IF_POOR if tracked.fit < POOR_FIT else SEARCH_SECONDS


def _next_crop(body: Body) -> Crop:
    hips, top = body.alignment
    return Crop.around(complex(*hips), complex(*top))


def _same_crop(first: Crop, second: Crop) -> bool:
    return abs(first.centre - second.centre) + abs(first.across - second.across) < second.side / 5
