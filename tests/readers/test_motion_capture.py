import io
import warnings
from contextlib import suppress

import c3d
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers import load_clips

TRC = (
    "PathFileType\t4\t(X/Y/Z)\ta.trc\n"
    "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
    "60\t60\t2\t2\tmm\n"
    "Frame#\tTime\tHead\t\t\tR Knee\t\t\n"
    "\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
    "1\t0.000\t\t\t\t500\t250\t125\t\n"
    "3\t0.033\t1000\t2000\t3000\n"
)


def bvh(order="ZXY", hips=(10, 20, 30), spine=(40, 50, 60)):
    channels = " ".join(f"{axis}rotation" for axis in order)
    return f"""HIERARCHY
ROOT Hips {{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition {channels}
  JOINT Spine
  {{
    OFFSET 1 2 3
    CHANNELS 3 {channels}
    JOINT Head {{ OFFSET 4 5 6
      CHANNELS 0
      End Site {{ OFFSET 0 1 0 }}
    }}
  }}
}}
MOTION
Frames: 1
Frame Time: .01
7 8 9 {" ".join(map(str, (*hips, *spine)))}
"""


def ntu(frames):
    """Each frame maps its bodies' tracking ids to the x of all their joints."""
    lines = [len(frames)]
    for bodies in frames:
        lines.append(len(bodies))
        for body, x in bodies.items():
            lines += [f"{body} 0 1 1 1 1 0 0.1 0.2 2", 25, *[f"{x} 1 3 0 0 0 0 0 0 0 0 2"] * 25]
    return "\r\n".join(map(str, lines))


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("order", ["XYZ", "ZXY", "ZYX", "YZX"])
def test_bvh_positions_agree_with_scipys_rotations(write, order):
    angles = np.random.default_rng(0).uniform(-180, 180, (2, 3))
    hips, spine = Rotation.from_euler(order, angles, degrees=True)
    steps = [(7, 8, 9), hips.apply([1, 2, 3]), (hips * spine).apply([4, 5, 6])]
    clips = load_clips(write("a.bvh", bvh(order, *angles)))
    assert clips.joints == ("hip_center", "spine", "head")
    assert_allclose(clips.frames[0], np.cumsum(steps, axis=0), atol=1e-5)


def test_trc_gives_metres_gaps_and_times(write):
    clips = load_clips(write("a.trc", TRC))
    assert clips.joints == ("head", "right_knee")
    assert_array_equal(
        clips.frames, [[[np.nan] * 3, [0.5, 0.25, 0.125]], [[1, 2, 3], [np.nan] * 3]]
    )
    assert_allclose(clips.times, [0, 2 / 60])


def test_ntu_keeps_its_bodies_with_the_most_active_first(write):
    frames = [{7: 5, 8: 1}, {8: 2, 7: 5}, {7: 5}, {}, {8: 3}]
    clips = load_clips(write("S001C002P003R002A013.skeleton", ntu(frames)))
    assert_array_equal(clips.frames[:, 0, 0], [1, 2, np.nan, np.nan, 3])
    assert_array_equal(clips.frames[:, 25, 0], [5, 5, 5, np.nan, np.nan])
    assert (clips.subject, clips.action) == (["3"], ["A013"])


SOUND = {
    "a.bvh": bvh().encode(),
    "a.trc": TRC.encode(),
    "a.skeleton": ntu([{7: 5}]).encode(),
    "a.npy": npy(np.ones((2, 33, 3))),
    "a.csv": b"time,action,head_x,head_y,neck_x,neck_y\n0,a,1,2,3,4\n0.1,a,5,6,7,8\n",
    "long.csv": b"frame,joint,x,y\n0,head,1,2\n0,neck,3,4\n1,head,5,6\n1,neck,7,8\n",
}


@pytest.mark.parametrize("name", ["a.bvh", "a.trc", "a.skeleton", "a.npy"])
def test_a_cut_off_file_is_refused(write, name):
    with pytest.raises(UserError, match="cut off"):
        load_clips(write(name, SOUND[name][: -40 if name == "a.skeleton" else -8]))


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize("name", SOUND)
@given(data=st.data())
def test_a_damaged_file_gives_sound_clips_or_a_user_error(tmp_path_factory, name, data):
    sound = SOUND[name]
    start = data.draw(st.integers(0, min(len(sound), 400)))
    lost = data.draw(st.integers(0, 12))
    junk = data.draw(
        st.sampled_from([b"", b"\n", b",", b'"', b"}", b"-", b"inf", b"9e99", b"\xff"])
    )
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(sound[:start] + junk + sound[start + lost :])
    with suppress(UserError):
        clips = load_clips(path)
        assert np.isfinite(clips.times).all() and not np.isinf(clips.frames).any()


def test_trc_is_timed_by_its_time_column_where_frames_were_thinned(write):
    thinned = TRC.replace("3\t0.033", "2\t0.050")
    assert_allclose(load_clips(write("a.trc", thinned)).times, [0, 0.05])


def test_trc_may_have_a_windows_path_and_windows_nans(write):
    text = TRC.replace("a.trc", "C:\\Données\\a.trc").replace(
        "0.000\t\t\t", "0" + "\t-nan(ind)" * 3
    )
    clips = load_clips(write("b.trc", text.encode("cp1252")))
    assert clips.digest == load_clips(write("a.trc", TRC)).digest


