"""The live preset: events in whole recordings, falls, the cost of a frame, and memory."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, groupby, islice, pairwise
from operator import itemgetter
from statistics import fmean
from typing import Any

import numpy as np
from harness import cpu_timed, in_fresh_process, load, peak_megabytes, present, table

from roweisposes_cli import Clips, Stream, load_clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, in_order
from roweisposes_cli.data import synthetic
from roweisposes_cli.data.clips import Spans
from roweisposes_cli.data.downloads import data_folder
from roweisposes_cli.evaluation import live
from roweisposes_cli.evaluation.events import Interval, event_scores, true_spans
from roweisposes_cli.evaluation.outcomes import Evaluation
from roweisposes_cli.live.stream import spot_one
from roweisposes_cli.poses.spans import overlap
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import make_split

SEEDS = range(3)
FALLS = ("front", "back", "side", "EndUpSit")
HANDS = "harder/sfinge-3d-uncut.parquet"
CALM = ("cooking", "computer", "couch", "still")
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


def folds(
    train_on: Clips, test_on: Clips, config: Config, split: str | int = "auto"
) -> list[tuple[Recognizer, Ints]]:
    """Each fold's model and test clips. Training clips may be another cut of the same data."""
    corpus, models = Corpus.of(train_on, config), []
    for train, test in make_split(test_on, split, 0).folds:
        if train_on is not test_on:
            train = np.flatnonzero(~np.isin(train_on.subject, test_on.subject[test]))
        models.append((training.fit(corpus, train, config), test))
    return models


def streamed(models: Iterable[tuple[Recognizer, Ints]], clips: Clips, config: Config) -> Evaluation:
    tested = [live.streamed(model, clips, test) for model, test in models]
    return live.summary(clips, tested, config, "")


def stretched(clips: Clips, factor: float) -> Clips:
    """The same frames, with every duration so many times as long."""
    assert clips.spans
    spans = clips.spans._replace(start=factor * clips.spans.start, end=factor * clips.spans.end)
    return replace(clips, times=factor * clips.times, spans=spans)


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


def sets_of_exercises(clips: Clips) -> Clips:
    """UI-PRMD's trials of a subject and exercise are consecutive pieces of one recording."""
    recordings, spans, subjects = [], [], []
    for subject, action in dict.fromkeys(zip(clips.subject, clips.action, strict=True)):
        own = clips[(clips.subject == subject) & (clips.action == action)]
        bounds = pairwise(own.offsets / 30)
        spans += [(len(recordings), action, start, end - 1 / 30) for start, end in bounds]
        recordings.append(own.frames)
        subjects.append(subject)
    whole = Clips.from_arrays(recordings, clips.joints, subject=subjects)
    return replace(whole, spans=Spans(*map(np.array, zip(*spans, strict=True))))


def uncut_hands() -> Clips:
    return load_clips(data_folder() / HANDS, untrimmed=True, fps=20, mirrored=True)


def cases() -> Iterator[tuple[str, Clips, Clips, str | int]]:
    """A name, what to train and to test on, and the split."""
    if present("utkinect"):
        whole = load("UTKinect", untrimmed=True)
        yield "UTKinect, whole recordings", whole, whole, "auto"
        yield "the same, trained on trimmed clips", load("UTKinect"), whole, 2
    if present(HANDS):
        hands = uncut_hands()
        yield "SFINGE 3D, one hand", hands, hands, "auto"
    if present("utd-mhad"):
        gestures = load("UTD-MHAD")
        gestures = gestures[np.isin(gestures.trial, in_order(gestures.trial)[:2])]
        yield "UTD-MHAD joined, trained on trimmed clips", gestures, joined(gestures, 2), 2
    if present("harder/ui-prmd.parquet"):
        clips = load("UI-PRMD")
        clips = clips[np.char.endswith(clips.action, "(correct)") & (clips.trial.astype(int) <= 4)]
        yield "UI-PRMD in sets, trained on single ones", clips, sets_of_exercises(clips), 2


