"""Our joint names, the bones between them, and joints that follow from others."""

from collections.abc import Sequence
from functools import cache

from roweisposes_cli.arrays import Floats
from roweisposes_cli.errors import UserError, listing

SIDES = ("left", "right")

# Each joint's neighbour on the way to the hips.
PARENTS: dict[str, str] = {
    "spine": "hip_center",
    "shoulder_center": "spine",
    "neck": "shoulder_center",
    "head": "neck",
}
for _side in SIDES:
    PARENTS |= {
        f"{_side}_shoulder": "shoulder_center",
        f"{_side}_elbow": f"{_side}_shoulder",
        f"{_side}_wrist": f"{_side}_elbow",
        f"{_side}_hand": f"{_side}_wrist",
        f"{_side}_hand_tip": f"{_side}_hand",
        f"{_side}_thumb": f"{_side}_wrist",
        f"{_side}_hip": "hip_center",
        f"{_side}_knee": f"{_side}_hip",
        f"{_side}_ankle": f"{_side}_knee",
        f"{_side}_foot": f"{_side}_ankle",
    }

JOINTS = ("hip_center", *PARENTS)

# A joint that a skeleton lacks is the midpoint of the first group here that it has in full.
_DERIVED: dict[str, tuple[tuple[str, ...], ...]] = {
    "hip_center": (("left_hip", "right_hip"),),
    "shoulder_center": (("left_shoulder", "right_shoulder"),),
    "spine": (("left_hip", "right_hip", "left_shoulder", "right_shoulder"),),
    "head": (("left_ear", "right_ear"), ("nose",)),
    "left_wrist": (("left_hand",),),
    "right_wrist": (("right_hand",),),
    "left_hand": (("left_wrist",),),
    "right_hand": (("right_wrist",),),
}


def sources(joint: str, present: Sequence[str]) -> tuple[str, ...]:
    """The present joints whose midpoint is `joint`: itself if it is there, none if unknown."""
    groups = ((joint,), *_DERIVED.get(joint, ()))
    return next((group for group in groups if set(group) <= set(present)), ())


def available(present: Sequence[str]) -> tuple[str, ...]:
    """Those of our joints that a skeleton has, or that can be derived for it."""
    return tuple(joint for joint in JOINTS if sources(joint, present))


def require(wanted: Sequence[str], present: Sequence[str]) -> None:
    _places(tuple(wanted), tuple(present))


def select(frames: Floats, present: Sequence[str], wanted: Sequence[str]) -> Floats:
    """(..., len(present), 3) positions as (..., len(wanted), 3), deriving what is missing."""
    groups = _places(tuple(wanted), tuple(present))
    chosen = frames.take([group[0] for group in groups], axis=-2)
    for place, group in enumerate(groups):
        if len(group) > 1:
            chosen[..., place, :] = frames[..., group, :].mean(axis=-2)
    return chosen


def other_side(joint: str) -> str:
    """The joint that this one becomes in a mirror."""
    side, _, part = joint.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, joint)


def bones(joints: Sequence[str]) -> list[tuple[int, int]]:
    """(inner, outer) places in `joints`: each of our joints, tied to its nearest ancestor there."""
    pairs = []
    for outer, joint in enumerate(joints):
        ancestor = PARENTS.get(joint)
        while ancestor is not None and ancestor not in joints:
            ancestor = PARENTS.get(ancestor)
        if ancestor is not None:
            pairs.append((joints.index(ancestor), outer))
    return pairs


@cache
def _places(wanted: tuple[str, ...], present: tuple[str, ...]) -> list[list[int]]:
    if missing := [joint for joint in wanted if not sources(joint, present)]:
        raise UserError(
            f"The clips lack these joints: {listing(missing, 25)}. They have {listing(present)}. "
            "If they are there under other names, read them with --joint THEIRS=OURS; "
            "if not, train without them by setting preprocess.joints."
        )
    return [list(map(present.index, sources(joint, present))) for joint in wanted]
