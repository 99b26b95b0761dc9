from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.lettering import fitted, width_of
from roweisposes_cli.report.plot import plot_clips
from roweisposes_cli.report.sampling import sample_of


@pytest.mark.parametrize("degrees", [0, 45, 90])
def test_a_canvas_grows_to_hold_its_text(tmp_path, degrees):
    canvas = Canvas()
    canvas.text(0, 0, "Wide names, $5 or $6: " * 4, "right", bold=True, degrees=degrees)
    canvas.save(tmp_path / "text.png")
    inked = (imread(tmp_path / "text.png")[..., :3] < 1).any(axis=-1)
    assert inked.any()
    assert not (inked[[0, -1]].any() or inked[:, [0, -1]].any())


def test_long_names_that_differ_at_the_end_stay_apart():
    first, second = (fitted(f"{'very ' * 30}long {end}", 100, 8) for end in ("left", "right"))
    assert first != second
    assert width_of(first, 8) <= 100


def test_a_sample_covers_every_action_and_subject(few_clips):
    sample = sample_of(few_clips, 12)
    assert len(sample) == len(set(zip(sample.action, sample.subject, strict=True))) == 12


def test_a_plot_shows_clips_of_different_actions(few_clips, tmp_path, drawn):
    plot_clips(few_clips, [], tmp_path / "clip.png")
    (texts,) = drawn.values()
    assert len({text.partition("/")[0] for text in texts if "subject" in text}) == 3


@pytest.mark.parametrize(("ending", "start"), [("PNG", b"\x89"), ("pdf", b"%"), ("svg", b"<")])
def test_gaps_and_unknown_joints_are_plotted(few_clips, tmp_path, ending, start):
    clip = few_clips[0]
    clip.frames[0], clip.frames[:, 5] = np.nan, np.nan
    markers = replace(clip, joints=tuple(f"marker{n}" for n in range(len(clip.joints))))
    for clips in (clip, markers):
        plot_clips(clips, [clip.name[0]], tmp_path / f"clip.{ending}")
        assert (tmp_path / f"clip.{ending}").read_bytes().startswith(start)


def test_an_unknown_clip_or_ending_is_refused(few_clips, tmp_path):
    with pytest.raises(UserError, match="Did you mean bow/s"):
        plot_clips(few_clips, ["bow/s1"], tmp_path / "clip.png")
    with pytest.raises(UserError, match=r"must end in \.png"):
        plot_clips(few_clips, [], tmp_path / "clip.gif")
    assert not list(tmp_path.iterdir())