def calibration_error(confidence: Floats, right: Bools) -> float:
    """The mean gap between confidence and the share that is right, over five equal ranges."""
    gaps = np.bincount(np.minimum(5 * confidence, 4).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / len(right))


def events() -> None:
    """Other tempos get the first seed only."""
    heading = ["", *FIGURES, "calibration error", "F1 by seed", "F1 at 0.5", "at 2.5"]
    for name, train_on, test_on, split in cases():
        runs, errors, tempos = [], [], []
        for config in map(config_for, SEEDS):
            models = folds(train_on, test_on, config, split)
            columns, metrics = streamed(models, test_on, config)
            runs.append(metrics)
            errors.append(calibration_error(columns["confidence"], columns["action"] != ""))
            tempos = tempos or [
                streamed(models, stretched(test_on, factor), config).metrics["event_f1"]
                for factor in (0.5, 2.5)
            ]
        means = [fmean(run[figure] for run in runs) for figure in FIGURES.values()]
        by_seed = " ".join(f"{run['event_f1']:.3f}" for run in runs)
        table(heading, [[name, *means, fmean(errors), by_seed, *tempos]], 3)


def sliding_minirocket() -> None:
    """Windows of the median span's length are named; each run of one name is an event."""
    from peers import every_joint, minirocket, series

    hands, found = uncut_hands(), []
    spans = hands.spans
    assert spans
    size = round(20 * np.median(spans.end - spans.start))
    clip, first = np.array(
        [(n, at) for n, length in enumerate(hands.lengths) for at in range(0, length - size, 8)]
    ).T
    windows = series(hands.pieces(clip, first, first + size), every_joint(hands))
    start, end = first / 20, (first + size) / 20
    shares = overlap(start[:, None], end[:, None], spans.start, spans.end)
    shares *= clip[:, None] == spans.clip
    truth = np.where(shares.max(axis=1) >= 0.5, spans.action[shares.argmax(axis=1)], "")
    for train, test in make_split(hands, "auto", 0).folds:
        known, new = np.isin(clip, train), np.flatnonzero(np.isin(clip, test))
        named = minirocket().fit(windows[known], truth[known]).predict(windows[new])
        for (own, action), run in groupby(
            zip(clip[new], named, new, strict=True), itemgetter(0, 1)
        ):
            places = [place for *_, place in run]
            if action and len(places) > 1:
                times = (start[places].mean(), end[places].mean())
                found.append(Interval(str(hands.name[own]), str(action), *times))
    score = event_scores(true_spans(hands), found, hands.durations.sum(), {})["event_f1"]
    table(["SFINGE 3D", "F1"], [["sliding-window MiniRocket", score]], 3)


def falls() -> None:
    """Each clip of tst-approx, at the default least confidence and at others."""
    clips, rows = load("tst-approx"), []
    is_fall = np.isin(clips.action, FALLS)
    for config in map(config_for, SEEDS):
        models, surest = folds(clips, clips, config), np.zeros(len(clips))
        for model, test in models:
            for clip in test:
                found = spot_one(model, clips[clip], min_confidence=0)
                alarms = (event["confidence"] for event in found if event["action"] in FALLS)
                surest[clip] = max(alarms, default=-1)
        raised = [surest >= least for least in (config.spot.min_confidence, 0, 0.5)]
        rows.append([config.seed, *(f"{r[is_fall].sum()}, {r[~is_fall].sum()}" for r in raised)])
    table(["seed", "falls and other clips that raise one, of 132", "at 0", "at 0.5"], rows)
    staying_still(models, clips)


