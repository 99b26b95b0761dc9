"""Preprocessed clips, with the work that folds and sweep cells on them have in common."""

import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Self, TypeVar

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features import Description, Vectors, describe, lift_for
from roweisposes_cli.preprocess import Rig, preprocess

# A part can be a few matrices of some megabytes each.
MOST_PARTS = 200

_Result = TypeVar("_Result")


class Corpus:
    def __init__(self, features: Clips, rig: Rig) -> None:
        self.features = features
        self.rig = rig
        # Each fold's scatter is large, and only a sweep comes back for it.
        self.keeps_folds = False
        self._work: dict[str, tuple[Hashable, dict[Hashable, Any]]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    @classmethod
    def of(cls, clips: Clips, config: Config) -> Self:
        features, rig, _ = preprocess(clips, config.preprocess)
        return cls(features, rig)

    @classmethod
    def load(cls, path: Path) -> Self:
        rig = Rig.from_json(artifacts.load_header(path, "features")["rig"])
        return cls(Clips.load(path, "features"), rig)

    def shared(
        self, step: str, settings: Hashable, compute: Callable[[], _Result], part: Hashable = None
    ) -> _Result:
        """`compute()`, once for each `part`. A step keeps the work of its latest settings only."""
        with self._locks.setdefault(step, threading.Lock()):
            if step not in self._work or self._work[step][0] != settings:
                self._work[step] = (settings, {})
            results = self._work[step][1]
        with self._locks.setdefault((step, part), threading.Lock()):
            result: _Result = results[part] if part in results else compute()
            if len(results) < MOST_PARTS:
                results[part] = result
        return result

    def description(self, config: Config) -> Description:
        settings = (config.features.kind, config.features.frames, config.features.lift > 0)
        return self.shared("describe", settings, lambda: describe(self.features, config))

    def vectors(self, config: Config) -> Vectors:
        description = self.description(config)
        return self.shared(
            "lift",
            (config.features, config.seed),
            lambda: Vectors(description, lift_for(self.features, description, config)).kept(),
        )
