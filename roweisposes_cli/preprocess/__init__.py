"""From ingested clips to features: chosen joints, repaired and aligned, frame for frame.

Features are `Clips` too. Their joints are the root, the kept joints, and last the root's path.
"""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.arrays import Bools, Floats, blocks, per_axis
from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.missing import is_whole, missing_readings
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess import align
from roweisposes_cli.preprocess.repair import interpolate_gaps

PATH = "root_path"
SHOULDERS = ("left_shoulder", "right_shoulder")
# Feet and fingers are mostly noise, and trackers disagree on where the neck and spine are.
_MAIN_JOINTS = (
    *("hip_center", "shoulder_center", "head"),
    *(
        f"{side}_{part}"
        for side in anatomy.SIDES
        for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    ),
)


class Rig(NamedTuple):
    """The joints that a config means on one skeleton. A model keeps the rig it was trained on."""

    joints: tuple[str, ...]  # kept; the root comes first
    spine: str

    @classmethod
    def choose(cls, present: tuple[str, ...], settings: Preprocess) -> Self:
        Skeleton(tuple(present)).require(SHOULDERS)
        known = Skeleton(tuple(present)).available
        kept = settings.joints or [joint for joint in _MAIN_JOINTS if joint in known]
        if not settings.joints and settings.align == "clip":
            kept = [*kept, *(hand for hand in ("left_hand", "right_hand") if hand in present)]
        root, spine = settings.root, settings.spine
        if root == "auto":
            root = "hip_center" if "hip_center" in known else "shoulder_center"
        if spine == "auto":
            spine = "right_shoulder" if root == "shoulder_center" else "shoulder_center"
        rig = cls(tuple(dict.fromkeys([root, *kept])), spine)
        if len(rig.joints) < 2:
            raise UserError("preprocess.joints must name a joint other than the root.")
        return rig

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        return cls(tuple(stored[0]), stored[1])

    @property
    def needed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.joints, *SHOULDERS, self.spine]))


class Repairs(NamedTuple):
    untracked_frames: int
    missing_readings: int  # in the other frames
    unseen_joints: int  # joints that one clip never shows, summed over clips

    def report(self) -> None:
        if self.untracked_frames or self.missing_readings:
            log.info(
                f"Repaired {counted(self.untracked_frames, 'untracked frame')} and "
                f"{counted(self.missing_readings, 'missing joint reading')}."
            )
        if self.unseen_joints:
            log.warning(
                f"In {counted(self.unseen_joints, 'case')} a clip never shows a joint. It is put "
                "where the joint before it is; `roweisposes inspect` lists missing joints."
            )


def seen_joints(clips: Clips) -> tuple[str, ...]:
    """The joints with any reading at all. An empty column is as good as none."""
    if is_whole(clips.frames[0]):
        return clips.joints
    seen: Bools = np.zeros(len(clips.joints), dtype=bool)
    for block in blocks(len(clips.frames), 64):
        seen |= ~missing_readings(clips.frames[block], clips.joints).all(axis=0)
        if seen.all():
            break
    if not seen.any():
        raise UserError(f"Nobody is tracked in any frame of {listing(clips.name)}.")
    return tuple(joint for joint, shown in zip(clips.joints, seen, strict=True) if shown)


def preprocess(
    clips: Clips, settings: Preprocess, rig: Rig | None = None
) -> tuple[Clips, Rig, Repairs]:
    """Features of each clip. Nothing is learned from one clip for another."""
    present = seen_joints(clips)
    rig = rig or Rig.choose(present, settings)
    Skeleton(clips.joints).require(rig.needed)
    if present != clips.joints and (
        unseen := [j for j in rig.needed if not Skeleton(tuple(present)).sources(j)]
    ):
        raise UserError(
            f"No frame of {listing(clips.name, 3)} shows {listing(unseen)}, which this config or "
            "model needs. To do without, train with fewer preprocess.joints."
        )
    frames = np.empty((len(clips.frames), len(rig.joints) + 1, 3), np.float32)
    done, tally = 0, np.zeros(3, dtype=int)
    for block in clips.in_blocks(2000):
        points = _selected(block, present, rig)
        rows, gaps = slice(done, done + len(points)), np.isnan(points[..., 0])
        if settings.align == "causal":
            # Repair and alignment happen frame by frame, in the very code that `stream` runs.
            frames[rows, :-1], frames[rows, -1], attached = points[:, : len(rig.joints)], 0, 0
        else:
            attached = _repair(block, points, rig) if gaps.any() else 0
            frames[rows] = _aligned(block, points, rig, settings)
        untracked = gaps.all(axis=1)
        repairs = (untracked.sum(), gaps[~untracked].sum(), attached)
        done, tally = rows.stop, tally + repairs
    return replace(clips, frames=frames, joints=(*rig.joints, PATH)), rig, Repairs(*tally.tolist())


