"""The live model: one looped HMM over the background and every action's phases."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.features.causal import TEMPOS
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.base import Decoded, Scores, Training
from roweisposes_cli.models.loop.judge import Judge
from roweisposes_cli.models.loop.likeness import Habitat
from roweisposes_cli.models.loop.viterbi import Loop
from roweisposes_cli.poses import spans
from roweisposes_cli.subspace.distances import squared_euclidean
from roweisposes_cli.subspace.space import PoseSpace

# For an action, a body is still while it moves less than this share of that action's usual peak.
STILL_SHARE = 0.1
# Movement is remembered for this share of the action's usual length, which bridges its pauses.
MOVEMENT_MEMORY = 0.6
# The evidence for an action at a tempo that training did not show counts for this much.
OTHER_TEMPO_TRUST = 0.9
# Such a tempo is left out if it lies this much nearer to another action than to its own.
TAKEN_TEMPO = 0.8
# With fewer than these to learn from, a new person gives weaker evidence, so less is asked for.
MANY_PERFORMANCES = 100
MOST_STARTS = 200
_FINDS_EVENTS = (
    "This is a live model, which finds events: use `roweisposes spot`. To name whole clips, train "
    "a model with the default config."
)


class LoopModel(NamedTuple):
    weights: Floats  # (n_features, n_poses): each chain's phases, then the background's poses
    biases: Floats  # (n_poses,)
    loop: Loop
    # Version 1 models lack the rest.
    judge: Judge | None
    habitat: Habitat | None
    starts: Floats | None  # (n, n_points, 3): how some of the training recordings start

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self:
        description, clips, labelled, space = training
        assert description.ticks
        acted, actions = spans.performances(description, clips, config), len(labelled.actions)
        chain, chains = acted.chain, np.arange(actions * len(TEMPOS))
        rows, peaks = (
            np.array([np.median(values[chain == own]) for own in chains])
            for values in (acted.lengths, acted.peaks)
        )
        ticks = rows * np.repeat([tempo.stride for tempo in TEMPOS], actions)
        loop = Loop(
            action=chains % actions,
            states=np.maximum(config.poses.phases, np.rint(config.spot.shortest * ticks)).astype(
                int
            ),
            trust=np.where(chains < actions, 1, OTHER_TEMPO_TRUST),
            stillness=STILL_SHARE * peaks,
            movement_kept=np.exp(-1 / (MOVEMENT_MEMORY * ticks)),
            entry_share=min(1, np.count_nonzero(acted.tempo == 0) / MANY_PERFORMANCES),
        )
        weights, biases = space.closeness_weights()
        phases = len(chains) * config.poses.phases
        shown = _shown(space.means[:phases].reshape(len(chains), -1), loop.action)
        biases[:phases][(shown != loop.action).repeat(config.poses.phases)] = -1e9
        starts = description.offsets[clips[:: -(-len(clips) // MOST_STARTS)]]
        return cls(
            weights,
            biases,
            loop,
            Judge.fit(description, clips, acted, shown, config),
            Habitat.fit(description, clips),
            description.ticks.points[starts],
        )

    def scores(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Scores:
        raise UserError(_FINDS_EVENTS)

    def decode(
        self, space: PoseSpace, description: Description, clip: int, action: int, config: Config
    ) -> Decoded:
        raise UserError(_FINDS_EVENTS)


def _shown(chains: Floats, action: Ints) -> Ints:
    """The action that each of the chains' (n_chains, n) means shows: nearly always its `action`.

    Where two actions differ only in speed, one at another tempo is the other as it was really done.
    """
    distances = squared_euclidean(chains, chains[: action.max() + 1])
    distances[np.arange(len(chains)), action] *= TAKEN_TEMPO**2
    return np.where(np.arange(len(chains)) == action, action, distances.argmin(axis=1))
