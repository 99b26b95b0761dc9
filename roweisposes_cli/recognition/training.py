"""Fit a `Recognizer` to some of a corpus's clips. Nothing here reads any other clip."""

from dataclasses import replace

import numpy as np

from roweisposes_cli import poses
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints, blocks, in_order
from roweisposes_cli.core.errors import UserError, listing, suggestion
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features.copies import with_copies
from roweisposes_cli.features.description import Description
from roweisposes_cli.models import MODELS
from roweisposes_cli.models.base import Training
from roweisposes_cli.models.confidence import Calibration
from roweisposes_cli.poses import spans
from roweisposes_cli.poses.labels import Labelled
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Origin, Recognizer
from roweisposes_cli.recognition.splits import inner_folds
from roweisposes_cli.subspace.space import PoseSpace

FRAMES_AT_ONCE = 8192
# More held-out clips than these would cost time and change next to nothing.
ENOUGH_HELD_OUT, MOST_HELD_OUT = 150, 2000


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

    One inner fold is enough to set the confidence. The thresholds of "none of these" lie in the
    tail of the held-out scores, so a `thorough` fit goes on until it has many.
    """
    recognizer = fit_uncalibrated(corpus, train, config)
    if config.why_ignored("confidence.keep"):
        return recognizer
    features, held_out, correct = corpus.features, [], []
    for fold in inner_folds(features, train, config.confidence.folds, config.seed):
        known = features.action[fold.train]
        test = fold.test[np.isin(features.action[fold.test], known)]
        if len(set(known)) < 2 or not len(test):
            continue
        inner = fit_uncalibrated(corpus, fold.train, config)
        test = test[:: -(-len(test) // MOST_HELD_OUT)]
        held_out.append(inner.scores(corpus.description(config), test))
        correct.append(
            inner.actions[held_out[-1].by_action.argmax(axis=1)] == features.action[test]
        )
        if not thorough or sum(map(len, correct)) >= ENOUGH_HELD_OUT:
            break
    if not held_out:
        return recognizer
    calibration = Calibration.fit(held_out, np.concatenate(correct), config.confidence.keep)
    return replace(recognizer, calibration=calibration)


def fit_uncalibrated(corpus: Corpus, train: Ints, config: Config) -> Recognizer:
    """Poses, subspace and HMMs, with plain posteriors as confidence."""
    kind, whole = corpus.described(config)

    def labelled() -> tuple[Description, Ints, Labelled]:
        description, clips = whole, train
        copies = (
            config.features.examples * len(np.unique(corpus.features.action[train])) // len(train)
            - 1
        )
        if copies > 0 and not config.why_ignored("features.examples"):
            rng = np.random.default_rng(config.seed)
            description = kind.describe(with_copies(corpus.features[train], copies, rng))
            clips = np.arange(len(description.clips))
        return description, clips, poses.label(description, clips, config)

    settings = (config.features, config.poses, config.sequence.realign, config.model, config.seed)
    description, clips, labels = corpus.folds.get((settings, train.tobytes()), labelled)
    space = PoseSpace.fit(
        labels.scatter,
        config.subspace,
        lambda space: np.concatenate(
            [
                space.embed(description.values[labels.rows[block]])
                for block in blocks(len(labels.rows), FRAMES_AT_ONCE)
            ]
        ),
        labels.poses,
    )
    model = MODELS[config.model].fit(Training(description, clips, labels, space), config)
    origin = Origin.of(corpus.features, train)
    return Recognizer(
        config, origin, labels.actions, labels.names, kind, space, model, Calibration()
    )
