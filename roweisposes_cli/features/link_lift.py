"""The default's lift: random waves that each see two links, on a body and on its mirror image."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.features.links import Links
from roweisposes_cli.features.motion import KINDS

FREQUENCY = 0.85
# Most features are the same for a body and its mirror image, so left-handed people resemble
# right-handed ones. This share of them, at this weight, still tells a left kick from a right one.
SIDED_SHARE, SIDED_WEIGHT = 0.2, 0.3
# Each frame gets this share of its clip's mean, so that it knows what else happens in the clip.
CONTEXT = 0.5


class LinkLift(NamedTuple):
    """A wave that sees only two links is not thrown off by what the rest of the body does.

    Each link is projected on its own random directions, and a wave is the cosine of the sum of
    two projections. That costs a small part of what one dense product would.
    """

    directions: Floats  # (n_links + 1, n_projections, 3 * KINDS)
    pairs: Ints  # (2, 2 * n_waves) among all projections: the waves, then their mirror images
    phases: Floats  # (2 * n_waves,)
    sided: int
    mixing: Floats  # (n_frames, n_frames): adds the clip's mean to each frame

    @classmethod
    def draw(
        cls, links: Links, size: int, frames: int, bandwidth: float, rng: np.random.Generator
    ) -> Self:
        sided, rows = int(size * SIDED_SHARE), len(links.twins) + 1
        waves = size - sided
        each = -(-2 * waves // rows)
        own = rng.normal(0, FREQUENCY / bandwidth, (rows, each, KINDS, 3))
        twins, flips = np.append(links.twins, rows - 1), np.append(links.flips, 1)
        mirrored = own[twins] * np.outer(flips, [-1, 1, 1])[:, None, None]
        row, place = np.divmod(rng.permutation(rows * each)[: 2 * waves].reshape(2, waves), each)
        return cls(
            np.concatenate([own, mirrored], axis=1).reshape(rows, 2 * each, -1).astype(np.float32),
            np.hstack([2 * each * row + place, 2 * each * twins[row] + each + place]),
            np.tile(rng.uniform(0, 2 * np.pi, waves), 2).astype(np.float32),
            sided,
            (np.eye(frames) + CONTEXT / frames).astype(np.float32),
        )

    @property
    def size(self) -> int:
        return len(self.phases) // 2 + self.sided

    def __call__(self, values: Floats) -> Floats:
        """The rows of whole clips, (n_rows, n_features), to (n_rows, size)."""
        parts = values.reshape(len(values), KINDS, -1, 3).transpose(2, 1, 3, 0)
        by_link = np.ascontiguousarray(parts).reshape(len(self.directions), -1, len(values))
        projections = (self.directions @ by_link).reshape(-1, len(values))
        waves = projections[self.pairs[0]]
        waves += projections[self.pairs[1]]
        waves += self.phases[:, None]
        np.cos(waves, out=waves)
        own, mirror = waves.reshape(2, -1, len(values))
        sided = own[: self.sided] - mirror[: self.sided]
        own += mirror
        np.multiply(sided, SIDED_WEIGHT, out=mirror[: self.sided])
        mixed: Floats = waves[: self.size].reshape(-1, len(self.mixing)) @ self.mixing
        return mixed.reshape(self.size, -1).T
