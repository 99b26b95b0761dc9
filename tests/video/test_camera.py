import threading
import time

import av
import numpy as np
import pytest

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import camera
from roweisposes_cli.video.camera import watch


@pytest.fixture
def video(videos, pictures_of, record):
    return record(pictures_of(videos / "weizmann/wave2/p1_1.mp4")[:25])


def test_a_file_is_played_at_its_own_pace(video):
    start = time.monotonic()
    for pose in watch(video):
        assert time.monotonic() - start >= pose.time
        assert np.isfinite(pose.image).all()
    assert pose.time == pytest.approx(0.96)


def test_a_slow_caller_gets_the_newest_frame(video):
    poses = watch(video)
    first = next(poses)
    time.sleep(1.5)
    assert first.time < 0.9
    assert [pose.time for pose in poses] == pytest.approx([0.96])


def test_closing_stops_the_reading(video):
    threads = threading.active_count()
    poses = watch(video)
    next(poses)
    poses.close()
    assert threading.active_count() == threads


def test_a_cameras_frames_are_followed(video, monkeypatch):
    monkeypatch.setattr(camera, "_open_camera", lambda number: av.open(video))
    *_, last = watch(0)
    assert last.time == pytest.approx(0.96)
    assert last.confidence.max() > 0.9


def test_an_absent_camera_is_named(videos, tmp_path, monkeypatch):
    monkeypatch.setattr(camera, "_open_camera", lambda number: av.open(tmp_path / "absent"))
    with pytest.raises(UserError, match="Camera 3 could not be read: No such file"):
        next(watch(3))
