"""From scores to probabilities, and to "none of these"."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Texts, logistic

_TEMPERATURES = np.geomspace(0.02, 100, 80)
_RIVALS = 20  # further actions have no share worth counting

# A spread of familiarity reaches from the held-out clips' median down to this quantile.
SPREAD_QUANTILE = 0.1
# By default, a clip is turned away if it lies this many spreads below that median,
LENIENT_SPREADS = 2.1
# or if the log-distance of its mean frame or its build lies this far past their 99th percentile
# or, as a few of them may be wild, this far past their median.
PAST_NEARLY_ALL, PAST_MEDIAN = (0.3, 0.6), (2.0, 2.3)
# Models of few clips hold out theirs from far weaker inner ones, which overstates the distances.
# So no limit lies beyond this one, unless their median comes within a margin of it.
FARTHEST, MEDIAN_MARGIN = 2.3, 0.7
# One person's clips do not tell how others will differ, so there the limits are as measured on
# public data: this log-distance at most, and a spread this many times their own.
STRANGER_DISTANCE, STRANGER_SPREADS = 2.0, 2.5
STRANGER_TEMPERATURE = 1.4  # likewise, for a model that has no clips to hold out

TOO_STILL = "it hardly moves"
TOO_FAR = "it is unlike any training clip"
UNFAMILIAR = "it fits no action well"


class Evidence(NamedTuple):
    """What a recogniser makes of some clips, before calibration."""

    by_action: Floats  # (n_clips, n_actions): log-likelihoods, up to a constant for each clip
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    distance: Floats  # (n_clips, 2): from the best action; see `Novelty`
    liveliness: Floats  # (n_clips,): movement, beside the best action's least
    guessed: Bools


class Limits(NamedTuple):
    """Where the default answer becomes "none of these", and how doubt grows on the way there."""

    usual: float  # the familiarity of a typical known clip
    spread: float
    least_familiarity: float
    most_distance: Floats  # (2,)
    least_liveliness: float = 0.4
    # The log-odds of a known action at the usual familiarity, and their gain with each spread.
    # They suit a world in which one clip in four shows something else.
    usual_odds: float = 2.85
    odds_per_spread: float = 1.6

    @classmethod
    def fit(cls, familiarity: Floats, distance: Floats, *, one_person: bool) -> Self:
        """From known clips that their models had not seen."""
        low, usual = np.quantile(familiarity, [SPREAD_QUANTILE, 0.5], method="weibull").tolist()
        spread = max(usual - low, 0.1 * abs(usual), 1e-6)
        median, nearly_all = np.quantile(distance, [0.5, 0.99], axis=0)
        farthest = np.minimum(nearly_all + PAST_NEARLY_ALL, median + PAST_MEDIAN)
        farthest = np.minimum(farthest, np.maximum(FARTHEST, median + MEDIAN_MARGIN))
        if one_person:
            return cls(usual, STRANGER_SPREADS * spread, -np.inf, farthest.clip(STRANGER_DISTANCE))
        return cls(usual, spread, usual - LENIENT_SPREADS * spread, farthest)

    def objections(self, evidence: Evidence) -> Texts:
        """(n_clips,): why each clip is none of the actions; empty for those that may be one."""
        tests = {
            TOO_STILL: evidence.liveliness < self.least_liveliness,
            TOO_FAR: (evidence.distance > self.most_distance).any(axis=1),
            UNFAMILIAR: evidence.familiarity < self.least_familiarity,
        }
        return np.select(list(tests.values()), list(tests), "")

    def chance_known(self, evidence: Evidence) -> Floats:
        """(n_clips,): the probability that each clip shows one of the actions at all."""
        spreads = (evidence.familiarity - self.usual) / self.spread
        chance = logistic(self.usual_odds + self.odds_per_spread * spreads)
        return np.where(np.isin(self.objections(evidence), ("", UNFAMILIAR)), chance, 0)


class Calibration(NamedTuple):
    """The n-th rival of the best action has the odds `exp(-gap / temperature) / n^rank_discount`.

    Doubt mostly lies between two actions. Without the discount, a crowd of unlikely rivals would
    take the share that belongs to the runner-up.
    """

    temperature: float = 1.0
    rank_discount: float = 0.0
    # The threshold of `--reject`; NaN if no clips were held out to set it.
    least_familiarity: float = np.nan
    limits: Limits | None = None

    @classmethod
    def fit(
        cls, held_out: list[Evidence], correct: Bools, keep: float, *, one_person: bool
    ) -> Self:
        """From clips that their models had not seen, and whether those named them rightly."""
        gaps = [np.sort(_gaps(each.by_action))[:, :_RIVALS] for each in held_out]
        # As in Platt scaling, a few right answers in a row are not taken for certainty.
        target = np.where(correct, 1 - 1 / (correct.sum() + 2), 0)
        # A model that is mostly wrong has doubts among many actions, and gets no discount.
        discount = float(correct.mean() > 0.5)
        odds = (_odds(own, _TEMPERATURES[:, None, None], discount) for own in gaps)
        confidences = np.hstack([1 / own.sum(axis=-1) for own in odds])
        doubts = np.maximum(1 - confidences, 1e-4)  # so that one wrong label cannot rule the fit
        log_losses = -np.log(confidences) @ target - np.log(doubts) @ (1 - target)
        familiarity = np.concatenate([each.familiarity for each in held_out])
        distance = np.concatenate([each.distance for each in held_out])
        # This kind of quantile keeps its promise for a new clip, even when there are few.
        least = np.quantile(familiarity, 1 - keep, method="weibull")
        limits = Limits.fit(familiarity, distance, one_person=one_person)
        return cls(float(_TEMPERATURES[log_losses.argmin()]), discount, float(least), limits)

    def probabilities(self, evidence: Evidence) -> Floats:
        """(n_clips, n_actions), given that each clip shows one of the actions."""
        gaps = _gaps(evidence.by_action)
        ranks = gaps.argsort(kind="stable").argsort()
        odds = _odds(np.sort(gaps), self.temperature, self.rank_discount)
        odds = np.take_along_axis(odds, ranks, axis=1)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _odds(gaps: Floats, temperature: Floats | float, rank_discount: float) -> Floats:
    """Beside the best action's, from (..., n_actions) gaps in rising order."""
    rank = np.arange(gaps.shape[-1]).clip(1)
    return np.asarray(np.exp(-gaps / temperature) / rank**rank_discount)


def _gaps(scores: Floats) -> Floats:
    return np.asarray(scores.max(axis=1, keepdims=True) - scores)
