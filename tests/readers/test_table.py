import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers import limits, load_clips

HEADER = "subject,action,time,head_x,head_y,head_z,left_wrist_x,left_wrist_y,left_wrist_z\n"
ROWS = (
    "01,None,5.0,0.1,1.625,2.0,-0.3,1.0,2.125\n"
    "01,None,5.5,0.2,1.5,2.0,,,\n"
    "Zoë,sit down,0.0,0.3,1.4,2.0,-0.5,1.2,2.3\n"
    "Zoë,sit down,0.25,0.4,1.3,2.0,-0.6,1.3,2.4\n"
)
CLEAN = HEADER + ROWS

SAVED_AGAIN = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": ("Title\n" + CLEAN).replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "capitals": HEADER.upper() + ROWS,
    "spaces": CLEAN.replace(",", " , "),
    "blank rows": HEADER + "\n,,,,,,,,\n  \n" + ROWS + ",,,\n",
    "title": "sep=,\nSession 3, left camera\n\n" + CLEAN,
    "index column": "," + HEADER + re.sub(r"(?m)^(?=.)", "7,", ROWS),
    "separator after every line": CLEAN.replace("\n", ",\n"),
    "separator after every row": HEADER + ROWS.replace("\n", ",\n"),
    "separator after the header": HEADER.replace("\n", ",\n") + ROWS,
    "repeated header": CLEAN.replace("Zoë", HEADER + "Zoë", 1),
    "NaN and NA": CLEAN.replace(",,,", ",NaN,NA,nan"),
    "decomposed accent": CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


def test_a_clean_table_gives_its_values_labels_and_times(write):
    clips = load_clips(write("take.csv", CLEAN))
    assert clips.joints == ("head", "left_wrist")
    assert clips.name.tolist() == ["take/01_None", "take/Zoë_sit down"]
    assert clips.subject.tolist() == ["01", "Zoë"]
    assert clips.action.tolist() == ["None", "sit down"]
    assert clips.times.tolist() == [0, 0.5, 0, 0.25]
    assert_array_equal(clips.frames[1], np.float32([[0.2, 1.5, 2], [np.nan] * 3]))


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_saving_a_table_another_way_changes_nothing(write, way):
    clean = load_clips(write("clean/take.csv", CLEAN))
    assert load_clips(write("again/take.csv", SAVED_AGAIN[way])).fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.5,", "n/a?,"), r'take.csv, line 3: head_y is "n/a\?", not a number'),
        ("Title\n\n" + CLEAN.replace("1.5,", "inf,"), "line 5: head is at inf"),
        (CLEAN.replace("1.5,", ""), "line 3: 8 cells where 9 belong"),
        (CLEAN.replace("1.5,", "1.5,7,"), "line 3: 10 cells where 9 belong"),
        (HEADER + ROWS.replace("\n", ",7\n"), "line 2: 10 cells"),
        (CLEAN[:-9], "line 5: .*cut off"),
        (CLEAN.replace("1.5,", '"1,500",'), "fraction or thousands"),
        (CLEAN.replace("1.5,", '"1,500.2",'), "thousands separators"),
        (CLEAN.replace("5.5", "4.5"), "line 3: the time goes back"),
        (CLEAN.replace("head_z", "note"), "head has no z column"),
        (CLEAN.replace("left_wrist", "Head"), "two columns are called Head_x"),
        (CLEAN + "Total,,9,1,1,1,1,1,1\n", "line 6: this row sums up"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("a,b\n1,2\n", "no columns are named like left_wrist_x"),
        (HEADER, "no frames"),
        ("", "empty"),
    ],
)
def test_a_faulty_table_names_the_place_and_the_cause(write, text, message):
    with pytest.raises(UserError, match=message):
        load_clips(write("take.csv", text))


@pytest.mark.parametrize(
    "spelling",
    [
        "{joint}.{axis}",
        "{joint} {axis}",
        "{joint}{axis}",
        "{axis}_{joint}",
        "{joint}.Position.{axis}",
    ],
)
def test_the_usual_column_spellings_are_understood(write, as_csv, spelling):
    points = np.arange(12.0).reshape(2, 2, 3)
    text = as_csv(points, ["SpineBase", "LEFT_WRIST"], spelling, index=0, visibility=1)
    clips = load_clips(write("a.csv", text))
    assert clips.joints == ("hip_center", "left_wrist")
    assert_array_equal(clips.frames, points)


def test_orientations_are_no_joints_and_a_unit_in_the_header_counts(write):
    text = "Head x (mm),Head y (mm),Head z (mm),HeadRotX,HeadRotY,HeadRotZ\n1000,2000,500,1,2,3\n"
    assert load_clips(write("a.csv", text)).frames.tolist() == [[[1, 2, 0.5]]]


