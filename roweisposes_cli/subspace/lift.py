"""Random Fourier features: kernel RDA at a cost that is linear in the number of frames."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats

# What tells a body from its mirror image weighs this much beside what they share. Left-handed
# people then resemble right-handed ones, yet a left kick can still be told from a right one.
SIDE_WEIGHT = 0.3


class Lift(NamedTuple):
    weights: Floats  # (n_features, n_waves); with no waves, the lift changes nothing
    phases: Floats  # (n_waves,)
    paired: bool  # whether the second half of the waves is the mirror image of the first
    appends: bool = False  # whether the waves follow the features, or replace them

    @classmethod
    def of(cls, rng: np.random.Generator, weights: Floats, mirrored: Floats | None = None) -> Self:
        """From frequencies (..., n_waves), and perhaps those of their mirror images."""
        phases = rng.uniform(0, 2 * np.pi, weights.shape[-1:])
        if mirrored is not None:
            weights, phases = np.concatenate([weights, mirrored], axis=-1), np.tile(phases, 2)
        flat = weights.reshape(np.prod(weights.shape[:-1]), len(phases))
        return cls(flat.astype(np.float32), phases.astype(np.float32), mirrored is not None)

    @property
    def size(self) -> int:
        keeps_features = self.appends or not len(self.phases)
        return len(self.phases) + (len(self.weights) if keeps_features else 0)

    def __call__(self, values: Floats) -> Floats:
        if not len(self.phases):
            return values
        waves = values @ self.weights
        waves += self.phases
        np.cos(waves, out=waves)
        if self.paired:
            half = len(self.phases) // 2
            own, mirror = waves[..., :half], waves[..., half:]
            difference = own - mirror
            own += mirror
            np.multiply(difference, SIDE_WEIGHT, out=mirror)
        return np.concatenate([values, waves], axis=-1) if self.appends else waves
