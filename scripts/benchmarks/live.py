"""The live preset: events in whole recordings, falls, the cost of a frame, and memory."""

import sys
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import Any

import numpy as np
from harness import cpu_timed, in_fresh_process, load, peak_megabytes, present, table

from roweisposes_cli import Clips, Stream, synthetic, training
from roweisposes_cli.clips import Spans
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.corpus import Corpus
from roweisposes_cli.experiments import live
from roweisposes_cli.experiments.metrics import Metrics
from roweisposes_cli.recognizer import Recognizer
from roweisposes_cli.splits import make_split

SEEDS = range(5)
FALLS = ("front", "back", "side", "EndUpSit")
WINDOW_FRAMES = (10, 16, 24, 36, 54, 80)
FIGURES = ("event_f1", "event_precision", "event_recall", "false_alarms_per_hour", "median_delay")


def config_for(seed: int, **settings: Any) -> Any:
    return with_settings(load_config("live"), settings | {"seed": seed})


def streamed(train_on: Clips, test_on: Clips, config: Any, scored_as: Any = None) -> Metrics:
    """Leave one subject out, where training and test clips may be different cuts of the data."""
    corpus, folds = Corpus.of(train_on, config), []
    for _, test in make_split(test_on, "loso", 0).folds:
        train = np.flatnonzero(train_on.subject != test_on.subject[test[0]])
        folds.append(live.streamed(training.fit(corpus, train, config), test_on, test))
    return live.summary(test_on, folds, scored_as or config, "").metrics


def joined(clips: Clips, actions: int) -> Clips:
    """Each subject's trials of some actions, one straight after another, as one recording."""
    clips = clips[np.isin(clips.action, list(dict.fromkeys(clips.action))[:: 27 // actions])]
    subjects, spans = list(dict.fromkeys(clips.subject.tolist())), []
    parts = [clips[clips.subject == subject] for subject in subjects]
    for number, own in enumerate(parts):
        spans += zip(
            [number] * len(own),
            own.action,
            own.offsets[:-1] / 30,
            (own.offsets[1:] - 1) / 30,
            strict=True,
        )
    whole = Clips.from_arrays(
        [own.frames for own in parts], clips.joints, name=subjects, subject=subjects
    )
    return replace(whole, spans=Spans(*map(np.array, zip(*spans, strict=True))))


def events() -> None:
    whole, cases = load("UTKinect", untrimmed=True), {}
    cases["UTKinect, whole recordings"] = (whole, whole, {})
    cases["the same with --max-delay 1"] = (whole, whole, {"spot": {"max_delay": 1}})
    cases["the same, trained on trimmed clips"] = (load("UTKinect"), whole, {})
    if present("utd-mhad"):
        gestures = joined(load("UTD-MHAD"), 9)
        cases["UTD-MHAD, nine gestures joined end to end"] = (gestures, gestures, {})
    rows = []
    for name, (train_on, test_on, settings) in cases.items():
        runs = [streamed(train_on, test_on, config_for(seed, **settings)) for seed in SEEDS]
        scores = [run["event_f1"] for run in runs]
        means = [fmean(run[figure] for run in runs) for figure in FIGURES]
        rows.append([name, *means, scores[0], f"{min(scores):.3f} to {max(scores):.3f}"])
    table(
        [
            "",
            "F1",
            "precision",
            "recall",
            "false alarms an hour",
            "median delay, s",
            "F1, seed 0",
            "F1 over seeds",
        ],
        rows,
        3,
    )


def falls() -> None:
    clips, rows = load("tst-approx"), []
    for name, groups in (("with groups.fall set", {"fall": FALLS}), ("without", {})):
        grouped = config_for(0, groups={"fall": FALLS})
        runs = [
            streamed(clips, clips, config_for(seed, groups=groups), grouped)["groups"]["fall"]
            for seed in SEEDS
        ]
        rates = [
            [100 * run[rate] for run in runs] for rate in ("true_positive_rate", "false_alarm_rate")
        ]
        rows.append(
            [
                name,
                *(
                    text
                    for each in rates
                    for text in (fmean(each), " ".join(f"{x:.1f}" for x in each))
                ),
            ]
        )
    table(
        ["tst-approx", "falls raised, %", "by seed", "other clips raising one, %", "by seed"], rows
    )


def trained(recordings: Clips) -> Recognizer:
    return training.fit_all(Corpus.of(recordings, config_for(0)), config_for(0))


def frame_cost() -> None:
    from peers import every_joint, minirocket, series

    clips, whole = load("UTKinect"), load("UTKinect", untrimmed=True)
    one, model, settings = whole[0], trained(whole), every_joint(clips)
    peer = minirocket().fit(series(clips, settings), clips.action)
    ends = range(max(WINDOW_FRAMES), len(one.frames), 4)
    windows = [
        series(
            Clips.from_arrays([one.frames[end - n : end] for n in WINDOW_FRAMES], one.joints),
            settings,
        )
        for end in ends
    ]

    def stream() -> None:
        live_model = Stream(model, joints=one.joints)
        for frame, time in zip(one.frames, one.times.tolist(), strict=True):
            live_model.push(frame, time)

    ours = min(cpu_timed(stream)[1] for _ in range(5)) / len(one.frames)
    theirs = min(cpu_timed(lambda: list(map(peer.predict, windows)))[1] for _ in range(5)) / len(
        windows
    )
    rows = [
        ["Stream.push", 1e6 * ours, ours / theirs],
        ["MiniRocket on six ready-made windows", 1e6 * theirs, 1.0],
    ]
    table(["one frame", "CPU microseconds", "ratio"], rows, 2)


def eight_hours() -> list[list[object]]:
    recordings = synthetic.generate_untrimmed()
    stream, rows, count = (
        Stream(trained(recordings[1:]), joints=recordings.joints, partial=True),
        [],
        0,
    )
    frames = cycle(recordings[0].frames)
    for hour in range(1, 9):
        count += sum(len(stream.push(frame)) for frame in islice(frames, 3600 * 30))
        rows.append([hour, count, peak_megabytes(), sys.getallocatedblocks()])
    return [rows[0], rows[-1]]


def main() -> None:
    if present("utkinect"):
        events()
        frame_cost()
    if present("tst-approx"):
        falls()
    table(
        ["hours streamed", "events", "peak MB", "Python's allocated blocks"],
        in_fresh_process("live.eight_hours"),
    )
