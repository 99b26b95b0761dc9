import shutil

import numpy as np
import pytest

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import decoding, extraction
from roweisposes_cli.video.decoding import read_frames
from roweisposes_cli.video.extraction import extract, extract_all
from roweisposes_cli.video.tracking import Tracker

WALL = np.full((64, 64, 3), 128, np.uint8)


@pytest.fixture(scope="module")
def waving(videos, pictures_of):
    return pictures_of(videos / "weizmann/wave2/p1_1.mp4")[:12]


@pytest.fixture
def analysed(monkeypatch):
    """The time of each frame that reaches the networks."""
    times, pose = [], Tracker.pose
    monkeypatch.setattr(Tracker, "pose", lambda self, f: times.append(f.time) or pose(self, f))
    return times


@pytest.mark.parametrize(("name", "pixels"), [("weizmann/wave2/p1_1", 0.8), ("home/s4_fall_02", 4)])
def test_landmarks_are_mediapipes(videos, name, pixels, capfd):
    path = videos / f"{name}.mp4"
    ours = extract(path)
    analysed = np.isin([frame.time for frame in read_frames(path)], ours.times)
    with np.load(videos / "mediapipe-0.10.21.npz") as oracle:
        image, world = (oracle[f"{name}/{k}"][analysed].astype(float) for k in ("image", "world"))
    width, height = ours.size
    errors = np.abs(ours.image - image[..., :3] * (width, height, width))[image[..., 3] > 0.5]
    assert (np.median(errors, axis=0) < (pixels, pixels, 8 * pixels)).all()
    assert (np.median(np.abs(ours.world - world), axis=(0, 1)) < 0.03).all()
    assert np.abs(ours.confidence - image[..., 3]).mean() < 0.05
    assert not capfd.readouterr().err.count("XNNPACK")


def test_a_large_portrait_video_gives_landmarks_in_its_own_pixels(record, waving):
    small = extract(record(waving))
    tall = [np.rot90(picture[:, 20:-20].repeat(6, 0).repeat(6, 1)) for picture in waving[:3]]
    large = extract(record(tall, "tall.mov", rotation=-90))
    assert large.size == (6 * 216, 6 * 256)
    assert np.median(np.abs(large.image[..., :2] / 6 + (20, 0) - small.image[:2, :, :2])) < 4


def test_frames_without_the_person_are_empty(record, waving):
    landmarks = extract(record([*waving[:4], *[0 * waving[0]] * 4, *waving[4:8]]))
    assert landmarks.found.tolist() == [True, True, False, False, True, True]
    assert np.isnan(landmarks.world[2:4]).all()
    assert not landmarks.confidence[2:4].any()


def test_each_bad_video_has_its_own_error(record, waving, tmp_path):
    (tmp_path / "text.mp4").write_text("no video")
    paths = [record([WALL] * 3, "wall.mp4"), record(waving), tmp_path / "text.mp4"]
    nobody, good, damaged = extract_all(paths, jobs=2)
    assert f"{paths[0]}: nobody was found" in str(nobody)
    assert good.found.all()
    assert f"{paths[2]}: the video is damaged" in str(damaged)
    with pytest.raises(UserError, match="nobody"):
        extract(paths[0])


def test_the_cache_goes_by_content_and_settings(record, waving, analysed, tmp_path, monkeypatch):
    path = record(waving[:4])
    first = extract(path)
    np.testing.assert_equal(extract(shutil.copy(path, tmp_path / "copy.mp4")), first)
    assert len(analysed) == 2
    assert len(extract(record(waving[:6])).times) == 3
    monkeypatch.setattr(decoding, "LONGEST_SIDE", 1000)
    extract(path)
    assert len(analysed) == 2 + 3 + 3


def test_a_damaged_cache_entry_is_made_again(record, waving, cache):
    path = record(waving[:4])
    first = extract(path)
    [entry] = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:300])
    np.testing.assert_equal(extract(path), first)
    assert entry.stat().st_size > 300


def test_a_cache_that_cannot_be_written_costs_only_a_warning(record, waving, cache, caplog):
    cache.parent.write_text("a file in the folder's place")
    assert extract(record(waving[:2])).found.all()
    assert "ROWEISPOSES_CACHE" in caplog.text


def test_an_interruption_keeps_the_finished_videos(record, waving, analysed, monkeypatch):
    paths = [record(waving[:8], "long.mp4"), record(waving[:4], "short.mp4")]

    def interrupted(path, threads):
        if path == paths[1]:
            raise KeyboardInterrupt
        return read_frames(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(extraction, "read_frames", interrupted)
        extract_all(paths, jobs=1)
    analysed.clear()
    extract_all(paths)
    assert len(analysed) == 2
