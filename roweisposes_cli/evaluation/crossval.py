"""Train on each fold's training clips, and test on its others."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.core.resources import one_blas_thread, progress
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation import live
from roweisposes_cli.evaluation.outcomes import Evaluation, Tested, clip_summary, not_evaluated
from roweisposes_cli.features.description import Description
from roweisposes_cli.live.stream import check_spottable
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import Fold, Split, make_split

_Result = TypeVar("_Result")


def cross_validate(corpus: Corpus, config: Config, jobs: int = 1) -> Evaluation:
    training.check_trainable(corpus.features, config)
    split = make_split(corpus.features, config.evaluate.split, config.seed)
    if not split.folds:
        raise UserError("With one recording, or one clip of each action, none can be held out.")
    return evaluate_split(corpus, config, split, jobs)


def evaluate_split(corpus: Corpus, config: Config, split: Split, jobs: int = 1) -> Evaluation:
    clips = corpus.features

    def streamed(fold: Fold) -> live.Streamed:
        return live.streamed(training.fit(corpus, fold.train, config), clips, fold.test)

    def tested(fold: Fold) -> Tested:
        recognizer = training.fit(corpus, fold.train, config)
        return _test(recognizer, corpus.description(config), fold.test)

    if not split.folds:
        return not_evaluated(config)
    if config.live:
        # Streaming is Python's own work, frame by frame, so threads would only contend.
        return live.summary(clips, _each_fold(streamed, split.folds, 1), config, split.protocol)
    return clip_summary(clips, _each_fold(tested, split.folds, jobs), config, split.protocol)


def evaluate_model(recognizer: Recognizer, clips: Clips) -> Evaluation:
    """Score a trained model on clips that it has never seen."""
    config, everything = recognizer.config, np.arange(len(clips))
    seen = np.isin(clips.digest, recognizer.origin.digests)
    if seen.any():
        raise UserError(
            f"The model was trained on {listing(clips.name[seen])}, so its score there means "
            "nothing. Give it new clips, or cross-validate: evaluate features.npz poses.parquet."
        )
    training.check_labelled(clips, config)
    protocol = "a trained model on new clips"
    if familiar := [subject for subject in recognizer.origin.subjects if subject in clips.subject]:
        protocol += f", optimistic for new people as it was trained on subjects {listing(familiar)}"
    if config.live:
        check_spottable(recognizer, clips)
        return live.summary(clips, [live.streamed(recognizer, clips, everything)], config, protocol)
    description = recognizer.features.describe(recognizer.prepare(clips))
    return clip_summary(clips, [_test(recognizer, description, everything)], config, protocol)


def _each_fold(test: Callable[[Fold], _Result], folds: Sequence[Fold], jobs: int) -> list[_Result]:
    with one_blas_thread(), ThreadPoolExecutor(jobs) as pool:
        results = pool.map(test, folds) if jobs > 1 else map(test, folds)
        try:
            return list(progress(results, len(folds), "fold"))
        finally:
            pool.shutdown(cancel_futures=True)


def _test(recognizer: Recognizer, description: Description, test: Ints) -> Tested:
    features, answers = description.clips, recognizer.predict_described(description, test)
    untrained = ~np.isin(features.action[test], recognizer.actions)
    counts, spans = np.array(list(map(len, answers.spans))), np.concatenate(answers.spans)
    tested = Tested(
        test, answers.predicted, answers.confidence, answers.guessed, untrained, counts, spans
    )
    if recognizer.calibration.limits:
        tested = tested._replace(turned_away=recognizer.reasons(answers) != "")
    labels, space = features.pose_labels, recognizer.space
    if labels is None or recognizer.config.poses.method != "file":
        return tested
    own = np.isin(labels.clip, test)
    rows = description.rows_at(labels.clip[own], labels.frame[own])
    nearest = space.squared_distances(space.embed(description.values[rows])).argmin(axis=1)
    return tested._replace(pose=labels.pose[own], nearest_pose=recognizer.poses[nearest])
