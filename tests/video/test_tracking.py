"""Scenes of two people, cut out of Weizmann's videos and put before one wall."""

import numpy as np
import pytest
from PIL import Image

from roweisposes_cli.video.blazepose import BlazePose, Weights
from roweisposes_cli.video.decoding import read_frames
from roweisposes_cli.video.extraction import extract
from roweisposes_cli.video.tracking import Tracker

WIDTH, HEIGHT, MIDDLE, RATE = 560, 300, 280, 12.5


@pytest.fixture(scope="module")
def cast(videos, pictures_of):
    def cut_out(picture):
        unlike_the_wall = np.abs(picture - np.median(picture, axis=(0, 1))).max(axis=2)
        opacity = (255 * (unlike_the_wall - 18) / 14).clip(0, 255).astype(np.uint8)
        return Image.fromarray(np.dstack([picture, opacity]))

    return lambda name: list(map(cut_out, pictures_of(videos / f"weizmann/{name}_1.mp4")[::2]))


@pytest.fixture
def scene(cast, record):
    """Gives a video from the x of the main person and of a larger one in front, or None."""

    def film(main, other, names=("wave2/p1", "wave1/p8")):
        pictures, people = [], list(map(cast, names))
        for number, places in enumerate(zip(main, other, strict=True)):
            picture = Image.new("RGB", (WIDTH, HEIGHT), (150, 135, 130))
            for frames, x, size in zip(people, places, (256, 290), strict=True):
                if x is not None:
                    person = frames[number % len(frames)].resize((size, size))
                    picture.paste(person, (round(x - size / 2), HEIGHT - size), person)
            pictures.append(np.asarray(picture))
        return record(pictures, times=np.arange(len(pictures)) / RATE)

    return film


def hips(image):
    return image[..., 23:25, 0].mean(axis=-1)


@pytest.mark.parametrize("names", [("wave2/p8", "wave1/p1"), ("wave2/p5", "wave1/p9")])
def test_someone_who_crosses_in_front_is_not_followed(scene, names):
    crossing = [None] * 5 + [*np.linspace(20, 520, 30)]
    x = hips(extract(scene([MIDDLE] * 35, crossing, names)).image)
    assert np.nanmax(np.abs(x - MIDDLE)) < 80
    assert (np.abs(x[-7:] - MIDDLE) < 25).all()


def test_someone_who_was_there_first_is_not_the_main_person(scene):
    x = hips(extract(scene([None] * 6 + [400] * 44, [130] * 16 + [None] * 34)).image)
    assert np.isnan(x[:6]).all()
    assert (np.abs(x[8:] - 400) < 25).all()


def test_a_false_first_detection_does_not_become_the_main_person(videos):
    # The detector's first find in this video is the wall above the person's head.
    landmarks = extract(videos / "weizmann/jack/p4_1.mp4")
    assert landmarks.found[25:].mean() > 0.9
    assert np.nanmedian(landmarks.image[25:, 23:25, 1]) > 140


def test_a_bystander_takes_over_only_after_the_patience(scene):
    path = scene([400] * 15 + [None] * 20, [None] * 2 + [130] * 33)
    tracker = Tracker(BlazePose(Weights.load()), patience=1)
    x = np.array([hips(tracker.pose(frame).image) for frame in read_frames(path)])
    assert (np.abs(x[:15] - 400) < 25).all()
    assert np.isnan(x[15:26]).all()
    assert (np.abs(x[28:] - 130) < 40).all()
