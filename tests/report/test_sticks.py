from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from roweisposes_cli import Clips
from roweisposes_cli.data import anatomy
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.colours import AMBER, BLUE, INK, RED
from roweisposes_cli.report.plot import plot_clips
from roweisposes_cli.report.sticks import FRONT, Sticks

HAND = ("wrist", *anatomy.HAND)


def inked(clips, frame=0, **options):
    """The ends of the lines drawn for one frame, by colour."""
    canvas, ends = Canvas(), {}
    Sticks.of(clips).draw(canvas, clips.frames[[frame]], np.zeros((1, 2)), (99, 99), **options)
    for (colour, _), lines in canvas._lines.items():
        ends.setdefault(colour, []).extend(p for p in np.concatenate(lines) if np.isfinite(p).all())
    return {colour: np.array(points) for colour, points in ends.items() if points}


def flat_hand(frames=60):
    """(frames, 21, 3): palm down with its fingers along -z, each of which curls on its own."""
    curls = np.random.default_rng(0).uniform(0, 0.6, (frames, 5, 1)) * np.arange(4)
    curls[0] = 0
    fan = np.radians([-50, -16, 0, 16, 34])[:, None]
    steps = [np.cos(curls) * np.sin(fan), -np.sin(curls), -np.cos(curls) * np.cos(fan)]
    fingers = np.cumsum(np.stack(steps, axis=-1) * np.array([[8], [4], [2.5], [2]]), axis=2)
    return 1 + np.concatenate([np.zeros((frames, 1, 3)), fingers.reshape(frames, 20, 3)], axis=1)


def pair(clips, degrees):
    """The first clip twice, a metre and a half apart along a line that is turned so."""
    one = clips[0].frames
    apart = Rotation.from_euler("y", degrees, degrees=True).apply([1.5, 0, 0])
    return Clips.from_arrays([np.stack([one, one + apart], axis=1)], clips.joints)


@pytest.mark.parametrize("degrees", [0, 70, 180])
def test_whoever_faces_us_has_their_right_on_our_left(few_clips, degrees):
    turn = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
    ends = inked(replace(few_clips[0], frames=few_clips[0].frames @ turn), view=FRONT)
    assert ends[RED][:, 0].mean() + 10 < ends[BLUE][:, 0].mean()


@pytest.mark.parametrize("degrees", [0, 90, 200])
def test_two_people_have_their_own_colours_and_do_not_hide_each_other(few_clips, degrees):
    ends = inked(pair(few_clips, degrees))
    assert set(ends) == {BLUE, AMBER}
    assert ends[BLUE][:, 0].max() < ends[AMBER][:, 0].min()


def test_someone_who_is_absent_is_not_drawn(few_clips):
    two = pair(few_clips, 0)
    two.frames[0, : len(few_clips.joints)] = np.nan
    assert set(inked(two)) == {AMBER}
    assert set(inked(two, behind=two.frames[1])) > {AMBER}


@pytest.mark.parametrize("joints", [HAND, [f"p{number}" for number in range(21)]])
def test_a_flat_hand_is_seen_from_above_with_its_fingers_up(joints):
    hand = Clips.from_arrays([flat_hand()], joints)
    sticks = Sticks.of(hand)
    assert sticks.up @ (0, 0, -1) > 0.8 and sticks.right @ (1, 0, 0) > 0.8
    assert np.ptp(inked(hand)[INK], axis=0).min() > 60
    fingers = {(joint, joint + 1) for joint in range(1, 20) if joint % 4}
    assert fingers <= {tuple(sorted(bone)) for bone in (*sticks.drawn.bones, *sticks.inferred)}


def test_a_real_hands_fingers_are_found_from_its_movement(real_data):
    table = pd.read_parquet(real_data("harder/sfinge-3d.parquet")).filter(regex="_[xyz]$")
    joints = [column[:-2] for column in table.columns[::3]]
    hand = Clips.from_arrays([table.to_numpy().reshape(len(table), -1, 3)], joints)
    found = {tuple(sorted(bone)) for bone in Sticks.of(hand).inferred}
    finger = [joint.partition("_")[0] for joint in joints]
    assert {(n, n + 1) for n in range(19) if finger[n] == finger[n + 1]} <= found


def test_a_point_that_keeps_no_distance_stays_loose():
    ball = np.random.default_rng(1).normal(0, 30, (60, 1, 3))
    clips = Clips.from_arrays([np.concatenate([flat_hand(), ball], axis=1)], [*HAND, "ball"])
    assert Sticks.of(clips).inferred == ()


def test_words_appear_only_where_they_are_true(few_clips, tmp_path, drawn):
    def words(clips):
        plot_clips(clips, [], tmp_path / "clip.png")
        text = " ".join(drawn.popitem()[1])
        return {word for word in ("Left limbs", "upright", "side view", "person") if word in text}

    unnamed = replace(few_clips, joints=tuple(f"p{n}" for n in range(len(few_clips.joints))))
    assert words(few_clips) == {"Left limbs", "upright", "side view"}
    assert words(replace(few_clips, coordinates="2d")) == {"Left limbs", "upright"}
    assert words(pair(few_clips, 0)) == {"person", "upright"}
    assert words(unnamed) == words(Clips.from_arrays([flat_hand()], HAND)) == set()


@pytest.mark.parametrize("value", [np.nan, 0, 1])
@pytest.mark.parametrize("joints", [("a", "b"), anatomy.SHOULDERS])
def test_a_clip_in_which_nothing_was_tracked_says_so(joints, value, tmp_path, drawn):
    plot_clips(Clips.from_arrays([np.full((3, 2, 3), value)], joints), [], tmp_path / "clip.png")
    assert drawn.popitem()[1].count("not tracked") == 3
