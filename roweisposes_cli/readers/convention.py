"""From a file's joint names, axes and units to ours: right-handed, y up, metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, norms
from roweisposes_cli.core.errors import UserError, log, suggestion
from roweisposes_cli.data import aliases
from roweisposes_cli.data.anatomy import HAND, SHOULDERS, SIDES
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers import unseen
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
SHORTEST_TORSO_MM = 100
_MEDIAPIPE_KEYS = {"leftfootindex", "mouthleft", "indexfingermcp"}


@dataclass(frozen=True)
class Convention:
    joints: tuple[str, ...]
    coordinates: Coordinates  # MediaPipe's count as "image" until their values have been seen
    up: str = "y"
    mirrored: bool = False
    scale: tuple[float, float, float] = (1, 1, 1)  # along the file's axes
    dims: int = 3
    yx: bool = False  # whether the file gives y before x

    @classmethod
    def of(
        cls,
        theirs: Sequence[str],
        options: Options,
        *,
        dims: int = 3,
        units: str | None = None,
        up: str | None = None,
        values: Floats | None = None,
    ) -> Self:
        """What the options say or, where they are silent, what the file does.

        units, up: what the file or its format states.
        values: its (poses, joints, values), which can overrule what the names suggest.
        """
        joints = _named(theirs, options)
        keys = set(aliases.short_keys(theirs))
        has_shoulders = bool(set(SHOULDERS) & set(joints))
        mediapipe = options.format == "mediapipe" or bool(keys & _MEDIAPIPE_KEYS)
        mediapipe |= not has_shoulders and bool(keys & {"lefthandwrist", "righthandwrist"})
        # Motion capture is metric, whichever tracker named the markers.
        mediapipe &= options.format not in ("trc", "bvh", "c3d", "vicon", "motive")
        is_azure = "spinenavel" in keys
        if values is not None and dims == 3 and (mediapipe or up or is_azure):
            hips, torsos = _torsos(values, joints)
            is_in_mm = len(torsos) and np.median(norms(torsos)) > SHORTEST_TORSO_MM
            if is_azure and not up:
                if is_in_mm and not (options.up or options.units):
                    log.info("These are Azure Kinect's own axes: millimetres, with y down.")
                    units, up = "mm", "-y"
            elif _stands_along_z(torsos) and not (mediapipe and _are_landmarks(hips, torsos)):
                if not options.up and up != "z":
                    log.info("The people stand along z, so that is up. If not, give --up.")
                units = units or ("mm" if mediapipe and is_in_mm else None)
                mediapipe, up = False, "z"
        coordinates: Coordinates = "2d" if dims == 2 else "image" if mediapipe else "metric"

        up, mirrored = options.up or up, bool(options.mirrored)
        # A body with shoulders but no nose may be a depth sensor's, without its z.
        is_filmed = dims == 2 and ("nose" in joints or not has_shoulders)
        if up is None and (mediapipe or is_filmed):
            up = "-y"
            if options.format != "mediapipe":
                log.info("These are landmarks from video, so y points down. If not, give --up y.")
        up = up or "y"
        if options.mirrored is None and is_azure and up == "y":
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
        return cls(joints, coordinates, up, mirrored, (wide, metres, wide), dims, options.yx)

    def readings(self, values: Floats) -> tuple[Floats, Floats | None]:
        """A tracker's (poses, joints, values) as our (poses, joints, 3), and the scores if any.

        A joint that the tracker did not really see becomes NaN.
        """
        points, scores = values[..., : self.dims], None
        frames, lost = self.apply(points), unseen.placeholders(points)
        if values.shape[2] > self.dims:
            scores = unseen.given_scores(values[..., self.dims], self.joints)
        if scores is not None:
            lost |= scores < unseen.LOWEST_SCORE
        if self.up == "-y" and "left_mouth" in self.joints:
            lost |= unseen.outside_picture(points, scores, self.joints)
        frames[lost] = np.nan
        if self._hands:
            self._uncross_hands(frames, scores)
        return frames, scores

    def apply(self, points: Floats) -> Floats:
        """The file's (frames, joints, 2 or 3) points as our float32 (frames, joints, 3)."""
        if (huge := (points > LARGEST_COORDINATE) | (points < -LARGEST_COORDINATE)).any():
            frame, joint, axis = np.argwhere(huge)[0]
            raise HugeCoordinate(int(frame), self.joints[joint], points[frame, joint, axis])
        frames = np.zeros((*points.shape[:2], 3), np.float32)
        for ours, (theirs, sign) in enumerate(zip(*TURNS[self.up], strict=True)):
            if theirs < points.shape[2]:
                factor = self.scale[theirs] * (-sign if self.mirrored and ours == 0 else sign)
                column = points[..., 1 - theirs if self.yx and theirs < 2 else theirs]
                np.multiply(column, factor, out=frames[..., ours], dtype=np.float64)
        if (empty := np.isnan(frames)).any():
            frames[empty.any(axis=2)] = np.nan
        return frames

    @cached_property
    def _hands(self) -> list[list[int]]:
        """For each side, the places of the body's wrist and then of the hand model's points."""
        places = {joint: place for place, joint in enumerate(self.joints)}
        names = [[f"{side}_{part}" for part in ("wrist", "hand_wrist", *HAND)] for side in SIDES]
        has_all = all(name in places for side in names for name in side)
        return [[places[name] for name in side] for side in names] if has_all else []

    def _uncross_hands(self, frames: Floats, scores: Floats | None) -> None:
        """Hand trackers list hands in any order, so give each to the wrist that it is at."""
        (left_wrist, *left), (right_wrist, *right) = self._hands
        wrists, hands = frames[:, [left_wrist, right_wrist], :2], frames[:, [left[0], right[0]], :2]
        as_listed, crossed = (
            np.nansum(norms(wrists - each), 1) for each in (hands, hands[:, ::-1])
        )
        rows = np.flatnonzero((2 * crossed < as_listed) & np.isfinite(wrists).all(axis=(1, 2)))
        for values in (frames,) if scores is None else (frames, scores):
            values[rows[:, None], left + right] = values[rows[:, None], right + left]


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
    if len(set(joints)) < len(joints):
        twice = next(joint for joint in joints if joints.count(joint) > 1)
        raise UserError(f"two joints are called {twice}. Rename or remove one.")
    return joints


def _torsos(values: Floats, joints: tuple[str, ...]) -> tuple[Floats, Floats]:
    """In some of the poses that show them: the hips, and the way from there to the shoulders."""
    skeleton, ends = Skeleton(joints), ("hip_center", "shoulder_center")
    if not all(map(skeleton.sources, ends)):
        return np.zeros((0, 3)), np.zeros((0, 3))
    sample = values[:: 1 + len(values) // 200, :, :3].clip(-LARGEST_COORDINATE, LARGEST_COORDINATE)
    hips, shoulders = skeleton.select(sample, ends).swapaxes(0, 1)
    seen = norms(shoulders - hips) > 0
    return hips[seen], (shoulders - hips)[seen]


def _stands_along_z(torsos: Floats) -> bool:
    return bool(np.sum(torsos[:, 2] > 0.8 * norms(torsos)) > len(torsos) / 4)


def _are_landmarks(hips: Floats, torsos: Floats) -> bool:
    """MediaPipe measures depth from the hips, which are in the picture or at the origin.

    Tools that triangulate its landmarks, such as freemocap, keep only its names.
    """
    x, y, z = np.median(hips, axis=0) / np.median(norms(torsos))
    return bool((abs(z) < 0.1 and min(x, y) > -0.5) or 0 <= hips.min() <= hips.max() <= 1)
