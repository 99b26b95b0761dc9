"""Causal features: the posture now, and how it has been changing on several time scales."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, blocks, norms, offsets_of
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.features.description import Description, Ticks
from roweisposes_cli.features.lift import Lift
from roweisposes_cli.features.links import Links, compressed
from roweisposes_cli.features.motion import Axes
from roweisposes_cli.preprocess.align import turned
from roweisposes_cli.preprocess.causal import RATE, sightings
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig

FREQUENCY = 0.38  # of the random Fourier features, at a bandwidth of 1
PATH_SHARE = 0.2  # the root's step fills this many of the lift's blocks for each link
# Without bones, a body's size is this share of its median link, which is about a bone's length.
LINK_SHARE = 0.45
# Training recordings stand still for so many ticks at both ends, so that trimmed clips have a
# background too.
STILL_TICKS = 15
TICKS_AT_ONCE = 256


class Tempo(NamedTuple):
    stretch: float  # of every duration
    stride: int  # training keeps a row for every so many ticks


# Training recordings are described at each of these.
TEMPOS = (Tempo(1, 1), Tempo(0.5, 1), Tempo(2.4, 2))


class CausalMotion(NamedTuple):
    """Each link has four numbers, its direction and its length; the root's step is one more link.

    A tick has those numbers, their change on each time scale, and the energy of the quickest
    change. Memories are counted in ticks, and lengths in body sizes.
    """

    links: Links
    sizing: Links  # a body's size is `size_share` of their median length
    size_share: float
    root: Floats  # (n_points,): the weights of the points in the root
    across: Floats  # (n_points,): in the line from the body's left to its right, or all 0
    people: int
    lift: Lift | None
    path_blocks: int  # how many times the lift sees the root's step
    keeps_numbers: bool  # whether the numbers are features themselves, before the lifted ones
    rate: int = RATE
    ahead: int = 5  # a moment is judged so many ticks later, once its outcome has begun to show
    # Of the moving averages. The differences between neighbouring ones describe motion.
    memories: Floats = np.array([3, 8, 24, 72], np.float32)
    root_memory: float = 4
    energy_memory: float = 8
    size_memory: float = 150
    knee: float = 0.04  # see `compressed`
    # Of a direction's x, y and z, and of a length. Facing is unsure when someone turns side-on.
    weights: Floats = np.array([0.2, 1, 0.2, 0.5], np.float32)
    # Of each change, and then of the energy.
    change_weights: Floats = np.array([0.8, 0.8, 0.8, 0.8, 3], np.float32)
    # Movement is the second quickest change, less this share of the quickest, where jitter shows.
    jitter_share: float = 0.25
    travel_weight: float = 7.0
    softness: float = 0.25  # a link this short has half a direction: shorter ones are mostly noise
    longest: float = 15.0  # longer links, and longer steps of the root, are a tracker's glitches
    longest_step: float = 1.8

    @classmethod
    def draw(cls, rig: Rig, config: Config) -> Self:
        settings, rng = config.features, np.random.default_rng(config.seed)
        skeleton, count = rig.skeleton, len(rig.joints)
        links = Links.choose(skeleton, rng)
        bones = skeleton.bones if rig.sizing else ()
        own = [line for line in zip(links.starts, links.ends, strict=True) if max(line) < count]
        sizing = Links.between(bones or own or [(0, 1)], skeleton)
        root = np.zeros(len(skeleton.names))
        root[: 1 if rig.root else count] = 1
        path_blocks = max(1, round(PATH_SHARE * len(links.twins)))
        lift = links.lift(
            path_blocks, len(cls._field_defaults["memories"]), FREQUENCY, settings, rng
        )
        share, across = 1 if bones else LINK_SHARE, Axes.of(skeleton, 1).across
        return cls(
            links, sizing, share, root / root.sum(), across, rig.people, lift, path_blocks, not lift
        )

    def describe(self, features: Features) -> Description:
        """A row for each tick in which someone is seen, with stillness added, at each tempo."""
        takes = [list(self._takes(clip)) for clip in features]
        kept = []

        def parts() -> Iterator[tuple[Floats, Ints]]:
            for clip, own in zip(features, takes, strict=True):
                for tempo, ticks, seconds in own:
                    describer = Describer(self, flat=features.coordinates == "2d")
                    stride = TEMPOS[tempo].stride
                    for block in blocks(len(ticks), stride * TICKS_AT_ONCE):
                        values, movement = describer(ticks[block], stride)
                        rows = np.arange(block.start, block.stop, stride)
                        points = ticks.take(rows - self.ahead, axis=0, mode="clip")
                        kept.append(Ticks(seconds[rows], movement, 0 * rows + tempo, points))
                        frames = np.interp(seconds[rows], clip.times, range(len(clip.times)))
                        yield values, np.rint(np.nan_to_num(frames)).astype(int)

        counts = [
            sum(len(ticks[:: TEMPOS[tempo].stride]) for tempo, ticks, _ in own) for own in takes
        ]
        description = Description.gather(features, offsets_of(counts), parts())
        return replace(description, ticks=Ticks(*map(np.concatenate, zip(*kept, strict=True))))

    def _takes(self, clip: Features) -> Iterator[tuple[int, Floats, Floats]]:
        """Each sighting at each tempo: its ticks, and the time that each judges or NaN."""
        if not (found := sightings(clip, self.rate)):
            raise UserError(f"No frame of {clip.name[0]} shows enough of a body. Leave it out.")
        for (tempo, (stretch, stride)), (found_at, ticks) in product(enumerate(TEMPOS), found):
            count = max(stride, 1 + round((len(ticks) - 1) * stretch))
            source = np.linspace(0, len(ticks) - 1, count)
            before, share = np.divmod(np.pad(source, STILL_TICKS, mode="edge"), 1)
            earlier, later = (ticks.take(before.astype(int) + n, 0, mode="clip") for n in (0, 1))
            margins = (STILL_TICKS + self.ahead, STILL_TICKS - self.ahead)
            seconds = np.pad(found_at + source / self.rate, margins, constant_values=np.nan)
            between = earlier + share[:, None, None] * (later - earlier)
            yield tempo, between.astype(np.float32), seconds


class Describer:
    """Describes the ticks of one sighting in turn, any number of them at a time."""

    def __init__(self, recipe: CausalMotion, *, flat: bool) -> None:
        self._recipe = recipe
        points = np.eye(len(recipe.root)).reshape(recipe.people, -1, len(recipe.root))
        # Each order of the people is described, and the features are added up, so that it does
        # not matter who is listed first.
        self._courses = [
            _Course(recipe, np.concatenate(order), flat=flat) for order in permutations(points)
        ]
        links, kinds = len(recipe.links.twins), len(recipe.memories) + 2
        places = np.arange(kinds * (links + 1) * 4).reshape(kinds, links + 1, 4).swapaxes(0, 1)
        self._by_block = places[np.arange(links + recipe.path_blocks).clip(max=links)].ravel()

    def __call__(self, ticks: Floats, stride: int = 1) -> tuple[Floats, Floats]:
        """(n_ticks, n_points, 3) to (n, n_features) and (n,) movements, of every `stride`-th."""
        features, movement = self._described(self._courses[0](ticks)[::stride])
        for course in self._courses[1:]:
            other = self._described(course(ticks)[::stride])
            features, movement = features + other[0], movement + other[1]
        return features, movement

    def _described(self, numbers: Floats) -> tuple[Floats, Floats]:
        quickest, second = np.einsum("tkn,tkn->kt", numbers[:, 1:3], numbers[:, 1:3])
        movement = second - self._recipe.jitter_share * quickest
        numbers, lift = numbers.reshape(len(numbers), -1), self._recipe.lift
        if not lift:
            return numbers, movement
        lifted = lift(numbers.T.take(self._by_block, axis=0)).T
        return np.hstack(
            [numbers, lifted]
        ) if self._recipe.keeps_numbers else lifted.copy(), movement


class _Course:
    """The numbers of each tick, for one order of the people."""

    def __init__(self, recipe: CausalMotion, points: Floats, *, flat: bool) -> None:
        """points: (n_points, n_points), which puts a tick's points in that order."""
        self._recipe, self._bones = recipe, len(recipe.sizing.twins)
        across = recipe.across * (not flat)  # a flat picture cannot be turned
        lines = (recipe.sizing.vectors(points), recipe.links.vectors(points))
        self._lines = np.vstack([*lines, recipe.root @ points, across @ points])
        self._root_and_facing = _MovingAverage(recipe.root_memory)
        self._size = _MovingAverage(recipe.size_memory, plain_at_first=True)
        self._postures = _MovingAverage(np.append(np.float32(1), recipe.memories)[:, None])
        self._energy = _MovingAverage(recipe.energy_memory)

    def __call__(self, ticks: Floats) -> Floats:
        """(n_ticks, n_points, 3) to (n_ticks, n_kinds, 4 * (n_links + 1))."""
        recipe, posture = self._recipe, self._posture(ticks)
        averages = self._postures(posture[:, None].repeat(len(recipe.memories) + 1, axis=1))
        changes = np.empty_like(averages)
        np.subtract(averages[:, :-1], averages[:, 1:], out=changes[:, :-1])
        changes[:, -1] = self._energy(np.abs(changes[:, 0]))
        # Each number is compressed on its own, as a vector of one.
        changes = compressed(changes.reshape(1, 1, -1), recipe.knee).reshape(changes.shape)
        changes *= recipe.change_weights[:, None]
        return np.concatenate([posture[:, None], changes], axis=1)

    def _posture(self, ticks: Floats) -> Floats:
        recipe, bones = self._recipe, self._bones
        vectors = self._lines @ ticks
        smooth = self._root_and_facing(vectors[:, -2:])
        vectors[:, -2] -= smooth[:, 0]
        lengths = norms(vectors)
        lengths[:, :bones].sort()
        size = recipe.size_share * self._size(lengths[:, bones // 2])[:, None] + 1e-30
        vectors, lengths = turned(vectors[:, bones:-1], smooth[:, 1]), lengths[:, bones:-1] / size
        divisors = lengths + recipe.softness
        # The root's step keeps its size, and its length is that along the floor.
        divisors[:, -1] = np.maximum(1, lengths[:, -1] / recipe.longest_step) / recipe.travel_weight
        numbers = np.empty((*lengths.shape, 4), np.float32)
        numbers[..., :3] = vectors / (divisors * size)[..., None]
        numbers[..., 3] = np.minimum(lengths, recipe.longest)
        travel = np.hypot(numbers[:, -1, 0], numbers[:, -1, 2])
        numbers *= recipe.weights
        numbers[:, -1, 3] = travel
        return numbers.reshape(len(ticks), -1)


class _MovingAverage:
    """An exponential one, along the first axis, that goes on from call to call.

    It starts as if the first value had always held or, `plain_at_first`, as a plain mean.
    """

    def __init__(self, memory: float | Floats, *, plain_at_first: bool = False) -> None:
        self._gain, self._plain_at_first = 1 / memory, plain_at_first
        self._count = 0

    def __call__(self, values: Floats) -> Floats:
        averages = np.empty_like(values)
        average = self._latest if self._count else values[0]
        for tick in range(len(values)):
            self._count += 1
            gain = max(self._gain, 1 / self._count) if self._plain_at_first else self._gain
            averages[tick] = average = average + gain * (values[tick] - average)
        self._latest: Floats = average
        return averages