@pytest.mark.parametrize("order", [["frame", "joint"], ["joint", "frame"]])
def test_a_long_table_in_any_order_equals_the_wide_one(tmp_path, clips, order):
    clip = clips[0]
    index = pd.MultiIndex.from_product(
        [range(len(clip.frames)), clip.joints], names=["frame", "joint"]
    )
    long = pd.DataFrame(clip.frames.reshape(-1, 3), index, list("xyz"))
    long.sort_values(order).to_csv(tmp_path / "long.csv")
    assert load_clips(tmp_path / "long.csv").digest == clip.digest


def test_rows_that_nothing_tells_apart_are_refused(write, as_csv):
    with pytest.raises(UserError, match="line 3: frame 0 has head twice"):
        load_clips(write("long.csv", "frame,joint,x,y,z\n0,head,1,2,3\n0,head,4,5,6\n"))
    with pytest.raises(UserError, match=r"several people.* frame or a time column"):
        load_clips(write("wide.csv", as_csv(np.ones((8, 1, 3)), ["head"], body_id=[1, 2] * 4)))


def test_parquet_equals_csv(write, tmp_path):
    path = write("take.csv", CLEAN)
    table = pd.read_csv(path, dtype={"subject": str}, keep_default_na=False, na_values=[""])
    table.astype({"action": "category"}).to_parquet(tmp_path / "take.parquet")
    assert load_clips(tmp_path / "take.parquet").fingerprint == load_clips(path).fingerprint


@pytest.mark.parametrize(
    ("column", "stamps"),
    [
        ("time", [7, 7.04, 7.08]),
        ("timestamp", [1000, 1040, 1080]),
        ("timestamp", [0, 40_000, 80_000]),
        ("timestamp", [0, 400_000, 800_000]),
        ("timestamp", [0, 40_000_000, 80_000_000]),
        ("Time (ms)", [0, 40, 80]),
        ("time", ["0:59.98", "1:00.02", "1:00.06"]),
        ("time", [f"2024-03-01T10:00:00.{ms:03}Z" for ms in (0, 40, 80)]),
    ],
)
def test_clocks_become_seconds(write, as_csv, column, stamps):
    path = write("a.csv", as_csv(np.ones((3, 1, 3)), ["head"], **{column: stamps}))
    assert_allclose(load_clips(path).times, [0, 0.04, 0.08], atol=1e-6)


def test_fps_stands_in_for_a_clock_that_is_too_coarse(write, as_csv):
    path = write("a.csv", as_csv(np.ones((6, 1, 3)), ["head"], time="10:00:01"))
    with pytest.raises(UserError, match="--fps"):
        load_clips(path)
    assert load_clips(path, fps=10).durations == [0.5]


def test_empty_rows_among_bare_coordinates_keep_their_frame_numbers(write):
    clips = load_clips(write("a.csv", "head_x,head_y,head_z\n1,2,3\n,,\n4,5,6\n,,\n"))
    assert_array_equal(clips.frames[:, 0, 0], [1, np.nan, 4])


def test_clips_that_share_their_labels_get_distinct_names(write, as_csv):
    text = as_csv(np.ones((6, 1, 3)), ["head"], clip=["a", "a", "b", "b", "a", "a"])
    assert load_clips(write("t.csv", text)).name.tolist() == ["a#1", "b", "a#2"]


def test_untrimmed_actions_mark_spans(write, as_csv):
    actions = ["", "wave", "wave", "bow", "", "wave"]
    path = write("a.csv", as_csv(np.ones((6, 1, 3)), ["head"], action=actions))
    clips = load_clips(path, untrimmed=True, fps=2)
    assert clips.action.tolist() == [""]
    assert list(zip(*clips.spans[1:], strict=True)) == [
        ("wave", 0.5, 1),
        ("bow", 1.5, 1.5),
        ("wave", 2.5, 2.5),
    ]


@pytest.mark.parametrize("delimiter", [",", " "])
@pytest.mark.parametrize("label_last", [False, True])
def test_columns_without_names_follow_the_skeleton(tmp_path, delimiter, label_last):
    points = np.random.default_rng(0).normal(size=(9, 20, 3))
    parts = [np.arange(9) * 0.1, points.reshape(9, -1)] + [np.full(9, 3)] * label_last
    np.savetxt(tmp_path / "a.txt", np.column_stack(parts), delimiter=delimiter)
    with pytest.raises(UserError, match=r"--skeleton: .*kinect-v1"):
        load_clips(tmp_path / "a.txt")
    clips = load_clips(tmp_path / "a.txt", skeleton="Kinect V1")
    assert_array_equal(clips.frames, np.float32(points))
    assert_allclose(clips.durations, 0.8)


