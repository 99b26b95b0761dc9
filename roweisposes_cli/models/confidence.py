"""From scores to probabilities, and to "none of these"."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats
from roweisposes_cli.models.base import Scores

_TEMPERATURES = np.geomspace(0.03, 100, 48)


class Calibration(NamedTuple):
    temperature: float = 1.0
    least_familiarity: float = np.nan  # NaN if no clips were held out to set it

    @classmethod
    def fit(cls, held_out: list[Scores], correct: Bools, keep: float) -> Self:
        """From the scores of clips that their models had not seen, and whether they were right."""
        by_temperature = (each.by_action / _TEMPERATURES[:, None, None] for each in held_out)
        confidences = np.hstack([softmax(scores).max(axis=-1) for scores in by_temperature])
        # As in Platt scaling, a few right answers in a row are not taken for certainty.
        target = np.where(correct, 1 - 1 / (correct.sum() + 2), 0)
        brier = ((confidences - target) ** 2).sum(axis=1)
        familiarity = np.concatenate([scores.familiarity for scores in held_out])
        # This kind of quantile keeps its promise for a new clip, even when there are few.
        least = np.quantile(familiarity, 1 - keep, method="weibull")
        return cls(float(_TEMPERATURES[brier.argmin()]), float(least))

    def probabilities(self, scores: Scores) -> Floats:
        return softmax(scores.by_action / self.temperature)


def softmax(scores: Floats) -> Floats:
    weights: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
