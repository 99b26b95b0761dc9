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


def other_side(joint: str) -> str:
    """The joint that this one becomes in a mirror."""
    side, _, part = joint.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, joint)