def staying_still(models: list[tuple[Recognizer, Ints]], clips: Clips) -> None:
    """Each fall, and then a quarter of a minute in which its last posture is held."""
    delays, afterwards, rng = [], 0, np.random.default_rng(0)
    for model, test in models:
        for clip in clips[test[np.isin(clips.action[test], FALLS)]]:
            found = spot_one(model, Clips.from_arrays([held(clip, 15, rng)], clip.joints))
            alarms = [event["emitted"] for event in found if event["action"] in FALLS]
            delays += [alarm - clip.durations[0] for alarm in alarms[:1]]
            afterwards += sum(event["start"] > clip.durations[0] for event in found)
    heading = ["falls raised", "median delay, s", "longest, s", "events in the stillness"]
    table(heading, [[len(delays), float(np.median(delays)), max(delays), afterwards]])


def falls_at_home() -> None:
    videos, rows = data_folder() / "videos", []
    clips = load_clips(videos / "home", manifest=videos / "home-falls.csv", untrimmed=True)
    assert clips.spans
    is_fall = np.isin(np.arange(len(clips)), clips.spans.clip)
    for config in map(config_for, SEEDS):
        columns, _ = streamed(folds(clips, clips, config), clips, config)
        raised = np.isin(clips.name, columns["clip"])
        rows.append([config.seed, raised[is_fall].sum(), raised[~is_fall].sum()])
    table(["seed", "of 14 falls on video raise an event", "of 9 other recordings"], rows)


def daily_life() -> None:
    """A model of UTD-MHAD's trimmed gestures, on people who make none of them."""
    gestures, daily, rows = load("UTD-MHAD"), load("CAD-60"), []
    is_calm = np.array([any(word in action for word in CALM) for action in daily.action])
    for seed in SEEDS:
        model = trained(gestures, seed)
        counts = np.array([len(spot_one(model, clip)) for clip in daily])
        parts = (is_calm, ~is_calm)
        rows.append(
            [seed, *(3600 * counts[own].sum() / daily.durations[own].sum() for own in parts)]
        )
    table(["seed", "events an hour: cooking, typing, resting", "the rest of CAD-60"], rows)


def trained(recordings: Clips, seed: int = 0) -> Recognizer:
    return training.fit_all(Corpus.of(recordings, config_for(seed)), config_for(seed))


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

    def cost(times: Floats) -> float:
        stream = Stream(model, joints=one.joints)
        timed = list(zip(one.frames, times.tolist(), strict=True))
        return cpu_timed(lambda: [stream.push(*pair) for pair in timed])[1] / len(timed)

    clocks = {"at 30 frames a second": np.arange(len(one.times)) / 30, "at its own 6": one.times}
    ours = {name: min(cost(times) for _ in range(5)) for name, times in clocks.items()}
    theirs = min(cpu_timed(lambda: list(map(peer.predict, windows)))[1] for _ in range(5))
    theirs /= len(windows)
    rows = [
        *([f"Stream.push, {name}", 1e6 * own, own / theirs] for name, own in ours.items()),
        ["MiniRocket on six ready-made windows", 1e6 * theirs, 1.0],
    ]
    table(["one frame", "CPU microseconds", "ratio"], rows, 2)


def two_hours() -> list[list[object]]:
    recordings = synthetic.generate_untrimmed()
    stream = Stream(trained(recordings[1:]), joints=recordings.joints, partial=True)
    frames, count = cycle(recordings[0].frames), 0
    rows: list[list[object]] = []
    for hour in (1, 2):
        count += sum(len(stream.push(frame)) for frame in islice(frames, 3600 * 30))
        rows.append([hour, count, peak_megabytes(), sys.getallocatedblocks()])
    return rows


def main() -> None:
    events()
    if present(HANDS):
        sliding_minirocket()
    if present("tst-approx"):
        falls()
    if present("videos"):
        falls_at_home()
    if present("utd-mhad", "harder/cad-60.parquet"):
        daily_life()
    if present("utkinect"):
        frame_cost()
    table(
        ["hours streamed", "events", "peak MB", "Python's allocated blocks"],
        in_fresh_process("live.two_hours"),
    )
