"""The default preset: what it must tell apart, and what must not matter to it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from roweisposes_cli import Clips, UserError, load_clips
from roweisposes_cli.data import anatomy, synthetic
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer


def evaluate(clips, config, jobs=1):
    return cross_validate(Corpus.of(clips, config), config, jobs)


def train(clips, config):
    return training.fit_all(Corpus.of(clips, config), config)


def with_joints(clips, names):
    return replace(clips, frames=clips.skeleton.select(clips.frames, names), joints=tuple(names))


def each_changed(clips, change):
    arrays = [change(clip.frames) for clip in clips]
    return Clips.from_arrays(arrays, clips.joints, action=clips.action)


@pytest.fixture(scope="module")
def model(clips, configure):
    return train(clips, configure())


@pytest.fixture(scope="module")
def strangers():
    return synthetic.generate(subjects=2, trials=1, seed=7)


@pytest.fixture(scope="module")
def utkinect(real_data):
    return load_clips(real_data("utkinect"), format="utkinect")


@pytest.mark.parametrize(
    ("folder", "format", "best_peer"),
    [
        ("utkinect", "utkinect", 0.94),
        ("florence3d", "florence3d", 0.916),
        ("msr-action3d", "msr-action3d", 0.858),
        ("utd-mhad", "utd-mhad", 0.933),
        ("tst-approx", "authors-tst", 0.936),
    ],
)
def test_it_beats_the_best_peer_and_knows_when_it_is_unsure(
    real_data, configure, folder, format, best_peer
):
    metrics = evaluate(load_clips(real_data(folder), format=format), configure()).metrics
    assert metrics["accuracy"] > best_peer
    assert metrics["brier"] < metrics["accuracy"] * (1 - metrics["accuracy"])


def test_shuffled_actions_score_at_chance(utkinect, configure):
    shuffled = replace(utkinect, action=np.random.default_rng(0).permutation(utkinect.action))
    evaluation = evaluate(shuffled, configure())
    assert evaluation.metrics["accuracy"] < 0.1 + 3 * np.sqrt(0.1 * 0.9 / len(utkinect))
    assert evaluation.predictions["confidence"].mean() < 0.25


def test_the_number_of_jobs_changes_nothing(clips, configure):
    one, three = (evaluate(clips, configure(), jobs).predictions for jobs in (1, 3))
    np.testing.assert_equal(one, three)


def test_working_in_small_blocks_gives_the_same_model(
    clips, configure, model, strangers, monkeypatch
):
    monkeypatch.setattr("roweisposes_cli.features.motion.ROWS_IN_CACHE", 1)
    monkeypatch.setattr("roweisposes_cli.core.arrays.ROWS_AT_ONCE", 50)
    again = train(clips, configure()).predict(strangers)
    np.testing.assert_allclose(again.familiarity, model.predict(strangers).familiarity, atol=1e-2)


@settings(max_examples=15)
@given(st.floats(0, 360), st.floats(-5, 5), st.sampled_from([0.01, 1, 1000]))
def test_the_cameras_place_and_units_change_no_prediction(model, strangers, degrees, shift, units):
    turn = Rotation.from_rotvec([0, degrees, 0], degrees=True).as_matrix()
    moved = model.predict(each_changed(strangers, lambda frames: (frames @ turn.T + shift) * units))
    np.testing.assert_allclose(moved.familiarity, model.predict(strangers).familiarity, atol=1e-2)
    assert moved.predicted.tolist() == strangers.action.tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda frames: np.pad(frames, ((len(frames),) * 2, (0, 0), (0, 0)), mode="edge"),
        lambda frames: frames @ Rotation.from_rotvec([20, 0, 0], degrees=True).as_matrix(),
        lambda frames: np.where(
            np.random.default_rng(0).random((len(frames), 25, 1)) < 0.1, np.nan, frames
        ),
    ],
    ids=["still ends", "tilt", "missing joints"],
)
def test_poor_recordings_are_still_recognised(model, strangers, change):
    assert (
        model.predict(each_changed(strangers, change)).predicted.tolist()
        == strangers.action.tolist()
    )


def test_a_clips_answer_does_not_depend_on_the_clips_beside_it(model, strangers):
    alone = [model.predict(clip).familiarity[0] for clip in strangers]
    np.testing.assert_allclose(alone, model.predict(strangers).familiarity, atol=1e-4)


@pytest.mark.parametrize(
    "actions",
    [
        {side: (synthetic.reach({f"{side}_hip.x": 60}), 1.2) for side in anatomy.SIDES},
        {
            pace: (synthetic.ACTIONS["wave"][0], seconds)
            for pace, seconds in (("fast", 1.5), ("slow", 3))
        },
        {
            pose: (lambda p, up=up: {"left_shoulder.x": up + 0 * p}, 1)
            for pose, up in (("low", 20), ("high", 90))
        },
    ],
    ids=["side", "speed", "held poses"],
)
def test_actions_that_differ_in_one_thing_only_are_told_apart(configure, actions):
    assert evaluate(synthetic.generate(actions, subjects=4), configure()).metrics["accuracy"] == 1


def test_a_mirror_image_differs_only_in_the_lifts_sided_part(model, strangers):
    swapped = [
        name.replace("left", "@").replace("right", "left").replace("@", "right")
        for name in strangers.joints
    ]
    mirrored = replace(
        strangers, frames=strangers.frames * np.float32([-1, 1, 1]), joints=tuple(swapped)
    )
    own, other = (
        model.features.describe(model.prepare(clips)).values for clips in (strangers, mirrored)
    )
    np.testing.assert_allclose(other, own * np.repeat([1, -1], [448, 192]), atol=2e-2)
    assert own[:, 448:].std() > 0.05


def test_an_upper_body_is_enough(clips, configure):
    names = [
        "head",
        *(f"{s}_{part}" for s in anatomy.SIDES for part in ("shoulder", "elbow", "wrist")),
    ]
    upper = with_joints(clips[np.isin(clips.action, ["bow", "punch", "wave"])], names)
    assert evaluate(upper, configure()).metrics["accuracy"] == 1


def test_flat_keypoints_work_but_not_with_a_3d_model(clips, configure, model):
    flat = replace(clips, frames=clips.frames * np.float32([1, 1, 0]), coordinates="2d")
    assert evaluate(flat, configure()).metrics["accuracy"] > 0.9
    with pytest.raises(UserError, match="trained on metric coordinates, but these are 2d"):
        model.predict(flat)


def test_one_clip_of_each_action_is_enough(clips, configure, strangers):
    few = train(clips[:12:2], configure())
    assert few.predict(strangers).predicted.tolist() == strangers.action.tolist()
    with pytest.raises(UserError, match="cannot reject"):
        few.answers(strangers, reject=True)


@pytest.mark.parametrize("preset", ["default", "keyposes"])
def test_a_one_frame_clip_trains_and_gets_a_finite_answer(clips, configure, preset):
    arrays = [clips[0].frames[:1], *(clip.frames for clip in clips[1:24])]
    short = Clips.from_arrays(arrays, clips.joints, action=clips.action[:24])
    assert train(short, configure(preset)).predict(short[0]).probabilities.sum() == pytest.approx(1)


def test_another_skeleton_needs_only_the_joints_that_the_model_uses(model, strangers):
    limbs = [
        name for name in model.origin.rig.needed if not name.endswith(("center", "hand", "foot"))
    ]
    assert (
        model.predict(with_joints(strangers, limbs[::-1])).predicted.tolist()
        == strangers.action.tolist()
    )
    with pytest.raises(UserError, match="lack these joints: left_knee"):
        model.predict(with_joints(strangers, [name for name in limbs if name != "left_knee"]))


def test_an_unknown_action_is_none_of_these(clips, configure, strangers):
    answers = train(clips[clips.action != "squat"], configure()).answers(strangers, reject=True)
    rejected = strangers.action[[answer["predicted"] is None for answer in answers]].tolist()
    assert rejected.count("squat") == 2
    assert len(rejected) <= 4


@pytest.mark.parametrize(
    "settings",
    [
        {"subspace": {"r1": 0.5, "r2": 0.5}},
        {"subspace": {"r1": 0, "r2": 0}},
        {"subspace": {"r2": 1}},
        {"subspace": {"method": "lda", "dims": 8}},
        {"subspace": {"distance": "mahalanobis", "dims": 12}},
        {"features": {"lift": 0}},
        {"features": {"kind": "positions"}},
        {"features": {"kind": "angles", "lift": 0}},
        {"sequence": {"emissions": "symbols", "realign": 1}},
        {"sequence": {"scoring": "forward"}},
        {"poses": {"method": "keyposes"}},
    ],
    ids=str,
)
def test_other_choices_of_each_step_work_and_survive_saving(
    tmp_path, clips, configure, strangers, settings
):
    trained = train(clips, configure(**{"features.lift": 128} | settings))
    trained.save(tmp_path / "model.npz")
    predictions = Recognizer.load(tmp_path / "model.npz").predict(strangers)
    np.testing.assert_array_equal(
        predictions.probabilities, trained.predict(strangers).probabilities
    )
    assert np.mean(predictions.predicted == strangers.action) > 0.8
