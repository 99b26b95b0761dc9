"""The default on anything but one whole body: hands, markers, hidden joints and two people."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roweisposes_cli import Clips, Roweisposes, UserError, load_clips
from roweisposes_cli.data import anatomy, synthetic
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus

QUICK = {"features.lift": 256, "confidence.folds": 0}


def accuracy(clips, config):
    return cross_validate(Corpus.of(clips, config), config).metrics["accuracy"]


def only(clips, names, called=None):
    frames = clips.skeleton.select(clips.frames, names)
    return replace(clips, frames=frames, joints=tuple(called or names))


def meaningless(count):
    return tuple(f"marker {number}" for number in range(count))


@pytest.mark.parametrize("flat", [False, True], ids=["3D", "2D"])
@pytest.mark.parametrize("named", [True, False], ids=["known names", "unknown names"])
@pytest.mark.parametrize(
    "names",
    [
        anatomy.JOINTS,
        [f"{side}_{part}" for side in anatomy.SIDES for part in ("shoulder", "elbow", "wrist")],
        ["right_shoulder", "right_elbow", "right_wrist"],
        ["head", "right_wrist"],
    ],
    ids=["a body", "both arms", "one arm", "two points"],
)
def test_any_set_of_points_works_with_no_options(clips, configure, names, named, flat):
    upper = clips[np.isin(clips.action, ["bow", "punch", "wave"])]
    some = only(upper, names, None if named else meaningless(len(names)))
    if flat:
        some = replace(some, frames=some.frames * np.float32([1, 1, 0]), coordinates="2d")
    assert accuracy(some, configure(**QUICK)) > 0.9


def test_a_left_and_a_right_foot_tap_are_told_apart(configure):
    taps = {side: (synthetic.reach({f"{side}_ankle.x": 40}), 1) for side in anatomy.SIDES}
    assert accuracy(synthetic.generate(taps, subjects=4, noise=0.003), configure()) == 1


@pytest.mark.parametrize(
    ("names", "asked"),
    [
        (anatomy.JOINTS, ["all"]),
        ((*anatomy.MAIN_JOINTS, "racket"), []),
        ((*anatomy.MAIN_JOINTS, *(f"left_{joint}" for joint in anatomy.HAND)), ["body", "fingers"]),
        (("wrist", *anatomy.HAND), []),
        (meaningless(70), []),
    ],
    ids=["a body", "a racket", "fingers", "a hand", "many markers"],
)
def test_every_kept_joint_reaches_the_description(configure, names, asked):
    rng, count = np.random.default_rng(0), len(names)
    frames = rng.normal(size=(count, 3)) + rng.normal(0, 0.1, (12, count, 3)).cumsum(axis=0)
    config = configure(preprocess={"joints": asked})
    corpus = Corpus.of(Clips.from_arrays([frames], names), config)
    kind, features = corpus.described(config)[0], corpus.features
    assert set(features.joints) >= set(names)
    # Axes and sampling depend on every joint too, so they are left out of the test.
    kind = kind._replace(sampling=kind.sampling._replace(by_motion=0, still_ends=None))
    features = replace(features, coordinates="2d")
    nudges = np.eye(len(features.joints), dtype=np.float32)[:, :, None]
    before = kind.describe(features).values
    for nudge in nudges:
        after = kind.describe(replace(features, frames=features.frames + nudge)).values
        assert np.abs(after - before).max() > 0.05


def test_fingers_are_used_only_when_asked_for(configure):
    names = (*anatomy.MAIN_JOINTS, *(f"left_{joint}" for joint in anatomy.HAND))
    clip = Clips.from_arrays([np.random.default_rng(0).normal(size=(5, len(names), 3))], names)
    assert set(Corpus.of(clip, configure()).features.joints) == set(anatomy.MAIN_JOINTS)
    with pytest.raises(UserError, match="fingers, but the clips have none"):
        Corpus.of(only(clip, anatomy.MAIN_JOINTS), configure(preprocess={"joints": ["fingers"]}))


@pytest.mark.parametrize("centre", ["head", "left_wrist", "hip_center"])
def test_data_centred_on_any_joint_is_accepted(clips, configure, centre):
    frames = clips.frames - clips.skeleton.select(clips.frames, [centre])
    assert accuracy(replace(clips, frames=frames), configure(**QUICK)) > 0.95


@pytest.mark.parametrize("part", ["left_shoulder", "shoulder", "hip", "hip knee ankle foot"])
def test_a_clip_that_never_shows_some_joints_trains_and_is_named(clips, part):
    hidden = [any(word in joint for word in part.split()) for joint in clips.joints]
    frames, rows = clips.frames.copy(), np.repeat(clips.trial == "2", clips.lengths)
    rows &= np.repeat(np.isin(clips.subject, ["s1", "s4"]), clips.lengths)
    frames[np.ix_(rows, hidden)] = np.nan
    gappy = replace(clips, frames=frames)
    train = gappy[clips.subject != "s4"]
    test = gappy[(clips.subject == "s4") & np.isin(clips.action, ["punch", "wave"])]
    model = Roweisposes(settings=QUICK).fit(train, train.action)
    assert model.predict(test).tolist() == test.action.tolist()


def pairs(clips, swapped=None):
    """Each clip's performer, with someone who stands by either near or far."""
    arrays, actions, swapped = [], [], iter(swapped or [False] * 99)
    for clip in clips[np.isin(clips.action, ["kick", "wave"])]:
        place, metres = ("near", 0.8) if clip.trial[0] == "1" else ("far", 2.5)
        other = clip.frames[[0] * len(clip.frames)] + (metres, 0, 0.1)
        arrays.append(np.stack([clip.frames, other][:: -1 if next(swapped) else 1], axis=1))
        actions.append(f"{clip.action[0]} {place}")
    return Clips.from_arrays(arrays, clips.joints, action=actions)


