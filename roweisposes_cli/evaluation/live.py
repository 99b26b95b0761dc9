"""Evaluate a live model by streaming each test recording, or each trimmed clip, through it."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Ints
from roweisposes_cli.core.artifacts import fingerprint
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation import metrics
from roweisposes_cli.evaluation.events import (
    Interval,
    detections,
    event_scores,
    matches,
    true_spans,
)
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.evaluation.outcomes import Evaluation, Tested, clip_summary
from roweisposes_cli.live.stream import Event, spot_one
from roweisposes_cli.recognition.recognizer import Recognizer

# A fold's test clips, the events of each, and the actions that its model knew.
Streamed = tuple[Ints, list[list[Event]], Sequence[str]]


def streamed(recognizer: Recognizer, clips: Clips, test: Ints) -> Streamed:
    return test, [spot_one(recognizer, clips[clip]) for clip in test], recognizer.actions.tolist()


def summary(clips: Clips, folds: list[Streamed], config: Config, protocol: str) -> Evaluation:
    summarise = _of_trimmed if clips.spans is None else _of_untrimmed
    return summarise(clips, folds, config, protocol)


def _of_trimmed(clips: Clips, folds: list[Streamed], config: Config, protocol: str) -> Evaluation:
    """A clip is taken for its weightiest event, but any event of a group raises that group."""
    tested, nothing = [], {"action": "", "confidence": 0.0}
    for test, events, known in folds:
        main = [
            max(own, key=lambda e: e["confidence"] * (e["end"] - e["start"]), default=nothing)
            for own in events
        ]
        predicted, confidence = (np.array([event[key] for event in main]) for key in nothing)
        guessed, untrained = np.zeros(len(test), bool), ~np.isin(clips.action[test], known)
        tested.append(Tested(test, predicted, confidence, guessed, untrained))
    evaluation = clip_summary(clips, tested, config, f"{protocol}, each clip streamed")
    action = clips.action[np.concatenate([test for test, _, _ in folds])]
    raised = [{event["action"] for event in own} for _, events, _ in folds for own in events]
    for name in evaluation.metrics["groups"]:
        flagged = np.array([not own.isdisjoint(config.groups[name]) for own in raised])
        evaluation.metrics["groups"][name] = metrics.detection(
            np.isin(action, config.groups[name]), flagged
        )
    return evaluation


def _of_untrimmed(clips: Clips, folds: list[Streamed], config: Config, protocol: str) -> Evaluation:
    fold_of = {
        str(name): number for number, (test, _, _) in enumerate(folds) for name in clips.name[test]
    }
    subject_of = dict(zip(clips.name.tolist(), clips.subject.tolist(), strict=True))
    seconds = dict(zip(clips.name.tolist(), clips.durations.tolist(), strict=True))
    events = [event for _, own, _ in folds for recording in own for event in recording]
    spans, found = [span for span in true_spans(clips) if span.clip in fold_of], detections(events)

    def of_recordings(names: set[str]) -> Metrics:
        true, detected = ([each for each in side if each.clip in names] for side in (spans, found))
        return event_scores(
            true, detected, sum(seconds[name] for name in sorted(names)), config.groups
        )

    def of_subject(subject: str) -> Metrics:
        return of_recordings({name for name in fold_of if subject_of[name] == subject})

    def of_actions(actions: Sequence[str]) -> Metrics:
        def as_one(side: list[Interval]) -> list[Interval]:
            return [each._replace(action="") for each in side if each.action in actions]

        return event_scores(
            as_one(spans), as_one(found), sum(seconds[name] for name in fold_of), {}
        )

    actions = dict.fromkeys(each.action for each in spans + found)
    subjects = dict.fromkeys(filter(None, map(subject_of.get, fold_of)))
    by_subject = {subject: of_subject(subject)["event_f1"] for subject in subjects}
    by_fold = [
        {"clips": len(test), **of_recordings(set(clips.name[test].tolist()))}
        for test, _, _ in folds
    ]
    untrained = {span.action for span in spans if span.action not in folds[fold_of[span.clip]][2]}
    result = {
        "method": config.method,
        "protocol": protocol,
        "clips": len(fold_of),
        "folds": len(folds),
        "spans": len(spans),
        "events": len(found),
        "tested": fingerprint(sorted(fold_of), sorted(spans)),
        **of_recordings(set(fold_of)),
        "fold_mean_event_f1": fmean(fold["event_f1"] for fold in by_fold),
        "by_fold": by_fold,
        "rates": {action: of_actions([action])["event_f1"] for action in actions},
        "clip_rates": {name: of_recordings({name})["event_f1"] for name in fold_of},
        **metrics.over_subjects(by_subject),
        "groups": {
            name: of_actions(members)
            for name, members in config.groups.items()
            if set(members) & set(actions)
        },
        "untrained_actions": sorted(untrained),
    }
    names = [each.clip for each in found]
    matched = ["" if place is None else spans[place].action for place in matches(spans, found)]
    columns = {
        "clip": np.array(names, dtype=str),
        "subject": np.array([subject_of[name] for name in names], dtype=str),
        "fold": np.array([fold_of[name] for name in names], dtype=int),
        "action": np.array(matched, dtype=str),
        "predicted": np.array([each.action for each in found], dtype=str),
        **{
            key: np.array([event[key] for event in events], dtype=float)
            for key in ("confidence", "start", "end", "emitted")
        },
    }
    return Evaluation(columns, result)
