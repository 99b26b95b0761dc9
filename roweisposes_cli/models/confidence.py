"""From scores to probabilities, and to "none of these"."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Texts

_TEMPERATURES = np.geomspace(0.03, 100, 48)

# A spread of familiarity reaches from the held-out clips' median down to this quantile.
SPREAD_QUANTILE = 0.1
# By default, a clip is turned away if it lies this many spreads below that median,
LENIENT_SPREADS = 2.6
# or if its squared distance from the action is e to this power times the usual one.
FARTHEST = 1.8
# Other people differ from one person's own clips this many times as much as those do.
STRANGER_SPREADS = 2.5

TOO_STILL = "it hardly moves"
TOO_FAR = "it is unlike any training clip"
UNFAMILIAR = "it fits no action well"


class Evidence(NamedTuple):
    """What a recogniser makes of some clips, before calibration."""

    by_action: Floats  # (n_clips, n_actions): log-likelihoods, up to a constant for each clip
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    distance: Floats  # (n_clips,): from the best action; see `Novelty`
    liveliness: Floats  # (n_clips,): movement, beside the best action's least
    guessed: Bools


class Limits(NamedTuple):
    """Where the default answer becomes "none of these", and how doubt grows on the way there."""

    usual: float  # the familiarity of a typical known clip
    spread: float
    least_familiarity: float
    most_distance: float
    least_liveliness: float = 0.4
    # The log-odds of a known action at the usual familiarity, and their gain with each spread.
    # They suit a world in which one clip in four shows something else.
    usual_odds: float = 2.85
    odds_per_spread: float = 1.6

    @classmethod
    def fit(cls, familiarity: Floats, distance: Floats, n_subjects: int) -> Self:
        """From known clips that their models had not seen. `n_subjects` is 0 if not known."""
        low, usual = np.quantile(familiarity, [SPREAD_QUANTILE, 0.5], method="weibull").tolist()
        spread = max(usual - low, 0.1 * abs(usual), 1e-6)
        # Without a second subject, nothing tells how unfamiliar the next person will be.
        least = usual - LENIENT_SPREADS * spread if n_subjects > 1 else -np.inf
        spread *= STRANGER_SPREADS if n_subjects == 1 else 1
        return cls(usual, spread, least, float(np.median(distance)) + FARTHEST)

    def objections(self, evidence: Evidence) -> Texts:
        """(n_clips,): why each clip is none of the actions; empty for those that may be one."""
        tests = {
            TOO_STILL: evidence.liveliness < self.least_liveliness,
            TOO_FAR: evidence.distance > self.most_distance,
            UNFAMILIAR: evidence.familiarity < self.least_familiarity,
        }
        return np.select(list(tests.values()), list(tests), "")

    def chance_known(self, evidence: Evidence) -> Floats:
        """(n_clips,): the probability that each clip shows one of the actions at all."""
        spreads = (evidence.familiarity - self.usual) / self.spread
        odds = self.usual_odds + self.odds_per_spread * spreads
        chance = (1 + np.tanh(odds / 2)) / 2  # the logistic function, which cannot overflow so
        return np.where(np.isin(self.objections(evidence), ("", UNFAMILIAR)), chance, 0)


class Calibration(NamedTuple):
    temperature: float = 1.0
    # The threshold of `--reject`; NaN if no clips were held out to set it.
    least_familiarity: float = np.nan
    limits: Limits | None = None

    @classmethod
    def fit(cls, held_out: list[Evidence], correct: Bools, keep: float, n_subjects: int) -> Self:
        """From clips that their models had not seen, and whether those named them rightly."""
        by_temperature = (each.by_action / _TEMPERATURES[:, None, None] for each in held_out)
        confidences = np.hstack([softmax(scores).max(axis=-1) for scores in by_temperature])
        # As in Platt scaling, a few right answers in a row are not taken for certainty.
        target = np.where(correct, 1 - 1 / (correct.sum() + 2), 0)
        brier = ((confidences - target) ** 2).sum(axis=1)
        familiarity = np.concatenate([each.familiarity for each in held_out])
        distance = np.concatenate([each.distance for each in held_out])
        # This kind of quantile keeps its promise for a new clip, even when there are few.
        least = np.quantile(familiarity, 1 - keep, method="weibull")
        limits = Limits.fit(familiarity, distance, n_subjects)
        return cls(float(_TEMPERATURES[brier.argmin()]), float(least), limits)

    def probabilities(self, evidence: Evidence) -> Floats:
        """(n_clips, n_actions), given that each clip shows one of the actions."""
        return softmax(evidence.by_action / self.temperature)


def softmax(scores: Floats) -> Floats:
    weights: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