@pytest.fixture(scope="module")
def pair_model(clips):
    train = pairs(clips[clips.subject != "s4"])
    return Roweisposes().fit(train, train.action)


def test_what_lies_between_two_people_counts(clips, pair_model):
    test = pairs(clips[clips.subject == "s4"])
    assert pair_model.predict(test).tolist() == test.action.tolist()


@settings(max_examples=8)
@given(st.lists(st.booleans(), min_size=4, max_size=4))
def test_who_is_listed_first_changes_nothing(clips, pair_model, swapped):
    own = clips[clips.subject == "s4"]
    np.testing.assert_array_equal(
        *(pair_model.predict_proba(pairs(own, s)) for s in (None, swapped))
    )


def test_a_model_of_one_person_follows_the_one_who_moves(clips):
    train, own = clips[clips.subject != "s4"], clips[clips.subject == "s4"]
    model = Roweisposes(settings=QUICK).fit(train, train.action)
    assert model.predict(pairs(own, [True] * 4)).tolist() == ["kick", "kick", "wave", "wave"]


def with_passer_by(clips, share):
    """Someone who moves more than anyone crosses behind, during this share of each clip."""
    arrays = []
    for clip in clips:
        people = clip.skeleton.by_person(clip.frames)
        way = np.linspace((-3, 0, 2.5), (3, 0, 2.5), len(people))[:, None, None]
        passer_by = people[:1, :1] + way
        passer_by[round(share * len(people)) :] = np.nan
        arrays.append(np.concatenate([passer_by, people], axis=1))
    return Clips.from_arrays(arrays, clips.skeleton.joints, times=[clip.times for clip in clips])


def test_a_passer_by_takes_no_performers_place(clips, pair_model):
    alone, both = Roweisposes().fit(clips, clips.action), pairs(clips)
    for model, own, share in ((alone, clips, 0.7), (pair_model, both, 0.7), (pair_model, both, 1)):
        shares = model.predict_proba(with_passer_by(own, share))
        np.testing.assert_allclose(shares, model.predict_proba(own), atol=1e-4)


def test_actions_of_one_person_and_of_two_train_together(clips, configure):
    two = pairs(clips)
    arrays = [clip.frames.copy() for clip in two]
    alone = np.char.endswith(two.action, "far")
    for frames in (arrays[place] for place in np.flatnonzero(alone)):
        frames[:, len(clips.joints) :] = np.nan
    mixed = Clips.from_arrays(arrays, two.joints, action=two.action)
    assert accuracy(mixed, configure(**QUICK)) == 1


@pytest.mark.parametrize(("name", "least"), [("sbu", 0.95), ("sfinge-3d", 0.99)])
def test_two_people_and_a_hand_on_their_own_folds(real_data, configure, name, least):
    clips, config = load_clips(real_data(f"harder/{name}.parquet")), configure()
    metrics = cross_validate(Corpus.of(clips, config), config).metrics
    assert "tested_in" in metrics["protocol"]
    assert metrics["accuracy"] >= least


def test_meaningless_names_cost_at_most_two_points(real_data, configure):
    clips = load_clips(real_data("utd-mhad"), format="utd-mhad")
    config, nameless = configure(confidence={"folds": 0}), meaningless(len(clips.joints))
    assert accuracy(replace(clips, joints=nameless), config) >= accuracy(clips, config) - 0.02
