"""What it costs when only the test clips are spoiled."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

import numpy as np
from harness import load, present_sets, table
from scipy.spatial.transform import Rotation

from roweisposes_cli import Clips
from roweisposes_cli.config import load_config
from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data.missing import missing_readings
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.splits import make_split

Change = Callable[[Floats, Floats], tuple[Floats, Floats]]
# The actions that need the legs.
WITH_LEGS = {
    "UTKinect": "walk, sitDown, standUp, pickUp, carry",
    "MSR Action3D": "bend, forward kick, side kick, jogging, pick up and throw",
    "UTD-MHAD": "bowling, pick up and throw, jog, walk, sit to stand, stand to sit, lunge, squat",
}
RNG = np.random.default_rng(0)


def turned(*degrees: float) -> Change:
    matrix = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    return lambda frames, times: (frames @ matrix.T, times)


def with_still_ends(jitter: float) -> Change:
    def change(frames: Floats, times: Floats) -> tuple[Floats, Floats]:
        count, step = len(frames), times[-1] / max(len(frames) - 1, 1)
        gaps = np.isnan(frames).sum(axis=(1, 2))
        ends, depth = frames[gaps == gaps.min()][[0, -1]], (1, 1, frames[..., 2].any())
        size = np.nanstd(ends[0], axis=0).max()
        before, after = (end + RNG.normal(0, jitter * size, frames.shape) * depth for end in ends)
        ticks = step * np.arange(1, count + 1)
        return np.concatenate([before, frames, after]), np.concatenate(
            [-ticks[::-1], times, times[-1] + ticks]
        )

    return change


CHANGES: dict[str, Change] = {
    "camera turned 137 degrees, moved, in millimetres": lambda frames, times: (
        1000 * (turned(0, 137, 0)(frames, times)[0] + [3, -1, 2]),
        times,
    ),
    "10 % of readings missing": lambda frames, times: (
        np.where(RNG.random((*frames.shape[:2], 1)) < 0.1, np.nan, frames),
        times,
    ),
    "every second frame dropped": lambda frames, times: (frames[::2], times[::2]),
    "still ends of the clip's length": with_still_ends(0),
    "the same with jitter of about 3 mm on a body": with_still_ends(0.006),
    "camera tilted up 20 degrees": turned(20, 0, 0),
    "camera tilted down 20 degrees": turned(-20, 0, 0),
    "camera rolled 20 degrees": turned(0, 0, 20),
}


def without_legs(clip: Clips) -> Floats:
    legs = [re.search("knee|ankle|foot", joint) is not None for joint in clip.joints]
    return np.where(np.array(legs)[:, None], np.nan, clip.frames)


def tracked(clip: Clips) -> Floats:
    """The frames with NaN for every placeholder, which a change of camera would disguise."""
    people = clip.skeleton.by_person(clip.frames)
    missing = missing_readings(people, clip.skeleton.joints).reshape(len(people), -1, 1)
    return np.where(missing, np.nan, clip.frames)


def answers(clips: Clips, changes: Mapping[str, Callable[[Clips], tuple[Floats, Floats]]]) -> Any:
    """For each change, the closed-set predictions, and whether `predict` would answer them."""
    config, columns = load_config(), defaultdict(list)
    corpus, own = Corpus.of(clips, config), "tested_in" in clips.labels
    for train, test in make_split(clips, "auto" if own else 4, 0).folds[:4]:
        model = training.fit(corpus, train, config, thorough=True)
        for name, change in changes.items():
            frames, times = zip(*map(change, clips[test]), strict=True)
            kind = {"times": times, "coordinates": clips.coordinates}
            found = model.predict(Clips.from_arrays(frames, clips.joints, **kind))
            columns[name].append((clips.action[test], found.predicted, model.reasons(found) == ""))
    return {
        name: list(map(np.concatenate, zip(*own, strict=True))) for name, own in columns.items()
    }


def costs(clips: Clips) -> dict[str, tuple[float, int, float]]:
    """For each change: the points lost, the predictions changed, and the percentage answered."""
    has_facing = clips.coordinates != "2d" and "left_shoulder" in clips.joints
    changes = {
        name: lambda clip, change=change: change(tracked(clip), clip.times)
        for name, change in {"": lambda *same: same, **CHANGES}.items()
        if has_facing or not name.startswith("camera")
    }
    results = answers(clips, changes)
    truth, clean, _ = results.pop("")
    return {
        name: (
            100 * (np.mean(truth == clean) - np.mean(truth == found)),
            int(np.sum(found != clean)),
            100 * answered.mean(),
        )
        for name, (_, found, answered) in results.items()
    }


def hidden_legs(name: str) -> list[object]:
    """Trained on whole bodies and all actions; scored on the upper-body actions."""
    changes = {
        "seen": lambda clip: (clip.frames, clip.times),
        "hidden": lambda clip: (without_legs(clip), clip.times),
    }
    row: list[object] = [name]
    for truth, found, answered in answers(load(name), changes).values():
        upper = ~np.isin(truth, WITH_LEGS[name].split(", "))
        row += [100 * np.mean((truth == found)[upper]), 100 * answered[upper].mean()]
    return row


def main() -> None:
    results, rows = {name: costs(load(name)) for name in present_sets()}, []
    for change in CHANGES if results else ():
        own = {name: result[change] for name, result in results.items() if change in result}
        lost, changed, answered = zip(*own.values(), strict=True)
        worst = max(own, key=lambda name: own[name][0])
        rows.append(
            [change, fmean(lost), f"{max(lost):.1f} ({worst})", sum(changed), fmean(answered)]
        )
    table(["points lost", "mean", "most", "predictions changed", "answered, %"], rows)
    heading = ["upper-body actions, %", "right", "answered", "right without legs", "answered"]
    table(heading, [hidden_legs(name) for name in results if name in WITH_LEGS])
