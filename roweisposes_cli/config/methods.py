"""What each feature kind and model asks of a config. `features` and `models` hold their code."""

from typing import Literal, NamedTuple

FeatureKindName = Literal["bones", "positions", "angles", "hoj3d", "causal"]


class FeatureNeeds(NamedTuple):
    aligns: tuple[str, ...] = ("clip", "frame")  # the values of `preprocess.align` that it takes
    resampled: bool = False  # whether every clip must get `features.frames` frames


FEATURE_KINDS: dict[FeatureKindName, FeatureNeeds] = {
    "bones": FeatureNeeds(("clip",), resampled=True),
    "positions": FeatureNeeds(),
    "angles": FeatureNeeds(),
    "hoj3d": FeatureNeeds(),
    "causal": FeatureNeeds(("causal",)),
}


class ModelTraits(NamedTuple):
    title: str
    states_are_poses: bool
    live: bool
    ignores: dict[str, str]  # a reason, and the keys and sections that have no effect for it


_FOR_SYMBOLS = {
    "the emissions are soft": "window sequence.step sequence.words sequence.states "
    "sequence.rounds sequence.floor sequence.pad sequence.shared sequence.guess"
}
_FOR_LIVE = {"the config is not a live one": "spot"}

MODELS = {
    "soft": ModelTraits("soft emissions", True, False, _FOR_LIVE | _FOR_SYMBOLS),
    "symbols": ModelTraits(
        "discrete HMMs",
        False,
        False,
        _FOR_LIVE | {"the emissions are symbols": "features.examples sequence.summary"},
    ),
    "loop": ModelTraits(
        "a looped HMM",
        True,
        True,
        _FOR_SYMBOLS
        | {
            "the config is a live one": "features.frames features.examples sequence.scoring "
            "sequence.summary confidence.keep"
        },
    ),
}
