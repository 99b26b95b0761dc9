"""Joint orders of trackers whose files number their joints, each in its maker's spelling."""

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.aliases import key, our_names
from roweisposes_cli.data.anatomy import HAND, SIDES


def _side(side: str, parts: str) -> list[str]:
    return [f"{side}_{part}" for part in parts.split()]


def _left_then_right(parts: str) -> list[str]:
    return _side("left", parts) + _side("right", parts)


def _in_turn(parts: str) -> list[str]:
    return [joint for part in parts.split() for joint in _left_then_right(part)]


_KINECT_LIMBS = [
    *_left_then_right("shoulder elbow wrist hand"),
    *_left_then_right("hip knee ankle foot"),
]
_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"
_COCO = ["nose", *_in_turn(f"eye ear {_ARM} {_LEG}")]
_OPENPOSE_TOP = ["nose", "neck", *_side("right", _ARM), *_side("left", _ARM)]
_OPENPOSE_REST = [
    *_side("right", _LEG),
    *_side("left", _LEG),
    *("right_eye", "left_eye", "right_ear", "left_ear"),
]
_HAND = ["wrist", *HAND]
_HALPE = [*_COCO, "head", "neck", "hip", *_in_turn("big_toe small_toe heel")]

# Both hands beside a body. A hand model has a wrist of its own.
HANDS = [f"{side}_{joint}" for side in SIDES for joint in ("hand_wrist", *HAND)]


def face(points: int) -> list[str]:
    return [f"face_{number}" for number in range(points)]


LAYOUTS: dict[str, list[str]] = {
    "kinect-v1": ["hip_center", "spine", "shoulder_center", "head", *_KINECT_LIMBS],
    "kinect-v2": [
        *("spine_base", "spine_mid", "neck", "head"),
        *_KINECT_LIMBS,
        "spine_shoulder",
        *_left_then_right("hand_tip thumb"),
    ],
    "azure": [
        *("pelvis", "spine_navel", "spine_chest", "neck"),
        *_left_then_right(f"clavicle {_ARM} hand hand_tip thumb"),
        *_left_then_right(f"{_LEG} foot"),
        *("head", "nose"),
        *_left_then_right("eye ear"),
    ],
    "openni": ["head", "neck", "torso", *_left_then_right(_ARM), *_left_then_right(_LEG)],
    "mediapipe": [
        "nose",
        *_left_then_right("eye_inner eye eye_outer"),
        *("left_ear", "right_ear", "mouth_left", "mouth_right"),
        *_in_turn(f"{_ARM} pinky index thumb {_LEG} heel foot_index"),
    ],
    "mediapipe-hand": _HAND,
    "coco": _COCO,
    "coco-wholebody": [*_COCO, *_left_then_right("big_toe small_toe heel"), *face(68), *HANDS],
    "halpe": _HALPE,
    "halpe-136": [*_HALPE, *face(68), *HANDS],
    "mpii": [
        *(*_side("right", _LEG)[::-1], *_side("left", _LEG), "pelvis", "thorax", "neck", "head"),
        *(*_side("right", _ARM)[::-1], *_side("left", _ARM)),
    ],
    "openpose-18": [*_OPENPOSE_TOP, *_OPENPOSE_REST],
    "openpose-25": [
        *_OPENPOSE_TOP,
        "mid_hip",
        *_OPENPOSE_REST,
        *_left_then_right("big_toe small_toe heel"),
    ],
    "h36m": [
        *("hip", *_side("right", _LEG), *_side("left", _LEG)),
        *("spine", "thorax", "neck", "head"),
        *_left_then_right(_ARM),
    ],
    "utd-mhad": ["head", "shoulder_center", "spine", "hip_center", *_KINECT_LIMBS],
    "msr-action3d": [
        *(*_in_turn("shoulder"), "shoulder_center", "spine", *_in_turn("hip"), "hip_center"),
        *_in_turn("elbow wrist hand knee ankle foot"),
        "head",
    ],
}
_SIZES = frozenset(map(len, LAYOUTS.values()))
_BY_KEY = {key(name): name for name in LAYOUTS} | {
    "kinect1": "kinect-v1",
    "kinect2": "kinect-v2",
    "ntu": "kinect-v2",
    "azurekinect": "azure",
    "kinectazure": "azure",
    "blazepose": "mediapipe",
    "movenet": "coco",
    "yolo": "coco",
    "coco17": "coco",
    "halpe26": "halpe",
    "body25": "openpose-25",
}


def native_names(name: str) -> list[str]:
    """A layout's joints in file order, as its maker spells them."""
    if key(str(name)) not in _BY_KEY:
        raise UserError(f"There is no skeleton called {name}. {suggestion(str(name), LAYOUTS)}")
    return LAYOUTS[_BY_KEY[key(name)]]


def layout(name: str) -> tuple[str, ...]:
    """A layout's joints in file order, under our names."""
    return our_names(native_names(name))


def has_layout(count: float) -> bool:
    return count in _SIZES


def advice(*counts: int) -> str:
    """A sentence that offers the layouts with one of these numbers of joints."""
    fitting = [name for name, joints in LAYOUTS.items() if len(joints) in counts]
    names = ", ".join(fitting or LAYOUTS)
    return f"If the joints follow a known order, name it with --skeleton: {names}."
