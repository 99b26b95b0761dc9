"""Each ingredient of the default's description does what it is there for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roweisposes_cli import Clips, load_clips, poses
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.features.lift import Lift
from roweisposes_cli.features.links import Links
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus


@pytest.fixture(scope="module")
def bow(clips):
    return clips[0]


def described(frames, joints, config):
    return Corpus.of(Clips.from_arrays([frames], joints), config).description(config)


def test_still_ends_get_hardly_any_frames(bow, configure):
    padded = np.pad(bow.frames, ((200, 200), (0, 0), (0, 0)), mode="edge")
    frame = described(padded, bow.joints, configure()).frame
    assert frame.min() > 190 and frame.max() < 210 + len(bow.frames)


def test_a_pause_gets_fewer_frames_than_its_time(bow, configure):
    middle, count = len(bow.frames) // 2, len(bow.frames)
    paused = np.insert(bow.frames, [middle] * count, bow.frames[middle], axis=0)
    frame = described(paused, bow.joints, configure()).frame
    assert 0.1 < np.mean((frame > middle) & (frame < middle + count)) < 0.3


def test_a_timid_performance_changes_as_much_as_a_sweeping_one(bow, configure):
    config, sizes = configure(features={"lift": 0}), []
    for share in (1, 0.3):
        frames = bow.frames[0] + share * (bow.frames - bow.frames[0])
        numbers = described(frames, bow.joints, config).values.reshape(20, -1, 4, 4)
        sizes.append(numbers[:, :-5, 1].std())
    assert sizes[1] == pytest.approx(sizes[0], rel=0.15)


@given(st.integers(0, 99))
def test_the_lift_equals_cosines_of_one_dense_product(seed):
    rng = np.random.default_rng(seed)
    lift = Lift.of_links(np.array([1, 0, 2]), rng.choice([-1, 1], (3, 4)), 10, 3, 1, rng)
    blocks, each, width = lift.frequencies.shape
    dense = np.zeros((blocks, each, blocks, width))
    dense[np.arange(blocks), :, np.arange(blocks)] = lift.frequencies
    frequencies = dense.reshape(blocks * each, -1)[lift.terms].sum(axis=0)
    numbers = rng.normal(size=(blocks * width, 5))
    own, mirrored = np.split(np.cos(frequencies @ numbers + lift.phases[:, None]), 2)
    expected = np.vstack([own + mirrored, 0.3 * (own - mirrored)[:3]])
    np.testing.assert_allclose(lift(numbers), expected, atol=1e-6)


@given(st.integers(2, 400), st.integers(1, 2), st.integers(0, 9))
def test_links_reach_every_point_and_grow_no_faster_than_the_points(count, people, seed):
    skeleton = Skeleton(
        tuple(f"{side}_{n}" for n in range(count // 2) for side in ("left", "right")), people
    )
    links = Links.choose(skeleton, np.random.default_rng(seed))
    assert {*links.starts, *links.ends} == set(range(len(skeleton.names)))
    assert len(links.twins) <= max(161, len(skeleton.names))
    assert links.twins[links.twins].tolist() == list(range(len(links.twins)))


def test_copies_make_one_clip_of_each_action_go_further(real_data, configure):
    clips, right = load_clips(real_data("msr-action3d"), format="msr-action3d"), []
    first = np.flatnonzero((clips.subject == "1") & (clips.trial == "1"))
    test = clips[clips.subject != "1"]
    for config in (configure(), configure(features={"examples": 0})):
        model = training.fit_all(Corpus.of(clips[first], config), config)
        right.append(np.mean(model.predict(test).predicted == test.action))
    assert right[0] > right[1] + 0.01


def test_realignment_moves_frames_to_the_phase_that_they_show(clips, configure):
    """Two postures in turn, of which the first lasts a quarter of each clip."""
    config = configure(poses={"phases": 2}, sequence={"realign": 2}, features={"kind": "positions"})
    steps = [clip.frames[[0] * 5 + [len(clip.frames) // 2] * 15] for clip in clips[::12]]
    features = Corpus.of(
        Clips.from_arrays(steps, clips.joints, action=["bow"] * 4), config
    ).features
    kind = Corpus(features).described(config)[0]
    evenly = kind._replace(sampling=kind.sampling._replace(by_motion=0, still_ends=None))
    description = evenly.describe(features)
    assert poses.label(description, np.arange(4), config).poses.tolist() == ([0] * 5 + [1] * 15) * 4
