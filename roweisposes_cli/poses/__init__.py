"""Pose labels for the training clips of a fold: from a file, from key poses, or from phases."""

from collections.abc import Callable
from functools import partial

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints, in_order
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import PoseLabels
from roweisposes_cli.poses import cuts, keyposes
from roweisposes_cli.poses.labels import Labelled
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.subspace.scatter import Scatter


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
        "phases": cuts.from_spans if config.live else cuts.from_phases,
    }
    return _kept(corpus, config, partial(method[config.poses.method], corpus, train, config), train)


def label_part(
    corpus: Corpus, train: Ints, labelled: Labelled, part: Ints, config: Config
) -> Labelled:
    """Label some of the training clips again. Phases stay where they were found, to save time."""
    if config.poses.method != "phases":
        return label(corpus, part, config)
    found = labelled.poses.reshape(len(train), -1)[np.isin(train, part)] % config.poses.phases
    return _kept(corpus, config, partial(cuts.as_found, corpus, part, config, found), train, part)


def label_all(corpus: Corpus, config: Config) -> PoseLabels:
    """The labels that `label-poses` writes. Phases are those from before any realignment."""
    if corpus.features.pose_labels:
        return corpus.features.pose_labels
    description, everything = corpus.description(config), np.arange(len(corpus.features))
    if config.poses.method == "keyposes":
        rows, poses, names, _ = label(corpus, everything, config)
    elif config.live:
        rows, poses, names, _ = cuts.span_poses(corpus, everything, config)
        judged = ~np.isnan(description.seconds[rows])
        rows, poses = rows[judged], poses[judged]
    else:
        rows, poses, names, _ = cuts.clip_poses(corpus, everything, config)
    clip = np.searchsorted(description.offsets, rows, side="right") - 1
    return PoseLabels(clip, description.frame[rows], names[poses])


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
        subjects = listing(in_order(corpus.features.subject[train]))
        raise UserError(
            f"The training clips (subjects {subjects or 'unknown'}) have labels for fewer than two "
            "poses. Label at least two, each in clips of several subjects."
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
