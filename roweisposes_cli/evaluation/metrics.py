"""Figures of merit, as the JSON values that `evaluate` writes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts, in_order

CALIBRATION_BINS = 10

Metrics = dict[str, Any]


def rates(truth: Texts, predicted: Texts) -> Metrics:
    """Accuracy pooled over cases and as the mean over classes, with the confusion matrix."""
    labels = in_order(np.concatenate([truth, predicted]))
    place = {label: index for index, label in enumerate(labels)}
    matrix = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(matrix, ([place[t] for t in truth], [place[p] for p in predicted]), 1)
    by_class = mean_by(truth, truth == predicted)
    return {
        "accuracy": float(np.mean(truth == predicted)),
        "balanced_accuracy": float(np.mean(list(by_class.values()))),
        "rates": by_class,
        "confusion": {"labels": labels, "matrix": matrix.tolist()},
    }


def mean_by(labels: Texts, values: Bools | Floats) -> dict[str, float]:
    return {label: float(values[labels == label].mean()) for label in in_order(labels)}


def interval(values: Sequence[float]) -> list[float] | None:
    """Student's 95 % interval for the mean, if there are values enough for one."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    reach = stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values))
    return [float(np.mean(values) - reach), float(np.mean(values) + reach)]


def over_subjects(by_subject: dict[str, float]) -> Metrics:
    values = list(by_subject.values())
    bounds = interval(values)
    return {
        "subject_rates": by_subject,
        "subject_std": float(np.std(values, ddof=1)) if bounds else None,
        "subject_interval": bounds and np.clip(bounds, 0, 1).tolist(),
    }


def calibration(confidence: Floats, correct: Bools) -> Metrics:
    """Expected calibration error over equal-width bins, and the top answer's Brier score."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return {
        "ece": float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(correct)),
        "brier": float(np.mean((confidence - correct) ** 2)),
    }


def scores(truth: Texts, predicted: Texts, confidence: Floats) -> Metrics:
    """The plain numbers, as they are kept for each fold."""
    numbers = {name: value for name, value in rates(truth, predicted).items() if "accuracy" in name}
    return numbers | calibration(confidence, truth == predicted)


def counting(given: Ints, found: Ints) -> Metrics | None:
    """How well repetitions were counted in the clips that have a count, which 0 is not.

    >>> counting(np.array([10, 10, 0, 4, 5]), np.array([10, 9, 3, 7, 5]))
    {'clips': 4, 'exact': 0.5, 'within_one': 0.75, 'mean_error': 1.0}
    """
    errors = np.abs(found - given)[given > 0]
    if not len(errors):
        return None
    shares = {"exact": errors == 0, "within_one": errors <= 1, "mean_error": errors}
    return {"clips": len(errors)} | {name: float(each.mean()) for name, each in shares.items()}


def detection(positive: Bools, flagged: Bools) -> Metrics:
    """One group against the rest. A rate is None where it has no cases."""

    def share(cases: Bools) -> float | None:
        return float(cases.mean()) if len(cases) else None

    return {
        "true_positive_rate": share(flagged[positive]),
        "true_negative_rate": share(~flagged[~positive]),
        "false_alarm_rate": share(flagged[~positive]),
    }


def group_rates(truth: Texts, predicted: Texts, groups: Mapping[str, Sequence[str]]) -> Metrics:
    return {
        name: detection(np.isin(truth, members), np.isin(predicted, members))
        for name, members in groups.items()
        if np.isin(members, np.concatenate([truth, predicted])).any()
    }
