"""The default's features: where each link points, how long it is, and how that changes."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, blocks, cross, norms, unit
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.features.description import Description
from roweisposes_cli.features.lift import Lift
from roweisposes_cli.features.links import Links, compressed
from roweisposes_cli.features.sampling import Sampling
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.rig import Rig

FREQUENCY = 0.64  # of the random Fourier features, at a bandwidth of 1
PATH_SHARE = 0.05  # of the lift's blocks are the root's path
# The vertical is a weighted mean of the camera's y axis (weight 1) and the standing body's axis.
BODY_AXIS_WEIGHT = 3.0
ROWS_IN_CACHE = 320


class Axes(NamedTuple):
    """A clip's own right and up, from lines that are weighted sums of its points."""

    across: Floats  # (n_points,): from the left shoulder to the right one, or all 0
    upward: Floats  # (n_points,): from the feet, or else the hips, to the shoulders, or all 0
    between: Floats  # (n_points,): from the first person to the second, or all 0
    facing_frames: int  # the first so many give the facing
    body_axis_weight: float = BODY_AXIS_WEIGHT

    @classmethod
    def of(cls, skeleton: Skeleton, facing_frames: int) -> Self:
        def line(starts: list[str], ends: list[str]) -> Floats:
            """Between the first joint of each list that the skeleton has."""
            weights = np.zeros(len(skeleton.names), np.float32)
            start, end = ([j for j in names if j in skeleton.joints] for names in (starts, ends))
            if start and end:
                weights[[skeleton.joints.index(start[0]), skeleton.joints.index(end[0])]] = -1, 1
            return weights

        left, right = (
            line([f"{side}_ankle", f"{side}_hip"], ["shoulder_center", "neck"])
            for side in anatomy.SIDES
        )
        across, between = line(["left_shoulder"], ["right_shoulder"]), np.zeros_like(left)
        if skeleton.people > 1:
            between = np.repeat(np.array([-1, 1], np.float32), len(skeleton.joints))
        return cls(across, left + right, between, facing_frames)

    def __call__(self, joints: Floats) -> Floats:
        """(n_clips, n_frames, n_points, 3) to (n_clips, 3, 3): right, up and back as columns.

        Up leans towards the body's own axis while it stands, which undoes much of a camera's tilt.
        """
        axis = unit(self.upward @ joints)
        standing = np.square(np.square(np.maximum(axis[..., 1:2], 0)))
        up = float(self.body_axis_weight) * (standing * axis).mean(axis=1)
        up[:, 1] += 1
        up = unit(up)
        early = joints[:, : self.facing_frames].sum(axis=1)
        # The way to the other person is a surer front than shoulders, which trackers confuse.
        across = cross(self.between @ early, up)
        across = np.where(norms(across)[:, None] > 1e-2, across, self.across @ early)
        across[~across.any(axis=1), 0] = 1
        back = unit(cross(across, up))
        return np.stack([cross(up, back), up, back], axis=-1)


class Changes(NamedTuple):
    """Ways of comparing a frame with the others of its clip."""

    filters: Floats  # (n_ways, n_frames, n_frames): `course @ filters[i]` is the i-th change
    knees: Floats  # (n_ways,): see `compressed`
    weights: Floats  # (n_ways,)
    # Where above 0, each clip's changes are scaled to about this size, so that a timid and a
    # sweeping performance look alike. Changes as small as `least_size` are jitter, and gain less.
    usual_size: float = 0
    least_size: float = 0

    @classmethod
    def usual(cls, frames: int) -> Self:
        """The first and the second difference from frame to frame."""
        filters = np.array(
            [neighbours(frames, way) for way in ((-1, 0, 1), (1, -2, 1))], np.float32
        )
        knees, weights = np.array([[0.03, 0.03], [2.6, 1.3]], np.float32)
        return cls(filters, knees, weights, usual_size=0.17, least_size=0.02)

    def of_course(self, course: Floats, way: int) -> Floats:
        """One way's compressed changes of a (n_links, n_numbers, n_clips, n_frames) course."""
        change = course.reshape(-1, course.shape[-1]) @ self.filters[way]
        return compressed(change.reshape(course.shape), self.knees[way])

    def fill(self, course: Floats, out: Floats) -> None:
        """Write every way's changes into (n_links, n_ways, n_numbers, n_clips, n_frames)."""
        clips, frames = course.shape[2:]
        for way, weight in enumerate(self.weights):
            change = self.of_course(course, way)
            if self.usual_size:
                flat = change.reshape(-1, clips * frames)
                squares = np.einsum("ij,ij->j", flat, flat).reshape(clips, frames) / len(flat)
                sizes = np.sqrt(squares.mean(axis=1, keepdims=True)) + float(self.least_size)
                weight = (weight * float(self.usual_size) / sizes).repeat(frames, axis=1)
            np.multiply(change, weight, out=out[:, way])


