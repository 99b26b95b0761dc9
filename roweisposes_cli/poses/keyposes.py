"""Key poses (Ghojogh and Mohammadzade, 2017): clusters of the frames where motion pauses."""

import warnings

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, owners
from roweisposes_cli.data.clips import Clips

RESTARTS = 20


def key_frames(features: Clips) -> tuple[Ints, Ints]:
    """Clip and frame number of each first frame, and of each local minimum of kinetic energy."""
    change = np.diff(features.frames, axis=0, prepend=features.frames[:1])
    energy = np.einsum("fji,fji->f", change, change)
    # NaN is neither above nor below anything, so no minimum is found across two clips.
    starts = features.offsets[:-1]
    energy[starts] = np.nan
    is_key = (energy < np.roll(energy, 1)) & (energy <= np.roll(energy, -1))
    is_key[starts] = True
    rows = np.flatnonzero(is_key)
    clip = owners(features.offsets)[rows]
    return clip, rows - starts[clip]


def cluster(points: Floats, count: int, seed: int, restarts: int = RESTARTS) -> tuple[Ints, Floats]:
    """k-means: each point's cluster, and the centres. Few distinct points give fewer clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # One thread, as the order of OpenMP's sums would otherwise depend on the machine.
    with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(min(count, len(points)), n_init=restarts, random_state=seed).fit(points)
    used, labels = np.unique(means.labels_, return_inverse=True)
    return labels, means.cluster_centers_[used]
