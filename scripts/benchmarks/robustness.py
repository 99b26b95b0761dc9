"""What it costs when only the test clips are spoiled."""

from collections.abc import Callable
from statistics import fmean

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
RNG = np.random.default_rng(0)


def turned(*degrees: float) -> Change:
    matrix = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    return lambda frames, times: (frames @ matrix.T, times)


def with_still_ends(jitter: float) -> Change:
    def change(frames: Floats, times: Floats) -> tuple[Floats, Floats]:
        count, step = len(frames), times[-1] / max(len(frames) - 1, 1)
        tracked = frames[~np.isnan(frames).any(axis=(1, 2))]
        before, after = (end + RNG.normal(0, jitter, frames.shape) for end in tracked[[0, -1]])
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
    "the same with 3 mm of jitter": with_still_ends(0.003),
    "camera tilted up 20 degrees": turned(20, 0, 0),
    "camera tilted down 20 degrees": turned(-20, 0, 0),
    "camera rolled 20 degrees": turned(0, 0, 20),
}


def costs(clips: Clips) -> dict[str, tuple[float, int]]:
    """For each change, the points of accuracy lost and the predictions changed."""
    config, clean = load_config(), []
    corpus = Corpus.of(clips, config)
    spoiled: dict[str, list[str]] = {name: [] for name in CHANGES}
    folds = make_split(clips, "loso", 0).folds
    for train, test in folds:
        model = training.fit(corpus, train, config)
        clean += model.predict(clips[test]).predicted.tolist()
        originals = [
            (
                np.where(
                    missing_readings(clip.frames, clip.joints)[..., None], np.nan, clip.frames
                ),
                clip.times,
            )
            for clip in clips[test]
        ]
        for name, change in CHANGES.items():
            frames, times = zip(*(change(*original) for original in originals), strict=True)
            spoiled[name] += model.predict(
                Clips.from_arrays(frames, clips.joints, times=times)
            ).predicted.tolist()
    truth = clips.action[np.concatenate([fold.test for fold in folds])]
    return {
        name: (
            100 * (np.mean(truth == clean) - np.mean(truth == answers)),
            np.sum(np.array(answers) != clean),
        )
        for name, answers in spoiled.items()
    }


def main() -> None:
    if sets := present_sets():
        results = [costs(load(name)) for name in sets]
        rows = []
        for change in CHANGES:
            lost, changed = zip(*(result[change] for result in results), strict=True)
            rows.append([change, *lost, fmean(lost), sum(changed)])
        table(["points lost", *sets, "mean", "predictions changed"], rows)
