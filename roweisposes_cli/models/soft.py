"""The default's action models: distances to an action's phases are its log-emissions."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.arrays import Floats
from roweisposes_cli.models import Scores
from roweisposes_cli.sequence.decode import Chains, log_likelihoods
from roweisposes_cli.settings import Config
from roweisposes_cli.subspace.space import PoseSpace

# Scores are scaled so that a typical perfect match gets this. That makes those of different
# models alike, and plain posteriors plausible when no clips can be held out to calibrate on.
PERFECT_SCORE = 10
LEAD_WEIGHT = 0.5


class SoftModel(NamedTuple):
    chains: Chains  # each (n_phases,), and the same for every action
    weights: Floats  # (n_features, n_poses): Euclidean emissions are linear in the frame
    biases: Floats  # (n_poses,)
    perfect: Floats  # (n_actions,): the score of a clip that lies on its phases' means

    @classmethod
    def fit(cls, space: PoseSpace, counts: Floats, config: Config) -> Self:
        """counts: the training frames of each pose."""
        weights, biases = space.closeness_weights()
        shares = counts.reshape(-1, config.poses.phases)
        on_means = np.diag(space.closeness(space.means)).reshape(shares.shape)
        perfect = config.features.frames * np.average(on_means, axis=1, weights=shares)
        floor = np.finfo(perfect.dtype).eps * max(np.abs(perfect).max(), 1e-20)
        return cls(
            Chains.end_to_end(config.poses.phases), weights, biases, np.maximum(perfect, floor)
        )

    def emissions(self, space: PoseSpace, frames: Floats, n_clips: int) -> Floats:
        """(n_clips, n_frames, n_actions, n_phases), from the frames of clips of one length."""
        if len(space.whiteners):
            closeness = space.closeness(space.embed(frames))
        else:
            closeness = frames @ self.weights
            closeness += self.biases
        return closeness.reshape(n_clips, -1, len(self.perfect), len(self.chains.start))

    def scores(self, emissions: Floats, config: Config) -> Scores:
        paths = log_likelihoods(
            self.chains, emissions, forward=config.sequence.scoring == "forward"
        )
        # An unknown action may lean towards a known one, but seldom all the way, or to it alone.
        ranked = np.sort(paths, axis=1)
        best, lead = ranked[:, -1], ranked[:, -1] - ranked[:, -min(2, len(self.perfect))]
        familiarity = (best + LEAD_WEIGHT * lead) / self.perfect[paths.argmax(axis=1)]
        scaled = paths.astype(np.float64) * (PERFECT_SCORE / self.perfect.mean())
        return Scores(scaled, familiarity, np.zeros(len(paths), dtype=bool))
