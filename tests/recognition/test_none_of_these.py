"""What `predict` turns away, and what it must not."""

import json

import numpy as np
import pandas as pd
import pytest

from roweisposes_cli import Clips, Roweisposes, UserError, load_clips
from roweisposes_cli.data import synthetic


@pytest.fixture(scope="module")
def model(clips):
    known = clips[clips.action != "squat"]
    return Roweisposes().fit(known, known.action)


@pytest.fixture(scope="module")
def strangers():
    return synthetic.generate(subjects=3, trials=1, seed=7)


def spoiled(clips, how):
    rng = np.random.default_rng(0)
    changes = {
        "noise": lambda frames: rng.normal(size=frames.shape),
        "shuffled": lambda frames: frames[:, rng.permutation(frames.shape[1])],
        "upside down": lambda frames: frames * (-1, -1, 1),
        "still": lambda frames: frames[0] + rng.normal(0, 0.003, frames.shape),
        "untracked": lambda frames: np.where(
            np.arange(len(frames))[:, None, None] % 5, np.nan, frames
        ),
        "one frame": lambda frames: frames[:1],
    }
    return Clips.from_arrays([changes[how](clip.frames) for clip in clips], clips.joints)


def named(rows):
    return [row["predicted"] for row in rows]


def test_new_people_are_answered_and_an_untrained_action_is_never_sure(model, strangers):
    rows, known = np.array(model.answers(strangers)), strangers.action != "squat"
    assert named(rows[known]) == strangers.action[known].tolist()
    assert np.median([row["confidence"] for row in rows[known]]) > 0.85
    assert max(row["confidence"] for row in rows[~known]) < 0.5
    assert model.is_familiar(strangers[~known]).tolist() == [False] * 3
    assert model.is_familiar(strangers[known]).mean() > 0.8


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ("noise", "unlike"),
        ("shuffled", "unlike"),
        ("upside down", "unlike"),
        ("still", "hardly moves"),
        ("untracked", "nobody is seen"),
        ("one frame", "one frame"),
    ],
)
def test_the_command_and_python_turn_nonsense_away_alike(
    tmp_path, command, model, strangers, how, reason
):
    clips = spoiled(strangers[:6], how)
    model.save(tmp_path / "model.npz")
    clips.save(tmp_path / "clips.npz")
    words = "predict", tmp_path / "model.npz", tmp_path / "clips.npz"
    rows = json.loads(command(*words, "--json").stdout)
    assert rows == model.answers(clips)
    assert named(rows) == [None] * 6
    assert reason in rows[0]["reason"] and reason in command(*words).stdout
    assert not model.is_familiar(clips).any()


def test_no_reject_forces_an_answer_but_no_confidence(tmp_path, command, model, strangers):
    noise = spoiled(strangers[:3], "noise")
    model.save(tmp_path / "model.npz")
    noise.save(tmp_path / "clips.npz")
    rows = json.loads(
        command("predict", tmp_path, tmp_path / "clips.npz", "--no-reject", "--json").stdout
    )
    assert named(rows) == model.predict(noise).tolist()
    assert max(row["confidence"] for row in rows) < 0.1


def test_standing_still_is_answered_once_it_is_trained(strangers):
    actions = synthetic.ACTIONS | {"rest": (lambda progress: {"spine.x": 0 * progress}, 1.5)}
    train = synthetic.generate(actions, subjects=4, trials=2, noise=0.003)
    rest = synthetic.generate({"rest": actions["rest"]}, subjects=3, trials=1, noise=0.003, seed=3)
    assert named(Roweisposes().fit(train, train.action).answers(rest)) == ["rest"] * 3


@pytest.mark.parametrize("trials", [["1"], ["1", "2"]], ids=["one clip each", "two"])
def test_a_model_of_one_person_answers_strangers_but_not_noise(clips, strangers, trials):
    own = clips[(clips.subject == "s1") & np.isin(clips.trial, trials)]
    model = Roweisposes().fit(own, own.action)
    assert named(model.answers(strangers)) == strangers.action.tolist()
    assert not any(named(model.answers(spoiled(strangers, "noise"))))


