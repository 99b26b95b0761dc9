"""From scores to probabilities, and to "none of these"."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.arrays import Floats, Ints


class Calibration(NamedTuple):
    temperature: float = 1.0
    least_familiarity: float = np.nan  # NaN if no clips were held out to set it

    @classmethod
    def fit(cls, scores: Floats, truth: Ints, keep: float) -> Self:
        temperatures = np.geomspace(0.01, 1e4, 60)
        losses = [
            ((softmax(scores / t) - np.eye(scores.shape[1])[truth]) ** 2).sum()
            for t in temperatures
        ]
        return cls(temperatures[np.argmin(losses)], np.quantile(familiarity(scores), 1 - keep))

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(scores / self.temperature)


def familiarity(scores):
    top = np.sort(scores, axis=1)
    return np.minimum(top[:, -1] - top[:, -2], 1e9)


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
