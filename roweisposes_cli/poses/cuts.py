"""Cut a fold's clips or spans into phases, and realign them."""

from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, Texts, ranges
from roweisposes_cli.poses import phases, spans
from roweisposes_cli.poses.labels import Labelled, numbered
from roweisposes_cli.recognition.corpus import Corpus

MOST_KEPT_MOMENTS = 100


class Cut(NamedTuple):
    """Performances cut into equal phases, followed by any background."""

    rows: Ints
    poses: Ints
    names: Texts
    lengths: Ints


def from_phases(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    cut = clip_poses(corpus, train, config)
    return _realigned(corpus, cut, _moment(corpus, train, config), config, config.sequence.realign)


def from_spans(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    cut, moment = span_poses(corpus, train, config), _moment(corpus, train, config)
    # A frame in two spans counts for both.
    ordered = np.sort(cut.rows)
    moment += phases.second_moment(corpus.vectors(config), ordered[1:][np.diff(ordered) == 0])
    return _realigned(corpus, cut, moment, config, config.sequence.realign)


def as_found(corpus: Corpus, clips: Ints, config: Config, found: Ints) -> Labelled:
    cut = clip_poses(corpus, clips, config)
    cut = cut._replace(poses=cut.poses - cut.poses % config.poses.phases + found.ravel())
    return _realigned(corpus, cut, _moment(corpus, clips, config), config, 0)


def clip_poses(corpus: Corpus, clips: Ints, config: Config) -> Cut:
    actions, action = numbered(corpus.features.action[clips])
    rows, offsets = corpus.description(config).rows_of(clips)
    poses = phases.equal_phases(np.diff(offsets), action, config.poses.phases)
    return Cut(rows, poses, _phase_names(actions, config.poses.phases), np.diff(offsets))


def span_poses(corpus: Corpus, clips: Ints, config: Config) -> Cut:
    vectors, count = corpus.vectors(config), config.poses.phases
    acted = spans.performances(corpus.features, vectors, clips, count)
    actions, action = numbered(acted.action)
    idle_rows, idle_names = spans.background(vectors, clips, acted, config)
    names, idle = np.unique(idle_names, return_inverse=True)
    return Cut(
        np.append(ranges(acted.starts, acted.lengths), idle_rows),
        np.append(phases.equal_phases(acted.lengths, action, count), len(actions) * count + idle),
        np.append(_phase_names(actions, count), names),
        acted.lengths,
    )


def _realigned(corpus: Corpus, cut: Cut, moment: Floats, config: Config, rounds: int) -> Labelled:
    training = phases.Phases(
        corpus.vectors(config), cut.rows, cut.lengths, cut.poses, config.poses.phases, moment
    )
    poses, scatter = training.realigned(rounds)
    return Labelled(cut.rows, poses, cut.names, scatter)


def _moment(corpus: Corpus, train: Ints, config: Config) -> Floats:
    """The second moment of the training frames, from those of subjects, which folds share."""
    vectors, subjects = corpus.vectors(config), corpus.features.subject[train]
    if len(set(subjects)) > MOST_KEPT_MOMENTS:
        return phases.second_moment(vectors, vectors.description.rows_of(train)[0])
    # Adding, and never subtracting a test subject from a total, keeps that subject out exactly.
    first, *others = (
        corpus.shared(
            "moments",
            (config.features, config.seed),
            partial(phases.second_moment, vectors, vectors.description.rows_of(clips)[0]),
            part=clips.tobytes(),
        )
        for clips in (train[subjects == subject] for subject in np.unique(subjects))
    )
    return reduce(iadd, others, first.copy())


def _phase_names(actions: Texts, count: int) -> Texts:
    return np.array([f"{action} {phase + 1}" for action in actions for phase in range(count)])
