from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli import synthetic
from roweisposes_cli.clips import Spans
from roweisposes_cli.report.timeline import MOST_LINES, marks_of, write_timeline_page


@pytest.fixture(scope="module")
def recording():
    spans = Spans(*map(np.array, ([0, 0], ["bow", "wave"], [1.0, 5.0], [3.0, 7.0])))
    return replace(synthetic.generate_untrimmed(subjects=1, repeats=1), spans=spans)


def event(action, start, end):
    return {"clip": "s1", "action": action, "start": start, "end": end, "confidence": 0.9}


def test_misses_and_false_alarms_are_told_apart(recording):
    events = [event("bow", 1, 3), event("bow", 1.1, 3), event("bow", 5, 7), event("wave", 6.5, 9)]
    kinds = [mark.kind for mark in marks_of(recording, events)[0]]
    assert kinds == ["detection", *["false alarm"] * 3, "true span", "missed"]


def test_without_spans_no_detection_is_called_false(recording, tmp_path, read):
    unlabelled, events = replace(recording, spans=None), [event("<b>", 1, 2)]
    assert [mark.kind for mark in marks_of(unlabelled, events)[0]] == ["detection"]
    write_timeline_page(unlabelled, events, "live", tmp_path / "spot.html")
    assert "s1 <b> 1.00 s 2.00 s 90 %" in read(tmp_path / "spot.html")
    assert [path.name for path in tmp_path.iterdir()] == ["spot.html"]


def test_a_page_says_when_nothing_was_detected(recording, tmp_path, read, drawn):
    write_timeline_page(replace(recording, spans=None), [], "live", tmp_path / "spot.html")
    assert "Nothing was detected" in read(tmp_path / "spot.html")


def test_of_a_long_recording_the_lines_with_errors_are_drawn(recording, tmp_path, drawn):
    hours = replace(recording, times=recording.times * 2000)
    write_timeline_page(hours, [event("late", 9000, 9002)], "live", tmp_path / "spot.html")
    assert drawn["timeline"].count("s1") == MOST_LINES
    assert "late" in drawn["timeline"]
