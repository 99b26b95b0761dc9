"""Train on each fold's training clips, test on its others, and sum up."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from roweisposes_cli import training
from roweisposes_cli.arrays import Bools, Floats, Ints, Texts
from roweisposes_cli.artifacts import fingerprint
from roweisposes_cli.clips import Clips
from roweisposes_cli.corpus import Corpus
from roweisposes_cli.errors import UserError, listing
from roweisposes_cli.experiments import metrics
from roweisposes_cli.experiments.metrics import Metrics
from roweisposes_cli.features import Vectors
from roweisposes_cli.recognizer import Recognizer
from roweisposes_cli.resources import one_blas_thread, progress
from roweisposes_cli.settings import Config
from roweisposes_cli.splits import Fold, Split, make_split

COLUMNS = ("clip", "subject", "fold", "action", "predicted", "confidence")
_Result = TypeVar("_Result")


class Evaluation(NamedTuple):
    predictions: dict[str, Any]  # the columns of predictions.parquet
    metrics: Metrics


class _Tested(NamedTuple):
    clip: Ints
    predicted: Texts
    confidence: Floats
    guessed: Bools
    untrained: Bools  # the clip's action was in no training clip
    pose: Texts  # of the test clips' labelled frames
    nearest_pose: Texts


def cross_validate(corpus: Corpus, config: Config, jobs: int = 1) -> Evaluation:
    training.check_trainable(corpus.features, config)
    split = make_split(corpus.features, config.evaluate.split, config.seed)
    if not split.folds:
        raise UserError("With one clip for each action, none can be held out to test on.")
    return evaluate_split(corpus, config, split, jobs)


def evaluate_split(corpus: Corpus, config: Config, split: Split, jobs: int = 1) -> Evaluation:
    if not split.folds:
        protocol = "not evaluated, as no action has a second clip to test on"
        summary = {"method": config.method, "protocol": protocol, "clips": 0, "folds": 0}
        return Evaluation({column: [] for column in COLUMNS}, summary | {"accuracy": None})

    def test(fold: Fold) -> _Tested:
        recognizer = training.fit(corpus, fold.train, config)
        return _test(recognizer, corpus.features, corpus.vectors(config), fold.test)

    return _summary(
        corpus.features, list(_each_fold(test, split.folds, jobs)), config, split.protocol
    )


def evaluate_model(recognizer: Recognizer, clips: Clips) -> Evaluation:
    """Score a trained model on clips that it has never seen."""
    seen = np.isin(clips.digest, recognizer.origin.digests)
    if seen.any():
        raise UserError(
            f"The model was trained on {listing(clips.name[seen])}, so its score there means "
            "nothing. Give it new clips, or cross-validate: evaluate features.npz poses.parquet."
        )
    training.check_labelled(clips, recognizer.config)
    tested = _test(recognizer, *recognizer.prepare(clips), np.arange(len(clips)))
    protocol = "a trained model on new clips"
    if familiar := [subject for subject in recognizer.origin.subjects if subject in clips.subject]:
        protocol += f", optimistic for new people as it was trained on subjects {listing(familiar)}"
    return _summary(clips, [tested], recognizer.config, protocol)


def _each_fold(
    test: Callable[[Fold], _Result], folds: Sequence[Fold], jobs: int
) -> Iterator[_Result]:
    with one_blas_thread(), ThreadPoolExecutor(jobs) as pool:
        results = pool.map(test, folds) if jobs > 1 else map(test, folds)
        yield from progress(results, len(folds), "fold")


def _test(recognizer: Recognizer, features: Clips, vectors: Vectors, test: Ints) -> _Tested:
    predictions = recognizer.predict_prepared(features, vectors, test)
    pose = nearest = np.array([], dtype=str)
    if (labels := features.pose_labels) and recognizer.config.poses.method == "file":
        own, space = np.isin(labels.clip, test), recognizer.space
        rows = vectors.description.rows_at(labels.clip[own], labels.frame[own])
        distances = space.squared_distances(space.embed(vectors[rows]))
        pose, nearest = labels.pose[own], recognizer.poses[distances.argmin(axis=1)]
    untrained = ~np.isin(features.action[test], recognizer.actions)
    return _Tested(
        test,
        predictions.predicted,
        predictions.confidence,
        predictions.guessed,
        untrained,
        pose,
        nearest,
    )


def _summary(clips: Clips, folds: list[_Tested], config: Config, protocol: str) -> Evaluation:
    tested = _Tested(*(np.concatenate(column) for column in zip(*folds, strict=True)))
    order = np.argsort(tested.clip)
    clip, predicted, confidence = (column[order] for column in tested[:3])
    fold = np.repeat(np.arange(len(folds)), [len(each.clip) for each in folds])[order]
    action, subject = clips.action[clip], clips.subject[clip]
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
        **metrics.over_subjects(subject, correct),
        **metrics.calibration(confidence, correct),
        "groups": metrics.group_rates(action, predicted, config.groups),
        "poses": metrics.rates(tested.pose, tested.nearest_pose) if len(tested.pose) else None,
        "guesses": int(tested.guessed.sum()) if config.sequence.guess else None,
        "untrained_actions": sorted(set(clips.action[tested.clip[tested.untrained]].tolist())),
    }
    columns = (clips.name[clip], subject, fold, action, predicted, confidence)
    return Evaluation(dict(zip(COLUMNS, columns, strict=True)), summary)
