"""The one model that every config trains: score, predict, save and load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from roweisposes_cli.config import stored_config
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts, blocks, in_order
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.features import FEATURE_KINDS, FeatureKind
from roweisposes_cli.features.description import Description
from roweisposes_cli.models import MODELS
from roweisposes_cli.models.base import Model, Scores
from roweisposes_cli.models.confidence import Calibration
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig
from roweisposes_cli.recognition import model_file, version1
from roweisposes_cli.subspace.space import PoseSpace

CLIPS_AT_ONCE = 64


class Origin(NamedTuple):
    """What a model remembers of its training data."""

    rig: Rig
    coordinates: Coordinates
    reading: dict[str, Any]
    subjects: tuple[str, ...]
    digests: Texts
    shortest: int  # the frames of the shortest clip

    @classmethod
    def of(cls, clips: Features, train: Ints) -> Self:
        subjects = tuple(filter(None, in_order(clips.subject[train])))
        digests, shortest = clips.digest[train], int(clips.lengths[train].min())
        return cls(clips.rig, clips.coordinates, clips.reading, subjects, digests, shortest)


class Predictions(NamedTuple):
    actions: Texts
    probabilities: Floats  # (n_clips, n_actions)
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    guessed: Bools  # only with `sequence.guess`

    @property
    def predicted(self) -> Texts:
        best: Ints = self.probabilities.argmax(axis=1)
        return self.actions[best]

    @property
    def confidence(self) -> Floats:
        return np.asarray(self.probabilities.max(axis=1))


@dataclass(frozen=True)
class Recognizer:
    config: Config
    origin: Origin
    actions: Texts
    poses: Texts
    features: FeatureKind
    space: PoseSpace
    model: Model
    calibration: Calibration

    def prepare(self, clips: Clips) -> Features:
        """New clips, preprocessed as the training clips were."""
        self.check_coordinates(clips.coordinates)
        features, repairs = preprocess(clips, self.config.preprocess, self.origin.rig)
        repairs.report()
        return features

    def check_coordinates(self, coordinates: Coordinates) -> None:
        if coordinates != self.origin.coordinates:
            raise UserError(
                f"The model was trained on {self.origin.coordinates} coordinates, but these are "
                f"{coordinates} coordinates, on which it would be confidently wrong. "
                "Train a model on recordings of this kind."
            )

    def predict(self, clips: Clips) -> Predictions:
        description = self.features.describe(self.prepare(clips))
        return self.predict_described(description, np.arange(len(clips)))

    def accepts(self, predictions: Predictions) -> Bools:
        """False for the clips that are too unlike every known action."""
        if np.isnan(self.calibration.least_familiarity):
            raise UserError(
                "This model cannot reject, as no clips were held out to set its threshold. Train "
                "it on two clips or more of each action, with confidence.folds above 0."
            )
        if len(self.origin.subjects) < 2:
            log.warning(
                "The model knows fewer than two subjects, so its threshold suits the people it "
                "was trained on, and will reject many good clips of others."
            )
        return predictions.familiarity >= self.calibration.least_familiarity

    def answers(self, clips: Clips, *, reject: bool = False) -> list[dict[str, Any]]:
        """A row for each clip. If one is rejected, its runner-up is the nearest known action."""
        predictions, rows = self.predict(clips), []
        accepted = self.accepts(predictions) if reject else np.ones(len(clips), dtype=bool)
        if self.origin.shortest > 1 and (instants := clips.lengths == 1).any():
            names = listing(clips.name[instants])
            log.warning(f"One frame shows no action, so there is no answer for {names}.")
            accepted &= ~instants
        for clip, shares in enumerate(predictions.probabilities):
            best, second = np.argsort(-shares, kind="stable")[:2]
            other = second if accepted[clip] else best
            row = {
                "clip": str(clips.name[clip]),
                "predicted": str(self.actions[best]) if accepted[clip] else None,
                "confidence": float(shares[best]),
                "runner_up": str(self.actions[other]),
                "runner_up_confidence": float(shares[other]),
                "familiarity": float(predictions.familiarity[clip]),
            }
            guessed = {"guessed": bool(predictions.guessed[clip])}
            rows.append(row | guessed if self.config.sequence.guess else row)
        return rows

    def predict_described(self, description: Description, clips: Ints) -> Predictions:
        scores = self.scores(description, clips)
        probabilities = self.calibration.probabilities(scores)
        return Predictions(self.actions, probabilities, scores.familiarity, scores.guessed)

    def scores(self, description: Description, clips: Ints) -> Scores:
        parts = [
            self.model.scores(self.space, description, clips[block], self.config)
            for block in blocks(len(clips), CLIPS_AT_ONCE)
        ]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def decode(self, description: Description, clip: int, action: str) -> tuple[Ints, Ints, Ints]:
        """How an action's HMM reads a clip: ingested frame numbers, their poses and states.

        A pose is a place in `poses` or, with `sequence.words`, the number of a word.
        """
        place = self.actions.tolist().index(action)
        rows, poses, states = self.model.decode(self.space, description, clip, place, self.config)
        return description.frame[rows], poses, states

    def save(self, path: Path, **extra: Any) -> None:
        origin = self.origin._asdict() | {"rig": self.origin.rig._asdict()}
        arrays = {"actions": self.actions, "poses": self.poses, "digests": origin.pop("digests")}
        for name in _part_types(self.config):
            arrays |= model_file.flattened(name, getattr(self, name))
        header = {"config": self.config.as_dict(), **origin, **extra}
        artifacts.save_arrays(path, "model", arrays, header)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model.npz of any format version, or the one in a run's folder."""
        with artifacts.open_arrays(model_file.located(path), "model") as (arrays, header):
            config, rig = stored_config(header), Rig.from_header(header)
            if header["format_version"] == 1:
                arrays = version1.migrated(arrays, rig, config)
            origin = Origin(
                rig,
                header["coordinates"],
                header["reading"],
                tuple(header["subjects"]),
                arrays["digests"],
                header["shortest"],
            )
            types = _part_types(config).items()
            parts = {name: model_file.rebuilt(name, kind, arrays) for name, kind in types}
            return cls(config, origin, arrays["actions"], arrays["poses"], **parts)


def _part_types(config: Config) -> dict[str, Any]:
    return {
        "features": FEATURE_KINDS[config.features.kind],
        "space": PoseSpace,
        "model": MODELS[config.model],
        "calibration": Calibration,
    }
