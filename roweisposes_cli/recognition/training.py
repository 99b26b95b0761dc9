"""Fit a `Recognizer` to some of a corpus's clips. Nothing here reads any other clip."""

from dataclasses import replace

import numpy as np

from roweisposes_cli import poses
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints, blocks, in_order
from roweisposes_cli.core.errors import UserError, listing, suggestion
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.models.confidence import Calibration
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.models.soft import SoftModel
from roweisposes_cli.models.symbols import Alphabet, SymbolModel
from roweisposes_cli.poses import spans
from roweisposes_cli.poses.labels import Labelled, numbered
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer, origin_of
from roweisposes_cli.recognition.splits import inner_folds
from roweisposes_cli.subspace.space import PoseSpace

FRAMES_AT_ONCE = 8192
# More held-out clips than this would cost time and change nothing.
MOST_HELD_OUT = 4000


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
    check_trainable(corpus.features, config)
    with one_blas_thread():
        return fit(corpus, np.arange(len(corpus.features)), config, rejecting=True)


def fit(corpus: Corpus, train: Ints, config: Config, *, rejecting: bool = False) -> Recognizer:
    """One inner fold is enough for the confidence; a `rejecting` model's threshold takes all."""
    labelled = poses.label(corpus, train, config)
    recognizer = _fit_uncalibrated(corpus, train, labelled, config)
    if config.live or not config.confidence.folds:
        return recognizer
    features, held_out, correct = corpus.features, [], []
    for fold in inner_folds(features, train, config.confidence.folds, config.seed):
        known = features.action[fold.train]
        test = fold.test[np.isin(features.action[fold.test], known)]
        if len(set(known)) < 2 or not len(test):
            continue
        part = poses.label_part(corpus, train, labelled, fold.train, config)
        inner = _fit_uncalibrated(corpus, fold.train, part, config)
        test = test[:: -(-len(test) // MOST_HELD_OUT)]
        held_out.append(inner.scores(features, corpus.vectors(config), test))
        correct.append(
            inner.actions[held_out[-1].by_action.argmax(axis=1)] == features.action[test]
        )
        if not rejecting or sum(map(len, correct)) > MOST_HELD_OUT / 2:
            break
    if not held_out:
        return recognizer
    calibration = Calibration.fit(held_out, np.concatenate(correct), config.confidence.keep)
    return replace(recognizer, calibration=calibration)


def _fit_uncalibrated(
    corpus: Corpus, train: Ints, labelled: Labelled, config: Config
) -> Recognizer:
    vectors = corpus.vectors(config)
    rows = labelled.rows
    space = PoseSpace.fit(
        labelled.scatter,
        config.subspace,
        lambda space: np.concatenate(
            [space.embed(vectors[rows[block]]) for block in blocks(len(rows), FRAMES_AT_ONCE)]
        ),
        labelled.poses,
    )
    model: SoftModel | SymbolModel | LoopModel
    actions, action = numbered(corpus.features.action[train])
    if config.live:
        acted = spans.performances(corpus.features, vectors, train, config.poses.phases)
        actions, action = numbered(acted.action)
        model = LoopModel.fit(space, action, acted.lengths, acted.peaks, config)
    elif config.soft:
        model = SoftModel.fit(space, labelled.scatter, config)
    else:
        alphabet = Alphabet.fit(space, vectors, labelled, train, config)
        sequences = alphabet.spell(space, vectors, train, config)
        n_symbols = len(alphabet.words) or len(labelled.names)
        clips = corpus.features[train]
        model = SymbolModel.fit(alphabet, sequences, n_symbols, clips, actions, action, config)
    origin = origin_of(corpus, train)
    return Recognizer(
        config, origin, actions, labelled.names, vectors.lift, space, model, Calibration()
    )
