"""Descriptions of one frame on its own. Joints are (n_frames, n_joints, 3), the root first."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from roweisposes_cli.core.arrays import Floats, unit
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess.align import turned

_HIPS = ("left_hip", "right_hip")
_AZIMUTH_EDGES = np.arange(0.0, 361, 30)
_POLAR_EDGES = np.array([0.0, 15, 45, 75, 105, 135, 165, 180])
_VOTE_DEGREES = 10


def positions(joints: Floats, names: Sequence[str]) -> Floats:
    """All x, all y, all z, without the root (Roweisposes, eq. 17)."""
    return joints[:, 1:].transpose(0, 2, 1).reshape(len(joints), -1)


def bone_directions(joints: Floats, names: Sequence[str]) -> Floats:
    """Unit vectors along `Skeleton(tuple(names)).bones`: (..., n_bones, 3)."""
    if not (bones := Skeleton(tuple(names)).bones):
        raise UserError("No bone links any two of preprocess.joints. Keep more joints.")
    inner, outer = np.transpose(bones)
    return unit(joints[..., outer, :] - joints[..., inner, :])


def angles(joints: Floats, names: Sequence[str]) -> Floats:
    """Radians between every two bones that meet, then between each bone and up, and forward.

    Angles at joints alone could not tell standing from lying, or an arm ahead from one behind.
    """
    directions = bone_directions(joints, names)
    ends = [set(bone) for bone in Skeleton(tuple(names)).bones]
    meeting = [(a, b) for a, b in combinations(range(len(ends)), 2) if ends[a] & ends[b]]
    cosines = [np.einsum("fi,fi->f", directions[:, a], directions[:, b]) for a, b in meeting]
    cosines += [directions[..., 1], -directions[..., 2]]
    return np.asarray(np.arccos(np.clip(np.column_stack(cosines), -1, 1)))


def hoj3d(joints: Floats, names: Sequence[str]) -> Floats:
    """Histograms of 3D joints: 7 by 12 bins of direction from the root (Xia et al., 2012).

    The hips set where azimuth starts. Every other joint votes into the 3 by 3 bins around it.
    """
    if not set(_HIPS) <= set(names):
        raise UserError(
            "HOJ3D needs both hips. Add them to preprocess.joints and preprocess again."
        )
    left, right = (joints[:, names.index(hip)] for hip in _HIPS)
    voters = [place for place, name in enumerate(names) if place and name not in _HIPS]
    x, y, z = np.moveaxis(turned(joints[:, voters], right - left), -1, 0)
    azimuth = np.degrees(np.arctan2(z, x)) % 360
    polar = np.degrees(np.arctan2(np.hypot(x, z), y))
    around = _votes(np.add.outer([-360, 0, 360], azimuth), _AZIMUTH_EDGES, wraps=True).sum(axis=0)
    down = _votes(polar, _POLAR_EDGES, wraps=False)
    return np.asarray(np.einsum("fjp,fja->fpa", down, around).reshape(len(joints), -1))


def _votes(degrees: Floats, edges: Floats, *, wraps: bool) -> Floats:
    """The mass of a Gaussian about each angle in its own bin and the two beside it."""
    from scipy.special import ndtr

    mass = np.diff(ndtr((edges - degrees[..., None]) / _VOTE_DEGREES))
    own = degrees // edges[1] if wraps else np.digitize(degrees, edges[1:-1])
    return np.asarray(mass * (np.abs(np.arange(len(edges) - 1) - own[..., None]) <= 1))
