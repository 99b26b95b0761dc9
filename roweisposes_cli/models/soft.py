"""The default's action models: distances to an action's phases are its log-emissions."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, unit
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.base import Decoded, Scores, Training
from roweisposes_cli.models.summary import regression, summaries
from roweisposes_cli.sequence.decode import Chains, best_paths, log_likelihoods
from roweisposes_cli.subspace.regression import Regression
from roweisposes_cli.subspace.space import PoseSpace

# Scores are scaled so that a typical perfect match gets this. That makes those of different
# models alike, and plain posteriors plausible when no clips can be held out to calibrate on.
PERFECT_SCORE = 10
# Beyond this share of a perfect score, a clip is no more familiar: it may just be exaggerated.
FAMILIAR_SCORE = 0.8
LEAD_WEIGHT = 0.3


class SoftModel(NamedTuple):
    weights: Floats  # (n_features, n_poses): Euclidean emissions are linear in the frame
    biases: Floats  # (n_poses,)
    perfect: Floats  # (n_actions,): the score of a clip that lies on its phases' means
    center: Floats  # (n_features,): the mean training frame
    directions: Floats  # (n_actions, n_features): from there to each action's mean frame
    summary: Regression | None  # from a clip's summary to a second score for each action

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self:
        description, clips, (*_, scatter), space = training
        counts = scatter.counts.reshape(-1, config.poses.phases)
        on_means = np.diag(space.closeness(space.means)).reshape(counts.shape)
        perfect = config.features.frames * np.average(on_means, axis=1, weights=counts)
        floor = float(np.finfo(perfect.dtype).eps * np.abs(perfect).max(initial=1e-20))
        directions = unit(np.einsum("ap,apf->af", counts, scatter.means.reshape(*counts.shape, -1)))
        summary = regression(description, clips) if config.sequence.summary else None
        weights, biases = space.closeness_weights()
        return cls(weights, biases, np.maximum(perfect, floor), scatter.center, directions, summary)

    def scores(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Scores:
        frames, forward = description.by_clip[clips], config.sequence.scoring == "forward"
        chains = Chains.end_to_end(config.poses.phases)
        paths = log_likelihoods(chains, self._emissions(space, frames), forward=forward)
        scores, guessed = paths.astype(np.float64) / self.perfect.mean(), np.zeros(len(clips), bool)
        if self.summary is None:
            return Scores(PERFECT_SCORE * scores, self._familiarity(paths, frames), guessed)
        shares, weight = self.summary(summaries(description)[clips]), config.sequence.summary
        scores += weight * shares
        # A known clip gets a share near 1 for its action, and near 0 for each of the others.
        shares[np.arange(len(clips)), scores.argmax(axis=1)] -= 1
        familiarity = scores.max(axis=1) - np.square(shares).sum(axis=1)
        return Scores(PERFECT_SCORE * scores / (1 + weight), familiarity, guessed)

    def decode(
        self, space: PoseSpace, description: Description, clip: int, action: int, config: Config
    ) -> Decoded:
        emissions = self._emissions(space, description.by_clip[[clip]])[0, :, action]
        states = best_paths(Chains.end_to_end(config.poses.phases), emissions)
        rows = np.arange(*description.offsets[clip : clip + 2])
        return Decoded(rows, action * config.poses.phases + states, states)

    def _emissions(self, space: PoseSpace, clips: Floats) -> Floats:
        """(n_clips, n_frames, n_features) to (n_clips, n_frames, n_actions, n_phases)."""
        frames = clips.reshape(-1, clips.shape[2])
        if space.mahalanobis:
            closeness = space.closeness(space.embed(frames))
        else:
            closeness = frames @ self.weights
            closeness += self.biases
        return closeness.reshape(*clips.shape[:2], len(self.perfect), -1)

    def _familiarity(self, paths: Floats, clips: Floats) -> Floats:
        """Without a summary: how well the best action fits, leads, and resembles the mean frame."""
        best = paths.argmax(axis=1)
        ranked = np.sort(paths, axis=1) / self.perfect[best, None]
        fit, lead = ranked[:, -1], ranked[:, -1] - ranked[:, -2:][:, 0]
        mean = np.full(clips.shape[1], 1 / clips.shape[1], clips.dtype) @ clips
        likeness = np.einsum("cf,cf->c", unit(mean - self.center), self.directions[best])
        return np.asarray(
            np.minimum(fit, FAMILIAR_SCORE) + LEAD_WEIGHT * np.minimum(lead, 1) + likeness
        )