def _body_of(points: Floats, rig: Rig, *, flat: bool, spine_size: bool) -> align.Body:
    """Root, facing and size of frames that hold `rig.needed`."""
    vectors = (points.reshape(len(points), -1) @ _measures(rig, spine_size)).reshape(
        len(points), -1, 3
    )
    count = len(rig.joints)
    joints, shoulders, bones = vectors[:, :count], vectors[:, count], vectors[:, count + 1 :]
    lengths = np.sqrt(np.square(bones).reshape(-1, 3) @ np.ones(3, np.float32))
    size = lengths.reshape(len(points), -1) @ np.full(
        bones.shape[1], 1 / bones.shape[1], np.float32
    )
    # A flat picture cannot be turned.
    return align.Body(joints, points[:, 0], 0 * shoulders if flat else shoulders, size)


@cache
def _measures(rig: Rig, spine_size: bool) -> Floats:
    """From positions to the kept joints from the root, the shoulder line, and the sizing bones."""
    spine = [(0, rig.needed.index(rig.spine))]
    lines = [
        *((0, joint) for joint in range(len(rig.joints))),
        tuple(map(rig.needed.index, SHOULDERS)),
        *(spine if spine_size else Skeleton(rig.needed).bones or spine),
    ]
    rows = np.eye(len(rig.needed))
    return per_axis(np.array([rows[end] - rows[start] for start, end in lines]))


def _selected(clips: Clips, present: tuple[str, ...], rig: Rig) -> Floats:
    """The needed joints, with NaN for every reading that was not really made."""
    missing = missing_readings(clips.frames, clips.joints)
    readings = np.where(missing[..., None], np.nan, clips.frames) if missing.any() else clips.frames
    names = [joint if joint in present else "" for joint in clips.joints]
    return Skeleton(tuple(names)).select(readings, rig.needed)


def _repair(clips: Clips, points: Floats, rig: Rig) -> int:
    """Fill the gaps in place, and count the joints that a clip never shows."""
    interpolate_gaps(points, clips.times, clips.offsets)
    unseen = int(np.isnan(points[clips.offsets[:-1], :, 0]).sum())
    if unseen:
        _attach_unseen(clips, points, rig)
    return unseen


def _attach_unseen(clips: Clips, points: Floats, rig: Rig) -> None:
    inner_of = {outer: inner for inner, outer in Skeleton(rig.needed).bones}
    for joint in (joint for joint in anatomy.JOINTS if joint in rig.needed):
        outer = rig.needed.index(joint)
        if outer in inner_of and joint not in (rig.joints[0], *SHOULDERS):
            unseen = np.isnan(points[:, outer, 0])
            points[unseen, outer] = points[unseen, inner_of[outer]]
    lacking = np.isnan(points[clips.offsets[:-1], :, 0])
    if lacking.any():
        joints = np.array(rig.needed)[lacking.any(axis=0)]
        raise UserError(
            f"No frame of {listing(clips.name[lacking.any(axis=1)])} shows {listing(joints)}, "
            "so there is nothing to repair from. Move those recordings away."
        )


def _aligned(clips: Clips, points: Floats, rig: Rig, settings: Preprocess) -> Floats:
    by_frame = settings.align == "frame"
    body = _body_of(points, rig, flat=clips.coordinates == "2d", spine_size=by_frame)
    sizeless = ~np.logical_or.reduceat(body.size > 0, clips.offsets[:-1])
    if sizeless.any() and (settings.size or not by_frame):
        raise UserError(
            f"In every frame of {listing(clips.name[sizeless])}, {rig.joints[0]} and {rig.spine} "
            "coincide, so the body has no size. Move those files away, or set preprocess.spine."
        )
    if by_frame:
        return align.by_frame(body, clips.offsets, settings.size)
    return align.by_clip(body, clips.offsets)
