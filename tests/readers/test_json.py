"""Each file is laid out as its tracker's own writer does it."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import LAYOUTS
from roweisposes_cli.readers import load_clips, load_like


def scored(points, score=0.9):
    return np.concatenate([points, np.full((*points.shape[:-1], 1), score)], axis=-1)


def as_ours(pixels):
    return np.float32(scored(pixels, 0) * (1, -1, 1))


def openpose_person(points, **more):
    unused = ("face_keypoints_2d", "hand_left_keypoints_2d", "hand_right_keypoints_2d")
    person = {"person_id": [-1], "pose_keypoints_2d": scored(points).ravel().tolist()}
    return person | {name: [] for name in (*unused, "pose_keypoints_3d")} | more


@pytest.fixture
def openpose(write):
    def save(start, frames):
        for number, people in enumerate(frames):
            text = json.dumps({"version": 1.3, "people": people})
            path = write(f"{start}_{number:012}_keypoints.json", text)
        return path.parent

    return save


def test_openposes_folder_is_one_clip_without_its_passer_by(openpose, filmed):
    points = filmed("openpose-25")[:10]
    frames = [[openpose_person(pose)] for pose in points]
    frames[0] = []
    frames[5].insert(0, openpose_person(points[5] / 2 + (400, 0)))
    clips = load_clips(openpose("json/wave", frames))
    assert (len(clips), clips.coordinates, clips.joints[8]) == (1, "2d", "hip_center")
    assert np.isnan(clips.frames[0]).all()
    assert_array_equal(clips.frames[1:], as_ours(points[1:]))
    assert_allclose(clips.confidence[1:], 0.9)


@pytest.mark.parametrize(
    ("start", "pattern"),
    [
        ("{action}/{subject}/video", "{action}/{subject}"),
        ("{action}/{subject}/video", "{action}/{subject}/*.json"),
        ("{action}_{subject}", "{action}_{subject}.json"),
        ("{action}_{subject}", "{action}_{subject}_*_keypoints.json"),
    ],
)
def test_series_of_frames_are_labelled_by_their_paths(openpose, filmed, tmp_path, start, pattern):
    for action in ("bow", "wave"):
        frames = [[openpose_person(pose)] for pose in filmed("openpose-18")[:3]]
        openpose(start.format(action=action, subject="anna"), frames)
    clips = load_clips(tmp_path, pattern=pattern)
    assert (clips.action.tolist(), clips.lengths.tolist()) == (["bow", "wave"], [3, 3])


def test_a_manifest_names_a_folder_of_frames(openpose, filmed, write):
    frames = [[openpose_person(pose)] for pose in filmed("openpose-25")[:3]]
    source = openpose("in/day1/video", frames).parent
    clips = load_clips(source, manifest=write("m.csv", "file,action\nday1,bow\n"))
    assert (clips.name.tolist(), clips.action.tolist()) == (["day1"], ["bow"])


def test_openposes_hands_are_read_when_it_was_asked_for_them(openpose, filmed):
    points = filmed("openpose-25")[:2]
    hands = [scored(pose[7] + np.arange(42).reshape(21, 2)).ravel().tolist() for pose in points]
    more = [{"hand_left_keypoints_2d": hand, "hand_right_keypoints_2d": [0] * 63} for hand in hands]
    frames = [[openpose_person(pose, **each)] for pose, each in zip(points, more, strict=True)]
    clips = load_clips(openpose("a", frames))
    tips = clips.skeleton.select(clips.frames, ["left_pinky_tip", "right_pinky_tip"])
    assert_array_equal(tips[:, 0], as_ours(points[:, 7] + (40, 41)))
    assert np.isnan(tips[:, 1]).all()


def coco_results(points, name="{}.jpg".format):
    return [
        {"image_id": name(n), "category_id": 1, "keypoints": scored(pose, 2).ravel().tolist()}
        | {"score": 2.9, "box": [1, 2, 3, 4], "idx": [0.0]}
        for n, pose in enumerate(points)
    ]


def mmpose(points):
    people = [{"keypoints": pose.tolist(), "keypoint_scores": [0.9] * 17} for pose in points]
    return [
        {"frame_id": n, "instances": [person | {"bbox": [[1, 2, 3, 4]], "bbox_score": 1.0}]}
        for n, person in enumerate(people)
    ]


WRITERS = {
    "AlphaPose": coco_results,
    "AlphaPose, sorted as text": lambda p: sorted(coco_results(p), key=lambda r: r["image_id"]),
    "AlphaPose --format cmu": lambda points: {
        f"{n}.jpg": {"version": "0.3", "bodies": [{"joints": scored(pose).ravel().tolist()}]}
        for n, pose in enumerate(points)
    },
    "COCO annotations": lambda points: {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(len(points))],
        "annotations": coco_results(points, int),
        "categories": [{"name": "person", "keypoints": LAYOUTS["coco"]}],
    },
    "AlphaPose on pictures whose numbers repeat": lambda p: coco_results(
        p, lambda n: f"take1{'_' * n}.png"
    ),
    "PoseNet": lambda points: [
        {
            "score": 0.9,
            "keypoints": [
                {"part": name, "score": 0.9, "position": {"y": y, "x": x}}
                for name, (x, y) in zip(LAYOUTS["coco"], pose, strict=True)
            ],
        }
        for pose in points.tolist()
    ],
    "points with ids that were saved as floats": lambda points: [
        [{"id": float(n), "x": x, "y": y} for n, (x, y) in enumerate(pose)]
        for pose in points.tolist()
    ],
    "Ultralytics": lambda points: [
        [{"box": {"x1": 1, "y1": 2}, "keypoints": {"x": x, "y": y, "visible": [0.9] * 17}}]
        for x, y in points.swapaxes(1, 2).tolist()
    ],
    "MMPose's inferencer": mmpose,
    "MMPose's demo": lambda points: {
        "meta_info": {"keypoint_id2name": dict(enumerate(LAYOUTS["coco"]))},
        "instance_info": mmpose(points),
    },
}


@pytest.mark.parametrize("writer", WRITERS)
def test_coco_keypoints_are_read_from_each_writer(write, filmed, writer):
    points = filmed("coco")
    clips = load_clips(write("results.json", json.dumps(WRITERS[writer](points))))
    assert (clips.coordinates, clips.joints[9]) == ("2d", "left_wrist")
    assert_array_equal(clips.frames, as_ours(points))
    assert_allclose(clips.times, np.arange(20) / 30)


def test_alphapose_lists_people_one_by_one_and_skips_empty_frames(write, filmed):
    points = filmed("coco")
    both = coco_results(points) + coco_results(points[:1] + np.full((20, 1, 1), 400))
    records = [record for record in both if record["image_id"] != "3.jpg"]
    clips = load_clips(write("results.json", json.dumps(records)), fps=1)
    assert (clips.skeleton.people, clips.times[:5].tolist()) == (2, [0, 1, 2, 4, 5])
    assert_array_equal(clips.frames[:3, :17], as_ours(points[:3]))


def marks(pose, **more):
    return [dict(zip("xyz", point, strict=True)) | more for point in pose.tolist()]


SCRIPTS = {
    "bare lists": lambda points: [marks(pose) for pose in points],
    "lists of numbers": lambda points: scored(points).tolist(),
    "flat lists": lambda points: [{"keypoints": scored(pose).ravel().tolist()} for pose in points],
    "numbered frames": lambda points: [
        {"frame": n, "landmarks": marks(pose, visibility=0.9)} for n, pose in enumerate(points)
    ],
    "the Tasks result": lambda points: [
        {"timestamp_ms": n * 100 / 3, "pose_world_landmarks": [marks(-pose)]}
        | {"pose_landmarks": [marks(pose, visibility=0.0, presence=0.0)]}
        for n, pose in enumerate(points)
    ],
    "by name": lambda points: {
        f"frame_{n}": dict(zip(LAYOUTS["mediapipe"], marks(pose), strict=True))
        for n, pose in enumerate(points)
    },
    "with a header": lambda points: {"filename": "a.mp4", "poses": scored(points).tolist()},
    "under any name": lambda points: [
        {"size": [640, 480], "world": marks(-pose), "points": marks(pose)} for pose in points
    ],
    "rows of a wide table": lambda points: [
        {f"{axis}{n}": value for n, mark in enumerate(marks(pose)) for axis, value in mark.items()}
        for pose in points
    ],
    "rows of a long table": lambda points: [
        {"frame": frame, "id": n} | mark
        for frame, pose in enumerate(points)
        for n, mark in enumerate(marks(pose))
    ],
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_mediapipes_landmarks_are_read_as_scripts_save_them(write, filmed, script):
    points = filmed("mediapipe", dims=3) / 640
    clips = load_clips(write("a.json", json.dumps(SCRIPTS[script](points))))
    assert (clips.coordinates, clips.joints[15]) == ("image", "left_wrist")
    assert_allclose(clips.frames, points * (1, -1, -1), atol=1e-6)
    assert_allclose(clips.times, np.arange(20) / 30)


def test_a_choice_of_landmarks_is_read_and_remembered_as_mediapipes(write, filmed):
    points, names = filmed("mediapipe", dims=3)[:, 11:17] / 640, LAYOUTS["mediapipe"][11:17]
    path = write("a.json", json.dumps([dict(zip(names, marks(p), strict=True)) for p in points]))
    clips = load_clips(path, format="mediapipe")
    assert_allclose(clips.frames, points * (1, -1, -1), atol=1e-6)
    assert_array_equal(load_like(path, clips.reading).frames, clips.frames)


def test_hands_keep_their_sides_where_one_is_missing(write):
    hand = np.linspace(0.1, 0.9, 63).reshape(21, 3)
    frames = [{"left_hand": marks(hand), "right_hand": None}, {"right_hand": marks(hand)}]
    clips = load_clips(write("a.json", json.dumps(frames)))
    tips = clips.skeleton.select(clips.frames, ["left_pinky_tip", "right_pinky_tip"])
    assert_array_equal(np.isnan(tips[..., 0]), [[False, True], [True, False]])
    assert_allclose(tips[0, 0], hand[-1] * (1, -1, -1))


def test_azure_kinects_own_file_is_in_millimetres_with_y_down(write, filmed, notes):
    millimetres = filmed("azure", dims=3) * 5
    frames = [
        {"frame_id": n, "timestamp_usec": 40_000 * n}
        | {"bodies": [{"joint_orientations": [[1, 0, 0, 0]] * 32, "joint_positions": pose}]}
        for n, pose in enumerate(millimetres.tolist())
    ]
    text = json.dumps({"frames": frames, "joint_names": LAYOUTS["azure"]})
    clips = load_clips(write("a.json", text))
    assert_allclose(clips.frames, millimetres * (1, -1, -1) / 1000, atol=1e-6)
    assert_allclose(clips.times[1], 0.04)
    assert "WARNING" not in notes.text


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        (lambda frames: {"wave": frames, "bow": frames}, "hold points: wave, bow"),
        (lambda frames: dict.fromkeys(["nose", "left_eye"], frames[0]), "points: nose, left_eye"),
        (lambda frames: [{"label": "wave", "keypoints": frames}] * 2, "recordings, not frames"),
        (
            lambda frames: [{"video": n, "frame": 0, "pose": frames[0]} for n in "ab"],
            "video changes",
        ),
    ],
)
def test_several_recordings_in_a_file_are_not_taken_for_people(write, filmed, shape, message):
    with pytest.raises(UserError, match=message):
        load_clips(write("a.json", json.dumps(shape(filmed("coco").tolist()))))


@pytest.mark.parametrize("names", [("normalized", "world"), ("pose_2d", "pose_3d")])
def test_two_versions_of_a_pose_are_not_taken_for_frames(write, filmed, names):
    points = filmed("coco")[:3]
    for number, pose in enumerate(points):
        record = dict(zip(names, (pose.tolist(), (-pose).tolist()), strict=True))
        path = write(f"in/{number}.json", json.dumps(record))
    assert_array_equal(load_clips(path.parent).frames, as_ours(points))


def test_seventeen_joints_with_depth_are_not_taken_for_cocos(write, filmed):
    text = json.dumps({"keypoints3d": filmed("h36m", dims=3).tolist()})
    clips = load_clips(write("a.json", text))
    assert (clips.lengths.tolist(), clips.joints[0]) == ([20], "0")


def test_a_choice_of_numbered_landmarks_is_pointed_to_its_format(write, notes):
    load_clips(write("a.json", json.dumps([{"11": [1, 2, -3], "12": [4, 5, 6]}] * 2)))
    assert "--format mediapipe" in notes.text


def test_poses_of_different_lengths_are_refused(write, filmed):
    first, second = filmed("coco")[:2].tolist()
    with pytest.raises(UserError, match="16 joints and another has 17"):
        load_clips(write("a.json", json.dumps([first, second[1:]])))


def test_numbered_files_of_whole_recordings_stay_apart(write, filmed, tmp_path):
    frames = [None, *(marks(pose) for pose in filmed("mediapipe", dims=3) / 640), []]
    for number in (1, 2):
        write(f"wave_{number}.json", json.dumps({"fps": 10, "label": "wave", "frames": frames}))
    write("settings.json", '{"camera": 0}')
    clips = load_clips(tmp_path)
    assert (clips.durations.tolist(), clips.action.tolist()) == ([2.1, 2.1], ["wave"] * 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"camera": 0}', 'no keypoints .* starts with {"camera": 0}'),
        ('[{"image_id": 1, "keypoints": [1, 2', "not valid JSON.* cut off"),
        ('[{"image_id": 1, "keypoints": [1, 2, 3, 4]}]', "4 values, which is no multiple of 3"),
        ('[{"keypoints": [1, "a", 3]}]', "not all numbers"),
        ('[{"keypoints": ["n/a", 2, 3]}]', "not all numbers"),
        ("[[1, 2],]", "not valid JSON.* Mend it"),
        ("[" * 5000, "nested too deeply"),
    ],
)
def test_a_faulty_file_shows_what_was_not_understood(write, text, message):
    with pytest.raises(UserError, match=message):
        load_clips(write("a.json", text))
