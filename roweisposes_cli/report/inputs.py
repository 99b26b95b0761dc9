"""Open again what an evaluation was made from, and refuse it if it has changed since."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roweisposes_cli.config import Choice, stored_config
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.readers import is_stored, load_clips
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import Fold, make_split
from roweisposes_cli.recognition.stage_files import open_labelled
from roweisposes_cli.report.sampling import evenly

_CLIPS_CHECKED = 50


class Inputs(NamedTuple):
    corpus: Corpus
    config: Config
    recognizer: Recognizer | None  # the saved one, if there is one
    folds: list[Fold]  # none if that recogniser was scored on new clips


def open_inputs(folder: Path, metrics: Metrics, predictions: pd.DataFrame) -> Inputs:
    """Raises a `UserError` that gives the cause, with no path of `folder` in it."""
    files = {role: folder / name for role, name in metrics["files"].items()}
    opener = _scored_model if "source" in files else _cross_validated
    try:
        return opener(files, metrics, predictions)
    except UserError as error:
        raise UserError(without_folder(error, folder)) from error


def without_folder(error: UserError, folder: Path) -> str:
    """A page is passed on to others, so it names files only relative to itself."""
    return str(error) if folder == Path() else str(error).replace(f"{folder}{os.sep}", "")


def check_unchanged(path: Path, *, same: bool) -> None:
    if not same:
        raise UserError(f"{path} has changed since these results were computed.")


def _cross_validated(files: Mapping[str, Path], metrics: Metrics, _: pd.DataFrame) -> Inputs:
    corpus, _config, fingerprint = open_labelled(files["features"], files["poses"], Choice())
    check_unchanged(files["poses"], same=fingerprint == metrics["inputs"])
    config, recognizer = stored_config(metrics), None
    if "model" in files and files["model"].is_file() and not config.live:
        header = artifacts.load_header(files["model"], "model")
        if all(header.get(key) == metrics[key] for key in ("inputs", "config")):
            recognizer = Recognizer.load(files["model"])
    folds = make_split(corpus.features, config.evaluate.split, config.seed).folds
    return Inputs(corpus, config, recognizer, folds)


def _scored_model(files: Mapping[str, Path], metrics: Metrics, predictions: pd.DataFrame) -> Inputs:
    recognizer = Recognizer.load(files["model"])
    sources = [path for role, path in files.items() if role.startswith("source")]
    reading: dict[str, Any] = {} if all(map(is_stored, sources)) else metrics["reading"]
    clips = load_clips(sources, **reading)
    check_unchanged(sources[0], same=clips.fingerprint == metrics["inputs"])
    if recognizer.config.live:
        return Inputs(Corpus(recognizer.prepare(clips)), recognizer.config, None, [])
    # A model has no fingerprint, but another one would give other answers.
    checked = evenly(len(clips), _CLIPS_CHECKED)
    again, before = recognizer.predict(clips[checked]), predictions.iloc[checked]
    same = np.allclose(again.confidence, before["confidence"], atol=1e-3)
    check_unchanged(files["model"], same=same and (again.predicted == before["predicted"]).all())
    corpus = Corpus(recognizer.prepare(clips))
    return Inputs(corpus, recognizer.config, recognizer, [])
