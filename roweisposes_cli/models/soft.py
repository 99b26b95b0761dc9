"""The default's action models: distances to an action's phases are its log-emissions."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, unit
from roweisposes_cli.models import Scores
from roweisposes_cli.sequence.decode import Chains, log_likelihoods
from roweisposes_cli.subspace.scatter import Scatter
from roweisposes_cli.subspace.space import PoseSpace

# Scores are scaled so that a typical perfect match gets this. That makes those of different
# models alike, and plain posteriors plausible when no clips can be held out to calibrate on.
PERFECT_SCORE = 10
# Beyond this share of a perfect score, a clip is no more familiar: it may just be exaggerated.
FAMILIAR_SCORE = 0.8
LEAD_WEIGHT = 0.3


class SoftModel(NamedTuple):
    chains: Chains  # each (n_phases,), and the same for every action
    weights: Floats  # (n_features, n_poses): Euclidean emissions are linear in the frame
    biases: Floats  # (n_poses,)
    perfect: Floats  # (n_actions,): the score of a clip that lies on its phases' means
    center: Floats  # (n_features,): the mean training frame
    looks: Floats  # (n_actions, n_features): the direction from there to each action's mean

    @classmethod
    def fit(cls, space: PoseSpace, scatter: Scatter, config: Config) -> Self:
        counts = scatter.counts.reshape(-1, config.poses.phases)
        on_means = np.diag(space.closeness(space.means)).reshape(counts.shape)
        perfect = config.features.frames * np.average(on_means, axis=1, weights=counts)
        floor = float(np.finfo(perfect.dtype).eps * np.abs(perfect).max(initial=1e-20))
        looks = unit(np.einsum("ap,apf->af", counts, scatter.means.reshape(*counts.shape, -1)))
        chains = Chains.end_to_end(config.poses.phases)
        weights, biases = space.closeness_weights()
        return cls(chains, weights, biases, np.maximum(perfect, floor), scatter.center, looks)

    def emissions(self, space: PoseSpace, frames: Floats, n_clips: int) -> Floats:
        """(n_clips, n_frames, n_actions, n_phases), from the frames of clips of one length."""
        if len(space.whiteners):
            closeness = space.closeness(space.embed(frames))
        else:
            closeness = frames @ self.weights
            closeness += self.biases
        return closeness.reshape(n_clips, -1, len(self.perfect), len(self.chains.start))

    def scores(self, space: PoseSpace, frames: Floats, config: Config) -> Scores:
        clips = frames.reshape(-1, config.features.frames, frames.shape[1])
        forward = config.sequence.scoring == "forward"
        paths = log_likelihoods(
            self.chains, self.emissions(space, frames, len(clips)), forward=forward
        )
        scaled = paths.astype(np.float64) * (PERFECT_SCORE / self.perfect.mean())
        return Scores(scaled, self._familiarity(paths, clips), np.zeros(len(paths), dtype=bool))

    def _familiarity(self, paths: Floats, clips: Floats) -> Floats:
        """High if the best action fits well, fits alone, and looks right outside the subspace too.

        The subspace holds only what tells the known actions apart, so it can miss what is new.
        """
        best = paths.argmax(axis=1)
        ranked = np.sort(paths, axis=1) / self.perfect[best, None]
        fit, lead = ranked[:, -1], ranked[:, -1] - ranked[:, -2:][:, 0]
        mean = np.full(clips.shape[1], 1 / clips.shape[1], clips.dtype) @ clips
        likeness = np.einsum("cf,cf->c", unit(mean - self.center), self.looks[best])
        return np.asarray(
            np.minimum(fit, FAMILIAR_SCORE) + LEAD_WEIGHT * np.minimum(lead, 1) + likeness
        )
