"""Clips from several sources as one `Clips`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from roweisposes_cli.core.arrays import offsets_of
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import Clips, PoseLabels
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.gather import gather, odd_joints
from roweisposes_cli.readers.recording import Recording


def join(parts: Mapping[str, Clips]) -> Clips:
    """parts: the clips of each source, by its name. The first one's reading options are kept."""
    (first_name, first), *others = parts.items()
    if not others:
        return first
    for name, clips in others:
        if difference := _difference(clips, first):
            raise UserError(f"{name} cannot be joined to {first_name}: {difference}.")
    recordings = [each for name, clips in parts.items() for each in _recordings(clips, name)]
    reading = first.reading | ({} if first.spans is None else {"untrimmed": True})
    starts = offsets_of([len(clips) for clips in parts.values()])
    tables = [
        clips.pose_labels._replace(clip=clips.pose_labels.clip + start)
        for clips, start in zip(parts.values(), starts, strict=False)
        if clips.pose_labels
    ]
    labels = PoseLabels(*map(np.concatenate, zip(*tables, strict=True))) if tables else None
    return replace(gather(recordings, first.coordinates, reading), pose_labels=labels)


def _difference(clips: Clips, first: Clips) -> str | None:
    if odd := odd_joints(clips.skeleton.joints, first.skeleton.joints):
        return f"only one has {listing(odd)}"
    if clips.coordinates != first.coordinates:
        return f"its coordinates are {clips.coordinates}, not {first.coordinates}"
    if (clips.spans is None) != (first.spans is None):
        return "only one of them is read with --untrimmed"
    return None


def _recordings(clips: Clips, source: str) -> list[Recording]:
    skeleton = clips.skeleton
    convention, recordings = Convention(skeleton.joints, clips.coordinates), []
    for clip in clips:
        frames = skeleton.by_person(clip.frames)
        recording = Recording(frames, clip.times, convention, str(clip.name[0]), file=source)
        if clip.confidence is not None:
            recording.confidence = clip.confidence.reshape(frames.shape[:3])
        if clip.spans is not None:
            recording.spans = list(
                zip(*(column.tolist() for column in clip.spans[1:]), strict=True)
            )
        own = {"subject": clip.subject, "action": clip.action, "trial": clip.trial}
        labels = {name: str(values[0]) for name, values in (own | dict(clip.labels)).items()}
        recordings.append(recording.labelled(labels))
    return recordings
