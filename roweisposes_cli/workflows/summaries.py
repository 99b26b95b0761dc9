"""What an artifact holds, as the JSON value that `inspect` prints."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Texts
from roweisposes_cli.data.clips import Clips

if TYPE_CHECKING:
    from roweisposes_cli.recognition.recognizer import Recognizer

Summary = dict[str, Any]


def inspect(source: Path, reading: dict[str, Any]) -> tuple[Summary, Clips | None]:
    """The summary of an artifact or of recordings, and the clips if there are any."""
    from roweisposes_cli.config import stored_config
    from roweisposes_cli.readers import load_clips

    if source.name == "metrics.json":
        from roweisposes_cli.evaluation.compare import read_metrics

        return read_metrics(source.parent), None
    if reading or not artifacts.is_artifact(source):
        clips = load_clips(source, **reading)
        return {"kind": "clips"} | of_clips(clips), clips
    header = artifacts.load_header(source)
    kind = header["kind"]
    summary = {name: header[name] for name in ("kind", "format_version", "version")}
    if "config" in header:
        summary["method"] = stored_config(header).method
    if kind in ("clips", "features"):
        from roweisposes_cli.preprocess.features import Features

        clips = Clips.load(source) if kind == "clips" else Features.read(source)
        details = of_clips(clips) if kind == "clips" else of_features(clips, header["repairs"])
        return summary | details, clips
    if kind == "model":
        from roweisposes_cli.recognition.recognizer import Recognizer

        return summary | of_model(Recognizer.load(source)), None
    table, _ = artifacts.load_table(source, kind)
    details = {"rows": len(table), "columns": list(table.columns)}
    return summary | (of_poses(table["pose"].to_numpy(str)) if kind == "poses" else details), None


def of_features(features: Clips, repairs: dict[str, int]) -> Summary:
    joints = list(features.skeleton.joints)
    return counts(features) | {"joints": len(joints), "joint_names": joints, "repairs": repairs}


def of_poses(pose: Texts) -> Summary:
    names, frames = np.unique(pose, return_counts=True)
    return {
        "labelled_frames": len(pose),
        "poses": dict(zip(names.tolist(), frames.tolist(), strict=True)),
    }


def counts(clips: Clips) -> Summary:
    actions = clips.action if clips.spans is None else clips.spans.action
    return {
        "clips": len(clips),
        "frames": len(clips.frames),
        "subjects": len(set(clips.subject.tolist()) - {""}),
        "actions": len(set(actions.tolist()) - {""}),
        "joints": len(clips.skeleton.joints),
        "people": clips.skeleton.people,
        "spans": None if clips.spans is None else len(actions),
        "coordinates": clips.coordinates,
        "joint_names": list(clips.skeleton.joints),
    }


def of_clips(clips: Clips) -> Summary:
    from roweisposes_cli.data.missing import missing_readings

    skeleton = clips.skeleton
    missing, untracked = np.zeros(len(skeleton.joints)), 0
    for block in clips.in_blocks():
        gaps = missing_readings(skeleton.by_person(block.frames), skeleton.joints)
        absent = np.asarray(gaps.all(axis=2))
        missing += gaps[~absent].sum(axis=0)
        untracked += int(absent.all(axis=1).sum())
    twins = defaultdict(list)
    for digest, name in zip(clips.digest.tolist(), clips.name.tolist(), strict=True):
        twins[digest].append(name)
    action, subject = clips.action, clips.subject
    if clips.spans is not None:
        action, subject = clips.spans.action, subject[clips.spans.clip]
    by_action: dict[str, Counter[str]] = defaultdict(Counter)
    for what, who in zip(action.tolist(), subject.tolist(), strict=True):
        by_action[what][who] += 1
    return counts(clips) | {
        "lengths": _spread(clips.lengths),
        "seconds": _spread(clips.durations),
        "by_action_and_subject": by_action,
        "untracked_frames": untracked,
        "missing_joints": {
            j: int(count) for j, count in zip(skeleton.joints, missing, strict=True) if count
        },
        "labels": list(clips.labels),
        "duplicates": [names for names in twins.values() if len(names) > 1],
        "reading": clips.reading,
    }


def of_model(recognizer: "Recognizer") -> Summary:
    origin = recognizer.origin
    return {
        "actions": recognizer.actions.tolist(),
        "poses": len(recognizer.poses),
        "dimensions": recognizer.space.projection.shape[1],
        "joint_names": list(origin.rig.needed),
        "coordinates": origin.coordinates,
        "training_clips": len(origin.digests),
        "training_subjects": list(origin.subjects),
        "reading": origin.reading,
    }


def _spread(values: Any) -> dict[str, float]:
    figures = np.round(np.quantile(values, [0, 0.5, 1]), 3).tolist()
    return dict(zip(("least", "median", "most"), figures, strict=True))
