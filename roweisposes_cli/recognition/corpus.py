"""Preprocessed clips, with the work that folds and sweep cells on them have in common."""

from dataclasses import replace
from typing import Self

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.resources import Memo
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features import FEATURE_KINDS, FeatureKind
from roweisposes_cli.features.description import Description
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition.splits import groups_of

# A fold's labels hold a few matrices of some megabytes each.
MOST_FOLDS_KEPT = 100


class Corpus:
    def __init__(self, features: Features, *, keeps_folds: bool = False) -> None:
        """`keeps_folds` is for sweeps, which come back to each fold's pose labels."""
        self.features = features
        self.folds = Memo(MOST_FOLDS_KEPT if keeps_folds else 0)
        self._latest = Memo(1)

    @classmethod
    def of(cls, clips: Clips, config: Config, *, keeps_folds: bool = False) -> Self:
        return cls(preprocess(clips, config.preprocess)[0], keeps_folds=keeps_folds)

    def described(self, config: Config) -> tuple[FeatureKind, Description]:
        """The config's recipe for this skeleton, and the clips as it describes them."""

        def describe() -> tuple[FeatureKind, Description]:
            kind = FEATURE_KINDS[config.features.kind].draw(self.features.rig, config)
            groups = groups_of(self.features, config.seed)
            return kind, replace(kind.describe(self.features), groups=groups)

        return self._latest.get((config.features, config.seed), describe)

    def description(self, config: Config) -> Description:
        return self.described(config)[1]
