"""Pose labels for the training clips of a fold: from a file, from key poses, or from phases."""

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints, Texts, in_order, second_moment
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import PoseLabels
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses import keyposes, phases, spans
from roweisposes_cli.poses.labels import Labelled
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


def label(description: Description, train: Ints, config: Config) -> Labelled:
    """Label frames of the clips in `train`, looking at no other clip."""
    method = {"file": _from_file, "keyposes": _from_key_poses, "phases": _from_phases}
    return method[config.poses.method](description, train, config)


def label_all(description: Description, config: Config) -> PoseLabels:
    """The labels that `label-poses` writes. Phases are those from before any realignment."""
    everything = np.arange(len(description.clips))
    method = _cut if config.poses.method == "phases" else label
    rows, poses, names, *_ = method(description, everything, config)
    if description.ticks:
        judged = ~np.isnan(description.ticks.seconds[rows]) & (description.ticks.tempo[rows] == 0)
        rows, poses = rows[judged], poses[judged]
    clip = np.searchsorted(description.offsets, rows, side="right") - 1
    return PoseLabels(clip, description.frame[rows], names[poses])


def _cut(description: Description, clips: Ints, config: Config) -> phases.Cut:
    return (spans.cut if config.live else phases.cut)(description, clips, config)


def _from_phases(description: Description, train: Ints, config: Config) -> Labelled:
    cut, moment = _cut(description, train, config), description.moment(train)
    ordered = np.sort(cut.rows)
    if len(twice := ordered[1:][np.diff(ordered) == 0]):  # a frame in two spans counts for both
        moment += second_moment(description.values, twice)
    training = phases.Realignment(description.values, cut, config.poses.phases, moment)
    return training.labelled(config.sequence.realign)


def _from_file(description: Description, train: Ints, config: Config) -> Labelled:
    labels = description.clips.pose_labels
    check_label_use(config, given=labels is not None)
    assert labels is not None
    own = np.isin(labels.clip, train)
    names, poses = np.unique(labels.pose[own], return_inverse=True)
    rows = description.rows_at(labels.clip[own], labels.frame[own])
    if len(names) < 2:
        subjects = listing(in_order(description.clips.subject[train]))
        raise UserError(
            f"The training clips (subjects {subjects or 'unknown'}) have labels for fewer than two "
            "poses. Label at least two, each in clips of several subjects."
        )
    return _labelled(description, train, rows, poses, names)


def _from_key_poses(description: Description, train: Ints, config: Config) -> Labelled:
    clip, frame = description.memo.get("key frames", lambda: keyposes.key_frames(description.clips))
    own = np.isin(clip, train)
    rows = description.rows_at(clip[own], frame[own])
    poses, centres = keyposes.cluster(description.values[rows], config.poses.clusters, config.seed)
    names = np.array([f"key pose {number + 1}" for number in range(len(centres))])
    return _labelled(description, train, rows, poses, names)


def _labelled(
    description: Description, train: Ints, rows: Ints, poses: Ints, names: Texts
) -> Labelled:
    actions = np.array(in_order(description.clips.action[train]))
    return Labelled(rows, poses, names, actions, Scatter.of(description.values[rows], poses))
