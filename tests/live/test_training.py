"""What a live model can be trained on."""

from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli import Clips, Stream
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.anatomy import other_side
from roweisposes_cli.features.causal import Describer
from roweisposes_cli.live.stream import spot
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus


@pytest.fixture(scope="module")
def train(configure):
    config = configure("live", **{"features.lift": 256, "confidence.folds": 0})
    return lambda clips: training.fit_all(Corpus.of(clips, config), config)


@pytest.fixture(scope="module")
def arms():
    return synthetic.generate_untrimmed(("punch", "wave"), subjects=3, repeats=2)


def actions(events):
    return [event["action"] for event in events]


def joined(clips, pause=0):
    """One subject's clips as a recording, with each where the first is."""
    parts = [np.pad(clip.frames, ((0, pause), (0, 0), (0, 0)), mode="edge") for clip in clips]
    return np.concatenate([np.repeat(parts[0][:1], 15, axis=0), *parts])


@pytest.mark.parametrize("kind", ["unknown names", "two points", "2d"])
def test_any_points_will_do(train, arms, kind):
    two = [arms.joints.index(joint) for joint in ("right_elbow", "right_wrist")]
    changes = {
        "unknown names": {"joints": tuple(f"marker{n}" for n in range(len(arms.joints)))},
        "two points": {"joints": ("a", "b"), "frames": arms.frames[:, two]},
        "2d": {"frames": arms.frames * np.float32([1, 1, 0]), "coordinates": "2d"},
    }
    clips = replace(arms, **changes[kind])
    assert actions(spot(train(clips[1:]), clips[0])) == clips[0].spans.action.tolist()


def test_the_feet_alone_can_decide(train):
    taps = {side: (synthetic.reach({f"{side}_ankle.x": 50}), 1.5) for side in ("left", "right")}
    clips = synthetic.generate(taps, subjects=4, trials=2, noise=0.003)
    new = clips[clips.subject == "s1"]
    assert actions(spot(train(clips[clips.subject != "s1"]), new)) == new.action.tolist()


def test_two_people_may_be_listed_in_any_order(train, arms):
    idle = np.repeat(arms.frames[arms.offsets[:-1]], arms.lengths, axis=0) + np.float32([1.5, 0, 0])
    both = replace(
        arms,
        frames=np.hstack([arms.frames, idle]),
        joints=(*arms.joints, *(f"{joint}@2" for joint in arms.joints)),
    )
    stream = Stream(train(both[1:]), joints=arms.joints)
    frames, rng = both.skeleton.by_person(both[0].frames), np.random.default_rng(0)
    listed, shuffled = (
        [event for frame in own for event in stream.push(frame)] + stream.finish()
        for own in (frames, [frames[0, ::-1], *(rng.permutation(each) for each in frames[1:])])
    )
    assert listed == shuffled
    assert actions(listed) == both[0].spans.action.tolist()


def test_a_mirror_changes_only_the_sign_of_the_sided_features(live_model, recording):
    joints, sided = live_model.origin.rig.joints, live_model.features.lift.mirroring.sided
    own, mirrored = (
        Describer(live_model.features, flat=False)(
            recording.skeleton.select(recording.frames[:90], names) * flip
        )[0]
        for names, flip in ((joints, 1), (list(map(other_side, joints)), (-1, 1, 1)))
    )
    mirrored[:, -sided:] *= -1
    np.testing.assert_allclose(own, mirrored, atol=1e-3)


def test_whole_sets_train_it_and_repetitions_are_numbered(train):
    def set_of(name, count):
        motion, seconds = synthetic.ACTIONS[name]
        return lambda progress: motion(progress * count % 1), seconds * count

    def sets(count, **options):
        return synthetic.generate(
            {name: set_of(name, count) for name in ("bow", "kick")}, trials=1, **options
        )

    events = spot(train(sets(4, subjects=3)), sets(6, subjects=1, seed=1))
    expected = [(name, count) for name in ("bow", "kick") for count in range(1, 7)]
    assert [(event["action"], event["count"]) for event in events] == expected


def test_a_long_pause_starts_a_new_set(live_model):
    (squat,) = synthetic.generate({"squat": synthetic.ACTIONS["squat"]}, subjects=1, trials=1)
    frames = np.concatenate([joined([squat] * 3), joined([squat], 240), joined([squat] * 2)])
    events = spot(live_model, Clips.from_arrays([frames], squat.joints))
    assert [event["count"] for event in events] == [1, 2, 3, 4, 1, 2]


def test_actions_that_differ_only_in_speed_are_told_apart(train):
    bow, _ = synthetic.ACTIONS["bow"]
    clips = synthetic.generate({"quick": (bow, 1.2), "slow": (bow, 2.6)}, subjects=5, trials=3)
    model, new = train(clips[clips.subject > "s2"]), clips[clips.subject <= "s2"]
    assert actions(spot(model, new)) == new.action.tolist()
    for clip in new[[0, 3]]:
        again = Clips.from_arrays([joined([clip] * 3)], clip.joints)
        assert actions(spot(model, again)) == [clip.action[0]] * 3


def test_confidence_falls_where_held_out_events_are_often_wrong(recordings, configure):
    config, spans = configure("live", **{"features.lift": 256}), recordings.spans
    # Half of the performances lose their label, so half of the events must count as wrong.
    order = np.lexsort((spans.action, spans.clip))[::2]
    patchy = replace(recordings, spans=type(spans)(*(column[order] for column in spans)))
    models = (training.fit_all(Corpus.of(each, config), config) for each in (recordings, patchy))
    sure, unsure = (model.model.judge.odds[0] for model in models)
    assert unsure < sure - 0.2
