"""Every method on the authors' UTKinect and on tst-approx, as the mean of five seeds."""

from statistics import fmean

from harness import present, table

from roweisposes_cli import Clips, load_clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.corpus import Corpus
from roweisposes_cli.datasets import data_folder
from roweisposes_cli.experiments.crossval import cross_validate

SEEDS = 5
# Each data set's preset suffix, coordinates and pose labels.
DATA = {
    "utkinect": ("authors/utkinect", "authors/utkinect/state.mat"),
    "tst": ("tst-approx", "authors/tst/state.mat"),
}
METHODS = [
    ("{}", {}),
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


def main() -> None:
    sets = {
        name: load_clips(
            data_folder() / source, format=f"authors-{name}", pose_labels=data_folder() / labels
        )
        for name, (source, labels) in DATA.items()
        if present(source, labels)
    }
    rows = [
        [
            " ".join(
                [preset.format("<set>"), *(f"{key}={value}" for key, value in settings.items())]
            ),
            *(score(clips, preset.format(name), settings) for name, clips in sets.items()),
        ]
        for preset, settings in METHODS
    ]
    table(["mean over actions, %", *(DATA[name][0] for name in sets)], rows)
