"""From a file's joint names, axes and units to ours: right-handed, y up, metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log, suggestion
from roweisposes_cli.data import aliases
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.readers.limits import check_joints
from roweisposes_cli.readers.options import METRES, Options

# For each up axis, the rotation that makes it y: the file's axes that become ours, and signs.
TURNS = {
    "y": ((0, 1, 2), (1, 1, 1)),
    "-y": ((0, 1, 2), (1, -1, -1)),
    "z": ((0, 2, 1), (1, 1, -1)),
    "-z": ((0, 2, 1), (1, -1, 1)),
    "x": ((1, 0, 2), (-1, 1, 1)),
    "-x": ((1, 0, 2), (1, -1, 1)),
}
# Trackers write the largest float for "not seen", and its square would overflow.
LARGEST_COORDINATE = 1e12


@dataclass(frozen=True)
class Convention:
    joints: tuple[str, ...]
    coordinates: Coordinates  # MediaPipe's count as "image" until their values have been seen
    up: str
    mirrored: bool
    scale: tuple[float, float, float]  # along the file's axes
    dims: int = 3

    @classmethod
    def of(
        cls, theirs: Sequence[str], options: Options, *, dims: int = 3, units: str | None = None
    ) -> Self:
        """What the options say or, where they are silent, the `units` and the family of names."""
        joints = _named(theirs, options)
        keys = set(aliases.short_keys(theirs))
        mediapipe = options.format == "mediapipe" or bool(keys & {"leftfootindex", "mouthleft"})
        mediapipe |= "indexfingermcp" in keys
        # OpenSim's files are y up whichever tracker named their markers.
        mediapipe &= options.format not in ("trc", "bvh")
        coordinates: Coordinates = "2d" if dims == 2 else "image" if mediapipe else "metric"

        up, mirrored = options.up or "y", bool(options.mirrored)
        if options.up is None and (mediapipe or (dims == 2 and "nose" in joints)):
            up = "-y"
            if options.format != "mediapipe":
                log.info("These are landmarks from video, so y points down. If not, give --up y.")
        if options.mirrored is None and "spinenavel" in keys and up == "y":
            mirrored = True
            log.info(
                "Azure Kinect's y points down, so a file with y up is taken to be left-handed, as "
                "Unity saves it. If not, give --no-mirrored, or --up -y for the sensor's own axes."
            )
        if dims == 2 and "z" in up:
            raise UserError(f"there is no z, so --up {up} cannot be right.")

        if units is None or options.gives("units"):
            units = options.units or "m"
        metres = METRES[units]
        width, height = options.image_size or (1, 1)
        if coordinates == "metric" and "image_size" in options.inherited:
            width = height
        wide = metres * width / height  # MediaPipe's z has the scale of its x
        return cls(joints, coordinates, up, mirrored, (wide, metres, wide), dims)

    def readings(self, values: Floats) -> tuple[Floats, Floats | None]:
        """A tracker's (poses, joints, values) as our (poses, joints, 3), and the scores if any."""
        scores = values[..., self.dims].astype(np.float32) if values.shape[2] > self.dims else None
        return self.apply(values[..., : self.dims]), scores

    def apply(self, points: Floats) -> Floats:
        """The file's (frames, joints, 2 or 3) points as our float32 (frames, joints, 3)."""
        if (huge := (points > LARGEST_COORDINATE) | (points < -LARGEST_COORDINATE)).any():
            frame, joint, axis = np.argwhere(huge)[0]
            raise HugeCoordinate(int(frame), self.joints[joint], points[frame, joint, axis])
        frames = np.zeros((*points.shape[:2], 3), np.float32)
        for ours, (theirs, sign) in enumerate(zip(*TURNS[self.up], strict=True)):
            if theirs < points.shape[2]:
                factor = self.scale[theirs] * (-sign if self.mirrored and ours == 0 else sign)
                np.multiply(points[..., theirs], factor, out=frames[..., ours], dtype=np.float64)
        if (unseen := np.isnan(frames)).any():
            frames[unseen.any(axis=2)] = np.nan
        return frames


class HugeCoordinate(UserError):
    """Carries the frame, so that a reader can name the line instead."""

    def __init__(self, frame: int, joint: str, value: float) -> None:
        self.frame = frame
        self.cause = (
            f"{joint} is at {value:g}, which is no position. "
            "Leave it empty (NaN) if the joint was not seen."
        )
        super().__init__(f"frame {frame}: {self.cause}")


def _named(theirs: Sequence[str], options: Options) -> tuple[str, ...]:
    check_joints(len(theirs))
    for name, ours in options.joint.items():
        if options.gives("joint") and aliases.find(name, theirs) is None:
            raise UserError(
                f"--joint {name}={ours}: there is no {name}. {suggestion(name, theirs)}"
            )
    joints = aliases.our_names(theirs, options.joint)
    if twice := [joint for joint in joints if joints.count(joint) > 1]:
        raise UserError(f"two joints are called {twice[0]}. Rename or remove one.")
    return joints
