"""Scoring detected events against labelled spans."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.poses.spans import LEAST_OVERLAP, overlap

Groups = Mapping[str, Sequence[str]]  # the actions of each group


class Interval(NamedTuple):
    """A true span, or a detection."""

    clip: str
    action: str
    start: float
    end: float
    emitted: float = 0.0


def true_spans(clips: Clips) -> list[Interval]:
    if clips.spans is None:
        return []
    columns = (clips.name[clips.spans.clip], *clips.spans[1:])
    return [Interval(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def detections(events: Sequence[Mapping[str, Any]]) -> list[Interval]:
    return [
        Interval(**{key: event[key] for key in Interval._fields if key in event})
        for event in events
    ]


def matches(spans: Sequence[Interval], found: Sequence[Interval]) -> list[int | None]:
    """For each detection in turn, the free span of its action that it overlaps most, if enough."""
    free = defaultdict(list)
    for place, span in enumerate(spans):
        free[span.clip, span.action].append(place)
    matched: list[int | None] = []
    for detection in found:
        rivals = free[detection.clip, detection.action]
        starts, ends = np.reshape([spans[place][2:4] for place in rivals], (-1, 2)).T
        shares = overlap(starts, ends, detection.start, detection.end).tolist()
        share, place = max(zip(shares, rivals, strict=True), default=(0, 0))
        matched.append(place if share >= LEAST_OVERLAP else None)
        if share >= LEAST_OVERLAP:
            rivals.remove(place)
    return matched


def false_alarms(
    spans: Sequence[Interval], found: Sequence[Interval], groups: Groups
) -> list[bool]:
    """For each detection, whether it touches no span of its action or of one in a group with it."""
    spans_of = defaultdict(list)
    for span in spans:
        spans_of[span.clip, span.action].append(span)

    def touches(event: Interval) -> bool:
        akin = {event.action}.union(*(group for group in groups.values() if event.action in group))
        own = (span for action in akin for span in spans_of[event.clip, action])
        return any(span.start <= event.end and event.start <= span.end for span in own)

    return [not touches(event) for event in found]


def event_scores(
    spans: Sequence[Interval], found: Sequence[Interval], seconds: float, groups: Groups
) -> Metrics:
    """A delay runs from the true end of an action to the frame that settled its event."""
    delays = [
        detection.emitted - spans[place].end
        for detection, place in zip(found, matches(spans, found), strict=True)
        if place is not None
    ]
    right, false = len(delays), sum(false_alarms(spans, found, groups))
    return {
        "event_precision": right / len(found) if found else float(not spans),
        "event_recall": right / len(spans) if spans else 1.0,
        "event_f1": 2 * right / (len(spans) + len(found)) if spans or found else 1.0,
        "false_alarms_per_hour": 3600 * false / seconds if seconds else 0.0,
        "median_delay": median(delays) if delays else None,
    }
