"""The papers' methods, from their features to their accuracy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from roweisposes_cli import Clips, UserError, load_clips
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.clips import PoseLabels
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.features import postures
from roweisposes_cli.poses.keyposes import key_frames
from roweisposes_cli.recognition.corpus import Corpus


def scores(clips, config):
    return cross_validate(Corpus.of(clips, config), config).metrics


@pytest.fixture(scope="module")
def utkinect(real_data):
    folder = real_data("authors/utkinect")
    return load_clips(folder, format="authors-utkinect", pose_labels=folder / "state.mat")


def test_positions_are_all_x_then_all_y_then_all_z():
    joints = np.array([[[0, 0, 0], [1, 2, 3], [4, 5, 6]]])
    assert postures.positions(joints, ["root", "a", "b"]).tolist() == [[1, 4, 2, 5, 3, 6]]


def test_a_right_angle_at_the_elbow_is_measured_as_one():
    arm = np.array([[[0.0, 0, 0], [0, -2, 0], [0, -2, -3]]])
    degrees = np.degrees(postures.angles(arm, ["left_shoulder", "left_elbow", "left_wrist"]))
    # At the elbow; both bones from up; both from forward.
    np.testing.assert_allclose(degrees, [[90, 180, 90, 90, 0]])


def test_a_joint_votes_into_the_nine_bins_around_it_even_across_the_seam():
    head = [np.cos(np.radians(10)), 0, np.sin(np.radians(10))]
    joints = np.array([[[0, 0, 0], [-1, 0, 0], [1, 0, 0], head]])
    votes = postures.hoj3d(joints, ["hip_center", "left_hip", "right_hip", "head"]).reshape(7, 12)
    expected = np.zeros((7, 12))
    expected[2:5, [11, 0, 1]] = np.outer(
        np.diff(norm.cdf([45, 75, 105, 135], 90, 10)), np.diff(norm.cdf([-30, 0, 30, 60], 10, 10))
    )
    np.testing.assert_allclose(votes, expected, atol=1e-12)


def test_key_frames_are_first_frames_and_pauses():
    places = [np.cumsum([0, 3, 2, 1, 2, 3, 1]), np.cumsum([0, 1, 2, 3])]
    clips = Clips.from_arrays([np.tile(x[:, None, None], (1, 2, 3)) for x in places], ["a", "b"])
    assert np.transpose(key_frames(clips)).tolist() == [[0, 0], [0, 3], [1, 0]]


@pytest.mark.parametrize(
    ("preset", "settings", "least"),
    [
        ("utkinect", {}, 0.88),
        ("fisherposes-utkinect", {}, 0.85),
        ("keyposes", {}, 0.75),
        ("paper", {}, 0.8),
        ("paper", {"features": {"kind": "angles"}}, 0.8),
        ("utkinect", {"subspace": {"distance": "mahalanobis", "r1": 0.5, "r2": 0}}, 0.8),
        ("body-states", {}, 0.7),
        ("utkinect", {"features": {"lift": 64}}, 0.8),
        ("hoj3d", {}, 0.7),
        ("hoj3d", {"evaluate": {"split": 2}}, 0.6),
    ],
)
def test_each_method_recognises_utkinect(utkinect, configure, preset, settings, least):
    assert scores(utkinect, configure(preset, **settings))["balanced_accuracy"] >= least


def test_a_few_labels_for_each_pose_are_enough(utkinect, configure):
    sparse = PoseLabels(*(column[::7] for column in utkinect.pose_labels))
    assert scores(replace(utkinect, pose_labels=sparse), configure("paper"))["accuracy"] > 0.75


def test_the_replicas_eigenposes_score_is_mostly_guesswork(utkinect, configure):
    result = scores(utkinect, configure("utkinect-replica", subspace={"r2": 0}))
    assert result["guesses"] > 100
    assert result["accuracy"] < 0.5


@pytest.mark.parametrize("preset", ["tst", "tst-replica", "fisherposes-tst"])
def test_the_tst_presets_find_falls_in_the_approximate_data(real_data, configure, preset):
    labels = real_data("authors/tst/state.mat")
    clips = load_clips(real_data("tst-approx"), format="authors-tst", pose_labels=labels)
    result = scores(clips, configure(preset))
    assert result["accuracy"] > 3 / 8
    assert (
        result["groups"]["fall"]["true_positive_rate"]
        > 2 * result["groups"]["fall"]["false_alarm_rate"]
    )
    assert len(result["poses"]["rates"]) == 8


def test_actions_that_share_an_hmm_are_told_apart_by_their_trajectories(configure):
    def step(metres):
        return lambda progress: {"forward": metres * progress}, 1.0

    clips = synthetic.generate(
        {"front": step(1), "back": step(-1), "bow": synthetic.ACTIONS["bow"]}, subjects=3
    )
    poses = np.where(clips.action == "bow", "bent", "stand")
    clips = replace(clips, pose_labels=PoseLabels(np.arange(len(clips)), clips.lengths // 2, poses))
    assert scores(clips, configure("paper"))["accuracy"] < 0.8
    assert (
        scores(clips, configure("paper", sequence={"shared": [["front", "back"]]}))["accuracy"]
        > 0.9
    )


def test_a_pose_and_an_action_that_only_the_test_subject_has_just_count_as_wrong(
    labelled, configure
):
    result = scores(
        labelled[(labelled.action != "bow") | (labelled.subject == "s1")], configure("paper")
    )
    assert (result["rates"]["bow"], result["poses"]["rates"]["bow"]) == (0, 0)
    assert result["untrained_actions"] == ["bow"]
    assert result["rates"]["squat"] == 1


def test_labels_of_one_subject_alone_cannot_train_the_fold_that_tests_them(labelled, configure):
    own = labelled.pose_labels.clip < 12
    sparse = replace(
        labelled, pose_labels=PoseLabels(*(column[own] for column in labelled.pose_labels))
    )
    with pytest.raises(UserError, match="fewer than two poses"):
        scores(sparse, configure("paper"))


def test_no_floor_is_an_error_rather_than_a_guess(utkinect, configure):
    with pytest.raises(UserError, match=r"sequence\.floor"):
        scores(utkinect, configure("paper", sequence={"floor": 0}))
