"""The commands on videos: tables of landmarks, overlays and the camera."""

import json

import numpy as np
import pytest

from roweisposes_cli import Roweisposes
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers import load_clips
from roweisposes_cli.readers.landmark_table import write_table
from roweisposes_cli.video.extraction import extract_all
from roweisposes_cli.video.landmarks import JOINTS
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


def test_a_recorded_camera_gives_the_same_events_again(folder, command, captions, tmp_path):
    live, video, table = tmp_path / "live", folder / "bend/anna_1.mp4", tmp_path / "a/anna.csv"
    command("run", folder, "--pattern", PATTERN, "-c", "live", "-o", live, "--no-report", "-j1")
    watched = command("stream", live, "--camera", video, "--record", table).stdout
    assert watched == command("stream", live, stdin=table.read_text()).stdout
    assert load_clips(table).coordinates == "hip-centred"
    assert "--force" in command("stream", "--camera", video, "--record", table, status=1).output

    spotted = command("spot", live, video, "--overlay", tmp_path / "a.mp4", "--json").stdout
    [event] = json.loads(spotted)
    assert captions == [("bend", event["confidence"], event["start"], event["end"], 1)]


def test_recording_needs_no_model_and_a_failing_camera_replaces_nothing(folder, command, tmp_path):
    table = tmp_path / "anna.csv"
    command("stream", "--camera", folder / "wave/anna_1.mp4", "--record", table)
    command("stream", "--camera", tmp_path / "absent.mp4", "--record", table, "--force", status=1)
    assert load_clips(table).durations[0] > 1.5


@pytest.mark.parametrize(
    "words",
    [
        "",
        "model.npz --record a.csv",
        "--camera a.mp4",
        "model.npz --camera a.mp4 --fps 10",
        "--camera a.mp4 --record a.csv --partial",
    ],
)
def test_camera_options_that_would_do_nothing_are_refused(command, words):
    assert "Usage" in command("stream", *words.split(), status=2).output


@pytest.mark.parametrize("coordinates", ["image", "2d"])
def test_a_model_of_pixels_gets_and_records_pixels(folder, command, tmp_path, coordinates):
    paths = sorted(folder.glob("*/*"))
    found, depth = extract_all(paths), coordinates == "image"
    pixels = [each.image * (1, -1, -depth) for each in found]
    clips = Clips.from_arrays(pixels, JOINTS, fps=12.5, coordinates=coordinates)
    Roweisposes("live").fit(clips, [path.parent.name for path in paths]).save(tmp_path / "m.npz")
    command("stream", tmp_path / "m.npz", "--camera", paths[0], "--record", folder / "a.csv")
    assert load_clips(folder / "a.csv").coordinates == coordinates
