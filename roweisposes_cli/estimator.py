"""The scikit-learn faces of the recogniser and of Roweis discriminant analysis."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from roweisposes_cli.config import flatten, load_config, with_settings
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.outputs import claim
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers import from_arrays
from roweisposes_cli.readers.options import DEFAULT_FPS, checked
from roweisposes_cli.recognition import model_file, training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Origin, Predictions, Recognizer
from roweisposes_cli.subspace.rda import normalised, roweis_directions
from roweisposes_cli.subspace.scatter import Scatter

Recordings = Clips | Sequence[Floats]


class Roweisposes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify `Clips`, or a list of (frames, joints, 3) arrays.

    config: a preset's name or a TOML file.
    r1, r2, seed: these replace the config's, unless they are None.
    settings: any other keys, as in `{"poses.phases": 6}`.
    skeleton, fps: the joint order (a layout's name, or a list) and frame rate of bare arrays.
        Without a skeleton, they are points of which no anatomy is known.
    reading: their axes and units, as in `{"up": "z"}`. If None, those of the training data.

    >>> from roweisposes_cli.data.synthetic import generate
    >>> clips = generate(subjects=3, trials=1)
    >>> known, new = clips[clips.subject != "s3"], clips[clips.subject == "s3"]
    >>> model = Roweisposes().fit(known, known.action)
    >>> model.predict(new[new.action == "wave"]).tolist()
    ['wave']
    >>> model.predict_proba(new).shape == (len(new), len(model.classes_))
    True
    """

    def __init__(
        self,
        config: str | PathLike[str] = "default",
        *,
        r1: float | None = None,
        r2: float | None = None,
        seed: int | None = None,
        settings: Mapping[str, Any] | None = None,
        skeleton: str | Sequence[str] | None = None,
        fps: float = 30.0,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self.config = config
        self.r1 = r1
        self.r2 = r2
        self.seed = seed
        self.settings = settings
        self.skeleton = skeleton
        self.fps = fps
        self.reading = reading

    def fit(self, X: Recordings, y: ArrayLike, subjects: ArrayLike | None = None) -> Self:
        """Actions come from `y` alone. `subjects` lets bare arrays calibrate on unseen people."""
        own = {"subspace.r1": self.r1, "subspace.r2": self.r2, "seed": self.seed}
        settings = flatten(self.settings or {}) | {k: v for k, v in own.items() if v is not None}
        config = with_settings(load_config(str(self.config)), settings)
        clips = self._clips(X, None)
        columns = {"action": y} | ({} if subjects is None else {"subject": subjects})
        for name, values in columns.items():
            if np.shape(values) != clips.shape:
                raise UserError(
                    f"There are {len(clips)} clips, but {name}s of shape {np.shape(values)}."
                )
        # scikit-learn's own check would warn of one clip for each action.
        if np.asarray(y).dtype.kind == "f" and (np.asarray(y) % 1).any():
            raise UserError("Unknown label type: y is continuous, but should name each action.")
        labels: dict[str, Any] = {
            name: np.asarray(values).astype(str) for name, values in columns.items()
        }
        self.recognizer_ = training.fit_all(Corpus.of(replace(clips, **labels), config), config)
        self.classes_: NDArray[Any] = np.unique(np.asarray(y))
        return self

    def predict_proba(self, X: Recordings) -> Floats:
        """(n_clips, n_classes), in the order of `classes_`."""
        predictions = self._predictions(X)
        actions = self.recognizer_.actions.tolist()
        columns = [actions.index(name) for name in self.classes_.astype(str)]
        return predictions.probabilities[:, columns]

    def predict(self, X: Recordings) -> NDArray[Any]:
        """(n_clips,): the likeliest action of each. `answers` can also say "none of these"."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def is_familiar(self, X: Recordings) -> NDArray[np.bool_]:
        """(n_clips,): False where `predict --reject` would answer "none of these"."""
        predictions = self._predictions(X)
        return np.asarray(self.recognizer_.reasons(predictions, reject=True) == "")

    def repetitions(self, X: Recordings) -> list[Floats]:
        """For each clip, (n_repetitions, 2): when each repetition starts and ends, in seconds."""
        return self._predictions(X).spans

    def answers(self, X: Recordings, *, reject: bool | None = None) -> list[dict[str, Any]]:
        """What the `predict` command prints with --json; `predicted` is None for "none of these".

        reject: True is its --reject, and False its --no-reject.
        """
        check_is_fitted(self)
        return self.recognizer_.answers(self._clips(X, self.recognizer_.origin), reject=reject)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model.npz that the commands read. Only `force` replaces other files."""
        check_is_fitted(self)
        skeleton = self.skeleton if isinstance(self.skeleton, str | None) else list(self.skeleton)
        estimator = {
            "classes": self.classes_.tolist(),
            "skeleton": skeleton,
            "fps": float(self.fps),
            "reading": None if self.reading is None else checked(self.reading),
        }
        claim({Path(path): "model"}, force=force)
        self.recognizer_.save(Path(path), estimator=estimator)

    @classmethod
    def load(cls, path: str | PathLike[str], **params: Any) -> Self:
        """Read a model.npz or a run's folder. `params` describe the arrays to come."""
        recognizer = Recognizer.load(Path(path))
        stored = artifacts.load_header(model_file.located(Path(path))).get("estimator", {})
        classes = np.unique(stored.pop("classes", recognizer.actions))
        stored.setdefault("fps", recognizer.origin.reading.get("fps", DEFAULT_FPS))
        if "skeleton" in params:  # the stored `reading` went with the stored skeleton
            stored.pop("reading", None)
        model = cls(settings=recognizer.config.as_dict(), **(stored | params))
        model.recognizer_, model.classes_ = recognizer, classes
        return model

    def _predictions(self, X: Recordings) -> Predictions:
        check_is_fitted(self)
        return self.recognizer_.predict(self._clips(X, self.recognizer_.origin))

    def _clips(self, X: Recordings, origin: Origin | None) -> Clips:
        if isinstance(X, Clips):
            return X
        if not isinstance(X, Iterable | PathLike) or hasattr(X, "columns"):
            raise UserError(
                f"X is Clips or a list of arrays, not {type(X).__name__}. load_clips reads tables."
            )
        items: list[Any] = [X] if isinstance(X, str | PathLike) else list(X)
        if any(isinstance(each, str | PathLike) for each in items):
            raise UserError("A path is no recording yet. Read it with load_clips first.")
        if any(isinstance(each, Clips) for each in items):
            raise UserError("Give one Clips, not a list of them. Pick clips as in clips[[0, 3]].")
        skeleton = _numbered(items, origin) if self.skeleton is None else self.skeleton
        return from_arrays(items, skeleton, self.fps, self.reading, origin and origin.reading)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


def _numbered(arrays: list[Any], origin: Origin | None) -> list[str]:
    """Names for the joints of arrays that have none."""
    if origin and not all(map(str.isdigit, origin.rig.joints)):
        raise UserError(
            "The model knows its joints by name, so bare arrays need their joint order, as in "
            'Roweisposes.load(path, skeleton="kinect-v2") or skeleton=clips.joints.'
        )
    if not arrays or np.ndim(arrays[0]) < 3:
        raise UserError("Give a list with one (frames, joints, 3) array for each clip.")
    return list(map(str, range(np.shape(arrays[0])[-2])))


class RDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Roweis discriminant analysis of any labelled vectors.

    (r1, r2) is (0, 0) for PCA, (1, 0) for supervised PCA, (0, 1) for Fisher's discriminant
    analysis and (1, 1) for double supervised discriminant analysis.
    n_components: one less than the number of classes if None; never more than R1's rank.
    balanced: make r1 and r2 independent of the data's size and units.

    >>> points = [[0, 0], [0, 1], [0, 5], [3, 0], [3.1, 1], [3, 5]]
    >>> RDA(r1=1, r2=0.5).fit_transform(points, list("aaabbb")).shape
    (6, 1)
    """

    def __init__(
        self,
        r1: float = 0.0,
        r2: float = 1.0,
        n_components: int | None = None,
        *,
        balanced: bool = False,
    ) -> None:
        self.r1 = r1
        self.r2 = r2
        self.n_components = n_components
        self.balanced = balanced

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not (0 <= self.r1 <= 1 and 0 <= self.r2 <= 1):
            raise UserError(f"r1 and r2 lie between 0 and 1, unlike {self.r1} and {self.r2}.")
        if self.n_components is not None and self.n_components < 1:
            raise UserError(f"n_components is at least 1, not {self.n_components}.")
        frames, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        scatter = Scatter.of(frames, classes)
        dims = self.n_components or max(1, len(self.classes_) - 1)
        directions = roweis_directions(scatter, self.r1, self.r2, dims, balanced=self.balanced)
        self.mean_, self.components_ = scatter.center, normalised(directions, "constraint").T
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """(n_samples, n_features) to (n_samples, n_components)."""
        check_is_fitted(self)
        frames: Floats = validate_data(self, X, reset=False)
        return np.asarray((frames - self.mean_) @ self.components_.T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
