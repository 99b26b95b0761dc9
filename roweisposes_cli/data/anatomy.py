"""What the joint names that we know stand for. No other module holds anatomy."""

SIDES = ("left", "right")

# Each joint's neighbour on the way to the hips.
BODY: dict[str, str] = {
    "spine": "hip_center",
    "shoulder_center": "spine",
    "neck": "shoulder_center",
    "head": "neck",
}
for _side in SIDES:
    BODY |= {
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
JOINTS = ("hip_center", *BODY)

# Each finger joint's neighbour on the way to the wrist, in MediaPipe's names and order.
HAND: dict[str, str] = {}
for _finger in ("thumb", "index_finger", "middle_finger", "ring_finger", "pinky"):
    _parts = ("cmc", "mcp", "ip", "tip") if _finger == "thumb" else ("mcp", "pip", "dip", "tip")
    _chain = [f"{_finger}_{part}" for part in _parts]
    HAND |= dict(zip(_chain, ["wrist", *_chain], strict=False))

# A hand on its own has no side. Beside a body or another hand, its joints start with one.
FINGERS = HAND | {
    f"{side}_{joint}": f"{side}_{parent}" for side in SIDES for joint, parent in HAND.items()
}
PARENTS = BODY | FINGERS

FINGERTIPS = tuple(joint for joint in HAND if joint.endswith("_tip"))


def _both(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for side in SIDES for part in parts)


# What nearly every tracker gives, and agrees on. They differ on where the neck and spine are.
MAIN_JOINTS = (
    *("hip_center", "shoulder_center", "head"),
    *_both("shoulder", "elbow", "wrist", "hip", "knee", "ankle"),
)
HANDS_AND_FEET = _both("hand", "foot")
# The joints whose places relative to one another say most about an action.
EXTREMITIES = ("head", *_both("elbow", "wrist", "hand", "ankle"))

# Where each joint sits from its parent in a standing body that faces -z, in metres. The left side
# mirrors the right.
REST = {
    "spine": (0, 0.25, 0),
    "shoulder_center": (0, 0.25, 0),
    "neck": (0, 0.06, 0),
    "head": (0, 0.14, 0),
    "shoulder": (0.19, -0.03, 0),
    "elbow": (0.03, -0.28, 0),
    "wrist": (0, -0.25, -0.02),
    "hand": (0, -0.07, 0),
    "hand_tip": (0, -0.07, 0),
    "thumb": (0, -0.06, -0.04),
    "hip": (0.1, -0.06, 0),
    "knee": (0, -0.42, 0),
    "ankle": (0, -0.41, 0.02),
    "foot": (0, -0.05, -0.13),
}

SHOULDERS = ("left_shoulder", "right_shoulder")
HIPS = ("left_hip", "right_hip")

# A joint that a skeleton lacks is the midpoint of the first group here that it has in full.
MIDPOINTS: dict[str, tuple[tuple[str, ...], ...]] = {
    "hip_center": (HIPS,),
    "shoulder_center": (SHOULDERS,),
    "spine": ((*HIPS, *SHOULDERS),),
    "head": (("left_ear", "right_ear"), ("nose",)),
    **{f"{side}_wrist": ((f"{side}_hand",),) for side in SIDES},
    **{f"{side}_hand": ((f"{side}_wrist",),) for side in SIDES},
}


def is_finger(joint: str) -> bool:
    return joint in FINGERS or joint in _both("hand_tip", "thumb", "index", "pinky")


def standing_body() -> dict[str, tuple[float, ...]]:
    """Where each of `JOINTS` lies, from the hips, in a body at rest."""
    places: dict[str, tuple[float, ...]] = {"hip_center": (0, 0, 0)}
    for joint, parent in BODY.items():
        x, y, z = REST[joint.removeprefix("left_").removeprefix("right_")]
        offset = (-x if joint.startswith("left_") else x, y, z)
        places[joint] = tuple(round(a + b, 9) for a, b in zip(places[parent], offset, strict=True))
    return places


def other_side(joint: str) -> str:
    """The joint that this one becomes in a mirror."""
    side, _, part = joint.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, joint)
