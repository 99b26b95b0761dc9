"""Choosing among cells, and the nested score of that choice."""

from pathlib import Path

import numpy as np
import pytest

from roweisposes_cli.config import Choice
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data import synthetic
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.sweeps import ranking
from roweisposes_cli.sweeps.plan import Cell, Dataset
from roweisposes_cli.sweeps.store import Outcome


def outcome(name, seed, inner=(), **metrics):
    cell = Cell("set", "", {"name": name, "seed": seed}, Choice(None, {"seed": seed}).resolve(), "")
    return Outcome(cell, "done" if metrics else "failed", metrics, inner)


def ranked(outcomes, metric):
    return [(each.settings["name"], each.score) for each in ranking.rank(outcomes, metric)]


def test_seeds_are_averaged_before_ranking():
    scores = {"lucky": (1.0, 0.25), "steady": (0.75, 0.75)}
    outcomes = [
        outcome(name, seed, accuracy=score, ece=score)
        for name, by_seed in scores.items()
        for seed, score in enumerate(by_seed)
    ]
    assert ranked(outcomes, "accuracy") == [("steady", 0.75), ("lucky", 0.625)]
    assert ranked(outcomes, "ece") == [("lucky", 0.625), ("steady", 0.75)]


def test_settings_that_failed_under_one_seed_cannot_win():
    outcomes = [outcome("a", 0, accuracy=1), outcome("a", 1), outcome("b", 0, accuracy=0.5)]
    assert ranked(outcomes, "accuracy") == [("b", 0.5)]


@pytest.mark.parametrize(
    ("metric", "of_fold", "expected"),
    [
        ("accuracy", "accuracy", (30 * 0.5 + 10 * 0.2) / 40),
        ("fold_mean_accuracy", "accuracy", (0.5 + 0.2) / 2),
        ("event_f1", "event_f1", (0.5 + 0.2) / 2),
        ("false_alarms_per_hour", "false_alarms_per_hour", (0.9 + 1.0) / 2),
    ],
)
def test_each_fold_chooses_by_inner_scores_alone(metric, of_fold, expected):
    def run(name, inner, outer):
        by_fold = [{"clips": n, of_fold: score} for n, score in zip((30, 10), outer, strict=True)]
        return outcome(name, 0, [{metric: score} for score in inner], by_fold=by_fold)

    outcomes = [run("a", (0.9, 0.1), (0.5, 1.0)), run("b", (0.8, 0.7), (0.9, 0.2))]
    assert ranking.nested_score(outcomes, metric)[metric] == pytest.approx(expected)


def test_nested_equals_choosing_by_hand_without_each_subject(sweep, noisy):
    def evaluated(clips, r2):
        config = Choice("quick.toml", {"subspace.r2": r2}).resolve()
        return cross_validate(Corpus.of(clips, config), config).metrics

    values, subjects = (0.3, 0.6, 0.9), ("s1", "s2", "s3", "s4")
    chosen = [
        max(values, key=lambda r2: evaluated(noisy[noisy.subject != subject], r2)["accuracy"])
        for subject in subjects
    ]
    rates = [
        evaluated(noisy, r2)["subject_rates"][s] for r2, s in zip(chosen, subjects, strict=True)
    ]
    summary = sweep("--grid subspace.r2=0.3,0.6,0.9 --nested")
    assert [each["settings"]["subspace.r2"] for each in summary["nested"]["choices"]] == chosen
    assert summary["nested"]["accuracy"] == pytest.approx(np.mean(rates))
    assert (summary["computed"], summary["reused"]) == (3, 0)


def test_untrimmed_data_is_ranked_by_events_and_apart():
    synthetic.generate_untrimmed(subjects=2, repeats=1).save(Path("long.npz"))
    long, short = Dataset("long", Path("long.npz")), Dataset("short", Path("clips.npz"))
    assert ranking.metric_for([long], None) == "event_f1"
    with pytest.raises(UserError, match="share no metric"):
        ranking.metric_for([long, short], None)
