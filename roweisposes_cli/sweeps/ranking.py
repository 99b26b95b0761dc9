"""Choose among a sweep's cells, and say honestly what choosing is worth."""

import json
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.sweeps.plan import Dataset, Settings
from roweisposes_cli.sweeps.store import Outcome

# Whether more is better. The first of each kind is the default.
CLIP_METRICS = {
    "accuracy": True,
    "balanced_accuracy": True,
    "fold_mean_accuracy": True,
    "ece": False,
    "brier": False,
}
EVENT_METRICS = {
    "event_f1": True,
    "event_precision": True,
    "event_recall": True,
    "false_alarms_per_hour": False,
}
_MORE_IS_BETTER = CLIP_METRICS | EVENT_METRICS
_MEANS_OVER_CLIPS = ("accuracy", "brier")


class Ranked(NamedTuple):
    settings: Settings
    runs: list[Outcome]  # under each seed, on each data set
    score: float


def metric_for(datasets: Sequence[Dataset], asked: str | None) -> str:
    untrimmed = {dataset.clips.spans is not None for dataset in datasets}
    if len(untrimmed) > 1:
        raise UserError("Trimmed and untrimmed data sets share no metric. Sweep them apart.")
    known = list(EVENT_METRICS if untrimmed.pop() else CLIP_METRICS)
    if asked and asked not in known:
        raise UserError(f"--metric {asked} is not known for this data. {suggestion(asked, known)}")
    return asked or known[0]


def rank(outcomes: Sequence[Outcome], metric: str) -> list[Ranked]:
    """Settings from best to worst, averaged over seeds and data sets. Ties keep their order."""
    ranked = [
        Ranked(json.loads(settings), runs, fmean(run.metrics[metric] for run in runs))
        for settings, runs in _candidates(outcomes).items()
    ]
    return sorted(ranked, key=lambda each: each.score, reverse=_MORE_IS_BETTER[metric])


def nested_score(outcomes: Sequence[Outcome], metric: str) -> dict[str, Any]:
    """Let each training fold choose a cell by its inner score; test that cell on the fold."""
    # Each seed chooses alone: under another seed's split, a test subject may have been trained on.
    rivals: dict[tuple[str, int], list[Outcome]] = defaultdict(list)
    for runs in _candidates(outcomes).values():
        for run in runs:
            rivals[run.cell.dataset, run.cell.config.seed].append(run)
    scores, choices = [], []
    for (dataset, seed), runs in rivals.items():
        chosen = [_best_inside(runs, fold, metric) for fold in range(len(runs[0].inner))]
        tested = [run.metrics["by_fold"][fold] for fold, run in enumerate(chosen)]
        weights = [fold["clips"] if metric in _MEANS_OVER_CLIPS else 1 for fold in tested]
        scores.append(fmean([fold[metric.removeprefix("fold_mean_")] for fold in tested], weights))
        choices += [
            {"dataset": dataset, "seed": seed, "fold": fold, "settings": run.cell.settings}
            for fold, run in enumerate(chosen)
        ]
    return {metric: fmean(scores), "choices": choices}


def _best_inside(runs: Sequence[Outcome], fold: int, metric: str) -> Outcome:
    choose = max if _MORE_IS_BETTER[metric] else min
    return choose(runs, key=lambda run: run.inner[fold][metric])


def _candidates(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    """Cells that differ only in seed or data set, by their settings. Any failure bars them all."""
    together = defaultdict(list)
    for outcome in outcomes:
        settings = {key: value for key, value in outcome.cell.settings.items() if key != "seed"}
        together[json.dumps(settings)].append(outcome)
    return {key: runs for key, runs in together.items() if all(run.metrics for run in runs)}
