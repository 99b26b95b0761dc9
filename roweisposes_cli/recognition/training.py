"""Fit a `Recognizer` to some of a corpus's clips. Nothing here reads any other clip."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from roweisposes_cli import poses
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import ROWS_AT_ONCE, Floats, Ints, blocks, in_order
from roweisposes_cli.core.errors import UserError, listing, suggestion
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features.copies import with_copies
from roweisposes_cli.features.description import Description
from roweisposes_cli.models import MODELS
from roweisposes_cli.models.base import Training
from roweisposes_cli.models.confidence import STRANGER_TEMPERATURE, Calibration, Limits
from roweisposes_cli.models.novelty import Novelty
from roweisposes_cli.poses import spans
from roweisposes_cli.poses.labels import Labelled
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition import following
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Origin, Recognizer
from roweisposes_cli.recognition.sets import Sets
from roweisposes_cli.recognition.splits import inner_folds
from roweisposes_cli.subspace.space import PoseSpace

# More held-out clips than these would cost time and change next to nothing.
ENOUGH_FOR_CONFIDENCE, ENOUGH_FOR_LIMITS, MOST_HELD_OUT = 30, 100, 500
HELD_OUT_COPIES = 3
# Clips without subjects are taken to be one person's, unless there are this many.
MANY_CLIPS = 150


class Treatment(NamedTuple):
    """What is done to training clips. An inner model treats its clips as the outer one did, or
    else the scores of held-out clips would not be on the outer model's scale."""

    cut: bool = True  # whether sets are looked for
    copies: int | None = None  # of each clip; None for as many as are lacking


def check_labelled(clips: Clips, config: Config) -> None:
    if clips.spans is not None and not config.live:
        raise UserError("These recordings are untrimmed, which takes a model trained with -c live.")
    if clips.spans is not None and not len(clips.spans.clip):
        raise UserError(
            "The recordings have no labelled span. Give an action column or --manifest."
        )
    if clips.spans is None and "" in clips.action:
        raise UserError(
            f"These clips have no action: {listing(clips.name[clips.action == ''])}. Give it in "
            "an action column, or with --pattern or --manifest. If they are the pauses in long "
            "recordings, use --untrimmed and -c live."
        )


def check_trainable(clips: Clips, config: Config) -> None:
    """Refuse labels that cannot train a recogniser, before any work is done."""
    check_labelled(clips, config)
    actions = in_order(spans.spans_of(clips).action)
    if len(actions) < 2 and not config.live:
        raise UserError(f"Every clip is {actions[0]}. There must be two actions to tell apart.")
    lists = {f"groups.{name}": members for name, members in config.groups.items()}
    for key, members in [*lists.items(), *(("sequence.shared", m) for m in config.sequence.shared)]:
        unknown = [member for member in members if member not in actions]
        # A group with no action of these clips belongs to a preset made for other data.
        if unknown and (len(unknown) < len(members) or key == "sequence.shared"):
            raise UserError(
                f"{key} names {unknown[0]}, which no clip is. {suggestion(unknown[0], actions)}"
            )


def fit_all(corpus: Corpus, config: Config) -> Recognizer:
    """The recogniser that users get: trained on every clip, and calibrated on every inner fold."""
    check_trainable(corpus.features, config)
    with one_blas_thread():
        return fit(corpus, np.arange(len(corpus.features)), config, thorough=True)


