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
    ignores: dict[str, str]  # a reason, and the keys and sections that have no effect for it
    states_are_poses: bool = True
    live: bool = False
    counts_sets: bool = False  # whether a clip may be cut into repetitions for it


_FOR_SYMBOLS = {
    "the emissions are soft": "window sequence.step sequence.words sequence.states "
    "sequence.rounds sequence.floor sequence.pad sequence.shared sequence.guess"
}
_FOR_CLIPS = {
    "the config is a live one": "features.frames features.examples sequence.scoring "
    "sequence.summary confidence.keep"
}
_FOR_LIVE = {"the config is not a live one": "spot"}

MODELS = {
    "soft": ModelTraits("soft emissions", _FOR_LIVE | _FOR_SYMBOLS, counts_sets=True),
    "symbols": ModelTraits(
        "discrete HMMs",
        _FOR_LIVE | {"the emissions are symbols": "features.examples sequence.summary"},
        states_are_poses=False,
    ),
    "loop": ModelTraits("a looped HMM", _FOR_SYMBOLS | _FOR_CLIPS, live=True),
}
