"""What every model gets to learn from, and what it answers."""

from typing import NamedTuple, Protocol, Self

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.labels import Labelled
from roweisposes_cli.subspace.space import PoseSpace


class Training(NamedTuple):
    """A fold's training clips, their poses, and the subspace learned from those."""

    description: Description
    clips: Ints  # places in `description`
    labelled: Labelled
    space: PoseSpace


class Scores(NamedTuple):
    by_action: Floats  # (n_clips, n_actions): log-likelihoods, up to a constant for each clip
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    guessed: Bools  # (n_clips,): only ever with `sequence.guess`


class Decoded(NamedTuple):
    """How one action's HMM reads one clip."""

    rows: Ints  # of the description
    symbols: Ints  # for each row, its pose or, with `sequence.words`, its word
    states: Ints


class Model(Protocol):
    """HMMs over a pose subspace. Its fields are all that it needs, and are saved as they are."""

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self: ...

    def scores(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Scores: ...

    def decode(
        self, space: PoseSpace, description: Description, clip: int, action: int, config: Config
    ) -> Decoded: ...