def fit(corpus: Corpus, train: Ints, config: Config, *, thorough: bool = False) -> Recognizer:
    """Train on some clips, and calibrate on those that inner models hold out.

    A few clips are enough to set the confidence. The thresholds of "none of these" lie in the
    tail of the held-out scores, so a `thorough` fit goes on until it has many.
    """
    features = corpus.features
    recognizer, treatment = _fit(corpus, train, config, Treatment())
    # Only whole recordings show which events are wrong.
    if features.spans is not None and config.confidence.folds:
        return following.calibrated(recognizer, _inner_live_models(corpus, train, config))
    if not config.uses("confidence.keep"):
        return recognizer
    held_out, correct = [], []
    for fold in inner_folds(features, train, config.confidence.folds, config.seed):
        known = features.action[fold.train]
        test = fold.test[np.isin(features.action[fold.test], known)]
        if len(set(known)) < 2 or not len(test):
            continue
        inner, _ = _fit(corpus, fold.train, config, treatment)
        test = test[:: -(-len(test) // MOST_HELD_OUT)]
        held_out.append(inner.read(corpus.description(config), test).evidence)
        best = held_out[-1].by_action.argmax(axis=1)
        correct.append(inner.actions[best] == features.action[test])
        if sum(map(len, correct)) >= (ENOUGH_FOR_LIMITS if thorough else ENOUGH_FOR_CONFIDENCE):
            break
    if held_out:
        calibration = Calibration.fit(
            held_out,
            np.concatenate(correct),
            config.confidence.keep,
            one_person=_one_person(features, train),
        )
    elif config.uses("features.examples") and config.features.examples:
        limits = _limits_from_copies(recognizer, features[train])
        calibration = Calibration(STRANGER_TEMPERATURE, limits=limits)
    else:
        return recognizer
    return replace(recognizer, calibration=calibration)


def fit_uncalibrated(corpus: Corpus, train: Ints, config: Config) -> Recognizer:
    """Poses, subspace and HMMs, with plain posteriors as confidence."""
    return _fit(corpus, train, config, Treatment())[0]


def _fit(
    corpus: Corpus, train: Ints, config: Config, wanted: Treatment
) -> tuple[Recognizer, Treatment]:
    settings = (config.features, config.poses, config.sequence.realign, config.model, config.seed)
    description, clips, labelled, sets, treatment = corpus.folds.get(
        (settings, train.tobytes(), wanted), partial(_labelled, corpus, train, config, wanted)
    )

    def embed_labelled(space: PoseSpace) -> Floats:
        parts = (labelled.rows[block] for block in blocks(len(labelled.rows), ROWS_AT_ONCE))
        return np.concatenate([space.embed(description.values[rows]) for rows in parts])

    space = PoseSpace.fit(labelled.scatter, config.subspace, embed_labelled, labelled.poses)
    recognizer = Recognizer(
        config,
        Origin.of(corpus.features, train),
        labelled.actions,
        labelled.names,
        corpus.described(config)[0],
        space,
        MODELS[config.model].fit(Training(description, clips, labelled, space), config),
        Novelty.fit(description, clips) if config.uses("confidence.keep") else None,
        sets,
        Calibration(),
    )
    return recognizer, treatment


def _labelled(
    corpus: Corpus, train: Ints, config: Config, wanted: Treatment
) -> tuple[Description, Ints, Labelled, Sets | None, Treatment]:
    """The training repetitions, with perturbed copies if they are few, and their poses."""
    kind, description = corpus.described(config)
    examples = config.features.examples * config.uses("features.examples")
    enough = examples * len(np.unique(corpus.features.action[train]))
    least = int(enough > 0 and _one_person(corpus.features, train))
    sets = None
    if wanted.cut:
        sets, description, train = Sets.learn(kind, description, train, config)
    copies = max(enough // len(train) - 1, least) if wanted.copies is None else wanted.copies
    if copies:
        rng = np.random.default_rng(config.seed)
        description = kind.describe(with_copies(description.clips[train], copies, rng))
        train = np.arange(len(description.clips))
    treatment = Treatment(cut=bool(sets and sets.trained_on_sets), copies=copies)
    return description, train, poses.label(description, train, config), sets, treatment


def _inner_live_models(
    corpus: Corpus, train: Ints, config: Config
) -> Iterator[tuple[Recognizer, Features]]:
    """Each with the recordings that it has not seen."""
    clips = corpus.features
    for fold in inner_folds(clips, train, config.confidence.folds, config.seed):
        with suppress(UserError):  # no span is left to learn from
            yield fit_uncalibrated(corpus, fold.train, config), clips[fold.test]


def _one_person(clips: Clips, train: Ints) -> bool:
    subjects = np.unique(clips.subject[train])
    return len(subjects) == 1 and (bool(subjects[0]) or len(train) < MANY_CLIPS)


def _limits_from_copies(recognizer: Recognizer, clips: Features) -> Limits:
    """With one clip of each action none can be held out, so new copies stand in for them."""
    rng = np.random.default_rng([recognizer.config.seed, 1])
    description = recognizer.features.describe(
        with_copies(recognizer.singles(clips), HELD_OUT_COPIES, rng)
    )
    evidence = recognizer.scores(description, np.arange(len(clips), len(description.clips)))
    return Limits.fit(evidence.familiarity, evidence.distance, one_person=True)
