import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from roweisposes_cli.evaluation import metrics


def test_rates_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth, predicted = rng.choice(list("cab"), (2, 90), p=[0.6, 0.3, 0.1])
    ours = metrics.rates(truth, predicted)
    assert ours["accuracy"] == pytest.approx(oracle.accuracy_score(truth, predicted))
    assert ours["balanced_accuracy"] == pytest.approx(
        oracle.balanced_accuracy_score(truth, predicted)
    )
    matrix = oracle.confusion_matrix(truth, predicted, labels=ours["confusion"]["labels"])
    assert ours["confusion"]["matrix"] == matrix.tolist()


def test_the_interval_is_students():
    values = [0.7, 0.95, 0.8, 0.85]
    assert metrics.interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert metrics.interval([0.7]) is None


def test_calibration_error_weighs_each_bins_gap():
    confidence, correct = np.array([0.95, 0.95, 1.0, 0.55]), np.array([True, False, True, True])
    scores = metrics.calibration(confidence, correct)
    assert scores["ece"] == pytest.approx((0.9 + 0.45) / 4)
    assert scores["brier"] == pytest.approx(oracle.brier_score_loss(correct, confidence))


def test_one_fall_taken_for_another_still_counts_as_a_fall():
    truth = np.array(["front", "back", "back", "sit", "walk", "walk"])
    predicted = np.array(["back", "back", "sit", "sit", "front", "sit"])
    groups = metrics.group_rates(truth, predicted, {"fall": ["front", "back"], "absent": ["fly"]})
    rates = {"true_positive_rate": 2 / 3, "true_negative_rate": 2 / 3, "false_alarm_rate": 1 / 3}
    assert groups == {"fall": pytest.approx(rates)}
