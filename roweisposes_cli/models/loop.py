"""The live model: one looped HMM over the background and every action's phases."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.base import Decoded, Scores, Training
from roweisposes_cli.poses import spans
from roweisposes_cli.poses.labels import numbered
from roweisposes_cli.subspace.space import PoseSpace

# For an action, a body is still while it moves less than this share of that action's usual peak.
STILL_SHARE = 0.1
_FINDS_EVENTS = (
    "This is a live model, which finds events: use `roweisposes spot`. To name whole clips, train "
    "a model with the default config."
)


class LoopModel(NamedTuple):
    weights: Floats  # (n_features, n_poses): each action's phases, then the background's poses
    biases: Floats  # (n_poses,)
    states: Ints  # (n_actions,): the length of each chain, and so its least duration in ticks
    stillness: Floats  # (n_actions,): less movement than this is no evidence for the action

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self:
        acted = spans.performances(training.description, training.clips, config.poses.phases)
        _, action = numbered(acted.action)
        usual_length, usual_peak = (
            np.array([np.median(values[action == own]) for own in range(action.max() + 1)])
            for values in (acted.lengths, acted.peaks)
        )
        states = np.maximum(config.poses.phases, np.rint(config.spot.shortest * usual_length))
        weights, biases = training.space.closeness_weights()
        return cls(weights, biases, states.astype(int), STILL_SHARE * usual_peak)

    def scores(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Scores:
        raise UserError(_FINDS_EVENTS)

    def decode(
        self, space: PoseSpace, description: Description, clip: int, action: int, config: Config
    ) -> Decoded:
        raise UserError(_FINDS_EVENTS)
