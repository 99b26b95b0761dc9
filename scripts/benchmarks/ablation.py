"""The default without each of its ingredients, as the mean of three seeds."""

from contextlib import ExitStack
from importlib import import_module
from typing import Any
from unittest.mock import patch

import numpy as np
from harness import load, present_sets, table

from roweisposes_cli import Clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.features import links
from roweisposes_cli.recognition.corpus import Corpus

SEEDS = 3

# Changes of config keys, and of the package's own constants.
WITHOUT: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "nothing (the default)": ({}, {}),
    "the lift": ({"features.lift": 0}, {}),
    "likeness to the mirror image": (
        {},
        {"features.link_lift.SIDED_SHARE": 0.5, "features.link_lift.SIDED_WEIGHT": 1},
    ),
    "the clip's mean in each frame": ({}, {"features.link_lift.CONTEXT": 0}),
    "links between head and hands": (
        {},
        {"features.links.LINKS": [link for link in links.LINKS if "reach" not in link[1]]},
    ),
    "compression of changes": ({}, {"features.motion.compressed": lambda change: 2 * change}),
    "bends": ({}, {"features.motion.BEND_WEIGHT": 0}),
    "the root's travel": ({}, {"features.motion.TRAVEL_WEIGHT": 0}),
    "duration": ({}, {"features.motion.DURATION_WEIGHT": 0}),
    "levelling": ({}, {"features.motion.LEVELLING": 0}),
    "cutting still ends": ({}, {"features.resample.STILL_SECONDS_KEPT": 1e9}),
    "phases (one pose for each action)": ({"poses.phases": 1}, {}),
    "realignment": ({"sequence.realign": 0}, {}),
    "whitening (r2 = 0)": ({"subspace.r2": 0}, {}),
    "soft emissions (nearest pose, discrete HMMs)": ({"sequence.emissions": "symbols"}, {}),
}


def accuracy(clips: Clips, settings: dict[str, Any], seed: int) -> float:
    config = with_settings(load_config(), settings | {"seed": seed, "confidence.folds": 0})
    return 100 * cross_validate(Corpus.of(clips, config), config).metrics["accuracy"]


def main() -> None:
    sets, rows = {name: load(name) for name in present_sets()}, []
    for name, (settings, attributes) in WITHOUT.items() if sets else ():
        links.links_of.cache_clear()
        with ExitStack() as patches:
            for attribute, value in attributes.items():
                module, _, constant = attribute.rpartition(".")
                patches.enter_context(
                    patch.object(import_module(f"roweisposes_cli.{module}"), constant, value)
                )
            scores = np.array(
                [
                    [accuracy(clips, settings, seed) for clips in sets.values()]
                    for seed in range(SEEDS)
                ]
            )
        errors = 100 - scores.mean(axis=1)
        rows.append(
            [name, *scores.mean(axis=0), errors.mean(), f"{errors.min():.1f} to {errors.max():.1f}"]
        )
    table(["without", *sets, "mean error", "over seeds"], rows)
