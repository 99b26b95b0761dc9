import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.aliases import our_names
from roweisposes_cli.data.anatomy import HAND
from roweisposes_cli.data.layouts import LAYOUTS, layout
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers import from_arrays, load_clips

LIMBS = ("left_shoulder", "left_elbow", "left_wrist", "left_hip", "left_knee", "left_ankle")


@pytest.fixture
def landmarks():
    """Fractions of an image, as MediaPipe gives them."""
    return np.random.default_rng(0).uniform(0.2, 0.8, (4, 33, 3))


@pytest.mark.parametrize(
    "family",
    [
        "ShoulderLeft ElbowLeft WristLeft HipLeft KneeLeft AnkleLeft HandLeft FootLeft",
        "LShoulder LElbow LWrist LHip LKnee LAnkle",
        "LeftArm LeftForeArm LeftHand LeftUpLeg LeftLeg LeftFoot LeftShoulder LeftToeBase",
        "upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l clavicle_l ball_l",
        "lShldr lForeArm lHand lThigh lShin lFoot lCollar",
        "LEFT_SHOULDER LEFT_ELBOW LEFT_HAND LEFT_HIP LEFT_KNEE LEFT_FOOT TORSO",
    ],
)
@pytest.mark.parametrize("prefix", ["", "mixamorig:", "Bip01 ", "PoseLandmark."])
def test_each_family_of_names_gives_the_same_limbs(family, prefix):
    assert our_names([prefix + name for name in family.split()])[:6] == LIMBS


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "mediapipe-hand"])
def test_every_layout_has_a_torso_and_limbs_under_names_that_stay_ours(name):
    joints = layout(name)
    assert len(set(joints)) == len(joints)
    assert {*LIMBS, "head", "hip_center", "shoulder_center"} <= set(Skeleton(joints).available)
    assert our_names(joints) == joints


def test_joint_renames_win_and_their_mistakes_are_named(write, as_csv):
    path = write("a.csv", as_csv(np.ones((1, 3, 3)), ["Kopf", "head", "Ball.1"]))
    assert load_clips(path, joint={"kopf": "head"}).joints == ("head", "head_unused", "Ball.1")
    with pytest.raises(UserError, match="Did you mean Kopf"):
        load_clips(path, joint={"Kopff": "head"})
    with pytest.raises(UserError, match="Did you mean head"):
        load_clips(path, joint={"Kopf": "haed"})


@pytest.mark.parametrize(
    ("up", "axis", "degrees"),
    [("-y", "x", 180), ("z", "x", 90), ("-z", "x", -90), ("x", "z", -90), ("-x", "z", 90)],
)
def test_a_turned_body_is_reported_with_the_option_that_mends_it(
    write, as_csv, clips, notes, up, axis, degrees
):
    frames = clips[0].frames[:5]
    turned = frames @ Rotation.from_euler(axis, degrees, degrees=True).as_matrix().T
    path = write("a.csv", as_csv(turned * 100, clips.joints))
    load_clips(path, up="z" if up == "-y" else None)
    assert f"--up {up}." in notes.text
    notes.clear()
    assert_allclose(load_clips(path, up=up, units="cm").frames, frames, atol=1e-6)
    assert not notes.text


def test_a_mirrored_body_is_reported_and_mended(write, as_csv, clips, notes):
    frames = clips[0].frames[:5]
    path = write("a.csv", as_csv(frames * (-1, 1, 1), clips.joints))
    load_clips(path)
    assert "--mirrored" in notes.text
    assert_array_equal(load_clips(path, mirrored=True).frames, frames)


def test_image_landmarks_are_turned_over_and_given_one_scale(write, as_csv, landmarks):
    clips = load_clips(
        write("a.csv", as_csv(landmarks, LAYOUTS["mediapipe"])), image_size="200x100"
    )
    assert clips.coordinates == "image"
    assert_allclose(clips.frames, landmarks * (2, -1, -2), rtol=1e-6)


def test_image_size_is_refused_for_pixels_and_for_metres(write, as_csv, landmarks, clips):
    pixels = write("a.csv", as_csv(landmarks * 640, LAYOUTS["mediapipe"]))
    for path in (pixels, write("b.csv", as_csv(clips.frames[:2], clips.joints))):
        with pytest.raises(UserError, match="--image-size is for"):
            load_clips(path, image_size=(640, 480))


def test_world_and_image_landmarks_do_not_mix(write, as_csv, landmarks, tmp_path):
    world = landmarks - landmarks[:, [23, 24]].mean(axis=1, keepdims=True)
    for name, points in {"a": world, "b": world, "c": landmarks}.items():
        write(f"{name}.csv", as_csv(points, LAYOUTS["mediapipe"]))
    with pytest.raises(UserError, match=r"c.csv: its coordinates are image.* hip-centred"):
        load_clips(tmp_path)
    assert load_clips(tmp_path, skip_bad=True).coordinates == "hip-centred"


