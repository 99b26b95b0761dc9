import av
import numpy as np
import pytest
from matplotlib.font_manager import findfont

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.video import lettering
from roweisposes_cli.video.decoding import read_frames
from roweisposes_cli.video.landmarks import JOINTS, Landmarks, Pose
from roweisposes_cli.video.lettering import Lettering
from roweisposes_cli.video.overlay import Caption, write_overlay

TIMES = [0, 0.1, 0.2, 0.45, 0.6, 1.0]
GREEN = (40, 120, 60)


@pytest.fixture
def overlay(record, tmp_path):
    """Draws on a portrait video, in which a left wrist moves down and is gone in the last frame."""
    video = record([np.full((180, 320, 3), GREEN, np.uint8)] * 6, times=TIMES, rotation=90)
    poses = []
    for time in (0, 0.2, 0.6):
        image = np.full((33, 3), 150.0)
        image[JOINTS.index("left_wrist")] = (40, 150 + 200 * time, 0)
        poses.append(Pose(time, image, image, np.ones(33)))
    landmarks = Landmarks.of([*poses, Pose.nobody(1.0)], (180, 320))

    def write(captions=(), name="answer.mp4", **options):
        write_overlay(tmp_path / name, video, landmarks, captions, **options)
        return tmp_path / name

    return write


def drawn_on(picture):
    return np.abs(picture.astype(int) - GREEN).max(axis=-1) > 30


def test_it_is_an_upright_video_that_browsers_play(overlay):
    path = overlay()
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width) == ("h264", "yuv420p", 360)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    frames = list(read_frames(path))
    assert [frame.time for frame in frames] == pytest.approx(TIMES)
    assert np.median(frames[-1].picture(640), axis=(0, 1))[:3] == pytest.approx(GREEN, abs=5)


def test_the_skeleton_moves_with_every_frame(overlay, pictures_of):
    *shown, empty = map(drawn_on, pictures_of(overlay()))
    for time, drawn in zip(TIMES, shown, strict=False):
        assert np.flatnonzero(drawn[:, 80]).mean() == pytest.approx(2 * (150 + 200 * time), abs=3)
    assert not empty.any()


def test_a_caption_appears_at_its_start_and_greys_after_its_end(overlay, pictures_of):
    corners = [p[:100] for p in pictures_of(overlay([Caption("$wave_1$", 0.9, 0.15, 0.5, 2)]))]
    assert [drawn_on(corner).any() for corner in corners] == [False] * 2 + [True] * 4
    assert [(corner.min(axis=2) > 225).any() for corner in corners[2:]] == [
        True,
        True,
        False,
        False,
    ]


def test_the_timeline_has_a_bar_for_each_caption(overlay, pictures_of):
    captions = [Caption("a", None, 0.1, 0.3), Caption("b", None, 0.6, 0.9)]
    row = pictures_of(overlay(captions, timeline=True))[0][-2]
    assert (row[[72, 162, 270]].max(axis=1) > 150).tolist() == [True, False, True]
    assert np.abs(row[72].astype(int) - row[270]).max() > 100


@pytest.mark.parametrize(("name", "message"), [("video.mp4", "would replace"), ("a.gif", "end in")])
def test_a_bad_name_is_refused(overlay, name, message):
    with pytest.raises(UserError, match=message):
        overlay(name=name)


def test_a_name_without_a_font_is_shown_in_latin_letters(monkeypatch):
    monkeypatch.setattr(lettering, "findSystemFonts", list)
    assert Lettering(["跑步", "прыжок", "قفز"]).shown == {
        "跑步": "PaoBu",
        "прыжок": "прыжок",
        "قفز": "قفز",
    }


def test_an_installed_font_supplies_missing_letters(monkeypatch):
    monkeypatch.setattr(lettering, "findSystemFonts", lambda: [findfont("STIXGeneral")])
    letters = Lettering(["\N{CIRCLED LATIN CAPITAL LETTER A}"])
    [shown] = letters.shown.values()
    assert not shown.isascii()
    assert letters.mask(shown, 20, 100).width > 10  # A missing glyph would have raised a warning.
