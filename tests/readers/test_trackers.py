"""What trackers really write: scores, placeholders, other axes and other clocks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import LAYOUTS
from roweisposes_cli.readers import from_arrays, load_clips
from roweisposes_cli.readers.posture import up_axis
from roweisposes_cli.readers.rows import RowParser
from roweisposes_cli.workflows.summaries import of_clips


@pytest.fixture
def numbered(write):
    """Saves (frames, joints, values) under names such as x0, y0, score0."""

    def save(values, names=("x", "y", "score"), spelling="{value}{joint}", **others):
        joints = range(values.shape[1])
        header = [spelling.format(value=each, joint=joint) for joint in joints for each in names]
        table = pd.DataFrame(values.reshape(len(values), -1), columns=header).assign(**others)
        return write("a.csv", table.to_csv(index=False))

    return save


def with_third(points, third):
    return np.dstack([points, np.broadcast_to(third, points.shape[:2])])


@pytest.mark.parametrize(
    ("name", "size", "third"),
    [("coco", 640, np.linspace(0.5, 1, 17)), ("openpose-25", 1, 2), ("mediapipe", 640, 0.9)],
)
def test_a_score_or_a_flag_is_no_depth(tmp_path, filmed, name, size, third):
    np.save(tmp_path / "a.npy", with_third(filmed(name) / size, third))
    clips = load_clips(tmp_path / "a.npy", skeleton=name)
    assert clips.coordinates == "2d"
    assert_allclose(clips.confidence[0], third)


def test_a_third_value_that_may_be_either_is_settled_by_an_option(tmp_path, filmed):
    np.save(path := tmp_path / "a.npy", with_third(filmed("kinect-v1") / 640, 0.9))
    with pytest.raises(UserError, match="--dims 2 for a score"):
        load_clips(path, skeleton="kinect-v1")
    kinds = [load_clips(path, skeleton="kinect-v1", dims=dims).coordinates for dims in (2, 3)]
    assert kinds == ["2d", "metric"]


def test_a_leading_axis_of_one_person_is_accepted(tmp_path, filmed):
    np.save(tmp_path / "a.npy", filmed("coco")[None])
    clips = load_clips(tmp_path / "a.npy", skeleton="coco")
    assert (clips.frames.shape, clips.coordinates) == ((20, 17, 3), "2d")


@pytest.mark.parametrize("joint", [8, 7])
@pytest.mark.parametrize("mark", [0, -1])
@pytest.mark.parametrize("frames", [slice(5, 9), slice(None)])
def test_zeros_and_minus_ones_are_missing_for_any_joint(filmed, joint, mark, frames):
    points = filmed("openpose-25")
    points[frames, joint] = mark
    missing = np.isnan(from_arrays([points], "openpose-25").frames[..., 0])
    assert_array_equal(missing, points[..., 0] == mark)


def test_a_score_near_zero_drops_the_reading_and_inspect_says_so(numbered, filmed):
    values = with_third(filmed("coco"), 0.15)
    values[5:9, 9] = (630, 5, 0.02)
    path = numbered(values)
    clips = load_clips(path, skeleton="coco")
    summary = of_clips(clips)
    assert summary["missing_joints"] == summary["missing_for_low_score"] == {"left_wrist": 4}
    header, *lines = path.read_text().splitlines()
    parser = RowParser(header, {}, skeleton="coco")
    assert_array_equal([parser.parse(line)[1] for line in lines], clips.frames)


@pytest.mark.parametrize("visibility", [0.001, 0.3, None])
def test_mediapipes_legs_below_the_picture_are_missing(write, filmed, visibility):
    values = with_third(filmed("mediapipe", dims=3) / 640, 0.99)
    values[:, 25:, 1], values[:, 25:, 3] = 1.3, visibility
    table = pd.DataFrame(values[..., : 4 if visibility else 3].reshape(20, -1))
    clips = load_clips(write("a.csv", table.to_csv()), skeleton="mediapipe")
    assert np.flatnonzero(np.isnan(clips.frames).all(axis=(0, 2))).tolist() == [*range(25, 33)]
    assert np.isfinite(clips.frames[:, :25]).all()


def test_world_landmarks_have_no_picture_to_leave(filmed):
    points = filmed("mediapipe", dims=3) / 200
    points -= points[:, 23:25].mean(axis=1, keepdims=True)
    clips = from_arrays([with_third(points, 0.3)], "mediapipe")
    assert clips.coordinates == "hip-centred" and np.isfinite(clips.frames).all()


def test_hands_in_any_order_go_to_the_wrists_that_they_are_at(write, filmed):
    body = filmed("mediapipe", dims=3) / 640
    hands = body[:, [15, 16], None] + np.linspace(0, 0.02, 21)[:, None]
    listed = hands.copy()
    listed[::2] = hands[::2, ::-1]
    names = [f"pose_{n}" for n in range(33)] + [f"hand_{h}_{n}" for h in "01" for n in range(21)]
    values = np.hstack([body, listed.reshape(20, 42, 3)]).reshape(20, -1)
    table = pd.DataFrame(values, columns=[f"{name}_{axis}" for name in names for axis in "xyz"])
    clips = load_clips(write("a.csv", table.to_csv()), skeleton="mediapipe")
    assert (clips.coordinates, len(clips.joints), clips.joints[0]) == ("image", 75, "nose")
    tips = clips.skeleton.select(clips.frames, ["left_pinky_tip", "right_pinky_tip"])
    assert_allclose(tips, hands[:, :, -1] * (1, -1, -1), atol=1e-6)


@pytest.mark.parametrize("place", [(0, -2000, 0), (3000, 3000, 3300)])
def test_freemocap_has_mediapipes_names_in_millimetres_with_z_up(write, as_csv, filmed, place):
    points = filmed("mediapipe", dims=3)[..., [0, 2, 1]] * (5, 5, -5) + place
    text = as_csv(points, LAYOUTS["mediapipe"], "body_{joint}_{axis}")
    clips = load_clips(write("a.csv", text))
    assert clips.coordinates == "metric"
    assert_allclose(clips.frames, points[..., [0, 2, 1]] * (1, 1, -1) / 1000, atol=1e-6)
    header, line, *_ = text.splitlines()
    assert_array_equal(RowParser(header, {}).parse(line)[1], clips.frames[0])


def fall(points):
    """The 2D points, tipping over to the left from the sixth frame on."""
    angles = np.linspace(-0.5, 1.5, len(points)).clip(0)
    turns = Rotation.from_euler("z", -angles[:, None]).as_matrix()[:, :2, :2]
    return (points - points[0, -1]) @ turns.swapaxes(1, 2) + (500, 450)


def test_movenets_y_before_x_is_refused_with_the_option_that_swaps_them(numbered, filmed, notes):
    values = with_third(fall(filmed("coco")) / 640, 0.9)
    upright = load_clips(numbered(values), skeleton="coco")
    path = numbered(values[..., [1, 0, 2]])
    with pytest.raises(UserError, match=r"on its side.* --yx"):
        load_clips(path, skeleton="coco")
    assert_array_equal(load_clips(path, skeleton="coco", yx=True).frames, upright.frames)
    assert "WARNING" not in notes.text


@pytest.mark.parametrize(
    "side",
    [
        {"shoulder": (0, 5), "wrist": (0, 0), "hip": (5, 3.3), "knee": (9, 2)},  # push-up
        {"shoulder": (0, 0), "wrist": (5, 0), "hip": (5, 0), "knee": (9, 4)},  # sit-up
        {"shoulder": (0, 0), "wrist": (5, 0), "hip": (5, 0), "knee": (9, 0)},  # flat
    ],
)
def test_someone_on_the_floor_is_not_taken_for_turned_axes(side):
    side = side | {"ankle": (13, 0)}
    joints = [f"{each}_{part}" for each in ("left", "right") for part in side]
    frame = np.array([[(*point, depth) for depth in (1.5, -1.5) for point in side.values()]])
    assert up_axis(frame, joints) == "y"


def test_someone_along_x_with_one_shoulder_above_the_other_is_turned(clips):
    assert up_axis(clips[0].frames[:5, :, [1, 0, 2]], clips.joints) == "x"


@pytest.mark.parametrize(
    ("spelling", "mark"), [("{joint} {axis} (mm)", ","), ("{joint} {axis}", ", ")]
)
def test_headers_with_spaces_are_read(write, as_csv, spelling, mark):
    points = np.arange(1.0, 19).reshape(2, 3, 3)
    text = as_csv(
        points, ["Head", "Right Wrist", "left wrist"], spelling, **{"Time Stamp": [0, 0.1]}
    )
    clips = load_clips(write("a.csv", text.replace(",", mark)))
    assert clips.joints == ("head", "right_wrist", "left_wrist")
    assert_allclose(clips.frames, points / (1000 if "mm" in spelling else 1))


def test_groups_of_columns_that_repeat_are_named_by_their_joint_cell(write):
    header = "Time" + ",Joint,Status,PositionX,PositionY,PositionZ" * 2
    clips = load_clips(write("a.csv", f"{header}\n0,SpineBase,TRACKED,1,2,3,Head,TRACKED,4,5,6\n"))
    assert (clips.joints, clips.frames.tolist()) == (
        ("hip_center", "head"),
        [[[1, 2, 3], [4, 5, 6]]],
    )


def test_names_that_are_not_understood_are_shown(numbered, filmed):
    path = numbered(filmed("coco", dims=3), "012", "joints.J{joint}.crd[{value}]")
    with pytest.raises(UserError, match=r"not understood: joints\.J0\.crd\[0\]"):
        load_clips(path)


@pytest.mark.parametrize("evidence", ["name", "clock", "jump", None])
def test_a_column_that_plainly_separates_performances_makes_clips(write, as_csv, clips, evidence):
    part = np.repeat(range(3), 6)
    points = clips[0].frames[:18] + (evidence == "jump") * part[:, None, None]
    columns = {"sequence_id" if evidence == "name" else "batch": part}
    columns |= {"frame": [*range(6)] * 3} if evidence == "clock" else {}
    read = load_clips(write("a.csv", as_csv(points, clips.joints, action="wave", **columns)))
    assert read.lengths.tolist() == ([6, 6, 6] if evidence else [18])


def test_milliseconds_at_250_hz_are_no_seconds_and_steps_of_one_are_not_guessed(numbered, filmed):
    values = with_third(filmed("coco"), 0.9)
    assert_allclose(load_clips(numbered(values, time=range(0, 80, 4))).durations, 0.076)
    with pytest.raises(UserError, match="Call it frame, time_s or time_ms"):
        load_clips(path := numbered(values, time=range(20)))
    assert_allclose(load_clips(path, fps=10).durations, 1.9)


@pytest.mark.parametrize("option", [{"fps": 25}, {"skeleton": "coco"}, {"dims": 2}])
def test_an_option_without_effect_is_an_error(write, option):
    path = write("a.csv", "time,head_x,head_y,neck_x,neck_y\n0,1,2,3,4\n0.1,1,2,3,4\n")
    with pytest.raises(UserError, match=f"--{next(iter(option))} would do nothing"):
        load_clips(path, **option)


@pytest.mark.parametrize(
    ("start", "what"),
    [(b"\x89HDF\r\n", "HDF5"), (b"\x80\x04\x95", "pickle"), (b"\x02P\xff", "C3D")],
)
def test_a_file_that_is_no_text_is_called_what_it_is(write, start, what):
    with pytest.raises(UserError, match=what):
        load_clips(write("a.dat", start + bytes(99)))


def test_workbooks_are_read_like_their_csv(write, as_csv, clips, tmp_path):
    clip = clips[0]
    points = clip.frames[:10].astype(float).round(4)
    path = write("in/a.csv", as_csv(points, clip.joints, subject=7, time=clip.times[:10]))
    with pd.ExcelWriter(tmp_path / "in/b.xlsx") as book:
        pd.DataFrame({"Notes": ["left camera"]}).to_excel(book, sheet_name="About")
        pd.read_csv(path).to_excel(book, sheet_name="Frames", startrow=2)
    labels = pd.DataFrame({"file": ["a", "b.xlsx"], "action": ["bow", "wave"], "reps": [3, None]})
    labels.to_excel(tmp_path / "m.xlsx", index=False)
    both = load_clips(path.parent, manifest=tmp_path / "m.xlsx")
    assert both.digest[0] == both.digest[1] and both.subject.tolist() == ["7", "7"]
    assert (both.action.tolist(), both.counts.tolist()) == (["bow", "wave"], [3, 0])
    assert_allclose(both[1].times, both[0].times)


def test_no_sheet_and_no_readable_file_is_passed_over_in_silence(write, tmp_path, notes):
    path = write("in/a.csv", "head_x,head_y,neck_x,neck_y\n1,2,3,4\n")
    write("in/b.c3d", b"\x02P")
    load_clips(path.parent)
    assert "of another kind than the rest: b.c3d" in notes.text
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        for name in ("anna", "ben"):
            pd.read_csv(path).to_excel(book, sheet_name=name)
    with pytest.raises(UserError, match="sheets hold a table: anna, ben"):
        load_clips(tmp_path / "b.xlsx")


def test_a_face_that_always_scores_zero_is_missing(numbered, filmed):
    values = with_third(filmed("coco"), 0.9)
    values[:, :5, 2] = 0
    clips = load_clips(numbered(values), skeleton="coco")
    assert_array_equal(np.isnan(clips.frames[0, :, 0]), np.arange(17) < 5)


def test_a_box_and_world_coordinates_beside_the_joints_are_no_joints(write, as_csv):
    names = ["bbox", "nose", "left_wrist", "nose_world", "left_wrist_world"]
    clips = load_clips(write("a.csv", as_csv(np.arange(1.0, 21).reshape(2, 5, 2), names)))
    assert clips.joints == ("nose", "left_wrist")


def test_a_filmed_animal_has_y_down(write, as_csv):
    clips = load_clips(write("a.csv", as_csv(np.array([[[1, 2], [3, 4]]]), ["snout", "tail"])))
    assert clips.frames.tolist() == [[[1, -2, 0], [3, -4, 0]]]


def test_joints_that_were_never_found_may_be_absent_from_a_numbered_skeleton(numbered, filmed):
    points = filmed("openpose-18")
    assert (
        load_clips(numbered(points[:, :14], "xy"), skeleton="openpose-18").joints[-1]
        == "left_ankle"
    )
    with pytest.raises(UserError, match="17 joints"):
        load_clips(numbered(points[:, :17], "xy"), skeleton="openpose-18")


def test_a_long_table_may_number_the_body_and_each_hand_from_zero(write, filmed):
    body = filmed("mediapipe", dims=3)[0] / 640
    parts = {"left_hand": body[[15] * 21], "pose": body, "right_hand": body[[16] * 21]}
    rows = [(0, part, n, *point) for part in parts for n, point in enumerate(parts[part])]
    table = pd.DataFrame(rows, columns=["frame", "type", "landmark_index", *"xyz"])
    clips = load_clips(write("a.csv", table.to_csv(index=False)))
    found = clips.skeleton.select(clips.frames, ["nose", "right_thumb_tip"])
    assert_allclose(found[0], body[[0, 16]] * (1, -1, -1), atol=1e-6)


def test_movenets_arrays_may_keep_their_batch_axis(filmed):
    values = with_third(filmed("coco") / 640, 0.9)
    assert (
        from_arrays([values[:, None, None]], "coco").digest == from_arrays([values], "coco").digest
    )


def test_yolos_text_files_are_frames_with_a_line_for_each_person(write, filmed):
    values = with_third(filmed("coco") / 640, 0.9)
    for number in (1, 2, 4, 10):
        cells = [0, 0.5, 0.5, 0.2, 0.7, *values[number].ravel(), 0.8, 12]  # a score and an id
        path = write(f"labels/wave_{number}.txt", " ".join(f"{cell:g}" for cell in cells) + "\n")
    clips = load_clips(path.parent, fps=1)
    assert (clips.joints[9], clips.times.tolist()) == ("left_wrist", [0, 1, 3, 9])
    assert_allclose(clips.frames[..., :2], values[[1, 2, 4, 10], :, :2] * (1, -1), atol=1e-5)


def test_other_workbooks_and_json_beside_tables_change_nothing(write, tmp_path, notes):
    write("a.csv", "head_x,head_y,neck_x,neck_y\n1,2,3,4\n")
    pd.DataFrame({"name": ["anna"], "age": [30]}).to_excel(tmp_path / "subjects.xlsx")
    for number in range(3):
        write(f"raw/{number}.json", '{"keypoints": [[1, 2], [3, 4]]}')
    assert load_clips(tmp_path).name.tolist() == ["a"]
    assert "subjects.xlsx, in which no keypoints" in notes.text and "raw/0.json" in notes.text


def test_a_table_of_labels_beside_json_is_no_recording(write, filmed, tmp_path):
    write("wave.json", str(filmed("coco").tolist()))
    for name in ("labels", "subjects"):
        write(f"{name}.csv", "name,age\nanna,30\n")
    assert load_clips(tmp_path).name.tolist() == ["wave"]
