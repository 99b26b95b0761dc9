"""Links: the lines between points by which any skeleton is described."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Features
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.skeleton import Pair, Skeleton
from roweisposes_cli.features.lift import Lift

# More than this many links cost time and add nothing.
MOST_LINKS = 160
# Up to this many points, every two of them are linked whatever their names.
FEW_POINTS = 12
SIDED_SHARE = 0.3  # of the lifted features tell left from right


class Links(NamedTuple):
    starts: Ints  # (n_links,): places among the points of a frame
    ends: Ints
    twins: Ints  # the link that each one becomes in a mirror
    flips: Ints  # -1 for a link that then points the other way, else 1

    @classmethod
    def between(cls, pairs: Iterable[Pair], skeleton: Skeleton) -> Self:
        """These links. One whose mirror image is not among them is its own twin."""
        places = {pair: place for place, pair in enumerate(pairs)}
        mirror = skeleton.mirror
        twins, flips = [], []
        for (start, end), place in places.items():
            image = (mirror[start], mirror[end])
            twins.append(places.get(image, places.get(image[::-1], place)))
            flips.append(-1 if image not in places and image[::-1] in places else 1)
        starts, ends = np.transpose(list(places))
        return cls(starts, ends, np.array(twins), np.array(flips))

    @classmethod
    def choose(cls, skeleton: Skeleton, rng: np.random.Generator) -> Self:
        """The bones, and the lines between extremities, of and between all the people.

        Where names say nothing, every point is an extremity. Of too many lines a sample is taken,
        in which every point has a part.
        """
        count, mirror = len(skeleton.joints), skeleton.mirror
        firsts = range(0, count * skeleton.people, count)
        extremities = [first + joint for first in firsts for joint in _extremities(skeleton)]
        shuffled = rng.permutation(extremities).tolist()
        certain = [
            *((first + a, first + b) for first in firsts for a, b in _own_lines(skeleton)),
            *zip(shuffled[::2], [*shuffled[1::2], shuffled[0]], strict=False),
        ]
        others = list(combinations(extremities, 2))
        sampled = (others[place] for place in rng.permutation(len(others))[:MOST_LINKS])
        chosen: dict[Pair, None] = {}
        for place, (start, end) in enumerate([*certain, *sampled]):
            if start != end and (place < len(certain) or len(chosen) < MOST_LINKS):
                for pair in ((start, end), (mirror[start], mirror[end])):
                    chosen[min(pair), max(pair)] = None
        return cls.between(chosen, skeleton)

    def vectors(self, points: Floats) -> Floats:
        """(n_points, ...) positions to (n_links, ...) differences."""
        return np.asarray(points.take(self.ends, axis=0) - points.take(self.starts, axis=0))

    def lift(
        self,
        path_blocks: int,
        changes: int,
        frequency: float,
        settings: Features,
        rng: np.random.Generator,
    ) -> Lift | None:
        """The lift that `settings` ask for, of the links and then so many blocks of the path.

        A block holds four numbers (x, y, z and a length), so many `changes` of them, and their
        sizes, which no mirror alters. `frequency` is that at a bandwidth of 1.
        """
        if not settings.lift:
            return None
        twins = np.append(self.twins, len(self.twins) + np.arange(path_blocks))
        flips = np.append(self.flips, np.ones(path_blocks))
        signs = np.column_stack([-flips, flips, flips, np.ones(len(flips))])
        signs = np.hstack([*[signs] * (1 + changes), np.abs(signs)])
        sided = int(SIDED_SHARE * settings.lift)
        return Lift.of_links(
            twins, signs, settings.lift, sided, frequency / settings.bandwidth, rng
        )


def compressed(changes: Floats, knee: float) -> Floats:
    """Shrink (n_links, n_numbers, ...) vectors longer than `knee` to the root of their length.

    Small motions then count, and a tracker's glitches count less.
    """
    scales = np.einsum("ln...,ln...->l...", changes, changes)
    scales += float(knee) ** 2
    np.sqrt(np.sqrt(scales, out=scales), out=scales)
    return np.asarray(changes / scales[:, None])


def _extremities(skeleton: Skeleton) -> list[int]:
    joints, tied = skeleton.joints, {outer for _, outer in skeleton.bones}
    if len(joints) <= FEW_POINTS or not skeleton.available:
        return list(range(len(joints)))
    return [at for at, joint in enumerate(joints) if at not in tied or joint in anatomy.EXTREMITIES]


def _own_lines(skeleton: Skeleton) -> list[Pair]:
    """One person's bones, and the lines between the fingertips of each hand."""
    lines = list(skeleton.bones)
    for side in anatomy.SIDES:
        tips = (f"{side}_{joint}" for joint in ("wrist", *anatomy.FINGERTIPS))
        lines += combinations([skeleton.joints.index(j) for j in tips if j in skeleton.joints], 2)
    return lines
