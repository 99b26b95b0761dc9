import socket
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import decoding
from roweisposes_cli.video.crop import Crop
from roweisposes_cli.video.decoding import read_frames, thinned

# 64 wide and 96 high, with a colour of its own in each quarter.
QUARTERS = np.array([[[220, 30, 30], [30, 220, 30]], [[30, 30, 220], [200, 200, 200]]], np.uint8)
UPRIGHT = QUARTERS.repeat(48, axis=0).repeat(32, axis=1)
NOISE = list(np.random.default_rng(0).integers(0, 256, (50, 48, 64, 3), np.uint8))


def assert_upright(path):
    frame, *_ = read_frames(path)
    assert frame.view.size == (64, 96)
    assert np.abs(frame.picture(96)[24::48, 16::32, :3] - QUARTERS.astype(int)).max() < 25


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotation_flag_is_obeyed(record, turns, mirror):
    # A player turns the stored picture counterclockwise, and then mirrors it.
    stored = np.rot90(UPRIGHT[:, ::-1] if mirror else UPRIGHT, -turns)
    assert_upright(record([stored] * 2, rotation=90 * turns, mirror=mirror))


def test_an_iphones_hdr_portrait_is_read(record):
    hlg = {"pix_fmt": "yuv420p10le", "color_trc": 18, "color_primaries": 9, "colorspace": 9}
    assert_upright(record([np.rot90(UPRIGHT)] * 5, "a.MOV", codec="libx265", rotation=-90, **hlg))


def test_pixels_are_made_square_before_they_are_turned(record):
    stored = np.rot90(UPRIGHT, -1)[:, ::2]
    assert_upright(record([stored] * 2, rotation=90, sample_aspect_ratio=Fraction(2)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "12:30 é.mov"])
def test_times_are_the_containers_counted_from_the_first_frame(record, name):
    times = np.array([0, 0.03, 0.07, 0.2, 0.21, 1.5, 1.54])
    path = record(NOISE[:7], name, times + 2)
    assert [frame.time for frame in read_frames(path)] == pytest.approx(times)


@pytest.mark.parametrize(("rate", "kept"), [(10, 10), (15, 15), (30, 15), (60, 15), (24, 12)])
def test_about_fifteen_frames_a_second_are_kept(record, rate, kept):
    path = record([UPRIGHT] * rate, times=np.arange(rate) / rate)
    assert len(list(thinned(read_frames(path)))) == kept


@pytest.mark.parametrize("flags", ["faststart", "-faststart"])
@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_a_video_that_is_cut_off_is_damaged(record, flags, share):
    path = record(NOISE, container={"movflags": flags})
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UserError, match=r"video\.mp4: .*(is damaged|holds no video)"):
        list(read_frames(path))


def test_a_video_that_is_cut_off_between_two_frames_is_damaged(record):
    path = record(NOISE, container={"movflags": "faststart"})
    with decoding.av.open(path) as container:
        middle = [packet.pos for packet in container.demux()][25]
    path.write_bytes(path.read_bytes()[:middle])
    with pytest.raises(UserError, match=r"ends after 1\.0 of its 2\.0 s"):
        list(read_frames(path))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_hole_in_a_video_is_damage(record, threads):
    path = record(NOISE)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 500] = bytes(500)
    path.write_bytes(content)
    with pytest.raises(UserError, match="is damaged"):
        list(read_frames(path, threads))


def test_sound_is_not_a_video(tmp_path):
    with decoding.av.open(tmp_path / "a.mp4", "w") as output:
        stream = output.add_stream("aac", 8000)
        sound = decoding.av.AudioFrame.from_ndarray(np.zeros((1, 8000), "f"), "flt", "mono")
        sound.rate = 8000
        output.mux([*stream.encode(sound), *stream.encode()])
    with pytest.raises(UserError, match="sound only"):
        list(read_frames(tmp_path / "a.mp4"))


def test_a_huge_picture_is_refused(record, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_PIXELS", 1000)
    with pytest.raises(UserError, match="64 x 96 pixels"):
        decoding.duration(record([UPRIGHT]))


def test_playlists_and_addresses_lead_nowhere(tmp_path, record):
    record(NOISE, "other.mp4")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        files = {
            "a.m3u8": playlist,
            "a.mp4": playlist,
            "b.mp4": "ffconcat version 1.0\nfile other.mp4\n",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(UserError, match="cannot be decoded"):
                list(read_frames(tmp_path / name))
        with pytest.raises(UserError, match="Only videos on this computer"):
            list(read_frames(Path(url)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_without_the_extra_the_install_command_is_named():
    code = "import sys; sys.modules['av'] = None; import roweisposes_cli.video.extraction"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "UserError" in error.splitlines()[-1]
    assert error.endswith('pip install ".[video]"\n')


@given(st.complex_numbers(max_magnitude=80), st.complex_numbers(max_magnitude=200))
def test_a_crop_is_scipys_bilinear_interpolation(centre, across):
    picture = np.dstack([NOISE[0], NOISE[1][..., 0]])
    down, right = np.mgrid[:16, :16] / 16 - 0.5
    x = centre.real + right * across.real - down * across.imag
    y = centre.imag + right * across.imag + down * across.real
    channels = picture.astype(float).transpose(2, 0, 1)
    expected = np.dstack([map_coordinates(c, [y, x], order=1, mode="nearest") for c in channels])
    assert np.abs(Crop(centre, across).cut(picture, 16) - expected).max() < 6
