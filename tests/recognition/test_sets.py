"""Sets of repetitions, from generated bodies whose true counts and bounds are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from roweisposes_cli import Clips, Roweisposes, load_clips
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.synthetic import ACTIONS, reach
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.poses import cycles
from roweisposes_cli.recognition.corpus import Corpus

ON_THE_SPOT = ["bow", "kick", "squat", "wave"]


def in_turn(*actions, start=0.0, end=0.0, pause=0.0, stretch=1.0):
    """One motion of these actions, less a share of the first's start and of the last's end."""

    def motion(progress):
        number, phase = np.divmod(start + progress * (len(actions) - start - end - 1e-9), 1)
        angles = {}
        for place, (own, _) in enumerate(actions):
            for key, values in own(np.minimum(phase * (1 + pause), 1)).items():
                angles[key] = angles.get(key, 0) + values * (number == place)
        return angles

    return motion, stretch * (1 + pause) * sum(seconds for _, seconds in actions)


def film(motions, *, seed=0, subjects=1, counts=None):
    """A clip of each (action, motion) by each subject. Other seeds give other people."""
    clips = synthetic.generate(
        dict(enumerate(m for _, m in motions)), subjects=subjects, trials=1, seed=seed
    )
    labels = {} if counts is None else {"count": np.tile(counts, subjects).astype(str)}
    return replace(clips, action=np.tile([name for name, _ in motions], subjects), labels=labels)


def sets_of(counts, *, seed, subjects=1, **how):
    motions = [(name, in_turn(*[ACTIONS[name]] * n, **how)) for name in ON_THE_SPOT for n in counts]
    return film(motions, seed=seed, subjects=subjects, counts=counts * len(ON_THE_SPOT))


def trained(clips):
    return Roweisposes(settings={"features.lift": 192}).fit(clips, clips.action)


def answered(model, clips):
    # Generated people differ so little that "none of these" would turn away much that is right.
    return [(row["predicted"], row["repetitions"]) for row in model.answers(clips, reject=False)]


def truth(clips):
    return list(zip(clips.action.tolist(), clips.counts.tolist(), strict=True))


@pytest.fixture(scope="module")
def model():
    return trained(sets_of([1, 1], seed=0, subjects=5))


@pytest.mark.parametrize(
    "how",
    [{}, {"stretch": 0.5}, {"stretch": 3}, {"pause": 1}, {"start": 0.3}],
    ids=str,
)
def test_a_model_of_singles_names_and_counts_sets(model, how):
    sets = sets_of([2, 7, 16], seed=1, **how)
    assert answered(model, sets) == truth(sets)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_whole_cycles_have_one_count_from_whatever_phase_they_start(model, count):
    motions = [
        (name, in_turn(*[ACTIONS[name]] * (count + 1), start=phase, end=1 - phase))
        for name in ("bow", "squat")
        for phase in (0.35, 0.5, 0.7)
    ]
    sets = film(motions, seed=1, counts=[count] * len(motions))
    assert answered(model, sets) == truth(sets)


def test_spans_lie_on_the_repetitions_and_leave_out_the_pauses(model, clips):
    squat = clips.frames[clips.rows(clips.action.tolist().index("squat"))]
    rest, seconds = np.repeat(squat[:1], 60, axis=0), len(squat) / 30
    clip = Clips.from_arrays([np.vstack([rest, squat] * 3)], clips.joints)
    starts = 2 + (2 + seconds) * np.arange(3)
    (spans,) = model.repetitions(clip)
    np.testing.assert_allclose(spans, np.column_stack([starts, starts + seconds]), atol=0.4)


@pytest.mark.parametrize("counts", [[6, 6], [3, 8], [1, 1, 1, 5]], ids=str)
@pytest.mark.parametrize("given", [True, False])
def test_it_learns_from_sets_with_or_without_their_counts(counts, given):
    clips, new = sets_of(counts, seed=0, subjects=3), sets_of([1, 4], seed=1)
    assert answered(trained(clips if given else replace(clips, labels={})), new) == truth(new)


def test_a_count_fixes_what_one_repetition_is():
    in_pairs = replace(
        sets_of([4, 8], seed=0, subjects=3), labels={"count": np.tile(["2", "4"], 12)}
    )
    new = sets_of([2, 6], seed=1)
    assert answered(trained(in_pairs), new) == [(name, n // 2) for name, n in truth(new)]


def test_a_held_posture_counts_once():
    def held(seconds, **degrees):
        def motion(progress):
            sway = 1.5 * np.sin(2 * np.pi * progress * seconds / 3)
            return {key.replace("_x", ".x"): top + sway for key, top in degrees.items()}

        return motion, seconds

    def postures(seconds):
        return [("lean", held(seconds, spine_x=-50)), ("point", held(seconds, right_shoulder_x=90))]

    model = trained(film([*postures(6), ("kick", ACTIONS["kick"])] * 2, subjects=4))
    assert answered(model, film(postures(40), seed=1)) == [("lean", 1), ("point", 1)]


@pytest.mark.parametrize("names", ["bow squat", "kick wave bow", "bow bow bow bow wave wave"])
def test_several_actions_in_turn_get_no_name_but_a_pointer_to_spot(model, names):
    clip = film([("", in_turn(*(ACTIONS[name] for name in names.split())))], seed=1)
    (answer,) = model.answers(clip)
    assert answer["predicted"] is None
    assert "`spot`" in answer["reason"]
    assert model.predict_proba(clip).max() < 0.7


def test_actions_that_differ_only_in_speed_are_told_apart_in_sets():
    lift = reach({"right_shoulder.x": 120})
    tempos = {"quick": (lift, 1.0), "slow": (lift, 2.5), "bow": ACTIONS["bow"]}
    model = trained(film(list(tempos.items()) * 2, subjects=5))
    new = film([(name, in_turn(*[each] * 5)) for name, each in tempos.items()], seed=1, subjects=2)
    assert answered(model, new) == [(name, 5) for name in new.action]


@pytest.mark.parametrize("counts", [(1, 2), (2, 3), (5, 6)], ids=str)
@pytest.mark.parametrize("given", [True, False])
def test_actions_that_differ_only_in_their_count_are_told_apart(counts, given):
    motions = [(f"{n} kicks", in_turn(*[ACTIONS["kick"]] * n)) for n in counts]
    motions.append(("bow", ACTIONS["bow"]))
    clips = film(motions * 2, subjects=4, counts=[*counts, 1] * 2 if given else None)
    new = film(motions, seed=1, subjects=4)
    assert [name for name, _ in answered(trained(clips), new)] == new.action.tolist()


def test_the_papers_presets_take_a_set_for_one_performance(clips):
    keyposes = Roweisposes("keyposes").fit(clips, clips.action)
    assert {len(spans) for spans in keyposes.repetitions(sets_of([5], seed=1))} == {1}


def test_training_repetitions_are_found_in_unaligned_features_too(configure):
    sets, config = sets_of([1, 4, 6], seed=0, subjects=2), configure("live")
    features = replace(Corpus.of(sets, config).features, labels={})
    spans = cycles.repetitions(features, config.preprocess)
    assert np.bincount(spans.clip).tolist() == sets.counts.tolist()
    assert (spans.action == sets.action[spans.clip]).all()


def test_a_held_out_subjects_sets_cannot_affect_the_counts_of_others(configure):
    config, sets = configure(**{"features.lift": 96}), sets_of([3], seed=0, subjects=3)
    lying = replace(sets, labels={"count": np.where(sets.subject == "s1", "9", "3")})
    tested = cross_validate(Corpus.of(lying, config), config).predictions
    assert tested["repetitions"][tested["subject"] == "s1"].tolist() == [3] * 4


def test_the_commands_give_and_score_counts(command, tmp_path):
    sets, out = sets_of([2, 5], seed=0, subjects=3), tmp_path / "out"
    counts = sets.labels["count"].copy()
    counts[:2] = "", "6"
    replace(sets, labels={"count": counts}).save(tmp_path / "sets.npz")
    printed = command("run", tmp_path / "sets.npz", "-o", out, "--set", "features.lift=96").stdout
    assert "95.7 % exact, 100.0 % within one, of 23 clips" in printed
    assert json.loads((out / "metrics.json").read_text())["counts"]["exact"] == 22 / 23
    table = pd.read_parquet(out / "predictions.parquet")
    assert table["repetitions"].tolist() == table["spans"].map(len).tolist() == [2, 5] * 12
    assert (out / "figures" / "repetitions.png").exists()

    new = sets_of([3], seed=1)
    new.save(tmp_path / "new.npz")
    python = [spans.round(3).tolist() for spans in Roweisposes.load(out).repetitions(new)]
    for name in ("answers.csv", "answers.parquet", "answers.json"):
        printed = command("predict", out, tmp_path / "new.npz", "-o", tmp_path / name).stdout
        assert kind_of(tmp_path / name) == "answers"
    assert printed.split()[:3] == ["clip", "action", "repetitions"]
    assert pd.read_csv(tmp_path / "answers.csv")["spans"].map(json.loads).tolist() == python


def test_real_sets_of_exercises_are_named_and_counted(real_data):
    clips = load_clips(real_data("harder/ui-prmd.parquet"), units="mm")
    clips = clips[~np.char.endswith(clips.action, "(incorrect)")]
    new = np.isin(clips.subject, ["s02", "s04"])
    model, trials = trained(clips[~new][::3]), clips[new]
    # Ten trials in a row are one recording.
    sets = Clips.from_arrays(np.split(trials.frames, trials.offsets[10:-1:10]), clips.joints)
    assert model.predict(sets).tolist() == trials.action[::10].tolist()
    assert np.mean([len(spans) == 10 for spans in model.repetitions(sets)]) >= 0.9


@pytest.mark.parametrize("frames", [1, 2, 3, 8])
def test_a_count_beyond_a_clips_few_frames_is_no_error(model, frames):
    clips = sets_of([3], seed=0, subjects=2)
    stop = np.where(np.arange(len(clips)) == 0, frames, clips.lengths)
    clips = clips.pieces(np.arange(len(clips)), 0 * stop, stop)
    assert answered(trained(clips), clips[1:4]) == truth(clips[1:4])
    assert len(model.repetitions(clips[0])[0]) == 1