@pytest.mark.parametrize("numbers", [range(33), range(1, 34), range(11, 25), range(1, 502)])
def test_numbered_landmarks_find_their_names(write, as_csv, numbers):
    points = np.broadcast_to(np.array(numbers, float)[:, None], (2, len(numbers), 3))
    clips = load_clips(write("a.csv", as_csv(points, numbers, "{axis}{joint}")), format="mediapipe")
    assert clips.frames[0, clips.joints.index("left_wrist"), 0] == 15 + (numbers[0] == 1)


def test_a_skeleton_of_another_size_is_refused(write, as_csv):
    path = write("a.csv", as_csv(np.ones((2, 25, 3)), range(25), "j{joint}_{axis}"))
    with pytest.raises(UserError, match=r"25 joints.* kinect-v2"):
        load_clips(path, skeleton="kinect-v1")


def test_sizes_past_the_limits_are_refused(write, as_csv, monkeypatch):
    joints = [f"m{number}a" for number in range(limits.MAX_JOINTS + 1)]
    with pytest.raises(UserError, match="1,001 joints"):
        load_clips(write("a.csv", as_csv(np.ones((1, len(joints), 3)), joints)))
    for limit in ("MAX_FRAMES", "MAX_FILE_BYTES"):
        monkeypatch.setattr(limits, limit, 3)
        with pytest.raises(UserError, match="the limit is"):
            load_clips(write("a.csv", CLEAN))


def test_reading_a_csv_imports_no_heavy_library(write):
    code = (
        "import sys; from roweisposes_cli.readers import load_clips; load_clips(sys.argv[1]); "
        "assert not {'pandas', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write("a.csv", CLEAN)], check=True)


def numbered(as_csv, numbers, **others):
    """A table whose coordinates are one more than the frame's number."""
    points = np.add(numbers, 1.0)[:, None, None] * np.ones((1, 3))
    return as_csv(points, ["head"], **others)


@pytest.mark.parametrize("numbers", [[4, 5, 8, 9], [9, 8, 5, 4], [8, 4, 9, 5]])
def test_frame_numbers_are_the_clock_in_any_order(write, as_csv, numbers):
    actions = ["wave" if number > 5 else "" for number in numbers]
    path = write("a.csv", numbered(as_csv, numbers, frame=numbers, action=actions))
    clips = load_clips(path, fps=2, untrimmed=True)
    assert clips.times.tolist() == [0, 0.5, 2, 2.5]
    assert clips.frames[:, 0, 0].tolist() == [5, 6, 9, 10]
    assert list(zip(*clips.spans[1:], strict=True)) == [("wave", 2, 2.5)]


@pytest.mark.parametrize("column", ["frame", "time"])
@pytest.mark.parametrize("fps", [None, 30])
def test_repetitions_are_never_joined(write, as_csv, column, fps):
    again = [0, 1, 2] * 2
    path = write("a.csv", numbered(as_csv, again, **{column: again}))
    with pytest.raises(UserError, match=rf"line 5: the {column} goes back.*trial or clip") as error:
        load_clips(path, fps=fps)
    assert "--fps" not in str(error.value)


def test_frame_numbers_that_come_in_pairs_are_refused(write, as_csv):
    pairs = [0, 0, 1, 1, 2, 2]
    with pytest.raises(UserError, match="body column"):
        load_clips(write("a.csv", numbered(as_csv, pairs, frame=pairs)))


@pytest.mark.parametrize("column", [{"": [0, 1, 0]}, {"frame": ["c.png", "b.png", "a.png"]}])
def test_an_index_and_file_names_count_no_frames(write, as_csv, column):
    path = write("a.csv", numbered(as_csv, range(3), **column))
    assert load_clips(path, fps=1).times.tolist() == [0, 1, 2]


def test_labels_have_many_spellings_and_other_columns_are_noted(write, as_csv, notes):
    columns = {
        "person": "anna",
        "Take": [1, 1, 2, 2],
        "mood": list("abab"),
        "head_state": 2,
        "v1": 1,
    }
    clips = load_clips(write("a.csv", numbered(as_csv, range(4), **columns)))
    assert (clips.subject.tolist(), clips.trial.tolist()) == (["anna"] * 2, ["1", "2"])
    assert "within a clip: mood." in notes.text
    with pytest.raises(UserError, match="several people"):
        load_clips(write("b.csv", numbered(as_csv, range(8), person=[1, 2] * 4)))


def test_deeplabcut_headers_are_read(write):
    text = "scorer,a,a,a\nbodyparts,nose,nose,nose\ncoords,x,y,likelihood\n0,3,4,0.9\n2,5,6,0.9\n"
    clips = load_clips(write("a.csv", text), fps=1)
    assert (clips.joints, clips.times.tolist()) == (("nose",), [0, 2])
    assert clips.frames[:, 0].tolist() == [[3, -4, 0], [5, -6, 0]]
