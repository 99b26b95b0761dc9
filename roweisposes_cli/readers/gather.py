"""Many recordings into one `Clips`, with unique names and one order of joints."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import counted, listing, log
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips, Coordinates, Spans
from roweisposes_cli.readers.kinds import is_flat
from roweisposes_cli.readers.notes import report_near_twins
from roweisposes_cli.readers.people import is_seen, staying
from roweisposes_cli.readers.recording import Recording


def gather(recordings: list[Recording], coordinates: Coordinates, reading: dict[str, Any]) -> Clips:
    recordings = sorted(recordings, key=lambda recording: recording.rank)
    joints = recordings[0].convention.joints
    names = _unique_names(recordings)
    recordings = _without_passers_by(recordings, names)
    people = max(recording.frames.shape[1] for recording in recordings)
    scored = any(recording.confidence is not None for recording in recordings)
    untrimmed = reading.get("untrimmed", False)
    if all(is_flat(recording.frames) for recording in recordings):
        coordinates = "2d"
    report_near_twins("subjects", {recording.subject for recording in recordings})
    actions = {span[0] for recording in recordings for span in recording.spans}
    report_near_twins("actions", actions | {recording.action for recording in recordings})
    return Clips.from_arrays(
        [_aligned(each.frames, each, joints, people) for each in recordings],
        joints,
        times=[recording.times for recording in recordings],
        name=names,
        subject=[recording.subject for recording in recordings],
        action=None if untrimmed else [recording.action for recording in recordings],
        trial=[recording.trial for recording in recordings],
        confidence=[_aligned(_scores(each), each, joints, people) for each in recordings]
        if scored
        else None,
        labels=_other_labels(recordings),
        coordinates=coordinates,
        reading=reading,
        spans=_spans(recordings) if untrimmed else None,
    )


def odd_joints(first: tuple[str, ...], second: tuple[str, ...]) -> list[str]:
    """The joints that only one of two skeletons has."""
    odd = set(map(key, first)) ^ set(map(key, second))
    return [joint for joint in first + second if key(joint) in odd]


def _without_passers_by(recordings: list[Recording], names: list[str]) -> list[Recording]:
    """Each recording with the people who stay in it, the main person first."""
    kept, thinned = [], []
    for recording, name in zip(recordings, names, strict=True):
        if recording.frames.shape[1] > 1:
            anyone = is_seen(recording.frames).any(axis=0)
            people = staying(recording.frames, recording.times)[: max(1, anyone.sum())]
            recording = recording.take(people=people)
            thinned += [name] if len(people) < anyone.sum() else []
        kept.append(recording)
    if thinned:
        log.info(
            f"Left out people who only pass by in {counted(len(thinned), 'clip')}: "
            f"{listing(thinned)}. To pick a person, give --body."
        )
    return kept


def _aligned(values: Floats, recording: Recording, joints: tuple[str, ...], people: int) -> Floats:
    """(frames, people, joints, ...) values with these joints, and NaN for people who are absent."""
    if recording.convention.joints != joints:
        places = {key(joint): place for place, joint in enumerate(recording.convention.joints)}
        values = values[:, :, [places[key(joint)] for joint in joints]]
    if absent := people - values.shape[1]:
        nobody = np.full((len(values), absent, *values.shape[2:]), np.nan, dtype=np.float32)
        values = np.concatenate([values, nobody], axis=1)
    return values


def _scores(recording: Recording) -> Floats:
    if recording.confidence is None:
        return np.full(recording.frames.shape[:3], np.nan, dtype=np.float32)
    return recording.confidence


def _other_labels(recordings: list[Recording]) -> dict[str, list[str]]:
    """Each label under its first spelling, but for those that no clip has."""
    spelled: dict[str, str] = {}
    labels: dict[str, list[str]] = defaultdict(lambda: [""] * len(recordings))
    for place, recording in enumerate(recordings):
        for name, text in recording.labels.items():
            if text:
                labels[spelled.setdefault(key(name), name)][place] = text
    return labels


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
