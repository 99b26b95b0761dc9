"""The default's action models: distances to an action's phases are its log-emissions."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats, Ints
from roweisposes_cli.features import Vectors
from roweisposes_cli.sequence.decode import Chains
from roweisposes_cli.subspace.space import PoseSpace


class SoftModel(NamedTuple):
    chains: Chains  # each (n_phases,), and the same for every action

    def emissions(self, space: PoseSpace, vectors: Vectors, clips: Ints) -> Floats:
        """(n_clips, n_frames, n_actions, n_phases), of clips resampled to one length."""
        rows, offsets = vectors.description.rows_of(clips)
        squares = space.squared_distances(space.embed(vectors[rows]))
        return (np.float32(-0.5) * squares).reshape(
            len(clips), offsets[1], -1, len(self.chains.start)
        )