class LinkMotion(NamedTuple):
    """Each link has four numbers, its direction and its length; then their changes and spread."""

    sampling: Sampling
    links: Links
    axes: Axes
    changes: Changes
    lift: Lift | None
    path_blocks: int  # how many times the root's path follows the links
    # Of a direction's x, y and z, and of a length. Facing is less sure than what is up.
    weights: Floats = np.array([0.7, 1, 0.7, 0.6], np.float32)
    # A link this short, in body sizes, has half a direction: shorter ones are mostly noise.
    softness: float = 0.25
    spread_weight: float = 0.6  # of the root of each number's standard deviation over the clip
    travel_weight: float = 1.5
    duration_weight: float = 0.5
    context: float = 0.0  # the share of its clip's mean that each lifted frame gets

    @classmethod
    def draw(cls, rig: Rig, config: Config) -> Self:
        settings, rng = config.features, np.random.default_rng(config.seed)
        links, changes = Links.choose(rig.skeleton, rng), Changes.usual(settings.frames)
        path_blocks = max(1, round(PATH_SHARE * len(links.twins)))
        lift = links.lift(path_blocks, len(changes.filters), FREQUENCY, settings, rng)
        axes = Axes.of(rig.skeleton, settings.frames)
        return cls(Sampling.of(config), links, axes, changes, lift, path_blocks)

    def describe(self, features: Features) -> Description:
        offsets = np.arange(len(features) + 1) * self.sampling.frames
        return Description.gather(features, offsets, self._parts(features))

    def _parts(self, features: Features) -> Iterator[tuple[Floats, Ints]]:
        for block in features.in_blocks(4000):
            clips = self.sampling(block)
            points = np.concatenate([clips.joints, clips.path[:, :, None]], axis=2)
            if features.coordinates != "2d":
                turned = points.reshape(len(points), -1, 3) @ self.axes(clips.joints)
                points = turned.reshape(points.shape)
            for part in blocks(len(points), -(-ROWS_IN_CACHE // self.sampling.frames)):
                # With frames along the last axis, NumPy's loops are long and fast.
                by_point = np.ascontiguousarray(points[part].transpose(2, 3, 0, 1))
                yield self._lifted(self._numbers(by_point, clips.times[part])), clips.source[part]

    def _numbers(self, points: Floats, times: Floats) -> Floats:
        """(n_points + 1, 3, n_clips, n_frames), the path last, to (n_blocks, n_kinds, 4, ...)."""
        count, ways = len(self.links.twins), len(self.changes.filters)
        kinds = 1 + ways + bool(self.spread_weight)
        numbers = np.empty((count + self.path_blocks, kinds, 4, *times.shape), np.float32)
        vectors = self.links.vectors(points)
        course = np.empty((count, 4, *times.shape), np.float32)
        lengths = np.sqrt(np.einsum("ln...,ln...->l...", vectors, vectors), out=course[:, 3])
        np.divide(vectors, (lengths + float(self.softness))[:, None], out=course[:, :3])
        course *= self.weights[:, None, None]
        numbers[:count, 0] = course
        self.changes.fill(course, numbers[:count, 1 : 1 + ways])
        if self.spread_weight:
            flat, frames = course.reshape(-1, times.shape[1]), times.shape[1]
            offsets = flat @ (np.eye(frames, dtype=np.float32) - 1 / frames)
            spread = np.sqrt(np.sqrt(np.einsum("ij,ij->i", offsets, offsets) / frames))
            spread *= self.spread_weight
            numbers[:count, -1] = spread.repeat(frames).reshape(course.shape)
        # The path gives its steps, and in place of a direction the duration that resampling erased.
        numbers[count:] = 0
        numbers[count:, 1, :3] = self.travel_weight * self.changes.of_course(points[-1:], 0)
        seconds = np.maximum(times[:, -1:] - times[:, :1], 0.01)
        numbers[count:, 0, 1] = self.duration_weight * np.log(seconds)
        return numbers

    def _lifted(self, numbers: Floats) -> Floats:
        """(..., n_clips, n_frames) numbers to (n_clips * n_frames, n_features)."""
        shape = numbers.shape[-2:]
        columns = numbers.reshape(-1, shape[0] * shape[1])
        lifted = self.lift(columns) if self.lift else columns
        if self.context:
            by_clip = lifted.reshape(-1, *shape)
            by_clip += float(self.context) * by_clip.mean(axis=2, keepdims=True)
        return lifted.T


def neighbours(frames: int, weights: tuple[float, float, float]) -> Floats:
    """The filter that weighs the frame before, the frame itself and the frame after."""
    padded = np.eye(frames)[np.clip(np.arange(-1, frames + 1), 0, frames - 1)]
    return np.asarray(sum(w * padded[at : at + frames] for at, w in enumerate(weights))).T
