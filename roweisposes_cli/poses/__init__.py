"""Pose labels for the training clips of a fold: from a file, from key poses, or from phases."""

from collections.abc import Callable
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, Texts, ranges
from roweisposes_cli.clips import PoseLabels
from roweisposes_cli.corpus import Corpus
from roweisposes_cli.errors import UserError, listing
from roweisposes_cli.poses import keyposes, phases, spans
from roweisposes_cli.settings import Config
from roweisposes_cli.splits import in_order
from roweisposes_cli.subspace.scatter import Scatter

MOST_KEPT_MOMENTS = 100


class Labelled(NamedTuple):
    """Rows of a description, with the pose of each."""

    rows: Ints
    poses: Ints  # places in `names`
    names: Texts
    scatter: Scatter


def check_label_use(config: Config, *, given: bool) -> None:
    """Labels must be there if the config needs them, and must not be ignored silently."""
    if given and config.poses.method != "file":
        raise UserError(
            f"The config {config.name} finds poses by itself ({config.poses.method}) and would "
            "ignore the pose labels. Add -c paper to use them, or leave them out."
        )
    if not given and config.poses.method == "file":
        raise UserError(
            f"The config {config.name} needs --pose-labels FILE. `roweisposes label-poses "
            "--template` helps to make one; -c default and -c keyposes need none."
        )


def label(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    """Label frames of the clips in `train`, looking at no other clip."""
    method = {
        "file": _from_file,
        "keyposes": _from_key_poses,
        "phases": _from_spans if config.live else _from_phases,
    }
    return _kept(corpus, config, partial(method[config.poses.method], corpus, train, config), train)


def label_part(
    corpus: Corpus, train: Ints, labelled: Labelled, part: Ints, config: Config
) -> Labelled:
    """Label some of the training clips again. Phases stay where they were found, to save time."""
    if config.poses.method != "phases":
        return label(corpus, part, config)
    found = labelled.poses.reshape(len(train), -1)[np.isin(train, part)] % config.poses.phases
    return _kept(corpus, config, partial(_as_found, corpus, part, config, found), train, part)


def label_all(corpus: Corpus, config: Config) -> PoseLabels:
    """The labels that `label-poses` writes. Phases are those from before any realignment."""
    if corpus.features.pose_labels:
        return corpus.features.pose_labels
    description, everything = corpus.vectors(config).description, np.arange(len(corpus.features))
    if config.poses.method == "keyposes":
        rows, poses, names, _ = label(corpus, everything, config)
    elif config.live:
        rows, poses, names, _ = _span_poses(corpus, everything, config)
        judged = ~np.isnan(description.seconds[rows])
        rows, poses = rows[judged], poses[judged]
    else:
        rows, poses, names, _ = _clip_poses(corpus, everything, config)
    clip = np.searchsorted(description.offsets, rows, side="right") - 1
    return PoseLabels(clip, description.frame[rows], names[poses])


def actions_in(corpus: Corpus, clips: Ints) -> tuple[Texts, Ints]:
    """The actions of some clips in order of appearance, and each clip's place among them."""
    return numbered(corpus.features.action[clips])


def numbered(labels: Texts) -> tuple[Texts, Ints]:
    """The distinct labels in order of appearance, and each label's place among them."""
    names, first, place = np.unique(labels, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return names[order], np.argsort(order)[place]


def phase_names(actions: Texts, count: int) -> Texts:
    return np.array([f"{action} {phase + 1}" for action in actions for phase in range(count)])


def _kept(
    corpus: Corpus, config: Config, compute: Callable[[], Labelled], *clips: Ints
) -> Labelled:
    if not corpus.keeps_folds:
        return compute()
    settings = (config.features, config.poses, config.sequence.realign, config.seed)
    return corpus.shared("poses", settings, compute, part=tuple(each.tobytes() for each in clips))


def _from_file(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    labels = corpus.features.pose_labels
    check_label_use(config, given=labels is not None)
    assert labels is not None
    own = np.isin(labels.clip, train)
    names, poses = np.unique(labels.pose[own], return_inverse=True)
    vectors = corpus.vectors(config)
    rows = vectors.description.rows_at(labels.clip[own], labels.frame[own])
    if len(names) < 2:
        raise UserError(
            f"The fold that trains on {listing(in_order(corpus.features.subject[train]))} has labels "
            "for fewer than two poses. Label at least two, each in clips of several subjects."
        )
    return Labelled(rows, poses, names, Scatter.of(vectors[rows], poses))


def _from_key_poses(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    vectors = corpus.vectors(config)
    clip, frame = corpus.shared("key frames", None, lambda: keyposes.key_frames(corpus.features))
    own = np.isin(clip, train)
    rows = vectors.description.rows_at(clip[own], frame[own])
    poses, centres = keyposes.cluster(
        vectors.description.values[rows], config.poses.clusters, config.seed
    )
    names = np.array([f"key pose {number + 1}" for number in range(len(centres))])
    return Labelled(rows, poses, names, Scatter.of(vectors[rows], poses))


class _Cut(NamedTuple):
    """Performances cut into equal phases, followed by any background."""

    rows: Ints
    poses: Ints
    names: Texts
    lengths: Ints


def _from_phases(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    cut = _clip_poses(corpus, train, config)
    return _realigned(corpus, cut, _moment(corpus, train, config), config, config.sequence.realign)


def _from_spans(corpus: Corpus, train: Ints, config: Config) -> Labelled:
    cut, moment = _span_poses(corpus, train, config), _moment(corpus, train, config)
    # A frame in two spans counts for both.
    ordered = np.sort(cut.rows)
    moment += phases.second_moment(corpus.vectors(config), ordered[1:][np.diff(ordered) == 0])
    return _realigned(corpus, cut, moment, config, config.sequence.realign)


def _as_found(corpus: Corpus, clips: Ints, config: Config, found: Ints) -> Labelled:
    cut = _clip_poses(corpus, clips, config)
    cut = cut._replace(poses=cut.poses - cut.poses % config.poses.phases + found.ravel())
    return _realigned(corpus, cut, _moment(corpus, clips, config), config, 0)


def _clip_poses(corpus: Corpus, clips: Ints, config: Config) -> _Cut:
    actions, action = actions_in(corpus, clips)
    rows, offsets = corpus.vectors(config).description.rows_of(clips)
    poses = phases.equal_phases(np.diff(offsets), action, config.poses.phases)
    return _Cut(rows, poses, phase_names(actions, config.poses.phases), np.diff(offsets))


def _span_poses(corpus: Corpus, clips: Ints, config: Config) -> _Cut:
    vectors, count = corpus.vectors(config), config.poses.phases
    acted = spans.performances(corpus.features, vectors, clips, count)
    actions, action = numbered(acted.action)
    idle_rows, idle_names = spans.background(vectors, clips, acted, config)
    names, idle = np.unique(idle_names, return_inverse=True)
    return _Cut(
        np.append(ranges(acted.starts, acted.lengths), idle_rows),
        np.append(phases.equal_phases(acted.lengths, action, count), len(actions) * count + idle),
        np.append(phase_names(actions, count), names),
        acted.lengths,
    )


def _realigned(corpus: Corpus, cut: _Cut, moment: Floats, config: Config, rounds: int) -> Labelled:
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
