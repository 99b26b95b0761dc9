"""Histograms of the root's path, which tell apart actions that have the same poses."""

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, owners

AZIMUTH_BINS = 4
POLAR_BINS = 8
POLAR_DEGREES = 25


def trajectory_histograms(path: Floats, offsets: Ints) -> Floats:
    """Distance from each clip's first position, summed by direction as the camera sees it.

    path: (n_frames, 3), in the camera's coordinates. Returns (n_clips, 32).
    """
    clip = owners(offsets)
    origin = path[offsets[:-1]].astype(np.float64)[clip]
    x, y, z = (path - origin).T
    # Turn about y until the first position lies along +z.
    turn = np.pi / 2 - np.arctan2(origin[:, 2], origin[:, 0])
    azimuth = np.degrees(np.arctan2(z, x) + turn)
    polar = np.degrees(np.arctan2(np.hypot(x, z), y))
    bins = ((azimuth + 45) // 90 % AZIMUTH_BINS) * POLAR_BINS + polar // POLAR_DEGREES
    histograms = np.zeros((len(offsets) - 1, AZIMUTH_BINS * POLAR_BINS))
    np.add.at(histograms, (clip, bins.astype(int)), np.sqrt(x**2 + y**2 + z**2))
    return histograms
