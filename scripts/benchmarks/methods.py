"""Every method on the authors' UTKinect and on tst-approx, as the mean of three seeds."""

from dataclasses import replace
from statistics import fmean

import numpy as np
from harness import present, table

from roweisposes_cli import Clips, load_clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.data.downloads import data_folder
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus

SEEDS = 3
# Each data set's preset suffix, coordinates and pose labels.
DATA = {
    "utkinect": ("authors/utkinect", "authors/utkinect/state.mat"),
    "tst": ("tst-approx", "authors/tst/state.mat"),
}
METHODS = [
    ("{}", {}),
    ("{}", {"subspace.r2": 0}),
    ("{}", {"subspace.distance": "mahalanobis"}),
    ("fisherposes-{}", {}),
    ("paper", {}),
    ("paper", {"features.kind": "angles"}),
    ("body-states", {}),
    ("body-states", {"subspace.distance": "euclidean"}),
    ("hoj3d", {}),
    ("hoj3d", {"sequence.words": 125, "sequence.states": 6}),
    ("keyposes", {}),
    ("keyposes", {"poses.clusters": 12}),
    ("default", {}),
]


def score(clips: Clips, preset: str, settings: dict[str, object]) -> float:
    configs = [
        with_settings(load_config(preset), settings | {"seed": seed}) for seed in range(SEEDS)
    ]
    corpus = Corpus.of(clips, configs[0])
    return 100 * fmean(
        cross_validate(corpus, config).metrics["balanced_accuracy"] for config in configs
    )


def without_wild_joints(clips: Clips) -> Clips:
    """Joints over three metres from the body's median become missing, and so get repaired."""
    middle = np.median(clips.frames, axis=1, keepdims=True)
    wild = np.linalg.norm(clips.frames - middle, axis=2, keepdims=True) > 3
    return replace(clips, frames=np.where(wild, np.nan, clips.frames))


def main() -> None:
    columns, root = {}, data_folder()
    for name, (source, labels) in DATA.items():
        if present(source, labels):
            clips = load_clips(root / source, format=f"authors-{name}", pose_labels=root / labels)
            columns[source] = (name, clips)
            if source == "tst-approx":
                columns[f"{source}, wild joints repaired"] = (name, without_wild_joints(clips))
    rows = []
    for preset, settings in METHODS:
        words = [preset.format("SET"), *(f"{key}={value}" for key, value in settings.items())]
        rows.append([" ".join(words)])
        for name, clips in columns.values():
            # These are the HOJ3D paper's sizes for UTKinect, and are slow on TST's long clips.
            skipped = "sequence.words" in settings and name == "tst"
            rows[-1].append("" if skipped else score(clips, preset.format(name), settings))
    table(["mean over actions, %", *columns], rows)
