import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers import from_arrays, load_clips, read_pose_labels

# The options that each needs, then its frames, joints, seconds and kind of coordinates.
SOURCES = {
    "samples/mediapipe/fencing_x1y1z1v1.csv": ({}, 150, 33, 3.3, "image"),
    "samples/mediapipe/football_landmark_0_x.csv": ({}, 58, 33, 1.87, "image"),
    "samples/mediapipe/world_long_named.csv": ({}, 150, 33, 4.97, "hip-centred"),
    "samples/mediapipe/fall_NOSE_x_pixels.csv": ({}, 300, 33, 9.97, "image"),
    "samples/mediapipe/hand_numeric_header.txt": ({"format": "mediapipe"}, 150, 33, 4.97, "image"),
    "samples/bvh/cmu_zyx.bvh": ({}, 278, 31, 2.31, "metric"),
    "samples/bvh/mixamo_zyx.bvh": ({}, 69, 55, 2.27, "metric"),
    "samples/trc/pose2sim_balancing.trc": ({}, 100, 21, 1.65, "metric"),
    "samples/kinect/v2_wave_noheader.csv": ({"skeleton": "kinect-v2"}, 154, 25, 5.17, "metric"),
    "samples/kinect/v2_SpineBase_x.csv": ({}, 250, 25, 19.18, "metric"),
    "samples/kinect/azure_walk_P0_posX.csv": ({"skeleton": "azure"}, 300, 32, 12.45, "metric"),
    "samples/tst-raw/FileskeletonSkSpace.csv": ({"format": "tst"}, 136, 25, 4.5, "metric"),
}
# Its folder, then its clips, subjects, actions and tracked frames.
DATA_SETS = {
    "authors-utkinect": ("authors/utkinect", 200, 10, 10, 6070),
    "utkinect": ("utkinect", 199, 10, 10, 6059),
    "authors-tst": ("tst-approx", 264, 11, 8, 46418),
    "msr-action3d": ("msr-action3d", 557, 10, 20, 21825),
    "utd-mhad": ("utd-mhad", 861, 8, 27, 58299),
    "florence3d": ("florence3d", 215, 10, 9, 4016),
}


def bone(clips, start, end):
    ends = clips.skeleton.select(clips.frames, [start, end])
    return ends[:, 1] - ends[:, 0]


def assert_upright_and_right_handed(clips):
    up = bone(clips, "hip_center", "shoulder_center")
    assert np.nanmedian(up[:, 1]) > 0
    assert np.nanmedian(bone(clips, "left_ankle", "left_hip")[:, 1]) > 0
    front = np.cross(up, bone(clips, "left_shoulder", "right_shoulder"))
    bent_knee = bone(clips, "left_hip", "left_knee") + bone(clips, "left_ankle", "left_knee")
    ahead = bone(clips, "left_ankle", "left_foot") if "left_foot" in clips.joints else bent_knee
    assert np.nanmean(np.sign(np.sum(front * ahead, axis=1))) > 0.2


@pytest.mark.parametrize("name", SOURCES)
def test_every_sample_is_an_upright_right_handed_person(real_data, notes, name):
    options, frames, joints, seconds, kind = SOURCES[name]
    clips = load_clips(real_data(name), **options)
    assert (*clips.frames.shape[:2], clips.coordinates) == (frames, joints, kind)
    assert clips.durations[0] == pytest.approx(seconds, abs=0.01)
    assert_upright_and_right_handed(clips)
    assert "WARNING" not in notes.text


def test_skin_markers_keep_their_names(real_data):
    clips = load_clips(real_data("samples/trc/opensim_walk.trc"))
    assert {"R.ASIS", "R.Elbow", "V.Sacral"} <= set(clips.joints)
    assert 1.7 < clips.frames[0, clips.joints.index("Top.Head"), 1] < 1.9