def test_2d_keypoints_lie_in_a_plane_with_y_up_and_scores_are_no_depth(landmarks):
    scored = landmarks[:, :17] * (640, 480, 1)
    for points in (scored, scored[..., :2]):
        clips = from_arrays([points], "coco")
        assert clips.coordinates == "2d"
        assert_array_equal(clips.frames, np.float32(scored * (1, -1, 0)))


def test_arrays_read_like_npy_files_and_our_own_frames_stay_as_they_are(tmp_path, filmed):
    landmarks = filmed("mediapipe", dims=3) / 640
    np.save(tmp_path / "a.npy", landmarks.reshape(20, -1))
    clips = from_arrays([landmarks], "mediapipe")
    assert load_clips(tmp_path / "a.npy", skeleton="mediapipe").digest == clips.digest
    assert from_arrays([clips.frames], clips.joints).digest == clips.digest


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((4, 3, 20)), "shape"),
        (np.ones((0, 20, 3)), "no frames"),
        (np.full((4, 20, 3), np.inf), "is at inf"),
        (np.full((4, 20, 3), "1"), "real numbers"),
    ],
)
def test_a_wrong_array_is_refused(array, message):
    with pytest.raises(UserError, match=f"Array 0: .*{message}"):
        from_arrays([array], "kinect-v1")


@pytest.mark.parametrize(("knee", "warns"), [(0.03, False), (0.25, True)])
def test_only_a_clearly_bent_knee_shows_a_mirror(notes, knee, warns):
    left = {"shoulder": (0.2, 1.4, 0), "hip": (0.1, 0.9, 0), "knee": (0.1, 0.5, -knee)}
    left["ankle"] = (0.1, 0.1, 0)
    joints = [f"{side}_{part}" for side in ("left", "right") for part in left]
    frame = np.concatenate([np.multiply([*left.values()], (x, 1, 1)) for x in (1, -1)])
    from_arrays([frame[None]] * 10, joints)
    assert ("reading={'mirrored': True}" in notes.text) == warns


def test_one_turned_subject_is_named(write, as_csv, clips, notes, tmp_path):
    frames = clips[0].frames[:12]
    write("anna.csv", as_csv(frames, clips.joints))
    write("ben.csv", as_csv(frames[..., [0, 2, 1]] * (1, -1, 1), clips.joints))
    load_clips(tmp_path, pattern="{subject}.csv")
    assert "unlike the others: ben (up is z)." in notes.text


def test_a_choice_of_landmarks_is_pointed_to_its_format(write, as_csv, notes):
    points = np.array([[[0.5, 0.2, 0.1], [0.6, 0.3, 0.1], [0.4, 0.3, 0.1]]])
    load_clips(write("a.csv", as_csv(points, ["NOSE", "LEFT_SHOULDER", "RIGHT_SHOULDER"])))
    assert "--format mediapipe" in notes.text


@pytest.mark.parametrize(("skeleton", "dims"), [("mediapipe", 3), ("coco", 2)])
def test_our_own_frames_are_not_turned_over_twice(landmarks, skeleton, dims):
    points = 640 * landmarks[:, : len(LAYOUTS[skeleton]), :dims]
    points[..., 1] = 100 * np.arange(points.shape[1])  # from head to foot
    clips = from_arrays([points], skeleton)
    again = from_arrays([clips.frames], clips.joints, remembered={"up": "z"})
    assert (again.digest, again.coordinates) == (clips.digest, clips.coordinates)
    with pytest.raises(UserError, match=r"skeleton=clips\.joints"):
        from_arrays([clips.frames], skeleton)


def test_a_lone_hand_has_no_side_and_hands_beside_a_body_have_one(write, as_csv, notes):
    points = np.random.default_rng(0).uniform(0.2, 0.8, (2, 75, 3))
    path = write("a.csv", as_csv(points[:, :21], range(21), "{axis}{joint}"))
    hand = load_clips(path, skeleton="mediapipe-hand")
    assert (hand.joints, hand.coordinates) == (("wrist", *HAND), "image")
    assert_allclose(hand.frames, points[:, :21] * (1, -1, -1), rtol=1e-6)
    assert from_arrays([hand.frames], hand.joints).digest == hand.digest
    assert "WARNING" not in notes.text
    path = write("b.csv", as_csv(points, range(75), "{axis}{joint}"))
    joints = load_clips(path, format="mediapipe").joints
    assert (joints[15], joints[34], joints[-1]) == (
        "left_wrist",
        "left_thumb_cmc",
        "right_pinky_tip",
    )


def test_unknown_names_stay_as_they_are(real_data, notes):
    clips = load_clips(real_data("harder/sfinge-3d.parquet"))
    assert clips.joints[:3] == ("palm", "thumb_a", "thumb_b") and len(clips.joints) == 20
    assert not notes.text
