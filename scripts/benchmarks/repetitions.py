"""Sets of repetitions, made by joining a person's single performances. One subject is left out."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from harness import cpu_timed, load, present, present_sets, table
from scipy.interpolate import make_interp_spline
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from roweisposes_cli import Clips, load_clips
from roweisposes_cli.config import load_config
from roweisposes_cli.data.downloads import data_folder
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer

CONFIG = load_config()
MOST_REPETITIONS = {"UI-PRMD": 10, "UTD-MHAD": 20}
# The counter's settings were chosen on the odd subjects.
TUNED_ON = ("1", "3", "5", "7", "s01", "s03", "s05", "s07", "s09")
TESTS = {
    "as recorded": {},
    "0.5 times the duration": {"stretch": 0.5},
    "3 times the duration": {"stretch": 3},
    "pauses of up to 3 s": {"pause": 90},
    "from any phase": {"rolled": True},
}
MIXTURES = {"A B": "AB", "A B C": "ABC", "4 A, 4 B": "AAAABBBB", "7 A, 2 B": "AAAAAAABB"}


class Source(NamedTuple):
    name: str
    clips: Clips
    recordings: list[np.ndarray]  # the clips of each subject and action, in order

    @classmethod
    def of(cls, name: str) -> "Source":
        clips, recordings = load(name), defaultdict(list)
        for clip, key in enumerate(zip(clips.subject, clips.action, strict=True)):
            recordings[key].append(clip)
        clips = replace(clips, action=clips.labels.get("movement", clips.action))
        return cls(name, clips, list(map(np.array, recordings.values())))

    def sets(self, seed: int, stretch: float = 1, pause: int = 0, rolled: bool = False) -> Clips:
        """A set from each recording: UI-PRMD's trials in a row, or UTD-MHAD's drawn at random.

        The latter lose up to half of their first repetition. A rolled set loses nothing, but
        starts anywhere in its first repetition and ends at the same point of it.
        """
        rng, arrays, counts = np.random.default_rng(seed), [], []
        for trials in self.recordings:
            counts.append(rng.integers(1, MOST_REPETITIONS[self.name] + 1))
            if self.name == "UI-PRMD":
                chosen = trials[rng.integers(len(trials) - counts[-1] + 1) :][: counts[-1]]
            else:
                chosen = rng.choice(trials, counts[-1])
            parts = [self.clips.frames[self.clips.rows(clip)] for clip in chosen]
            start = rng.integers(len(parts[0]))
            rests = [rng.normal(0, 0.003, (rng.integers(pause + 1), *p.shape[1:])) for p in parts]
            frames = np.vstack(
                [x for p, r in zip(parts, rests, strict=True) for x in (p, p[-1] + r)]
            )
            if rolled:
                frames = np.roll(frames, -start, axis=0)
            elif self.name == "UTD-MHAD":
                frames = frames[start // 2 :]
            course = make_interp_spline(
                np.linspace(0, 1, len(frames)), frames, 1, check_finite=False
            )
            arrays.append(course(np.linspace(0, 1, round(stretch * len(frames)))))
        return self.like(arrays, [trials[0] for trials in self.recordings], count=counts)

    def mixtures(self, plan: str) -> Clips:
        """For each recording, its subject doing random actions in the plan's order."""
        rng, clips, arrays = np.random.default_rng(0), self.clips, []
        for trials in self.recordings:
            own = clips.subject == clips.subject[trials[0]]
            actions = dict(zip("ABC", rng.permutation(np.unique(clips.action[own])), strict=False))
            chosen = [rng.choice(np.flatnonzero(own & (clips.action == actions[a]))) for a in plan]
            arrays.append(clips[chosen].frames)
        return self.like(arrays, [trials[0] for trials in self.recordings])

    def like(self, arrays: list[np.ndarray], models: list[int], **labels: list[int]) -> Clips:
        about = {key: getattr(self.clips, key)[models] for key in ("subject", "action")}
        coordinates = self.clips.coordinates
        return Clips.from_arrays(
            arrays, self.clips.joints, labels=labels, coordinates=coordinates, **about
        )


def models_without_each_subject(clips: Clips) -> dict[str, Recognizer]:
    corpus = Corpus.of(clips, CONFIG)
    return {
        subject: training.fit(corpus, np.flatnonzero(clips.subject != subject), CONFIG)
        for subject in np.unique(clips.subject)
    }


