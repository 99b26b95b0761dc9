import numpy as np

from roweisposes_cli.arrays import owners
from roweisposes_cli.features.static import bone_directions


def bones_and_motion(frames, names, offsets):
    clip = owners(offsets)
    r = np.arange(len(frames))
    a = np.minimum(r + 2, offsets[1:][clip] - 1)
    b = np.maximum(r - 2, offsets[clip])
    d = bone_directions(frames[:, :-1], names).reshape(len(r), -1)
    return np.hstack([d, d[a] - d[b], (frames[a, -1] - frames[b, -1]) * 0.3])
