"""The commands on videos: tables of landmarks, overlays and the camera."""

import json

import numpy as np
import pytest

from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.readers import load_clips
from roweisposes_cli.readers.landmark_table import write_table
from roweisposes_cli.workflows import overlays

PATTERN = "{action}/{subject}_{trial}.mp4"
SPANS = "file,subject,action,start,end\nanna_1,a,up,0.16,0.4\nanna_1,a,{},0.4,0.8\n"


@pytest.fixture
def model(folder, command):
    command("run", folder, "--pattern", PATTERN, "-o", folder.parent / "out", "--no-report", "-j1")
    return folder.parent / "out/model.npz"


@pytest.fixture
def captions(monkeypatch):
    """Those that the overlays of a test are given."""
    given, write = [], overlays.write_overlay

    def noting(target, video, landmarks, captions, **options):
        given.extend(captions)
        write(target, video, landmarks, captions, **options)

    monkeypatch.setattr(overlays, "write_overlay", noting)
    return given


def test_an_ingested_table_reads_back_to_the_same_clips(folder, command, tmp_path):
    (folder / "bend").rename(folder / "=bend, slowly")
    command("ingest", folder, "--pattern", PATTERN, "-o", tmp_path / "all.csv")
    videos, table = load_clips(folder, pattern=PATTERN), load_clips(tmp_path / "all.csv")
    assert table.fingerprint == videos.fingerprint
    np.testing.assert_array_equal(table.confidence, videos.confidence)
    assert '"\'=bend, slowly"' in (tmp_path / "all.csv").read_text()


def test_a_model_of_videos_answers_alike_for_their_table(folder, model, command, tmp_path):
    command("ingest", folder, "-o", tmp_path / "all.csv")
    sources = (folder, tmp_path / "all.csv")
    of_videos, of_table = (command("predict", model, each, "--json").stdout for each in sources)
    assert of_videos == of_table
    assert [row["predicted"] for row in json.loads(of_table)] == ["bend", "bend", "wave", "wave"]


def test_spans_go_into_the_table_unless_it_would_merge_them(folder, command, tmp_path):
    manifest, table = tmp_path / "spans.csv", tmp_path / "all.csv"
    words = ["ingest", folder / "wave/anna_1.mp4", "--manifest", manifest, "--untrimmed", "-o"]
    manifest.write_text(SPANS.format("up"))
    assert "without a pause" in command(*words, table, status=1).output
    manifest.write_text(SPANS.format("down"))
    command(*words, table)
    spans = load_clips(table, untrimmed=True).spans
    assert spans.action.tolist() == ["up", "down"]
    assert spans.start == pytest.approx([0.16, 0.4])


def test_a_table_never_replaces_a_file_unasked(folder, command, tmp_path):
    command("ingest", folder, "-o", tmp_path / "all.csv")
    assert "--force" in command("ingest", folder, "-o", tmp_path / "all.csv", status=1).output


def test_other_clips_are_not_written_as_landmarks(clips, command, tmp_path):
    clips.save(tmp_path / "clips.npz")
    result = command("ingest", tmp_path / "clips.npz", "-o", tmp_path / "all.csv", status=1)
    assert "Name a .npz file" in result.output


def test_predict_draws_its_answer_and_replaces_only_overlays(folder, model, command, captions):
    video, target = folder / "wave/anna_1.mp4", folder / "answer.mp4"
    target.write_bytes(video.read_bytes())
    assert "not ours" in command("predict", model, video, "--overlay", target, status=1).output
    assert "an input" in command("predict", model, video, "--overlay", video, status=1).output
    command("predict", model, video, "--overlay", target, "--force")
    assert kind_of(target) == "overlay"
    [answer] = json.loads(command("predict", model, video, "--overlay", target, "--json").stdout)
    assert {caption[:2] for caption in captions} == {("wave", answer["confidence"])}


def test_inspect_draws_a_manifests_cuts_at_their_times(folder, command, captions, tmp_path):
    (tmp_path / "cuts.csv").write_text(SPANS.format("down"))
    reading = [folder / "wave/anna_1.mp4", "--manifest", tmp_path / "cuts.csv"]
    command("inspect", *reading, "--overlay", tmp_path / "cuts.mp4")
    assert [caption.action for caption in captions] == ["up", "down"]
    np.testing.assert_allclose([caption[2:4] for caption in captions], [[0.16, 0.4], [0.4, 0.8]])


def test_an_overlay_needs_one_video(folder, command, tmp_path):
    result = command("inspect", folder, "--overlay", tmp_path / "a.mp4", status=1)
    assert "name one video file" in result.output


def test_a_table_whose_hips_are_out_of_view_keeps_its_kind(folder, tmp_path):
    clips = load_clips(folder / "wave/anna_1.mp4")
    below = slice(clips.joints.index("left_hip"), None)
    clips.frames[:, below], clips.confidence[:, below] = np.nan, 0.01
    write_table(clips, tmp_path / "desk.csv")
    again = load_clips(tmp_path / "desk.csv")
    assert again.coordinates == "hip-centred"
    np.testing.assert_array_equal(again.frames, clips.frames)