def answers(models: dict[str, Recognizer], clips: Clips) -> dict[str, np.ndarray]:
    """The columns of what `predict` prints."""
    rows = np.empty(len(clips), dtype=object)
    for subject, model in models.items():
        rows[clips.subject == subject] = model.answers(clips[clips.subject == subject])
    keys = ("predicted", "confidence", "repetitions", "reason")
    columns = {key: np.array([row[key] for row in rows]) for key in keys}
    return columns | {"best": np.array([row["predicted"] or row["runner_up"] for row in rows])}


def peak_counts(clips: Clips) -> np.ndarray:
    """The baseline: peaks of the first principal component, pointed away from the last pose."""
    counts = []
    for clip in Corpus.of(clips, CONFIG).features:
        poses = uniform_filter1d(clip.frames.reshape(len(clip.frames), -1), 9, axis=0)
        poses -= poses.mean(axis=0)
        signal = poses @ np.linalg.eigh(poses.T @ poses)[1][:, -1]
        counts.append(len(find_peaks(-np.sign(signal[-1]) * signal, prominence=signal.std())[0]))
    return np.array(counts)


def shares(clips: Clips, *hits: np.ndarray) -> list[str]:
    """Each for all subjects, and in brackets for those that no setting was chosen on."""
    fresh = ~np.isin(clips.subject, TUNED_ON)
    return [f"{100 * each.mean():.1f} ({100 * each[fresh].mean():.1f})" for each in hits]


def counted_rightly(sets: Clips, counts: np.ndarray) -> list[str]:
    return shares(sets, counts == sets.counts, np.abs(counts - sets.counts) <= 1)


def joined_sets(source: Source) -> None:
    singles, counted = source.clips, source.sets(seed=1)
    trainings = {
        "singles": singles,
        "sets with `count`": counted,
        "sets with no `count`": replace(counted, labels={}),
    }
    models = {name: models_without_each_subject(clips) for name, clips in trainings.items()}
    tests = {name: source.sets(seed=2, **how) for name, how in TESTS.items()}
    tests = {
        "single performances": replace(singles, labels={"count": np.full(len(singles), "1")})
    } | tests
    rows = []
    for trained in models:
        for tested, sets in tests.items():
            found = answers(models[trained], sets)
            named = shares(sets, found["best"] == sets.action, found["predicted"] == sets.action)
            rows.append([trained, tested, *named, *counted_rightly(sets, found["repetitions"])])
    plain = tests["as recorded"]
    rows.append(
        ["counting peaks", "as recorded", "", "", *counted_rightly(plain, peak_counts(plain))]
    )
    heading = ["best action right", "answer right", "count exact", "within one"]
    table([f"{source.name}, trained on", "tested on", *heading], rows)

    rows = []
    for name, plan in MIXTURES.items():
        found = answers(models["singles"], clips := source.mixtures(plan))
        several = np.array(["several" in (reason or "") for reason in found["reason"]])
        confident = found["predicted"].astype(bool) & (found["confidence"] > 0.8)
        rows.append([name, *shares(clips, several, confident)])
    table([source.name, '"several actions"', "one name, above 80 %"], rows)


def long_clips(source: Source) -> None:
    first = source.clips.subject == source.clips.subject[0]
    model = training.fit_all(Corpus.of(source.clips[~first], CONFIG), CONFIG)
    rows = []
    for count in (15, 150, 1500):
        frames = source.clips[np.resize(source.recordings[0], count)].frames
        clip = source.like([frames], [0])
        answer, seconds = cpu_timed(lambda clip=clip: model.answers(clip)[0])
        rows.append([clip.durations[0] / 60, count, answer["repetitions"], seconds])
    table(["minutes", "repetitions", "counted", "CPU s"], rows, 2)


def weizmann() -> None:
    clips = load_clips(data_folder() / "videos/weizmann", pattern="{action}/{subject}_{trial}")
    predictions, metrics = cross_validate(Corpus.of(clips, CONFIG), CONFIG)
    counts = predictions.get("repetitions", np.ones(len(clips), dtype=int))
    rows = [
        [action, 100 * rate, " ".join(map(str, counts[clips.action == action]))]
        for action, rate in metrics["rates"].items()
    ]
    table(["Weizmann", "named", "each person's count"], rows)


def main() -> None:
    for name in (name for name in present_sets() if name in MOST_REPETITIONS):
        joined_sets(source := Source.of(name))
        if name == "UI-PRMD":
            long_clips(source)
    if present("videos/weizmann", "blazepose"):
        weizmann()
