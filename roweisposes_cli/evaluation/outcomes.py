"""From each fold's predictions to an evaluation's table and metrics."""

from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts
from roweisposes_cli.core.artifacts import fingerprint
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation import metrics
from roweisposes_cli.evaluation.metrics import Metrics

COLUMNS = ("clip", "subject", "fold", "action", "predicted", "confidence")
_NO_POSES = np.array([], dtype=str)


class Evaluation(NamedTuple):
    predictions: dict[str, Any]  # the columns of predictions.parquet
    metrics: Metrics


class Tested(NamedTuple):
    clip: Ints
    predicted: Texts
    confidence: Floats
    guessed: Bools
    untrained: Bools  # the clip's action was in no training clip
    repetitions: Ints = np.array([], dtype=int)  # empty for a live model, which gives events
    spans: Floats = np.empty((0, 2))  # of every repetition, clip after clip
    turned_away: Bools = np.array([], dtype=bool)  # by `predict`; empty if its model cannot
    pose: Texts = _NO_POSES  # of the test clips' labelled frames
    nearest_pose: Texts = _NO_POSES


def not_evaluated(config: Config) -> Evaluation:
    protocol = "not evaluated, as there is no second clip of any action, or recording, to test on"
    summary = {"method": config.method, "protocol": protocol, "clips": 0, "folds": 0}
    return Evaluation({column: [] for column in COLUMNS}, summary | {"accuracy": None})


def clip_summary(clips: Clips, folds: list[Tested], config: Config, protocol: str) -> Evaluation:
    tested = Tested(*(np.concatenate(column) for column in zip(*folds, strict=True)))
    order = np.argsort(tested.clip)
    clip, predicted = tested.clip[order], tested.predicted[order]
    confidence = tested.confidence[order]
    fold = np.repeat(np.arange(len(folds)), [len(each.clip) for each in folds])[order]
    action, subject = clips.action[clip], clips.subject[clip]
    counts = clips.counts[clip]
    repetitions = tested.repetitions[order] if len(tested.repetitions) else None
    correct = action == predicted
    by_fold = [
        {"clips": int(own.sum()), **metrics.scores(action[own], predicted[own], confidence[own])}
        for own in (fold == number for number in range(len(folds)))
    ]
    summary = {
        "method": config.method,
        "protocol": protocol,
        "clips": len(clip),
        "folds": len(folds),
        "tested": fingerprint(sorted(zip(clips.name[clip], subject, action, strict=True))),
        **metrics.rates(action, predicted),
        "fold_mean_accuracy": float(np.mean([each["accuracy"] for each in by_fold])),
        "by_fold": by_fold,
        **metrics.over_subjects(metrics.mean_by(subject[subject != ""], correct[subject != ""])),
        **metrics.calibration(confidence, correct),
        "counts": None if repetitions is None else metrics.counting(counts, repetitions),
        "groups": metrics.group_rates(action, predicted, config.groups),
        "poses": metrics.rates(tested.pose, tested.nearest_pose) if len(tested.pose) else None,
        "guesses": int(tested.guessed.sum()) if config.sequence.guess else None,
        "turned_away": int(tested.turned_away.sum()) if len(tested.turned_away) else None,
        "untrained_actions": sorted(set(clips.action[tested.clip[tested.untrained]].tolist())),
    }
    columns = (clips.name[clip], subject, fold, action, predicted, confidence)
    table: dict[str, Any] = dict(zip(COLUMNS, columns, strict=True))
    if repetitions is not None and (counts.any() or repetitions.max() > 1):
        spans = np.split(tested.spans.round(3), tested.repetitions.cumsum()[:-1])
        table["count"] = [count or None for count in counts.tolist()]
        table |= {"repetitions": repetitions, "spans": [spans[at].tolist() for at in order]}
    return Evaluation(table, summary)
