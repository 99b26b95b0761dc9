"""Random Fourier features: kernel RDA at a cost that is linear in the number of frames."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.arrays import Floats


class Lift(NamedTuple):
    weights: Floats  # (n_features, n_random)
    phases: Floats  # (n_random,)

    @classmethod
    def draw(cls, n_features: int, n_random: int, scale: float, rng: np.random.Generator) -> Self:
        weights = rng.normal(0, scale, (n_features, n_random))
        return cls(
            weights.astype(np.float32), rng.uniform(0, 2 * np.pi, n_random).astype(np.float32)
        )

    @property
    def size(self) -> int:
        return len(self.phases) or len(self.weights)

    def __call__(self, values: Floats) -> Floats:
        if not len(self.phases):
            return values
        lifted = values @ self.weights
        lifted += self.phases
        return np.cos(lifted, out=lifted)
