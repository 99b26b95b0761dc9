"""Fit a `Recognizer` to some of a corpus's clips. Nothing here reads any other clip."""

from dataclasses import replace

import numpy as np

from roweisposes_cli import poses
from roweisposes_cli.arrays import Ints, blocks
from roweisposes_cli.clips import Clips
from roweisposes_cli.confidence import Calibration
from roweisposes_cli.corpus import Corpus
from roweisposes_cli.errors import UserError, listing, suggestion
from roweisposes_cli.models.soft import SoftModel
from roweisposes_cli.models.symbols import Alphabet, SymbolModel
from roweisposes_cli.recognizer import Recognizer, origin_of
from roweisposes_cli.resources import one_blas_thread
from roweisposes_cli.sequence.decode import Chains
from roweisposes_cli.settings import Config
from roweisposes_cli.splits import in_order, inner_folds
from roweisposes_cli.subspace.space import PoseSpace

FRAMES_AT_ONCE = 8192


def check_labelled(clips: Clips, config: Config) -> None:
    if clips.spans is not None:
        raise UserError("These recordings are untrimmed, which only -c live can learn from.")
    if "" in clips.action:
        raise UserError(
            f"These clips have no action: {listing(clips.name[clips.action == ''])}. Give it in "
            "an action column, or with --pattern or --manifest."
        )


def check_trainable(clips: Clips, config: Config) -> None:
    """Refuse labels that cannot train a recogniser, before any work is done."""
    check_labelled(clips, config)
    actions = in_order(clips.action)
    if len(actions) < 2:
        raise UserError(f"Every clip is {actions[0]}. There must be two actions to tell apart.")
    lists = {f"groups.{name}": members for name, members in config.groups.items()}
    for key, members in [*lists.items(), *(("sequence.shared", m) for m in config.sequence.shared)]:
        unknown = [member for member in members if member not in actions]
        # A list with no action of these clips belongs to a preset made for other data.
        if 0 < len(unknown) < len(members):
            raise UserError(
                f"{key} names {unknown[0]}, which no clip is. {suggestion(unknown[0], actions)}"
            )


def fit_all(corpus: Corpus, config: Config) -> Recognizer:
    check_trainable(corpus.features, config)
    with one_blas_thread():
        return fit(corpus, np.arange(len(corpus.features)), config)


def fit(corpus: Corpus, train: Ints, config: Config) -> Recognizer:
    recognizer = _fit_uncalibrated(corpus, train, config)
    if not config.confidence.folds:
        return recognizer
    return replace(recognizer, calibration=_calibration(corpus, train, recognizer))


def _fit_uncalibrated(corpus: Corpus, train: Ints, config: Config) -> Recognizer:
    vectors, labelled = corpus.vectors(config), poses.label(corpus, train, config)
    actions, action = poses.actions_in(corpus, train)
    rows = labelled.rows
    space = PoseSpace.fit(
        labelled.scatter,
        config.subspace,
        lambda space: np.concatenate(
            [space.embed(vectors[rows[block]]) for block in blocks(len(rows), FRAMES_AT_ONCE)]
        ),
        labelled.poses,
    )
    model: SoftModel | SymbolModel
    if config.soft:
        model = SoftModel(Chains.end_to_end(config.poses.phases))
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


def _calibration(corpus: Corpus, train: Ints, recognizer: Recognizer) -> Calibration:
    config, features = recognizer.config, corpus.features
    place = {action: index for index, action in enumerate(recognizer.actions)}
    scores, truth = [], []
    for fold in inner_folds(features, train, config.confidence.folds, config.seed):
        inner = _fit_uncalibrated(corpus, fold.train, config)
        test = fold.test[np.isin(features.action[fold.test], inner.actions)]
        full = np.full((len(test), len(place)), -np.inf)
        full[:, [place[a] for a in inner.actions]] = inner.scores(
            features, corpus.vectors(config), test
        )[0]
        scores.append(full)
        truth += [place[a] for a in features.action[test]]
    if not truth:
        return Calibration()
    return Calibration.fit(np.concatenate(scores), np.array(truth), config.confidence.keep)
