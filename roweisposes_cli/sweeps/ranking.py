"""Choose among a sweep's cells, and say honestly what choosing is worth."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from roweisposes_cli.experiments.metrics import Metrics
from roweisposes_cli.sweeps.plan import Cell

# Whether more is better.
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


class Ranked(NamedTuple):
    cell: Cell  # the first of those that were averaged
    score: float


def rank(cells: Sequence[Cell], results: Sequence[Metrics | None], metric: str) -> list[Ranked]:
    """Settings from best to worst, averaged over seeds and data sets. Any failure bars one."""
    together: dict[str, list[tuple[Cell, Metrics | None]]] = defaultdict(list)
    for cell, result in zip(cells, results, strict=True):
        together[cell.candidate].append((cell, result))
    ranked = [
        Ranked(runs[0][0], fmean(result[metric] for _, result in runs if result))
        for runs in together.values()
        if all(result for _, result in runs)
    ]
    return sorted(ranked, key=lambda each: each.score, reverse=_MORE_IS_BETTER[metric])


def nested_score(
    cells: Sequence[Cell], outer: Sequence[Metrics], inner: Sequence[list[Metrics]], metric: str
) -> dict[str, Any]:
    """Let each training fold choose a cell by its inner score; test that cell on the fold."""
    rivals: dict[tuple[str, int], list[int]] = defaultdict(list)
    for place, cell in enumerate(cells):
        rivals[cell.dataset, cell.config.seed].append(place)
    choose = max if _MORE_IS_BETTER[metric] else min
    pooled = metric == "accuracy"
    fold_metric = metric.removeprefix("fold_mean_")
    scores, choices = [], []
    for (dataset, seed), places in rivals.items():
        tested = []
        for fold in range(len(inner[places[0]])):
            _, best = choose(
                ((inner[p][fold][metric], p) for p in places), key=lambda pair: pair[0]
            )
            tested.append(outer[best]["by_fold"][fold])
            choices.append(
                {"dataset": dataset, "seed": seed, "fold": fold, "settings": cells[best].settings}
            )
        weights = [fold["clips"] if pooled else 1 for fold in tested]
        scores.append(fmean([fold[fold_metric] for fold in tested], weights))
    return {metric: fmean(scores), "choices": choices}
