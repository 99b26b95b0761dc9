"""Long recordings as timelines: what happened, against what was detected."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Ints
from roweisposes_cli.core.errors import counted
from roweisposes_cli.core.tabulate import percent
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation.events import Groups, detections, false_alarms, matches, true_spans
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.colours import AMBER, BLUE, GREY, INK, RED, SKY, TINT, WHITE
from roweisposes_cli.report.page import Figure, Page, Section, Table, Tile

MOST_LINES = 32
_MOST_LISTED = 1000
_WIDTH, _LINE, _LANE, _NAME_ROOM = 660, 58, 8, 110
_SPANS_A_LINE = 24  # of usual length, if they were end to end

# Fill and edge. Errors differ in both, so that they show in grey print too.
_LOOKS = {
    "true span": (SKY, WHITE),
    "missed": (WHITE, AMBER),
    "detection": (BLUE, WHITE),
    "inexact": (WHITE, BLUE),
    "false alarm": (RED, INK),
}
_TRUTH, _ERRORS = ("true span", "missed"), ("missed", "inexact", "false alarm")

Events = Sequence[Mapping[str, Any]]


class Mark(NamedTuple):
    start: float
    end: float
    action: str
    kind: str


def write_timeline_page(clips: Clips, events: Events, config: Config, path: Path) -> None:
    """One page on the events that were spotted in some recordings."""
    rows = [
        [
            *(event[key] for key in ("clip", "action")),
            *(f"{event[key]:.2f} s" for key in ("start", "end")),
            percent(event["confidence"], 0),
        ]
        for event in events[:_MOST_LISTED]
    ]
    caption = f"The first {len(rows):,}." if len(rows) < len(events) else ""
    heading = ["Recording", "Action", "Start", "End", "Confidence"]
    figure = timeline(clips, events, np.arange(len(clips)), config.groups)
    tiles = [
        Tile("Events", f"{len(events):,}"),
        Tile("Recordings", f"{len(clips):,}", f"{clips.durations.sum() / 60:,.1f} minutes in all"),
    ]
    listed = Table("Events", caption, [heading, *rows], left=2) if rows else "Nothing was detected."
    page = Page(
        "Spotted actions",
        [config.method],
        [],
        tiles,
        [Section("Recordings", [figure, listed])],
    )
    with TemporaryDirectory() as scratch:
        artifacts.write_text(path, page.as_html(Path(scratch), linked=False))


def timeline(clips: Clips, events: Events, chosen: Ints, groups: Groups) -> Figure:
    """Long recordings wrap like text. Of too many lines, those with the most errors are drawn."""
    marks, durations = marks_of(clips, events, groups), clips.durations
    lengths = [mark.end - mark.start for clip in chosen for mark in marks[clip]]
    usual = float(np.median(lengths)) if lengths else np.inf
    seconds = max(
        1.0, min(float(durations[chosen].max()), 10 * float(np.ceil(_SPANS_A_LINE * usual / 10)))
    )
    lines: dict[tuple[int, int], list[Mark]] = {
        (clip, line): [] for clip in chosen for line in range(int(durations[clip] // seconds) + 1)
    }
    for clip in chosen:
        for mark in marks[clip]:
            for line in range(int(mark.start // seconds), int(mark.end // seconds) + 1):
                lines.get((clip, line), []).append(mark)
    begun = [(clip, line) for clip, line in lines if not line or line * seconds < durations[clip]]
    drawn = sorted(sorted(begun, key=lambda key: _interest(lines[key]), reverse=True)[:MOST_LINES])

    canvas, labelled = Canvas(), bool(true_spans(clips))
    for row, (clip, line) in enumerate(drawn):
        start, y = line * seconds, row * _LINE
        end = min(start + seconds, float(durations[clip]))
        canvas.text(-8, y - 5, clips.name[clip], "right", bold=True, room=_NAME_ROOM)
        canvas.text(-8, y + 6, f"{start:,.0f} to {end:,.0f} s", "right", size=7, colour=GREY)
        _draw_line(canvas, lines[clip, line], y, (start, end), _WIDTH / seconds)
    caption = "Each bar is a detection."
    if labelled:
        _draw_key(canvas)
        caption = (
            "True spans lie above and detections below. A detection is right if it names a "
            "span's action and overlaps it by half of their union. A false alarm touches no span "
            "of its action or group. Any other detection is inexact: it lowers F1, but is no "
            "false alarm."
        )
    if len(drawn) < len(begun):
        most = "errors" if labelled else "events"
        caption += f" Of {counted(len(begun), 'line')}, these {len(drawn)} have the most {most}."
    return Figure("timeline", "Timelines", caption, canvas)


def marks_of(clips: Clips, events: Events, groups: Groups) -> dict[int, list[Mark]]:
    """Each recording's spans and detections. One span makes at most one detection right."""
    place = {name: clip for clip, name in enumerate(clips.name)}
    spans, found = true_spans(clips), detections(events)
    matched = matches(spans, found)
    kinds = [
        "detection" if span is not None or not spans else "false alarm" if false else "inexact"
        for span, false in zip(matched, false_alarms(spans, found, groups), strict=True)
    ]
    hit = set(matched)
    kinds += ["true span" if span in hit else "missed" for span in range(len(spans))]
    marks: dict[int, list[Mark]] = defaultdict(list)
    for each, kind in zip(found + spans, kinds, strict=True):
        marks[place[each.clip]].append(Mark(each.start, each.end, each.action, kind))
    return marks


def _interest(marks: list[Mark]) -> tuple[int, int]:
    return sum(mark.kind in _ERRORS for mark in marks), len(marks)


def _draw_line(
    canvas: Canvas, marks: list[Mark], y: float, times: tuple[float, float], scale: float
) -> None:
    def x_of(time: float) -> float:
        return (min(max(time, times[0]), times[1]) - times[0]) * scale

    canvas.box(0, y - _LANE - 2, x_of(times[1]), 2 * _LANE + 4, TINT)
    for side in (-1, 1):
        lane = sorted(mark for mark in marks if (mark.kind in _TRUTH) == (side < 0))
        lefts = [*(x_of(mark.start) for mark in lane), _WIDTH + 30]
        for mark, left, following in zip(lane, lefts, lefts[1:], strict=False):
            top, width = y + side * (_LANE / 2 + 1) - _LANE / 2, max(x_of(mark.end) - left, 2)
            canvas.box(left, top, width, _LANE, *_LOOKS[mark.kind])
            colour, room = INK if mark.kind in _ERRORS else GREY, following - left - 2
            canvas.text(left, y + side * (_LANE + 7), mark.action, size=7, colour=colour, room=room)


def _draw_key(canvas: Canvas) -> None:
    for number, (kind, look) in enumerate(_LOOKS.items()):
        canvas.box(90 * number, -44, 18, _LANE, *look)
        canvas.text(90 * number + 23, -44 + _LANE / 2, kind)
