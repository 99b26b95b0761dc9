"""From the frames that a program pushes to the poses of the people whom a model follows."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.in_memory import for_arrays
from roweisposes_cli.readers.options import Options, checked
from roweisposes_cli.readers.scene import Scene
from roweisposes_cli.recognition.recognizer import Origin


class FrameReader:
    """`skeleton` and `joints` are as for `Stream`."""

    def __init__(
        self, origin: Origin, skeleton: str | Sequence[str] | None, joints: Sequence[str] | None
    ) -> None:
        self._people, self._flat = origin.rig.people, origin.coordinates == "2d"
        self._is_theirs = skeleton is not None
        self._axes = Options(**checked(for_arrays(origin.reading)))
        if skeleton is not None:
            theirs = native_names(skeleton) if isinstance(skeleton, str) else skeleton
            self.convention = Convention.of(theirs, self._axes, dims=2 if self._flat else 3)
            joints = self.convention.joints
        self.joints = origin.rig.joints if joints is None else tuple(map(str, joints))
        self._skeleton = Skeleton.of(self.joints)
        self.own_joints = self._skeleton.joints  # of one person
        if not self._is_theirs:
            self.convention = Convention(self.own_joints, origin.coordinates)
        self._skeleton.require(origin.rig.of_kept_joints().required)
        self._nobody = np.full((self._people, len(self.own_joints), 3), np.nan)
        self.forget_people()

    def forget_people(self) -> None:
        self._scene: Scene | None = None
        self._moment = 0

    def poses(self, frame: ArrayLike | None) -> Floats:
        """A frame as (n_people, len(own_joints), 3) positions in our axes."""
        try:
            points = self._nobody[:0] if frame is None else np.array(frame, dtype=float)
        except (TypeError, ValueError):
            raise UserError("A frame must be an array of numbers, with NaN for gaps.") from None
        if not points.size:
            return self._nobody
        count, dims = len(self.own_joints), 2 if self._flat else 3
        if points.shape[-1:] == (2,) and not self._flat:
            raise UserError(
                "This frame has two coordinates for each joint, but the model was trained on 3D "
                "ones. Train a model on 2D recordings."
            )
        shapes = ((len(self.joints),), (*points.shape[:1], count))
        if points.shape[:-1] not in shapes or points.shape[-1] not in (dims, 3):
            raise UserError(
                f"A frame must have the shape {(count, dims)}, or (people, {count}, {dims}), "
                f"not {points.shape}."
            )
        points = points.reshape(-1, count, points.shape[-1])
        if self._is_theirs:
            return self.convention.apply(points).astype(float)
        return points if points.shape[-1] == 3 else self._keypoints.apply(points).astype(float)

    @cached_property
    def _keypoints(self) -> Convention:
        """Our own frames always have a z, so those without one are a 2D tracker's."""
        return Convention.of(self.own_joints, self._axes, dims=2)

    def followed(self, time: float, poses: Floats) -> Floats:
        """As many of the `poses` as the model takes, with each person in a steady place."""
        if self._scene is None:
            if len(poses) == self._people == 1:
                return poses
            self._scene = Scene(len(self.own_joints), self._people)
        self._moment += 1
        rows = (self._scene.push(str(self._moment), time, pose, None) for pose in poses)
        return [*chain.from_iterable(rows), *self._scene.finish()][0][1].astype(float)
