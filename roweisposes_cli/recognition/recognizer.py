"""The one model that every config trains: score, predict, save and load."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, get_type_hints

import numpy as np

from roweisposes_cli.config import stored_config
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts, blocks, in_order
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.features import Vectors, describe, has_link_lift
from roweisposes_cli.features.link_lift import LinkLift
from roweisposes_cli.models import Scores
from roweisposes_cli.models.confidence import Calibration
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.models.soft import SoftModel
from roweisposes_cli.models.symbols import SymbolModel
from roweisposes_cli.preprocess import Rig, preprocess
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.sequence.decode import best_paths
from roweisposes_cli.subspace.lift import Lift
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
    lift: Lift | LinkLift
    space: PoseSpace
    model: SoftModel | SymbolModel | LoopModel
    calibration: Calibration

    @property
    def _clip_model(self) -> SoftModel | SymbolModel:
        if isinstance(self.model, LoopModel):
            raise UserError(
                "This is a live model, which finds events: use `roweisposes spot`. To name whole "
                "clips, train a model with the default config."
            )
        return self.model

    def prepare(self, clips: Clips) -> tuple[Clips, Vectors]:
        """New clips, preprocessed and described as the training clips were."""
        self.check_coordinates(clips.coordinates)
        features, _, repairs = preprocess(clips, self.config.preprocess, self.origin.rig)
        repairs.report()
        return features, Vectors(describe(features, self.config), self.lift)

    def check_coordinates(self, coordinates: Coordinates) -> None:
        if coordinates != self.origin.coordinates:
            raise UserError(
                f"The model was trained on {self.origin.coordinates} coordinates, but these are "
                f"{coordinates} coordinates, on which it would be confidently wrong. "
                "Train a model on recordings of this kind."
            )

    def predict(self, clips: Clips) -> Predictions:
        features, vectors = self.prepare(clips)
        return self.predict_prepared(features, vectors, np.arange(len(clips)))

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

    def predict_prepared(self, features: Clips, vectors: Vectors, clips: Ints) -> Predictions:
        scores = self.scores(features, vectors, clips)
        probabilities = self.calibration.probabilities(scores)
        return Predictions(self.actions, probabilities, scores.familiarity, scores.guessed)

    def scores(self, features: Clips, vectors: Vectors, clips: Ints) -> Scores:
        def of(chosen: Ints) -> Scores:
            model = self._clip_model
            if isinstance(model, SoftModel):
                return model.scores(self.space, vectors.of_clips(chosen), self.config)
            sequences = model.alphabet.spell(self.space, vectors, chosen, self.config)
            return model.scores(sequences, features[chosen], self.config)

        parts = [of(clips[block]) for block in blocks(len(clips), CLIPS_AT_ONCE)]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def decode(self, vectors: Vectors, clip: int, action: str) -> tuple[Ints, Ints, Ints]:
        """How an action's HMM reads a clip: ingested frame numbers, their poses and states.

        A pose is a place in `poses` or, with `sequence.words`, the number of a word.
        """
        place, chosen, model = (
            self.actions.tolist().index(action),
            np.array([clip]),
            self._clip_model,
        )
        if isinstance(model, SoftModel):
            emissions = model.emissions(self.space, vectors.of_clips(chosen), 1)[0, :, place]
            rows, _ = vectors.description.rows_of(chosen)
            states = best_paths(model.chains, emissions)
            poses = place * emissions.shape[-1] + states
        else:
            poses, rows, _ = model.alphabet.spell(self.space, vectors, chosen, self.config)
            states = model.states(poses, place) if len(poses) else poses
        return vectors.description.frame[rows], poses, states

    def save(self, path: Path, **extra: Any) -> None:
        arrays = {"actions": self.actions, "poses": self.poses, "digests": self.origin.digests}
        for name in ("lift", "space", "model", "calibration"):
            arrays |= _flattened(name, getattr(self, name))
        origin = {name: value for name, value in self.origin._asdict().items() if name != "digests"}
        header = {"config": self.config.as_dict(), **origin, **extra}
        artifacts.save_arrays(path, "model", arrays, header)

    @classmethod
    def load(cls, path: Path) -> Self:
        if (path / "model.npz").is_file():
            path = path / "model.npz"
        with artifacts.open_arrays(path, "model") as (arrays, header):
            config = stored_config(header)
            origin = Origin(
                Rig.from_json(header["rig"]),
                header["coordinates"],
                header["reading"],
                tuple(header["subjects"]),
                arrays["digests"],
                header["shortest"],
            )
            kinds = {
                "lift": LinkLift if has_link_lift(config) else Lift,
                "space": PoseSpace,
                "model": LoopModel if config.live else SoftModel if config.soft else SymbolModel,
                "calibration": Calibration,
            }
            parts = {name: _rebuilt(name, kind, arrays) for name, kind in kinds.items()}
            return cls(config, origin, arrays["actions"], arrays["poses"], **parts)


def origin_of(corpus: Corpus, train: Ints) -> Origin:
    clips = corpus.features
    subjects = tuple(filter(None, in_order(clips.subject[train])))
    digests, shortest = clips.digest[train], int(clips.lengths[train].min())
    return Origin(corpus.rig, clips.coordinates, clips.reading, subjects, digests, shortest)


def _flattened(name: str, part: Any) -> Iterator[tuple[str, Any]]:
    """Nested named tuples of arrays, as arrays under dotted names."""
    if hasattr(part, "_fields"):
        for field, value in part._asdict().items():
            yield from _flattened(f"{name}.{field}", value)
    else:
        yield name, part


def _rebuilt(name: str, kind: Any, arrays: artifacts.Arrays) -> Any:
    if not hasattr(kind, "_fields"):
        return arrays[name][()]
    fields = get_type_hints(kind).items()
    return kind(*(_rebuilt(f"{name}.{field}", inner, arrays) for field, inner in fields))
