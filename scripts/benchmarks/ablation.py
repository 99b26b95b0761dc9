"""The default without each of its ingredients, on the sets that it was tuned on."""

from contextlib import ExitStack
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from harness import SET_ASIDE, load, present_sets, table

from roweisposes_cli import Clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.features.lift import Mirroring
from roweisposes_cli.features.motion import LinkMotion
from roweisposes_cli.recognition.corpus import Corpus

SEEDS = 2
_draw = LinkMotion.draw


def recipe(**changes: Any) -> dict[str, Any]:
    """Change fields of the description's recipe; a dict changes fields of that part."""

    def draw(*arguments: Any) -> LinkMotion:
        usual = _draw(*arguments)
        parts = {
            name: getattr(usual, name)._replace(**value) if isinstance(value, dict) else value
            for name, value in changes.items()
        }
        return usual._replace(**parts)

    return {"features.motion.LinkMotion.draw": draw}


# Changes of config keys, and of the package's own attributes.
WITHOUT: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "nothing (the default)": ({}, {}),
    "the regression on the whole clip": ({"sequence.summary": 0}, {}),
    "the HMM": ({"sequence.summary": 1e4}, {}),
    "whitening (r2 = 0)": ({"subspace.r2": 0}, {}),
    "the lift": ({"features.lift": 0}, {}),
    "likeness to the mirror image": (
        {},
        {"features.links.SIDED_SHARE": 0.5, "features.lift.Mirroring": lambda n: Mirroring(n, 1)},
    ),
    "links between extremities": ({}, {"data.anatomy.EXTREMITIES": ()}),
    "lengths": ({}, recipe(weights=np.float32([0.7, 1, 0.7, 0]))),
    "second differences": ({}, recipe(changes={"weights": np.float32([2.6, 0])})),
    "one size for all changes": ({}, recipe(changes={"usual_size": 0})),
    "each number's spread": ({}, recipe(spread_weight=1e-6)),
    "spacing frames by motion": ({}, recipe(sampling={"by_motion": 0})),
    "repair of unreachable positions": ({"preprocess.plausible": False}, {}),
    "nothing, but with realignment": ({"sequence.realign": 2}, {}),
}


def error(clips: Clips, settings: dict[str, Any], seed: int) -> float:
    config = with_settings(load_config(), settings | {"seed": seed, "confidence.folds": 0})
    return 100 - 100 * cross_validate(Corpus.of(clips, config), config).metrics["accuracy"]


def main() -> None:
    sets, rows = [load(name) for name in present_sets() if name not in SET_ASIDE], []
    for name, (settings, attributes) in WITHOUT.items() if sets else ():
        with ExitStack() as patches:
            for attribute, value in attributes.items():
                patches.enter_context(patch(f"roweisposes_cli.{attribute}", value))
            errors = [
                fmean(error(clips, settings, seed) for clips in sets) for seed in range(SEEDS)
            ]
        rows.append([name, fmean(errors), f"{min(errors):.1f} to {max(errors):.1f}"])
    table(["without", "mean error, %", "over seeds"], rows)
