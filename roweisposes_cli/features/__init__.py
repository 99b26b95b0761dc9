"""Describe preprocessed frames as the vectors that the subspace is learned on."""

from typing import Protocol, Self

from roweisposes_cli.config.settings import Config
from roweisposes_cli.features.causal import CausalMotion
from roweisposes_cli.features.description import Description
from roweisposes_cli.features.motion import LinkMotion
from roweisposes_cli.features.postures import Angles, Hoj3d, Positions
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig


class FeatureKind(Protocol):
    """A recipe for describing frames. Its fields are saved in the model, so it holds every
    number that it uses, and changing a default never changes a stored model."""

    @classmethod
    def draw(cls, rig: Rig, config: Config) -> Self:
        """The recipe for a skeleton. It may depend on the seed, but never on any clip."""

    def describe(self, features: Features) -> Description: ...


FEATURE_KINDS: dict[str, type[FeatureKind]] = {
    "bones": LinkMotion,
    "positions": Positions,
    "angles": Angles,
    "hoj3d": Hoj3d,
    "causal": CausalMotion,
}
