"""The live model: one looped HMM over the background and every action's phases."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.arrays import Floats, Ints
from roweisposes_cli.settings import Config
from roweisposes_cli.subspace.space import PoseSpace


class LoopModel(NamedTuple):
    weights: Floats  # (n_features, n_poses): each action's phases, then the background's poses
    biases: Floats  # (n_poses,)
    states: Ints  # (n_actions,): of each chain, which so many ticks at least are spent in

    @classmethod
    def fit(cls, space: PoseSpace, action: Ints, lengths: Ints, config: Config) -> Self:
        """From each training performance's action and number of ticks."""
        usual = np.array([np.median(lengths[action == own]) for own in range(action.max() + 1)])
        states = np.maximum(config.poses.phases, np.rint(config.spot.shortest * usual))
        return cls(*space.closeness_weights(), states.astype(int))
