import gc
import sys
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from roweisposes_cli import Roweisposes, Stream, UserError
from roweisposes_cli.data import synthetic
from roweisposes_cli.models.loop.viterbi import Loop, OnlineViterbi
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus


def events_of(model, recording, frames=None, times=None, *, finish=True, **options):
    stream = Stream(model, joints=recording.joints, **options)
    pairs = zip(
        recording.frames if frames is None else frames,
        recording.times if times is None else times,
        strict=False,
    )
    return [event for pair in pairs for event in stream.push(*pair)] + (
        stream.finish() if finish else []
    )


def finals(events):
    return [event["action"] for event in events if event["type"] == "final"]


@settings(max_examples=30)
@given(st.integers(0, 999))
def test_online_viterbi_scores_as_viterbi_does_on_the_whole_transition_matrix(seed):
    closeness = np.random.default_rng(seed).normal(0, 2, (70, 6))
    ones = np.ones(2)
    viterbi = OnlineViterbi(Loop(np.arange(2), np.array([2, 4]), ones, 0 * ones, ones), 2, 1.5)
    # States: background, a chain of two, a chain of four; the last two poses are background.
    emissions = np.column_stack([closeness[:, 4:].max(axis=1), closeness[:, [0, 1, 2, 2, 3, 3]]])
    moves = np.full((7, 7), -np.inf)
    moves[range(7), range(7)] = moves[[1, 3, 4, 5], [2, 4, 5, 6]] = moves[[2, 6], 0] = 0
    moves[np.ix_([0, 2, 6], [1, 3])] = -1.5
    scores, entries = np.append(0, np.full(6, -np.inf)), [[]] * 7
    for tick, row in enumerate(emissions):
        came_from = (scores[:, None] + moves).argmax(axis=0)
        entries = [
            entries[a] + [(b // 3, tick)] * int(b in (1, 3) and a != b)
            for b, a in enumerate(came_from)
        ]
        scores = (scores[:, None] + moves).max(axis=0) + row
        viterbi.step(closeness[tick], movement=1)
    found, visit = [], viterbi.under_way() or viterbi.latest
    while visit:
        found, visit = [(visit.chain, visit.first), *found], visit.before
    assert found == entries[scores.argmax()]


def test_each_action_is_reported_once_soon_after_it_ends(live_model, recording):
    events = events_of(live_model, recording)
    assert finals(events) == recording.spans.action.tolist()
    for event, start, end in zip(events, recording.spans.start, recording.spans.end, strict=True):
        assert (event["start"], event["end"]) == pytest.approx((start, end), abs=0.4)
        assert event["emitted"] - end < 0.8
        assert event["group"] == ("legs" if event["action"] in ("kick", "squat") else None)


@settings(max_examples=8)
@given(st.integers(1, 900), st.sampled_from([0.4, 2]))
def test_no_event_depends_on_a_frame_after_it_was_emitted(live_model, recording, count, delay):
    options = {"partial": True, "max_delay": delay}
    early = events_of(live_model, recording, recording.frames[:count], finish=False, **options)
    whole = events_of(live_model, recording, **options)
    assert early == [
        event for event in whole if event["emitted"] <= recording.times[count - 1] + 1e-6
    ]


def test_a_delay_longer_than_the_actions_loses_none_of_them(live_model, recording):
    events = events_of(live_model, recording, max_delay=12)
    assert finals(events) == recording.spans.action.tolist()
    assert events[0]["emitted"] - events[0]["end"] == pytest.approx(12, abs=0.1)


def test_every_partial_event_gets_exactly_one_outcome(live_model, recording):
    # The input stops a third of the way into the last action.
    count = int(30 * (0.65 * recording.spans.start[-1] + 0.35 * recording.spans.end[-1]))
    events = events_of(live_model, recording, recording.frames[:count], partial=True)
    stories = [
        [event["type"] for event in events if event["id"] == number]
        for number in range(1, events[-1]["id"] + 1)
    ]
    assert stories.count(["partial", "final"]) >= 6
    assert all(
        story in (["final"], ["partial", "final"], ["partial", "cancelled"]) for story in stories
    )


def test_uneven_dropped_and_patchy_frames_from_another_camera_give_the_same_actions(
    live_model, recording
):
    rng = np.random.default_rng(0)
    frames = 1000 * recording.frames @ Rotation.from_rotvec([0, 2, 0]).as_matrix()
    frames[rng.random(frames.shape[:2]) < 0.05] = np.nan
    kept = rng.random(len(frames)) < 0.5
    times = 1.7e9 + recording.times + rng.uniform(0, 0.02, len(frames))
    assert (
        finals(events_of(live_model, recording, frames[kept], times[kept]))
        == recording.spans.action.tolist()
    )


@pytest.mark.parametrize("absence", ["empty rows", "zeros", "no rows"])
def test_losing_the_person_settles_the_open_event_and_is_reported(live_model, recording, absence):
    start, end = recording.spans.start[0], recording.spans.end[0]
    away = (recording.times > end - 0.15 * (end - start)) & (recording.times < end + 1)
    frames = np.where(away[:, None, None], 0 if absence == "zeros" else np.nan, recording.frames)
    kept = ~away if absence == "no rows" else slice(None)
    events = events_of(live_model, recording, frames[kept], recording.times[kept])
    assert [event["type"] for event in events[:4]] == ["final", "lost", "found", "final"]
    assert finals(events) == recording.spans.action.tolist()


def test_one_wild_timestamp_does_not_stop_the_stream(live_model, recording):
    times = recording.times.copy()
    times[5] = 1e12
    assert finals(events_of(live_model, recording, times=times)) == recording.spans.action.tolist()


@pytest.fixture(scope="module")
def halves():
    """Trimmed clips that end at the depth of a bow or a squat, as a fall ends on the floor."""
    clips = synthetic.generate({name: synthetic.ACTIONS[name] for name in ("bow", "squat")})
    frames = [clip.frames[: len(clip.frames) // 2] for clip in clips]
    return clips.from_arrays(frames, clips.joints, action=clips.action, subject=clips.subject)


@pytest.fixture(scope="module")
def trimmed_model(halves, configure):
    config = configure("live")
    return training.fit_all(Corpus.of(halves[halves.subject != halves.subject[0]], config), config)


def events_while_holding(model, clip, before, posture, seconds, jitter):
    held = posture + np.random.default_rng(0).normal(0, jitter, (30 * seconds, *posture.shape))
    frames = [*before, *held]
    events = events_of(model, clip, frames, np.arange(len(frames)) / 30)
    return [event for event in events if event["action"]]


@pytest.mark.parametrize("jitter", [0, 0.01])
@pytest.mark.parametrize("posture", [0, -1], ids=["standing", "down"])
@pytest.mark.parametrize("model", ["live_model", "trimmed_model"])
def test_a_minute_of_stillness_raises_nothing(request, model, halves, posture, jitter):
    model, clip = request.getfixturevalue(model), halves[0]
    assert events_while_holding(model, clip, [], clip.frames[posture], 60, jitter) == []


def test_someone_who_stays_down_is_reported_once_and_promptly(trimmed_model, halves):
    clip = halves[0]
    (event,) = events_while_holding(trimmed_model, clip, clip.frames, clip.frames[-1], 60, 0.01)
    assert event["action"] == clip.action[0]
    assert event["emitted"] < clip.durations[0] + 1.5


def test_an_action_that_never_leaves_its_last_phase_is_reported_once_and_promptly(
    trimmed_model, halves
):
    # A model for which the body is never still, and always nearest to the first action's end.
    trained, clip = trimmed_model.model, halves[0]
    last_phase = np.arange(len(trained.biases)) == trimmed_model.config.poses.phases - 1
    loop = trained.loop._replace(stillness=0 * trained.loop.stillness)
    stuck = trained._replace(
        weights=0 * trained.weights, biases=100.0 * last_phase, loop=loop, judge=None, habitat=None
    )
    model = replace(trimmed_model, model=stuck)
    (event,) = events_while_holding(model, clip, [], clip.frames[0], 60, 0)
    assert event["emitted"] < 2


def test_a_wild_timestamp_inside_an_action_or_a_reset_clock_loses_nothing(live_model, recording):
    times = recording.times.copy()
    times[int(15 * (recording.spans.start[0] + recording.spans.end[0]))] = 2600
    times[500:] -= 16
    events = events_of(live_model, recording, times=times)
    assert [event["action"] for event in events] == recording.spans.action.tolist()
    assert events[-1]["end"] == pytest.approx(recording.spans.end[-1], abs=0.5)


def test_nobody_from_the_start_is_a_loss(live_model, recording):
    events = events_of(live_model, recording, [None] * 60 + [recording.frames[0]])
    assert [(event["type"], event["start"]) for event in events] == [("lost", 0), ("found", 2)]


def test_a_joint_that_stays_away_is_named(live_model, recording, caplog):
    frames = recording.frames[:200].copy()
    frames[:, recording.joints.index("left_wrist")] = np.nan
    events_of(live_model, recording, frames)
    assert caplog.text.count("No reading of left_wrist") == 1


def test_a_trackers_frames_are_turned_as_the_training_data_was(live_model, recording):
    model = replace(live_model, origin=live_model.origin._replace(reading={"up": "z"}))
    stream, z_up = Stream(model, recording.joints), recording.frames[..., [0, 2, 1]] * [1, -1, 1]
    events = [event for frame in z_up for event in stream.push(frame)] + stream.finish()
    assert finals(events) == recording.spans.action.tolist()


def test_memory_stays_flat(live_model, recording):
    stream, frames, blocks = (
        Stream(live_model, joints=recording.joints, partial=True),
        cycle(recording.frames),
        [],
    )
    for _ in range(2):
        assert (
            sum(len(stream.push(frame)) for frame in islice(frames, 6 * len(recording.frames))) > 80
        )
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 250


def test_a_trackers_own_names_are_understood(live_model, recording):
    names = [name.title().replace("_", "") for name in recording.joints]
    stream = Stream(live_model, names)
    assert (
        finals(
            [event for frame in recording.frames for event in stream.push(frame)] + stream.finish()
        )
        == recording.spans.action.tolist()
    )


def test_a_wrong_frame_or_delay_is_refused(live_model):
    with pytest.raises(UserError, match=r"shape \(\d+, 3\)"):
        Stream(live_model).push(np.zeros((4, 3)))
    with pytest.raises(UserError, match=r"under 0\.4 s"):
        Stream(live_model, max_delay=0.1)
    with pytest.raises(UserError, match="two coordinates"):
        Stream(live_model).push(np.ones((len(live_model.origin.rig.joints), 2)))


def test_flat_frames_are_refused_by_a_3d_model(live_model, recording):
    with pytest.raises(UserError, match="these are 2d coordinates"):
        events_of(live_model, recording, recording.frames[:1] * (1, 1, 0))


def test_a_finished_stream_is_as_new(live_model, recording):
    stream, frames = Stream(live_model, joints=recording.joints), [*recording.frames[:300]]
    first, second = (
        [event for frame in frames + [None] * 40 for event in stream.push(frame)] + stream.finish()
        for _ in range(2)
    )
    assert first == second
    assert finals(first)


@pytest.mark.parametrize("stretch", [0.5, 3])
def test_actions_are_followed_at_other_tempos(live_model, recording, stretch):
    events = events_of(live_model, recording, times=stretch * recording.times)
    assert finals(events) == recording.spans.action.tolist()


def test_hidden_legs_leave_the_other_actions(live_model, recording):
    frames = recording.frames.copy()
    frames[:, [joint.endswith(("knee", "ankle", "foot")) for joint in recording.joints]] = np.nan
    found = finals(events_of(live_model, recording, frames))
    assert (found.count("wave"), found.count("bow")) == (2, 2)


@pytest.mark.parametrize(
    ("axes", "signs", "cure"),
    [([0, 1, 2], [1, -1, -1], "--up -y"), ([0, 2, 1], [1, -1, 1], "--up z")],
)
def test_turned_frames_are_named_within_seconds(live_model, recording, caplog, axes, signs, cure):
    events = events_of(live_model, recording, recording.frames[:70, :, axes] * signs, finish=False)
    assert [event["type"] for event in events] == ["turned"]
    assert cure in caplog.text


def test_a_start_like_those_in_training_is_not_turned(live_model, recording, caplog):
    def lying(frames):
        return frames[..., [0, 2, 1]] * [1, -1, 1]

    model = replace(
        live_model, model=live_model.model._replace(starts=lying(live_model.model.starts))
    )
    assert events_of(model, recording, lying(recording.frames[:70]), finish=False) == []
    assert not caplog.text


def test_people_who_take_turns_in_the_frames_are_refused(live_model, recording):
    frames = recording.frames[:90].copy()
    frames[::2] += (1.5, 0, 0)
    with pytest.raises(UserError, match="take turns"):
        events_of(live_model, recording, frames)


def test_input_unlike_any_in_training_is_reported_and_names_no_action(live_model, recording):
    upright = recording.frames
    frames = [*upright[:200], *upright[200:500] * (1, -1, -1), *upright[500:], *upright[::-1]]
    events = events_of(live_model, recording, frames, np.arange(len(frames)) / 30)
    meanwhile = [e["type"] for e in events if 200 / 30 < e["start"] <= e["end"] < 500 / 30]
    assert meanwhile == ["unfamiliar"]
    assert [e["type"] for e in events if not e["action"]] == ["unfamiliar", "familiar"]


def test_a_stuck_clock_is_reported_and_so_is_its_recovery(live_model, recording):
    stream, times = Stream(live_model, joints=recording.joints), recording.times.copy()
    times[100:] = np.maximum(times[100:] - (times[250] - times[100]), times[100])
    events = [e for pair in zip(recording.frames, times, strict=True) for e in stream.push(*pair)]
    notices = [(event["type"], event["start"]) for event in events if event["id"] is None]
    assert notices == [(kind, pytest.approx(times[100])) for kind in ("stalled", "resumed")]


def test_a_2d_trackers_keypoints_are_turned_as_its_files_were(recordings, recording, configure):
    points = [recording.joints.index(f"right_{joint}") for joint in ("elbow", "wrist", "knee")]
    names, trimmed = ["a", "b", "c"], synthetic.generate(subjects=3)
    pixels = [clip.frames[:, points, :2] * (300, -300) + 600 for clip in trimmed]
    model = Roweisposes("live", skeleton=names).fit(pixels, trimmed.action).recognizer_

    def actions(**naming):
        stream, frames = Stream(model, **naming), recording.frames[:, points, :2] * (300, -300)
        return [event["action"] for frame in frames + 600 for event in stream.push(frame)]

    assert "wave" in actions(skeleton=names)
    assert actions() == actions(joints=names) == actions(skeleton=names)
