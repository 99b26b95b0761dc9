"""Videos as a source, like any other format."""

import shutil
import sys

import numpy as np
import pytest

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers import load_clips, load_like, unseen
from roweisposes_cli.video import extraction
from roweisposes_cli.video.landmarks import JOINTS
from roweisposes_cli.video.overlay import write_overlay

PATTERN = "{action}/{subject}_{trial}.mp4"
TABLE = "frame,head_x,head_y,head_z,neck_x,neck_y,neck_z\n0,0,2,1,0,1,1\n1,1,2,1,1,1,1\n"


def test_a_pattern_takes_every_video_ending_but_no_converted_copy(folder):
    shutil.copy(folder / "wave/anna_1.mp4", folder / "wave/anna_1.mov")
    clips = load_clips(folder, pattern=PATTERN)
    assert clips.name.tolist() == ["bend/anna_1", "bend/ben_1", "wave/anna_1", "wave/ben_1"]
    assert clips.subject.tolist() == ["anna", "ben"] * 2
    assert clips.coordinates == "hip-centred"


def test_the_person_stands_upright_in_metres_with_their_confidence(folder):
    clips = load_clips(folder / "wave/anna_1.mp4")
    nose, ankle = (clips.joints.index(joint) for joint in ("nose", "left_ankle"))
    assert 1.1 < np.median(clips.frames[:, nose, 1] - clips.frames[:, ankle, 1]) < 1.9
    assert np.median(clips.confidence[:, nose]) > 0.9


def test_a_manifest_among_the_videos_cuts_them_and_is_no_recording(folder):
    rows = "file,subject,action,start,end\nwave/anna_1,a,up,0,0.4\nwave/anna_1,a,down,0.4,0.8\n"
    (folder / "labels.csv").write_text(rows)
    (folder / "notes.txt").write_text("Filmed in the garden.\n")
    clips = load_clips(folder, manifest=folder / "labels.csv")
    assert clips.action.tolist() == ["up", "down"]
    assert clips.durations == pytest.approx([0.4, 0.4], abs=0.09)
    assert len(load_clips(folder)) == 4


@pytest.mark.parametrize("ending", [".csv", ".txt"])
def test_tables_beside_their_videos_are_read_unless_videos_are_asked_for(folder, caplog, ending):
    for video in list(folder.rglob("*.*")):
        video.with_suffix(ending).write_text(TABLE)
    assert load_clips(folder).joints == ("head", "neck")
    assert load_clips(folder, pattern="{action}/{subject}_{trial}").joints == ("head", "neck")
    assert "Left out" not in caplog.text
    assert load_clips(folder, pattern=PATTERN).joints == JOINTS
    assert load_clips(folder, format="video").joints == JOINTS
    assert load_like(folder, {"format": "video"}).joints == JOINTS


def test_one_table_outranks_many_videos_which_are_named(folder, caplog):
    (folder / "all.csv").write_text(TABLE)
    assert len(load_clips(folder)) == 1
    assert "Left out 4 files of another kind" in caplog.text


def test_bad_videos_are_listed_together_and_can_be_skipped(folder, record):
    (folder / "wave/cleo_1.mp4").write_bytes((folder / "wave/anna_1.mp4").read_bytes()[:2000])
    record([np.zeros((64, 64, 3), np.uint8)] * 3).rename(folder / "wave/dan_1.mp4")
    with pytest.raises(UserError, match=r"(?s)cleo_1.mp4: the video is dam.*dan_1.mp4: nobody"):
        load_clips(folder, pattern=PATTERN)
    assert len(load_clips(folder, pattern=PATTERN, skip_bad=True)) == 4


def test_videos_that_miss_the_pattern_are_not_analysed(folder, monkeypatch):
    analysed = []
    monkeypatch.setattr(extraction, "extract_all", lambda paths: analysed.extend(paths) or [])
    with pytest.raises(UserError, match="does not fit --pattern"):
        load_clips(folder, pattern="{action}-{subject}.mp4")
    assert not analysed


def test_an_overlay_among_the_videos_is_not_a_recording(folder):
    video = folder / "wave/anna_1.mp4"
    write_overlay(folder / "wave/cleo_1.mp4", video, extraction.extract(video))
    assert len(load_clips(folder, pattern=PATTERN)) == 4


def test_without_the_extra_a_video_gets_the_command_that_installs_it(folder, monkeypatch, command):
    for name in [name for name in sys.modules if name.startswith("roweisposes_cli.video.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "av", None)
    result = command("inspect", folder, "--skip-bad", status=1)
    assert result.output.count("\n") == 1
    assert 'pip install ".[video]"' in result.output


def test_world_landmarks_of_someone_who_lies_are_not_taken_for_image_fractions():
    joints = ["left_shoulder", "right_shoulder", "left_hip", "right_hip", "left_ankle"]
    lying = np.array([[[0.5, 0.1], [0.5, 0.2], [0, -0.05], [0, 0.05], [-0.8, -0.1]]])
    assert not unseen.outside_picture(lying, None, joints).any()
