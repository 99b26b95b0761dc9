"""The typed settings, one section for each step. configs/default.toml says what each means."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from roweisposes_cli.config.methods import FEATURE_KINDS, MODELS, FeatureKindName

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=0, le=1000)]
PositiveCount = Annotated[int, Field(ge=1, le=1000)]
Names = Annotated[tuple[str, ...], Field(min_length=1)]

CORNERS = {
    (0.0, 0.0): "eigenposes",
    (1.0, 0.0): "supervised eigenposes",
    (0.0, 1.0): "Fisherposes",
    (1.0, 1.0): "double supervised eigenposes",
}


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Preprocess(Section):
    align: Literal["clip", "frame", "causal"]
    joints: tuple[str, ...]
    root: str
    spine: str
    size: Amount
    plausible: bool


class Features(Section):
    kind: FeatureKindName
    frames: Count
    lift: Annotated[int, Field(ge=0, le=16384)]
    bandwidth: Positive
    examples: Count


class Poses(Section):
    method: Literal["phases", "file", "keyposes"]
    phases: PositiveCount
    clusters: Annotated[int, Field(ge=2, le=1000)]


class Subspace(Section):
    method: Literal["rda", "lda"]
    r1: Share
    r2: Share
    balanced: bool
    center: Literal["frames", "poses"]
    dims: Annotated[int, Field(ge=0)]
    normalise: Literal["constraint", "length", "largest"]
    distance: Literal["euclidean", "mahalanobis"]
    ridge: Amount
    relative_ridge: bool
    log_det: bool


class Window(Section):
    length: Count
    widening: Positive
    relative: bool
    give_up: Annotated[int, Field(ge=0)]


class Sequence(Section):
    emissions: Literal["auto", "soft", "symbols"]
    realign: Count
    summary: Amount
    step: PositiveCount
    words: Count
    states: PositiveCount | dict[str, PositiveCount]
    rounds: PositiveCount
    floor: Amount
    pad: bool
    scoring: Literal["viterbi", "forward"]
    shared: tuple[Names, ...]
    guess: bool


class Confidence(Section):
    folds: Count
    keep: Annotated[float, Field(gt=0, lt=1)]


class Spot(Section):
    background: PositiveCount
    shortest: Share
    entry_cost: Amount
    max_delay: Annotated[float, Field(ge=0.4)]
    min_confidence: Share


class Evaluate(Section):
    split: Annotated[int, Field(ge=2)] | Annotated[str, Field(pattern=r"^\D")] | Names


class Config(Section):
    name: str
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    preprocess: Preprocess
    features: Features
    poses: Poses
    subspace: Subspace
    window: Window
    sequence: Sequence
    confidence: Confidence
    spot: Spot
    evaluate: Evaluate
    groups: dict[str, Names]

    @property
    def model(self) -> str:
        """The name of the model that these settings ask for."""
        if self.preprocess.align == "causal":
            return "loop"
        if self.sequence.emissions == "auto":
            return "soft" if self.poses.method == "phases" else "symbols"
        return self.sequence.emissions

    @property
    def live(self) -> bool:
        """Whether the model finds events as frames come, and does not name whole clips."""
        return MODELS[self.model].live

    @property
    def states_are_poses(self) -> bool:
        """Whether distances to the poses are the emissions, and not a way to pick a symbol."""
        return MODELS[self.model].states_are_poses

    @property
    def counts_sets(self) -> bool:
        """Whether clips are searched for repetitions."""
        return MODELS[self.model].counts_sets and self.preprocess.align == "clip"

    @property
    def method(self) -> str:
        """One line that says which method this is."""
        point = (self.subspace.r1, self.subspace.r2)
        subspace = f"{CORNERS.get(point, 'RDA')} (r1={point[0]:g}, r2={point[1]:g})"
        poses = {"file": "labelled poses", "keyposes": "key poses", "phases": "phases as poses"}
        parts = [
            f"{self.features.kind} features",
            poses[self.poses.method],
            "LDA" if self.subspace.method == "lda" else subspace,
            *(["Mahalanobis distance"] if self.subspace.distance == "mahalanobis" else []),
            MODELS[self.model].title,
        ]
        return f"{self.name}: {', '.join(parts)}"

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def group_of(self, action: str) -> str | None:
        return next((group for group, actions in self.groups.items() if action in actions), None)

    def uses(self, key: str) -> bool:
        return self.why_ignored(key) is None

    def why_ignored(self, key: str) -> str | None:
        """The setting under which `key` has no effect, if it has none."""
        subspace, window = self.subspace, self.window
        rules = {
            "it is only a label": (True, "name"),
            **{reason: (True, keys) for reason, keys in MODELS[self.model].ignores.items()},
            'poses.method is not "phases"': (
                self.poses.method != "phases",
                "poses.phases sequence.realign",
            ),
            "confidence.folds is 0": (not self.confidence.folds, "confidence.keep"),
            'poses.method is not "keyposes"': (self.poses.method != "keyposes", "poses.clusters"),
            'subspace.method is "lda"': (
                subspace.method == "lda",
                "subspace.r1 subspace.r2 subspace.balanced",
            ),
            'subspace.method is "rda"': (subspace.method == "rda", "subspace.center"),
            'subspace.distance is "euclidean"': (
                subspace.distance == "euclidean",
                "subspace.ridge subspace.relative_ridge subspace.log_det",
            ),
            "window.length is 0": (
                window.length == 0,
                "window.widening window.relative window.give_up",
            ),
            "a window of one frame keeps every frame": (
                window.length == 1 and not window.give_up,
                "window.widening window.relative",
            ),
            "features.lift is 0": (self.features.lift == 0, "features.bandwidth"),
            'preprocess.align is not "frame"': (
                self.preprocess.align != "frame",
                "preprocess.spine preprocess.size",
            ),
        }
        for reason, (applies, keys) in rules.items():
            if applies and {key, key.split(".")[0]} & set(keys.split()):
                return reason
        return None

    @model_validator(mode="after")
    def _steps_fit_together(self) -> Self:
        shared = [action for group in self.sequence.shared for action in group]
        aligns, resampled = FEATURE_KINDS[self.features.kind]
        conflicts = {
            'Soft emissions need poses.method = "phases".': (
                self.states_are_poses and self.poses.method != "phases"
            ),
            f'features.kind = "{self.features.kind}" needs preprocess.align = '
            f"{' or '.join(map(json.dumps, aligns))}. For live recognition, try -c live.": (
                self.preprocess.align not in aligns
            ),
            f'features.kind = "{self.features.kind}" needs features.frames above 0.': (
                resampled and not self.features.frames
            ),
            "A live model needs soft emissions and the Euclidean distance.": (
                self.live
                and (self.sequence.emissions == "symbols" or self.subspace.distance != "euclidean")
            ),
            "Phases need features.frames to be at least poses.phases.": (
                self.poses.method == "phases"
                and not self.live
                and self.features.frames < self.poses.phases
            ),
            'sequence.shared needs preprocess.align = "frame", which keeps the camera\'s view.': (
                shared and self.preprocess.align != "frame"
            ),
            "sequence.shared names an action twice.": len(set(shared)) < len(shared),
            "window.give_up can empty a clip, which only sequence.guess = true can score.": (
                self.window.give_up and not self.sequence.guess
            ),
            "confidence.folds is 0 (no calibration), or at least 2.": self.confidence.folds == 1,
        }
        for message, holds in conflicts.items():
            if holds:
                raise ValueError(message)
        return self
