"""The one model that every config trains: score, predict, save and load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from roweisposes_cli.config import stored_config
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts, blocks, in_order
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.features import FEATURE_KINDS, FeatureKind
from roweisposes_cli.features.description import Description
from roweisposes_cli.models import MODELS
from roweisposes_cli.models.base import Model
from roweisposes_cli.models.confidence import TOO_FAR, UNFAMILIAR, Calibration, Evidence
from roweisposes_cli.models.novelty import Novelty
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig
from roweisposes_cli.recognition import model_file, version1
from roweisposes_cli.recognition.sets import SEVERAL_ACTIONS, Reading, Sets, read_whole
from roweisposes_cli.subspace.space import PoseSpace

CLIPS_AT_ONCE = 64
_TO_GET_LIMITS = (
    'For "none of these", train it again with the default config, or with --set '
    "confidence.folds=3 on two clips or more of each action."
)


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
    probabilities: Floats  # (n_clips, n_actions), given that a clip shows one of them
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    guessed: Bools  # only with `sequence.guess`
    known: Floats  # (n_clips,): the chance that a clip shows one of the actions at all
    objections: Texts  # (n_clips,): why the default answer is "none of these", or empty
    unseen: Texts  # (n_clips,): why a clip shows nothing that could be named, or empty
    spans: list[Floats]  # for each clip, (n_repetitions, 2): starts and ends in seconds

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
    novelty: Novelty | None
    sets: Sets | None  # None takes every clip for one performance
    calibration: Calibration

    def prepare(self, clips: Clips) -> Features:
        """New clips, preprocessed as the training clips were."""
        self.check_coordinates(clips.coordinates)
        if clips.skeleton.people < self.origin.rig.people:
            log.info("The model was trained on two people together, but these clips show one.")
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

    def reasons(self, predictions: Predictions, reject: bool | None = None) -> Texts:
        """(n_clips,): why each clip gets no answer; empty for those that get one.

        reject: None is the lenient default, True the stricter test, and False no test at all.
        """
        reasons = np.full(len(predictions.known), "") if reject is False else predictions.objections
        if reject:
            least = self.calibration.least_familiarity
            if np.isnan(least):
                raise UserError(f"This model cannot reject. {_TO_GET_LIMITS}")
            if len(self.origin.subjects) < 2:
                log.warning(
                    "The model knows fewer than two subjects, so the stricter threshold suits the "
                    "people it was trained on, and will reject many good clips of others."
                )
            unfamiliar = (reasons == "") & (predictions.familiarity < least)
            reasons = np.where(unfamiliar, UNFAMILIAR, reasons)
        elif reject is None and self.calibration.limits is None:
            log.info(f"This model names any clip, even noise. {_TO_GET_LIMITS}")
        return np.where(predictions.unseen == "", reasons, predictions.unseen)

    def answers(self, clips: Clips, *, reject: bool | None = None) -> list[dict[str, Any]]:
        """A row for each clip. If one gets no answer, its runner-up is the nearest action."""
        predictions, rows = self.predict(clips), []
        reasons = self.reasons(predictions, reject).tolist()
        for clip, shares in enumerate(predictions.probabilities):
            best, second = np.argsort(-shares, kind="stable")[:2]
            other, known = best if reasons[clip] else second, predictions.known[clip]
            row = {
                "clip": str(clips.name[clip]),
                "predicted": None if reasons[clip] else str(self.actions[best]),
                "confidence": float(known * shares[best]),
                "runner_up": str(self.actions[other]),
                "runner_up_confidence": float(known * shares[other]),
                "familiarity": float(predictions.familiarity[clip]),
            }
            if self.config.sequence.guess:
                row["guessed"] = bool(predictions.guessed[clip])
            spans = predictions.spans[clip].round(3).tolist()
            rows.append(
                row | {"reason": reasons[clip] or None, "repetitions": len(spans), "spans": spans}
            )
        return rows

    def predict_described(self, description: Description, clips: Ints) -> Predictions:
        reading = self.read(description, clips)
        evidence, several = reading.evidence, np.zeros(len(clips), dtype=bool)
        probabilities = self.calibration.probabilities(evidence)
        for clip, scores in reading.mixtures.items():
            by_piece = self.calibration.probabilities(scores)
            several[clip], probabilities[clip] = True, by_piece.mean(axis=0)
        objections, known = self._judged(description.clips, clips, evidence)
        return Predictions(
            self.actions,
            probabilities,
            evidence.familiarity,
            evidence.guessed,
            known,
            np.where(several, SEVERAL_ACTIONS, objections),
            self._unseen(description.clips)[clips],
            reading.spans,
        )

    def _judged(self, features: Features, clips: Ints, evidence: Evidence) -> tuple[Texts, Floats]:
        """Why each clip is none of the actions, if it is, and the chance that it is one.

        A left-hander is unlike right-handed training clips, so a clip that is turned away passes
        if its mirror image does, as the same action.
        """
        if (limits := self.calibration.limits) is None:
            return np.full(len(clips), ""), np.ones(len(clips))
        objections, known = limits.objections(evidence), limits.chance_known(evidence)
        if len(again := np.flatnonzero(np.isin(objections, (TOO_FAR, UNFAMILIAR)))):
            images = self.features.describe(features[clips[again]].mirrored())
            image = self.read(images, np.arange(len(again))).evidence
            same = image.by_action.argmax(axis=1) == evidence.by_action[again].argmax(axis=1)
            passes = same & (limits.objections(image) == "")
            objections[again[passes]], known[again[passes]] = "", limits.chance_known(image)[passes]
        return objections, known

    def read(self, description: Description, clips: Ints) -> Reading:
        """The clips' repetitions, and the scores of those."""
        if self.sets is None:
            return read_whole(self.scores, description, clips)
        return self.sets.read(self.features, self.scores, description, clips)

    def singles(self, clips: Features) -> Features:
        """The same clips, with one repetition in place of each set."""
        return self.sets.counter.singles(clips) if self.sets else clips

    def scores(self, description: Description, clips: Ints) -> Evidence:
        """Of each clip as one performance."""
        parts = [
            self.model.scores(self.space, description, clips[block], self.config)
            for block in blocks(len(clips), CLIPS_AT_ONCE)
        ]
        by_action, familiarity, guessed = map(np.concatenate, zip(*parts, strict=True))
        distance: Floats = np.zeros((len(clips), 2))
        liveliness: Floats = np.ones(len(clips))
        if self.novelty:
            best = by_action.argmax(axis=1)
            distance, liveliness = self.novelty.measure(description, clips, best)
            familiarity = familiarity - self.novelty.weight * distance[:, 0]
        return Evidence(by_action, familiarity, distance, liveliness, guessed)

    def _unseen(self, clips: Features) -> Texts:
        seen = clips.lengths
        if clips.tracked is not None:
            seen = np.add.reduceat(clips.tracked, clips.offsets[:-1])
        tests = {
            "nobody is seen in most of its frames": 2 * seen < clips.lengths,
            "one frame shows no action": (seen == 1) & (self.origin.shortest > 1),
        }
        return np.select(list(tests.values()), list(tests), "")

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
        "novelty": Novelty | None,
        "sets": Sets | None,
        "calibration": Calibration,
    }
