"""`Skeleton`: the points that a recording tracks, and what their names tell about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.anatomy import JOINTS, MIDPOINTS, PARENTS, other_side

Pair = tuple[int, int]


@dataclass(frozen=True)
class Skeleton:
    """Any named points, of one person or of several who have the same ones.

    A frame holds the people one after another: `head, ..., head@2, ...`. Names that
    `anatomy` knows give bones and mirror pairs; other points simply have none.

    >>> arm = Skeleton(("left_shoulder", "left_wrist", "racket"), people=2)
    >>> arm.bones, arm.names[3]
    (((0, 1),), 'left_shoulder@2')
    """

    joints: tuple[str, ...]  # of one person
    people: int = 1

    @staticmethod
    @cache
    def of(names: tuple[str, ...]) -> "Skeleton":
        """The skeleton whose `names` these are."""
        last = re.search(r"@(\d{1,3})$", names[-1])
        people = max(1, int(last[1])) if last else 1
        skeleton = Skeleton(names[: len(names) // people], people)
        return skeleton if skeleton.names == names else Skeleton(names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every point of a frame."""
        others = (f"{joint}@{n}" for n in range(2, self.people + 1) for joint in self.joints)
        return (*self.joints, *others)

    @cached_property
    def bones(self) -> tuple[Pair, ...]:
        """(inner, outer) places in `joints`: each known joint, tied to its nearest ancestor."""
        pairs = []
        for outer, joint in enumerate(self.joints):
            ancestor = PARENTS.get(joint)
            while ancestor is not None and ancestor not in self.joints:
                ancestor = PARENTS.get(ancestor)
            if ancestor is not None:
                pairs.append((self.joints.index(ancestor), outer))
        return tuple(pairs)

    @cached_property
    def mirror(self) -> tuple[int, ...]:
        """For each of `names`, the place of the one that it becomes in a mirror."""
        places = {joint: place for place, joint in enumerate(self.joints)}
        twins = [places.get(other_side(joint), place) for joint, place in places.items()]
        return tuple(len(twins) * person + twin for person in range(self.people) for twin in twins)

    @cached_property
    def available(self) -> tuple[str, ...]:
        """The joints of a known body that this skeleton has, or that follow from its own."""
        return tuple(joint for joint in JOINTS if self.sources(joint))

    def sources(self, joint: str) -> tuple[str, ...]:
        """The joints whose midpoint is `joint`: itself if it is here, none if it is unknown."""
        groups = ((joint,), *MIDPOINTS.get(joint, ()))
        return next((group for group in groups if set(group) <= set(self.joints)), ())

    def require(self, wanted: Sequence[str]) -> None:
        _places(self, tuple(wanted))

    def by_person(self, frames: Floats) -> Floats:
        """(..., len(names), 3) positions as a view of (..., people, len(joints), 3)."""
        return frames.reshape(*frames.shape[:-2], self.people, len(self.joints), frames.shape[-1])

    def select(self, frames: Floats, wanted: Sequence[str]) -> Floats:
        """(..., len(joints), 3) positions as (..., len(wanted), 3), deriving what is missing."""
        groups = _places(self, tuple(wanted))
        chosen = frames.take([group[0] for group in groups], axis=-2)
        for place, group in enumerate(groups):
            if len(group) > 1:
                chosen[..., place, :] = frames[..., group, :].mean(axis=-2)
        return chosen


@cache
def _places(skeleton: Skeleton, wanted: tuple[str, ...]) -> list[list[int]]:
    if missing := [joint for joint in wanted if not skeleton.sources(joint)]:
        raise UserError(
            f"The clips lack these joints: {listing(missing, 25)}. They have "
            f"{listing(skeleton.joints)}. If they are there under other names, read them with "
            "--joint THEIRS=OURS."
        )
    return [list(map(skeleton.joints.index, skeleton.sources(joint))) for joint in wanted]
