"""Perturbed copies of training clips, which stand in for the people that few examples lack."""

from dataclasses import replace

import numpy as np

from roweisposes_cli.core.arrays import Floats, owners
from roweisposes_cli.preprocess.features import Features

MOST_CROPPED = 0.35  # of a clip, at each end
# Standard deviations. Lengths are in body sizes.
SHEAR = 0.08  # of each entry of a linear map: other proportions, and another camera
POSTURE = 0.15  # of each joint's place throughout a clip
JITTER = 0.06  # of each reading
MOST_FRAMES = 150  # far more than are sampled, so a longer clip loses nothing by being thinned


def with_copies(clips: Features, copies: int, rng: np.random.Generator) -> Features:
    """The clips, followed by so many perturbed copies of each."""
    clips = clips.thinned(MOST_FRAMES)
    source = np.tile(np.arange(len(clips)), 1 + copies)
    is_copy = np.arange(len(source)) >= len(clips)
    lengths = clips.lengths[source]
    cropped = rng.uniform(-MOST_CROPPED / 2, MOST_CROPPED, (2, len(source))).clip(0) * is_copy
    before, after = (cropped * lengths).astype(int)
    pieces = clips.pieces(source, before, lengths - after)
    clip, axes = owners(pieces.offsets), np.array([1, 1, clips.coordinates != "2d"])

    def normal(deviation: float, *shape: int) -> Floats:
        """For each clip; 0 for the originals, and along z in a flat picture."""
        draws = rng.standard_normal((len(source), *shape, 3), np.float32)
        return np.asarray(deviation * draws * (is_copy[:, None, None] * axes), np.float32)

    maps, joints = np.eye(3, dtype=np.float32) + normal(SHEAR, 3), len(clips.joints)
    jitter = rng.standard_normal(pieces.frames.shape, np.float32)
    jitter *= JITTER * is_copy[clip, None, None] * axes
    return replace(
        pieces,
        frames=pieces.frames @ maps[clip] + normal(POSTURE, joints)[clip] + jitter,
        path=(pieces.path[:, None] @ maps[clip])[:, 0],
    )
