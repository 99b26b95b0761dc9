"""The live preset: events in whole recordings, falls, the cost of a frame, and memory."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import Any

import numpy as np
from harness import cpu_timed, in_fresh_process, load, peak_megabytes, present, table

from roweisposes_cli import Clips, Stream
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.clips import Spans
from roweisposes_cli.evaluation import live
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.live.stream import spot_one
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import make_split

SEEDS = range(5)
FALLS = ("front", "back", "side", "EndUpSit")
WINDOW_FRAMES = (10, 16, 24, 36, 54, 80)
FIGURES = {
    "F1": "event_f1",
    "precision": "event_precision",
    "recall": "event_recall",
    "false alarms an hour": "false_alarms_per_hour",
    "median delay, s": "median_delay",
}
JITTER = 0.01  # metres, in every coordinate of a body that is held still


def config_for(seed: int, **settings: Any) -> Config:
    return with_settings(load_config("live"), settings | {"seed": seed})


def folds(corpus: Corpus, test_on: Clips, config: Config) -> Iterator[tuple[Recognizer, Ints]]:
    """Leave one subject out, where training and test clips may be different cuts of the data."""
    for _, test in make_split(test_on, "loso", 0).folds:
        train = np.flatnonzero(corpus.features.subject != test_on.subject[test[0]])
        yield training.fit(corpus, train, config), test


def over_seeds(train_on: Clips, test_on: Clips, **settings: Any) -> Iterator[Metrics]:
    corpus = Corpus.of(train_on, config_for(0))
    for seed in SEEDS:
        config = config_for(seed, **settings)
        tested = [
            live.streamed(model, test_on, test) for model, test in folds(corpus, test_on, config)
        ]
        yield live.summary(test_on, tested, config, "").metrics


def held(clip: Clips, seconds: float, rng: np.random.Generator) -> Floats:
    """A 30 Hz clip's frames, after which the body stays as it is."""
    jitter = rng.normal(0, JITTER, (round(30 * seconds), *clip.frames.shape[1:]))
    return np.concatenate([clip.frames, clip.frames[-1] + jitter])


def joined(clips: Clips, longest_pause: float) -> Clips:
    """Each subject's clips as one recording, in which every gesture is repeated."""
    rng, subjects = np.random.default_rng(0), list(dict.fromkeys(clips.subject.tolist()))
    recordings, spans = [], []
    for number, subject in enumerate(subjects):
        parts, start = [], 0.0
        for clip in clips[clips.subject == subject]:
            spans.append((number, clip.action[0], start, start + clip.durations[0]))
            parts.append(held(clip, rng.uniform(0, longest_pause), rng))
            start += len(parts[-1]) / 30
        recordings.append(np.concatenate(parts))
    whole = Clips.from_arrays(recordings, clips.joints, name=subjects, subject=subjects)
    return replace(whole, spans=Spans(*map(np.array, zip(*spans, strict=True))))


def events() -> None:
    whole = load("UTKinect", untrimmed=True)
    cases = {
        "UTKinect, whole recordings": over_seeds(whole, whole),
        "the same, trained on trimmed clips": over_seeds(load("UTKinect"), whole),
    }
    if present("utd-mhad"):
        for name, pause in (("end to end", 0), ("with pauses of up to 2 s", 2)):
            gestures = joined(load("UTD-MHAD"), pause)
            cases[f"UTD-MHAD's 27 gestures, joined {name}"] = over_seeds(gestures, gestures)
    rows = []
    for name, case in cases.items():
        runs = list(case)
        means = [fmean(run[figure] for run in runs) for figure in FIGURES.values()]
        rows.append([name, *means, " ".join(f"{run['event_f1']:.3f}" for run in runs)])
    table(["", *FIGURES, "F1 by seed"], rows, 3)


def falls() -> None:
    clips, rows = load("tst-approx"), []
    runs = [run["groups"]["fall"] for run in over_seeds(clips, clips, groups={"fall": FALLS})]
    for name, rate in (("falls", "true_positive_rate"), ("other clips", "false_alarm_rate")):
        shares = [100 * run[rate] for run in runs]
        rows.append([name, fmean(shares), " ".join(f"{share:.1f}" for share in shares)])
    table(["tst-approx", "raise a fall, %", "by seed"], rows)


def staying_still() -> None:
    """Each clip of tst-approx, and then half a minute in which its last posture is held."""
    clips, config, rng = load("tst-approx"), config_for(0), np.random.default_rng(0)
    delays, twice, afterwards = [], 0, 0
    for model, test in folds(Corpus.of(clips, config), clips, config):
        for clip in clips[test]:
            found = spot_one(model, Clips.from_arrays([held(clip, 30, rng)], clip.joints))
            afterwards += sum(event["start"] > clip.durations[0] for event in found)
            alarms = [event["emitted"] for event in found if event["action"] in FALLS]
            if alarms and clip.action[0] in FALLS:
                delays.append(alarms[0] - clip.durations[0])
                twice += len(alarms) > 1
    heading = ["falls raised", "twice", "median delay, s", "longest, s", "events in the stillness"]
    table(heading, [[len(delays), twice, float(np.median(delays)), max(delays), afterwards]])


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
    theirs = min(cpu_timed(lambda: list(map(peer.predict, windows)))[1] for _ in range(5))
    theirs /= len(windows)
    rows = [
        ["Stream.push", 1e6 * ours, ours / theirs],
        ["MiniRocket on six ready-made windows", 1e6 * theirs, 1.0],
    ]
    table(["one frame", "CPU microseconds", "ratio"], rows, 2)


def eight_hours() -> list[list[object]]:
    recordings = synthetic.generate_untrimmed()
    stream = Stream(trained(recordings[1:]), joints=recordings.joints, partial=True)
    frames, count = cycle(recordings[0].frames), 0
    rows: list[list[object]] = []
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
        staying_still()
    table(
        ["hours streamed", "events", "peak MB", "Python's allocated blocks"],
        in_fresh_process("live.eight_hours"),
    )
