"""Random Fourier features: kernel RDA at a cost that is linear in the number of frames."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints

# What tells a body from its mirror image weighs this much beside what they share. Left-handed
# people then resemble right-handed ones, yet a left kick can still be told from a right one.
SIDED_WEIGHT = 0.3


class Mirroring(NamedTuple):
    """Each cosine is taken on the frame and on its mirror image, and the two are added.

    The first `sided` of them also give their difference, at `weight`.
    """

    sided: int
    weight: float = SIDED_WEIGHT


class Lift(NamedTuple):
    """Cosines of random projections of a frame's numbers.

    The numbers come in blocks, one for each link. A cosine sees only a few blocks, so what the
    rest of the body does cannot throw it off, and it costs far less than a dense product.
    """

    frequencies: Floats  # (n_blocks, n_projections, n_numbers)
    terms: Ints  # (n_terms, n_cosines): which of all the blocks' projections each cosine adds up
    phases: Floats  # (n_cosines,)
    mirroring: Mirroring | None  # if set, the second half of the cosines mirrors the first

    @classmethod
    def dense(cls, frequencies: Floats, phases: Floats, mirroring: Mirroring | None = None) -> Self:
        """Cosines that each see all numbers, from (n_numbers, n_cosines) frequencies."""
        single = np.ascontiguousarray(frequencies.T, np.float32)[None]
        return cls(single, np.arange(len(phases))[None], phases.astype(np.float32), mirroring)

    @classmethod
    def of_links(
        cls,
        twins: Ints,
        signs: Floats,
        size: int,
        sided: int,
        frequency: float,
        rng: np.random.Generator,
    ) -> Self:
        """`size` features that each see two links, of which `sided` tell left from right.

        In a mirror, link i takes the numbers of link `twins[i]`, times the (n_links, n_numbers)
        `signs`.
        """
        count, (links, numbers) = size - sided, signs.shape
        each = -(-2 * count // links)
        own = rng.normal(0, frequency, (links, each, numbers))
        frequencies = np.concatenate([own, (own * signs[:, None])[twins]], axis=1)
        # Dealing the projections round the links lets every link be seen.
        place, link = np.divmod(rng.permutation(2 * count).reshape(2, count), links)
        terms = np.hstack([2 * each * link + place, 2 * each * twins[link] + each + place])
        phases = np.tile(rng.uniform(0, 2 * np.pi, count), 2).astype(np.float32)
        return cls(frequencies.astype(np.float32), terms, phases, Mirroring(sided))

    def __call__(self, numbers: Floats) -> Floats:
        """(n_blocks * n_numbers, n_frames) to (n_features, n_frames): a column for each frame."""
        frames = numbers.shape[-1]
        by_block = numbers.reshape(len(self.frequencies), -1, frames)
        projections = (self.frequencies @ by_block).reshape(-1, frames)
        cosines: Floats = projections.take(self.terms[0], axis=0)
        for term in self.terms[1:]:
            cosines += projections.take(term, axis=0)
        cosines += self.phases[:, None]
        np.cos(cosines, out=cosines)
        if self.mirroring is None:
            return cosines
        sided, weight = self.mirroring
        own, mirrored = cosines.reshape(2, -1, frames)
        difference = own[:sided] - mirrored[:sided]
        own += mirrored
        np.multiply(difference, float(weight), out=mirrored[:sided])
        return cosines[: len(own) + sided]
