"""The papers' features, which describe each frame on its own.

Joints are (n_frames, n_joints, 3), the root first.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, norms, ranges, unit
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.anatomy import HIPS
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.features.description import Description
from roweisposes_cli.features.lift import Lift
from roweisposes_cli.features.sampling import Sampling
from roweisposes_cli.preprocess.align import turned
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig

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
    if not set(HIPS) <= set(names):
        raise UserError(
            "HOJ3D needs both hips. Add them to preprocess.joints and preprocess again."
        )
    left, right = (joints[:, names.index(hip)] for hip in HIPS)
    voters = [place for place, name in enumerate(names) if place and name not in HIPS]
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


class Postures(NamedTuple):
    """A feature kind that measures one frame at a time. Subclasses say what."""

    sampling: Sampling | None  # None keeps every frame
    # Whether joints are first put in body sizes, in which the kernel's width is given, whatever
    # `preprocess.size` made of the units.
    rescaled: bool
    lift: Lift | None

    @staticmethod
    def measure(joints: Floats, names: Sequence[str]) -> Floats:
        raise NotImplementedError

    @classmethod
    def draw(cls, rig: Rig, config: Config) -> Self:
        settings, rng, lift = config.features, np.random.default_rng(config.seed), None
        width = rig.people * cls.measure(np.ones((1, len(rig.joints), 3)), rig.joints).shape[1]
        if settings.lift:
            extent = np.sqrt(width) * settings.bandwidth / 2
            frequencies = rng.normal(0, 1 / extent, (width, settings.lift))
            lift = Lift.dense(frequencies, rng.uniform(0, 2 * np.pi, settings.lift))
        rescaled = lift is not None and config.preprocess.align == "frame"
        return cls(Sampling.of(config) if settings.frames else None, rescaled, lift)

    def describe(self, features: Features) -> Description:
        offsets = features.offsets
        if self.sampling:
            offsets = np.arange(len(features) + 1) * self.sampling.frames
        return Description.gather(features, offsets, map(self._part, features.in_blocks(5000)))

    def _part(self, clips: Features) -> tuple[Floats, Ints]:
        if self.sampling:
            joints, _, _, source = self.sampling(clips)
        else:
            joints, source = clips.frames, ranges(np.zeros_like(clips.lengths), clips.lengths)
        joints = joints.reshape(-1, len(clips.rig.joints), 3)  # each person on their own
        if self.rescaled:
            joints = joints / np.maximum(norms(joints).mean(axis=1), 1e-30)[:, None, None]
        values = self.measure(joints, clips.rig.joints).reshape(source.size, -1)
        return self.lift(values.T.astype(np.float32)).T if self.lift else values, source


class Positions(Postures):
    measure = staticmethod(positions)


class Angles(Postures):
    measure = staticmethod(angles)


class Hoj3d(Postures):
    measure = staticmethod(hoj3d)
