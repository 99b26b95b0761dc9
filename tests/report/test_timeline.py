from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli.config import Choice, load_config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.provenance import provenance
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.clips import Spans
from roweisposes_cli.recognition.stage_files import open_features
from roweisposes_cli.report import write_report
from roweisposes_cli.report.timeline import MOST_LINES, marks_of, write_timeline_page
from roweisposes_cli.workflows import stages


@pytest.fixture(scope="module")
def recording():
    spans = Spans(*map(np.array, ([0, 0], ["bow", "wave"], [1.0, 5.0], [3.0, 7.0])))
    return replace(synthetic.generate_untrimmed(subjects=1, repeats=1), spans=spans)


def event(action, start, end):
    return {"clip": "s1", "action": action, "start": start, "end": end, "confidence": 0.9}


def test_misses_and_false_alarms_are_told_apart(recording):
    events = [event("bow", 1, 3), event("bow", 1.1, 3), event("bow", 5, 7), event("wave", 6.5, 9)]
    kinds = [mark.kind for mark in marks_of(recording, events, {})[0]]
    assert kinds == ["detection", "inexact", "false alarm", "inexact", "true span", "missed"]
    assert marks_of(recording, events, {"greeting": ["bow", "wave"]})[0][2].kind == "inexact"


def test_without_spans_no_detection_is_called_false(recording, tmp_path, read):
    unlabelled, events = replace(recording, spans=None), [event("<b>", 1, 2)]
    assert [mark.kind for mark in marks_of(unlabelled, events, {})[0]] == ["detection"]
    write_timeline_page(unlabelled, events, load_config("live"), tmp_path / "spot.html")
    assert "s1 <b> 1.00 s 2.00 s 90 %" in read(tmp_path / "spot.html")
    assert [path.name for path in tmp_path.iterdir()] == ["spot.html"]


def test_a_page_says_when_nothing_was_detected(recording, tmp_path, read, drawn):
    write_timeline_page(
        replace(recording, spans=None), [], load_config("live"), tmp_path / "spot.html"
    )
    assert "Nothing was detected" in read(tmp_path / "spot.html")


def test_of_a_long_recording_the_lines_with_errors_are_drawn(recording, tmp_path, drawn):
    hours = replace(recording, times=recording.times * 2000)
    write_timeline_page(
        hours, [event("late", 9000, 9002)], load_config("live"), tmp_path / "spot.html"
    )
    assert drawn["timeline"].count("s1") == MOST_LINES
    assert "late" in drawn["timeline"]


def test_an_evaluation_of_events_gets_its_figures_and_timelines(tmp_path, drawn, read):
    config, features = load_config("keyposes"), tmp_path / "features.npz"
    synthetic.generate_untrimmed(subjects=2, repeats=1).save(tmp_path / "clips.npz")
    stages.preprocess(tmp_path / "clips.npz", features, config)
    stages.label_poses(open_features(features, Choice()), None, tmp_path / "poses.parquet")
    inputs = artifacts.load_header(tmp_path / "poses.parquet")["fingerprint"]
    header = {"config": config.as_dict(), "inputs": inputs}
    columns = {"clip": ["s1"], "predicted": ["hop"], "action": [""], "start": [0.0], "end": [1.0]}
    artifacts.save_table(tmp_path / "predictions.parquet", "predictions", columns, header)
    scores = {"event_f1": 0.0, "false_alarms_per_hour": 12.5, "median_delay": None}
    metrics = {
        "kind": "metrics",
        "files": {"features": "features.npz", "poses": "poses.parquet"},
        "method": config.method,
        "protocol": "leave one subject out",
        "folds": 2,
        "spans": 8,
        "rates": {"bow": 0.0},
        "subject_rates": {"s1": 0.0, "s2": 0.0},
        "subject_interval": [0.0, 0.0],
        "groups": {"greeting": scores},
    }
    artifacts.write_json(tmp_path / "metrics.json", metrics | scores | header | provenance())
    assert "greeting 0.0 % 12.5 -" in read(write_report(tmp_path))
    assert set(drawn) == {"by-action", "by-subject", "timeline"}
    assert {"s1", "s2", "hop", "bow"} <= set(drawn["timeline"])