@pytest.mark.parametrize("name", DATA_SETS)
def test_public_data_sets_have_their_known_sizes_in_metres(real_data, notes, name):
    folder, *sizes = DATA_SETS[name]
    clips = load_clips(real_data(folder), format=name)
    tracked = clips.frames.any(axis=(1, 2)).sum()
    assert [len(set(clips.name)), len(set(clips.subject)), len(set(clips.action)), tracked] == sizes
    assert 0.3 < np.median(np.linalg.norm(bone(clips, "left_hip", "left_knee"), axis=1)) < 0.55
    assert_upright_and_right_handed(clips)
    footless = [joint for joint in clips.joints if "foot" not in joint]
    from_arrays([clips.skeleton.select(clip.frames, footless) for clip in clips], footless)
    assert "WARNING" not in notes.text


def test_the_original_utkinect_agrees_with_the_authors_copy_and_labels(real_data, tmp_path):
    state = real_data("authors/utkinect/state.mat")
    theirs = load_clips(state.parent, format="authors-utkinect", pose_labels=state)
    theirs = theirs[theirs.name != "s10_e02_carry"]
    load_clips(real_data("utkinect"), format="utkinect").save(tmp_path / "clips.npz")
    ours = Clips.load(tmp_path / "clips.npz")
    same = ours.name != "s09_e01_push"  # the authors' copy ends this clip early
    assert_allclose(ours[same].frames, theirs[same].frames, atol=1e-5)
    labels = read_pose_labels(state, ours)
    assert sorted(zip(*labels, strict=True)) == sorted(zip(*theirs.pose_labels, strict=True))
    with pytest.raises(UserError, match="not labels of UTKinect"):
        read_pose_labels(real_data("authors/tst/state.mat"), ours)


def test_untrimmed_utkinect_spans_cover_the_trimmed_clips(real_data):
    whole = load_clips(real_data("utkinect"), format="utkinect", untrimmed=True)
    assert (len(whole), len(whole.frames)) == (20, 15860)
    spans = zip(*whole.spans, strict=True)
    inside = [
        (whole[clip].times >= start) & (whole[clip].times <= end) for clip, _, start, end in spans
    ]
    assert (len(inside), sum(map(np.sum, inside))) == (199, 6059)


def test_the_tst_download_is_labelled_by_its_folders(write, tmp_path):
    empty, body = "0,0,0,9999,9999\n" * 25, "1000,500,3000,2,0\n" * 25
    for folder in ("Data6/fall/EndUpSit/2", "Data10/ADL/sit/1"):
        write(f"{folder}/Body/FileskeletonSkSpace.csv", empty * 3 + body + empty * 8)
    savemat(tmp_path / "state.mat", {"state": [[6, 2, 8, 2, 8]] * 2 + [[1, 1, 1, 1, 1]]})
    clips = load_clips(tmp_path, format="tst", pose_labels=tmp_path / "state.mat")
    assert clips.name.tolist() == ["s06_e02_EndUpSit", "s10_e01_sit"]
    assert clips.frames[:2, 0].tolist() == [[1, 0.5, 3], [0, 0, 0]]
    assert list(zip(*clips.pose_labels, strict=True)) == [(0, 1, "sit on ground")] * 2


def test_ucfkinect_is_read_in_the_authors_layout_only(tmp_path):
    arrays = {
        "complete_skeleton": np.full((2, 1, 16, 5, 15, 3), 500.0),
        "action_length": np.full((2, 1, 16), 4, np.uint8),
    }
    savemat(path := tmp_path / "UCFKinect.mat", arrays)
    clips = load_clips(tmp_path, format="authors-ucfkinect")
    assert (clips.frames.shape, clips.frames.max(), clips.action[-1]) == (
        (128, 15, 3),
        0.5,
        "vault",
    )
    with pytest.raises(UserError, match="Check --format"):
        load_clips(path, format="authors-tst")
    with pytest.raises(UserError, match="--format authors-ucfkinect"):
        load_clips(tmp_path)
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(UserError, match="cut off"):
        load_clips(path, format="authors-ucfkinect")
