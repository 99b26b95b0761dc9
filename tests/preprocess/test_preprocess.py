from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from roweisposes_cli import Clips, UserError
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.repair import interpolate_gaps


def joint(clips, name):
    return clips.frames[:, clips.joints.index(name)]


def altered(clips, where, value):
    frames = clips.frames.copy()
    frames[where] = value
    return replace(clips, frames=frames)


def test_the_papers_way_sets_root_shoulders_and_size_in_every_frame(clips, configure):
    features, _ = preprocess(clips, configure("utkinect").preprocess)
    shoulders = joint(features, "right_shoulder") - joint(features, "left_shoulder")
    assert not joint(features, "hip_center").any()
    assert (shoulders[:, 0] > 0).all()
    np.testing.assert_allclose(shoulders[:, 2], 0, atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(joint(features, "spine"), axis=1), 100, rtol=1e-5)
    np.testing.assert_array_equal(features.path, joint(clips, "hip_center"))


@given(st.floats(0, 360), st.floats(-5, 5), st.sampled_from([0.01, 1, 1000]))
def test_turning_moving_and_rescaling_the_camera_does_not_change_the_features(
    clips, configure, degrees, shift, units
):
    some, settings = clips[:12], configure().preprocess
    turn = Rotation.from_rotvec([0, degrees, 0], degrees=True).as_matrix()
    moved = replace(some, frames=((some.frames @ turn.T + shift) * units).astype(np.float32))
    np.testing.assert_allclose(
        preprocess(moved, settings)[0].frames, preprocess(some, settings)[0].frames, atol=1e-4
    )


@given(st.integers(0, 999))
def test_gaps_are_filled_as_numpy_interpolates_within_each_clip(seed):
    rng = np.random.default_rng(seed)
    frames, offsets = rng.normal(size=(14, 2, 3)), np.array([0, 6, 14])
    times = np.concatenate([np.cumsum(rng.uniform(0.01, 1, count)) for count in (6, 8)])
    seen = rng.random((14, 2)) < 0.5
    seen[[3, 9]] = True
    repaired = np.where(seen[..., None], frames, np.nan)
    interpolate_gaps(repaired, times, offsets)
    for rows in (slice(0, 6), slice(6, 14)):
        known = seen[rows, 1]
        expected = np.interp(times[rows], times[rows][known], frames[rows, 1, 2][known])
        np.testing.assert_allclose(repaired[rows, 1, 2], expected)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("value", [0, np.nan, 2.5])
def test_an_untracked_frame_is_repaired_and_counted(clips, configure, preset, value):
    settings = configure(preset).preprocess
    clean = preprocess(clips[0], settings)[0].frames
    features, repairs = preprocess(altered(clips[0], 5, value), settings)
    assert repairs == (1, 0, 0)
    assert np.abs(features.frames - clean).max() < 0.15 * np.abs(clean).max()


def test_a_frame_whose_root_and_spine_coincide_keeps_an_ordinary_size(clips, configure):
    one = clips[0]
    collapsed = altered(one, (5, one.joints.index("spine")), joint(one, "hip_center")[5])
    head = joint(preprocess(collapsed, configure("utkinect").preprocess)[0], "head")
    assert np.linalg.norm(head[5]) == pytest.approx(np.linalg.norm(head[4]), rel=0.2)


def test_a_joint_that_one_clip_never_shows_is_reported(clips, configure):
    hidden = altered(clips[:2], (clips.rows(0), clips.joints.index("left_ankle")), np.nan)
    features, repairs = preprocess(hidden, configure().preprocess)
    assert repairs.unseen_joints == 1
    assert np.isfinite(features.frames).all()


def test_a_clip_with_nobody_in_it_is_named(clips, configure):
    with pytest.raises(UserError, match="No frame of bow/s1_2"):
        preprocess(altered(clips[:3], clips.rows(1), 0), configure().preprocess)


def test_hidden_legs_are_put_where_they_would_stand(clips, configure):
    wave, settings = clips[clips.action == "wave"][0], configure().preprocess
    seen, _ = preprocess(wave, settings)
    legs = [name.endswith(("hip", "knee", "ankle", "foot", "hip_center")) for name in wave.joints]
    guessed, _ = preprocess(altered(wave, (slice(None), legs), np.nan), settings, seen.rig)
    assert np.abs(guessed.frames - seen.frames).mean(axis=0).max() < 0.5  # of a mean bone


def test_the_papers_presets_say_that_they_need_shoulders(clips, configure):
    markers = Clips.from_arrays([clips[0].frames[:, :3]], ["R.ASIS", "L.ASIS", "V.Sacral"])
    with pytest.raises(UserError, match=r"shoulders.*--joint THEIRS=OURS.*default config takes"):
        preprocess(markers, configure("paper").preprocess)


def test_one_point_is_refused(clips, configure):
    with pytest.raises(UserError):
        preprocess(Clips.from_arrays([clips[0].frames[:, :1]], ["dot"]), configure().preprocess)


def test_missing_centres_are_derived():
    frames = np.array([[[0.0, 0, 0], [2, 4, 6]]])
    assert Skeleton(("left_hip", "right_hip")).select(frames, ["hip_center"]).tolist() == [
        [[1, 2, 3]]
    ]
