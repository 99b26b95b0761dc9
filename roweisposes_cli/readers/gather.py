"""Many recordings into one `Clips`, with unique names and one order of joints."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips, Coordinates, Spans
from roweisposes_cli.readers.kinds import is_flat
from roweisposes_cli.readers.notes import report_near_twins
from roweisposes_cli.readers.recording import Recording


def gather(recordings: list[Recording], coordinates: Coordinates, reading: dict[str, Any]) -> Clips:
    recordings = sorted(recordings, key=lambda recording: recording.rank)
    joints = recordings[0].convention.joints
    untrimmed = reading.get("untrimmed", False)
    if all(is_flat(recording.frames) for recording in recordings):
        coordinates = "2d"
    report_near_twins("subjects", {recording.subject for recording in recordings})
    actions = {span[0] for recording in recordings for span in recording.spans}
    report_near_twins("actions", actions | {recording.action for recording in recordings})
    return Clips.from_arrays(
        [_in_order(recording, joints) for recording in recordings],
        joints,
        times=[recording.times for recording in recordings],
        name=_unique_names(recordings),
        subject=[recording.subject for recording in recordings],
        action=None if untrimmed else [recording.action for recording in recordings],
        trial=[recording.trial for recording in recordings],
        coordinates=coordinates,
        reading=reading,
        spans=_spans(recordings) if untrimmed else None,
    )


def _in_order(recording: Recording, joints: tuple[str, ...]) -> Floats:
    if recording.convention.joints == joints:
        return recording.frames
    places = {key(joint): place for place, joint in enumerate(recording.convention.joints)}
    return recording.frames[:, [places[key(joint)] for joint in joints]]


def _unique_names(recordings: list[Recording]) -> list[str]:
    """A clip's own name, with its file if another file has it too, and numbered if it must be."""
    files = defaultdict(set)
    for recording in recordings:
        files[recording.name].add(recording.file)
    names = [
        "/".join(filter(None, (each.file, each.name or each.part)))
        if not each.name or len(files[each.name]) > 1
        else each.name
        for each in recordings
    ]
    totals, last = Counter(names), Counter[str]()
    for place, name in enumerate(names):
        while totals[name] > 1 and names[place] in totals:
            last[name] += 1
            names[place] = f"{name}#{last[name]}"
    return names


def _spans(recordings: list[Recording]) -> Spans:
    """A recording with one action for the whole of it is one span."""
    rows = [
        (clip, *span)
        for clip, each in enumerate(recordings)
        for span in sorted(each.spans, key=lambda span: span[1])
        or ([(each.action, 0.0, each.times[-1])] if each.action else [])
    ]
    columns: list[Any] = [
        np.array([row[place] for row in rows], dtype=kind)
        for place, kind in enumerate((np.int64, str, np.float64, np.float64))
    ]
    return Spans(*columns)
