from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli import load_clips
from roweisposes_cli.data.clips import Spans
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.evaluation.events import Interval, event_scores
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus

QUICK = {"features.lift": 256, "evaluate.split": 2, "confidence.folds": 0}


def scores(clips, config):
    return cross_validate(Corpus.of(clips, config), config).metrics


def test_a_span_is_matched_once_by_its_action_at_half_overlap():
    spans = [Interval("a", "wave", 0, 4), Interval("a", "bow", 10, 12), Interval("b", "wave", 0, 4)]
    found = [
        Interval("a", "wave", 0, 2, 4.5),  # exactly half
        Interval("a", "wave", 0, 4, 5),  # the span is taken
        Interval("a", "wave", 10, 12, 13),  # another action
        Interval("b", "wave", 1, 7, 8),  # three sevenths
    ]
    expected = {"event_precision": 1 / 4, "event_recall": 1 / 3, "event_f1": 2 / 7}
    assert event_scores(spans, found, 1800, {}) == pytest.approx(
        expected | {"false_alarms_per_hour": 2, "median_delay": 0.5}
    )


@pytest.mark.parametrize(
    ("event", "false"),
    [
        (("a", "trip", 13, 20), False),  # a tenth of their union
        (("a", "slip", 10, 14), False),  # another action of the group
        (("a", "wave", 10, 14), True),
        (("a", "trip", 14.1, 20), True),
        (("b", "trip", 10, 14), True),
    ],
)
def test_a_false_alarm_touches_no_span_of_its_action_or_group(event, false):
    spans, groups = [Interval("a", "trip", 10, 14)], {"fall": ["trip", "slip"], "hi": ["wave"]}
    scored = event_scores(spans, [Interval(*event)], 3600, groups)
    assert (scored["false_alarms_per_hour"], scored["event_f1"]) == (false, 0)


def test_utkinects_whole_recordings(real_data, configure):
    clips = load_clips(real_data("utkinect"), format="utkinect", untrimmed=True)
    metrics = scores(clips, configure("live", **{"evaluate.split": 3, "confidence.folds": 0}))
    assert metrics["spans"] == 199
    assert metrics["event_f1"] >= 0.77
    assert metrics["median_delay"] <= 0.6


def test_falls_raise_the_alarm_and_little_else_does(real_data, configure):
    groups = {"fall": ["front", "back", "side", "EndUpSit"]}
    config = configure("live", groups=groups, **{"evaluate.split": 3})
    fall = scores(load_clips(real_data("tst-approx"), format="authors-tst"), config)["groups"][
        "fall"
    ]
    assert fall["true_positive_rate"] >= 0.95
    assert fall["false_alarm_rate"] <= 0.03


def test_the_held_out_subject_cannot_affect_a_live_model(recordings, configure):
    frames, spans = recordings.frames.copy(), recordings.spans
    frames[recordings.rows(0)] *= np.random.default_rng(0).normal(
        0, 99, frames[recordings.rows(0)].shape
    )
    wild = replace(
        recordings,
        frames=frames,
        spans=spans._replace(action=np.where(spans.clip, spans.action, "wild")),
    )
    config = configure("live", **{"features.lift": 256})
    tame, other = (
        training.fit(Corpus.of(each, config), np.arange(1, 4), config)
        for each in (recordings, wild)
    )
    np.testing.assert_equal(tame.model, other.model)
    assert tame.actions.tolist() == other.actions.tolist()


def test_one_action_against_the_background_is_enough(recordings, configure):
    kicks = Spans(*(column[recordings.spans.action == "kick"] for column in recordings.spans))
    assert scores(replace(recordings, spans=kicks), configure("live", **QUICK))["event_f1"] == 1


def test_two_actions_may_have_the_very_same_spans(recordings, configure):
    kicks = Spans(*(column[recordings.spans.action == "kick"] for column in recordings.spans))
    spans = Spans(
        *map(np.append, recordings.spans, kicks._replace(action=np.char.upper(kicks.action)))
    )
    assert scores(replace(recordings, spans=spans), configure("live", **QUICK))["rates"]["bow"] == 1


def test_spans_may_overlap_or_be_an_instant(recordings, configure):
    odd = Spans(
        np.arange(4), np.full(4, "blink"), recordings.spans.start[::8], recordings.spans.start[::8]
    )
    spans = Spans(*map(np.append, recordings.spans, odd))
    assert (
        scores(replace(recordings, spans=spans), configure("live", **QUICK))["rates"]["wave"] == 1
    )
