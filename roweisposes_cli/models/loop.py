"""The live model: one looped HMM over the background and every action's phases."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.subspace.space import PoseSpace

# For an action, a body is still while it moves less than this share of that action's usual peak.
STILL_SHARE = 0.1


class LoopModel(NamedTuple):
    weights: Floats  # (n_features, n_poses): each action's phases, then the background's poses
    biases: Floats  # (n_poses,)
    states: Ints  # (n_actions,): the length of each chain, and so its least duration in ticks
    stillness: Floats  # (n_actions,): less movement than this is no evidence for the action

    @classmethod
    def fit(
        cls, space: PoseSpace, action: Ints, lengths: Ints, peaks: Floats, config: Config
    ) -> Self:
        """From each training performance's action, number of ticks and greatest movement."""
        usual_length, usual_peak = (
            np.array([np.median(values[action == own]) for own in range(action.max() + 1)])
            for values in (lengths, peaks)
        )
        states = np.maximum(config.poses.phases, np.rint(config.spot.shortest * usual_length))
        return cls(*space.closeness_weights(), states.astype(int), STILL_SHARE * usual_peak)
