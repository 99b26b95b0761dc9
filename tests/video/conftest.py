import shutil
from fractions import Fraction

import av
import numpy as np
import pytest

from roweisposes_cli.video.decoding import read_frames
from roweisposes_cli.video.extraction import extract_all


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test starts with an empty cache."""
    monkeypatch.setenv("ROWEISPOSES_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "landmarks"


@pytest.fixture(scope="session")
def videos(real_data):
    real_data("blazepose")
    return real_data("videos")


@pytest.fixture(scope="session")
def pictures_of():
    """Gives the RGB pictures of a video, at its own size."""
    return lambda path: [f.picture(max(f.view.size))[..., :3] for f in read_frames(path)]


@pytest.fixture
def record(tmp_path):
    """Gives a function that encodes RGB pictures, 25 a second unless their times are given."""

    def write(pictures, name="video.mp4", times=None, codec="libx264", **more):
        times = np.arange(len(pictures)) / 25 if times is None else times
        height, width, _ = pictures[0].shape
        options = {"preset": "ultrafast", "crf": "16", "x265-params": "log-level=none"}
        with av.open(tmp_path / name, "w", container_options=more.pop("container", {})) as output:
            stream = output.add_stream(codec, 25, options, width=width, height=height)
            stream.set_display_rotation(more.pop("rotation", 0), more.pop("mirror", False))
            for key, value in {"time_base": Fraction(1, 1000), **more}.items():
                setattr(stream.codec_context, key, value)
            for picture, time in zip(pictures, times, strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
                frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
                output.mux(stream.encode(frame))
            output.mux(stream.encode())
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def analysed(videos, tmp_path_factory):
    """A folder of four short videos, two of them MOV files, and a cache of their landmarks."""
    root = tmp_path_factory.mktemp("analysed")
    for action, theirs in {"bend": "bend", "wave": "wave2"}.items():
        (root / "videos" / action).mkdir(parents=True)
        sources = sorted((videos / "weizmann" / theirs).iterdir())
        for source, name in zip(sources, ["anna_1.mp4", "ben_1.MOV"], strict=False):
            shutil.copy(source, root / "videos" / action / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROWEISPOSES_CACHE", str(root / "cache"))
        extract_all(list(root.glob("videos/*/*")))
    return root


@pytest.fixture
def folder(analysed, tmp_path):
    """A copy of those videos, with their landmarks in this test's cache."""
    shutil.copytree(analysed, tmp_path, dirs_exist_ok=True)
    return tmp_path / "videos"
