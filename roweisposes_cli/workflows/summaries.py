"""What an artifact holds, as the JSON value that `inspect` prints."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Texts
from roweisposes_cli.data.clips import Clips

if TYPE_CHECKING:
    from roweisposes_cli.recognition.recognizer import Recognizer

Summary = dict[str, Any]


def inspect(sources: Sequence[Path], reading: dict[str, Any]) -> tuple[Summary, Clips | None]:
    """The summary of an artifact or of recordings, and the clips if there are any."""
    from roweisposes_cli.config import stored_config
    from roweisposes_cli.readers import load_clips

    source, *others = sources
    if source.name == "metrics.json" and not others:
        from roweisposes_cli.evaluation.compare import read_metrics

        return read_metrics(source.parent), None
    if reading or others or not artifacts.is_artifact(source):
        clips = load_clips(sources, **reading)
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
        **_not_seen(clips),
        "labels": list(clips.labels),
        "duplicates": [names for names in twins.values() if len(names) > 1],
        "reading": clips.reading,
    }


def _not_seen(clips: Clips) -> Summary:
    """How many readings of each joint are not used, and why, in frames that show the person."""
    from roweisposes_cli.data.missing import missing_readings
    from roweisposes_cli.data.reach import unreachable
    from roweisposes_cli.readers.unseen import LOWEST_SCORE

    skeleton, untracked = clips.skeleton, 0
    totals = np.zeros((3, len(skeleton.joints)), dtype=int)
    for block in clips.in_blocks():
        missing = missing_readings(skeleton.by_person(block.frames), skeleton.joints)
        scores = np.ones(missing.shape) if block.confidence is None else block.confidence
        causes = (missing, scores < LOWEST_SCORE, unreachable(block))
        present = np.asarray(~missing.all(axis=2, keepdims=True))
        totals += [(cause.reshape(missing.shape) & present).sum(axis=(0, 1)) for cause in causes]
        untracked += int(np.sum(~present.any(axis=1)))
    missing_joints, low_scores, out_of_reach = (
        {joint: int(count) for joint, count in zip(skeleton.joints, row, strict=True) if count}
        for row in totals
    )
    return {
        "untracked_frames": untracked,
        "missing_joints": missing_joints,
        "missing_for_low_score": low_scores,
        "out_of_reach": out_of_reach,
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
