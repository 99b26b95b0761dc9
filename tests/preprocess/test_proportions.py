from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli import Roweisposes
from roweisposes_cli.preprocess.proportions import narrowed, usual_width
from roweisposes_cli.recognition.recognizer import Recognizer

LANDSCAPE, PORTRAIT = 9 / 16, 16 / 9


def fractions(clips, stretch):
    """As a picture, with x stretched by one factor or by one for each clip."""
    frames = clips.frames * np.float32([0.3, 0.3, 0])
    frames[..., 0] *= np.repeat(np.broadcast_to(stretch, len(clips)), clips.lengths)[:, None]
    return replace(clips, frames=frames, coordinates="2d")


def test_a_saved_landscape_model_sees_portrait_clips_as_its_own(clips, tmp_path):
    landscape, portrait = fractions(clips, LANDSCAPE), fractions(clips, PORTRAIT)
    Roweisposes().fit(landscape, clips.action).save(tmp_path / "model.npz")
    model = Recognizer.load(tmp_path / "model.npz")
    np.testing.assert_allclose(
        model.prepare(portrait).frames, model.prepare(landscape).frames, atol=1e-4
    )


def test_a_model_of_both_shapes_leaves_both_alone(clips):
    mixed = fractions(clips, np.where(np.arange(len(clips)) % 3, LANDSCAPE, PORTRAIT))
    assert narrowed(mixed, usual_width(mixed)) is mixed


@pytest.mark.parametrize("stretch", [LANDSCAPE, 1])
def test_people_who_face_the_camera_among_narrow_ones_keep_their_width(clips, stretch):
    side_on = np.arange(len(clips)) % 3 > 0
    pictures = fractions(clips, np.where(side_on, 0.2, 1) * stretch)
    assert narrowed(pictures, usual_width(pictures)) is pictures


def test_pixels_and_people_who_lie_are_left_alone(clips):
    usual, true = usual_width(fractions(clips, LANDSCAPE)), fractions(clips, 1)
    pixels = replace(true, frames=500 * fractions(clips, PORTRAIT).frames)
    waving = true[clips.action == "wave"]
    lying = replace(waving, frames=waving.frames[..., [1, 0, 2]])
    assert narrowed(pixels, usual) is pixels
    assert narrowed(lying, usual) is lying