def test_a_preset_that_holds_nothing_out_says_how_to_get_the_test(labelled, strangers, caplog):
    noise = spoiled(strangers[:4], "noise")
    with caplog.at_level("INFO"):
        assert all(named(Roweisposes("paper").fit(labelled, labelled.action).answers(noise)))
    assert "confidence.folds=3" in caplog.text
    careful = Roweisposes("paper", settings={"confidence.folds": 3}).fit(labelled, labelled.action)
    assert not any(named(careful.answers(noise)))


def test_a_gesture_model_turns_real_falls_away(real_data):
    gestures = load_clips(real_data("utd-mhad"), format="utd-mhad")
    tst = load_clips(real_data("tst-approx"), format="authors-tst")
    falls = tst[np.isin(tst.action, ["front", "back", "side"])]
    answers = named(Roweisposes().fit(gestures, gestures.action).answers(falls))
    assert answers.count(None) >= 0.99 * len(falls)


def test_an_empty_clip_among_others_gets_no_answer_and_stops_nothing(tmp_path, model, strangers):
    arrays = [clip.frames for clip in strangers[:3]]
    arrays[1] = np.full_like(arrays[1], np.nan)
    clips = Clips.from_arrays(arrays, strangers.joints)
    rows = model.answers(clips, reject=False)
    assert named(rows) == [strangers.action[0], None, strangers.action[2]]
    assert "nobody is seen" in rows[1]["reason"]
    with pytest.raises(UserError, match=r"No frame of clip1.*--skip-bad"):
        Roweisposes().fit(clips, list("abb"))
    columns = [f"{joint}_{axis}" for joint in clips.joints for axis in "xyz"]
    table = pd.DataFrame(clips.frames.reshape(len(clips.frames), -1), columns=columns)
    table.assign(clip=clips.name.repeat(clips.lengths)).to_csv(tmp_path / "all.csv", index=False)
    assert load_clips(tmp_path / "all.csv", skip_bad=True).name.tolist() == ["clip0", "clip2"]


@pytest.fixture(scope="module")
def gestures(real_data):
    clips = load_clips(real_data("utd-mhad"), format="utd-mhad")
    return clips[np.isin(clips.action, np.unique(clips.action)[::7])]


@pytest.mark.parametrize(("people", "trials"), [(2, 4), (3, 2), (3, 4)])
def test_a_model_of_few_people_answers_others(gestures, people, trials):
    subject, trial = gestures.subject.astype(int), gestures.trial.astype(int)
    known, new = gestures[(subject <= people) & (trial <= trials)], gestures[subject > 4]
    answers = named(Roweisposes().fit(known, known.action).answers(new))
    assert np.mean(answers == new.action) > 0.93


def test_left_handers_are_answered_by_a_model_of_right_handers(gestures):
    known, new = (gestures[(gestures.subject.astype(int) > 2) == side] for side in (True, False))
    images = [clip.frames[:, new.skeleton.mirror] * (-1, 1, 1) for clip in new]
    rows = Roweisposes().fit(known, known.action).answers(Clips.from_arrays(images, new.joints))
    assert np.mean(named(rows) == new.action) > 0.93


def test_a_trained_posture_is_answered_however_steady_the_tracker(gestures):
    rng, known = np.random.default_rng(0), gestures.subject.astype(int) < 6

    def held(clips, jitter):
        postures = [clip.frames[len(clip.frames) // 2] for clip in clips]
        arrays = [posture + rng.normal(0, jitter, (40, *posture.shape)) for posture in postures]
        return Clips.from_arrays(arrays, clips.joints, subject=clips.subject)

    model = Roweisposes().fit(held(gestures[known], 0.004), gestures.action[known])
    answers = named(model.answers(held(gestures[~known], 0.0005)))
    assert answers.count(None) <= 0.05 * len(answers)