PLUG_IN_GAIT = {"LFHD": "head"} | {
    side[0].upper() + marker: f"{side}_{joint}"
    for side in ("left", "right")
    for marker, joint in zip(
        ("SHO", "ELB", "WRA", "ASI", "KNE", "ANK"),
        ("shoulder", "elbow", "wrist", "hip", "knee", "ankle"),
        strict=True,
    )
}


@pytest.fixture
def markers(clips):
    """Our frames, and the same in millimetres with z up. One marker is hidden in one frame."""
    ours = clips.skeleton.select(clips[0].frames[:20], list(PLUG_IN_GAIT.values()))
    ours[3, -1] = np.nan
    return ours, ours[..., [0, 2, 1]] * (1000, -1000, 1000)


def c3d_file(points, labels, scale=-1.0, angles=()):
    writer = c3d.Writer(point_rate=100, point_scale=scale, point_units="mm")
    writer.set_point_labels(labels)
    for name in angles:
        writer.point_group.add_str("ANGLES", "", name, len(name), 1)
    frames = np.zeros((*points.shape[:2], 5), np.float32)
    frames[..., :3], frames[..., 3] = np.nan_to_num(points, nan=7), -1.0 * np.isnan(points[..., 0])
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in frames])
    with warnings.catch_warnings(action="ignore"):
        writer.write(file := io.BytesIO())
    return file.getvalue()


def vicon_file(points, labels):
    rows = [",".join(f"{value:.3f}" for value in frame.ravel()) for frame in points]
    return "\r\n".join(
        [
            *("Devices", "1000", ",,Plate - Force,,", "Frame,Sub Frame,Fx,Fy,Fz", ",,N,N,N"),
            *("1,0,1,2,3", "", "Trajectories", "100", ",," + ",,,".join(labels) + ",,,"),
            *("Frame,Sub Frame" + ",X,Y,Z" * len(labels), "," + ",mm" * 3 * len(labels)),
            *(f"{n},0,{row}".replace("nan", "") for n, row in enumerate(rows, 51)),
            *("", "Model Outputs", "100", ""),
        ]
    )


FILES = {
    "a.c3d": c3d_file,
    "integers.c3d": lambda *data: c3d_file(*data, scale=0.2),
    "a.csv": vicon_file,
}


@pytest.mark.parametrize("name", FILES)
def test_plug_in_gait_markers_become_joints_in_metres_with_y_up(write, markers, name):
    ours, theirs = markers
    labels = [f"Anna:{marker}" for marker in PLUG_IN_GAIT]
    clips = load_clips(write(name, FILES[name](theirs[:, [*range(13), 0]], [*labels, "*13"])))
    assert clips.joints == tuple(PLUG_IN_GAIT.values())
    assert_allclose(clips.frames, ours, atol=3e-4)
    assert_allclose(clips.times, np.arange(20) / 100)


@pytest.mark.parametrize("name", ["a.c3d", "a.csv"])
def test_subjects_with_the_same_markers_are_people_and_other_markers_keep_names(
    write, markers, name
):
    labels = [f"{who}:{marker}" for who in ("A", "B") for marker in ("TOP", "TIP", "END")]
    path = write(name, FILES[name](markers[1][:, :6], labels))
    clips = load_clips(path)
    assert (clips.skeleton.joints, clips.skeleton.people) == (("TOP", "TIP", "END"), 2)
    assert_allclose(load_clips(path, body="B", up="z").frames, markers[0][:, 3:6], atol=1e-5)


def test_a_c3d_files_angles_are_no_markers_and_a_cut_off_one_is_refused(write, markers):
    data = c3d_file(markers[1], [*list(PLUG_IN_GAIT)[:-1], "LKneeAngles"], angles=["LKneeAngles"])
    assert len(load_clips(write("a.c3d", data)).joints) == 12
    with pytest.raises(UserError, match="cut off"):
        load_clips(write("b.c3d", data[:-1500]))


def test_a_damaged_row_does_not_end_vicons_section(write, markers):
    text = vicon_file(markers[1], list(PLUG_IN_GAIT)).replace("\n60,0,", "\nabout 60,0,")
    with pytest.raises(UserError, match=r"line 22: .*not a number"):
        load_clips(write("a.csv", text))


@pytest.mark.parametrize("space", ["Global", "Local"])
def test_motives_bones_are_read_without_their_rotations_and_markers(write, space):
    columns = [
        ("Bone", f"Anna:{bone}", 1, quantity, axis)
        for bone in ("Hip", "LUArm", "LFArm")
        for quantity, axes in (("Rotation", "XYZW"), ("Position", "XYZ"))
        for axis in axes
    ] + [("Marker", "Anna:HeadTop", 2, "Position", axis) for axis in "XYZ"]
    starts = (",Type", ",Name", ",ID", ",", "Frame,Time (Seconds)")
    lines = [f"Format Version,1.23,Length Units,Millimeters,Coordinate Space,{space}", ""]
    lines += [
        ",".join([start, *(str(c[row]) for c in columns)]) for row, start in enumerate(starts)
    ]
    lines += [",".join(map(str, [n, 1 + n / 100, *range(24)])) for n in range(2)]
    path = write("a.csv", "\n".join(lines) + "\n")
    if space == "Local":
        with pytest.raises(UserError, match="global coordinates"):
            load_clips(path)
        return
    clips = load_clips(path)
    assert clips.joints == ("hip_center", "left_shoulder", "left_elbow")
    assert_allclose(clips.frames[0] * 1000, [[4, 5, 6], [11, 12, 13], [18, 19, 20]], rtol=1e-5)
    assert_allclose(clips.times, [0, 0.01])
