"""Our name for anyone's spelling of a joint."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.anatomy import HAND, JOINTS, SIDES

# Ours, then theirs, best first. Case and separators do not count.
_CENTRAL = {
    "hip_center": "hipcentre centerhip spinebase pelvis hips midhip hipmid chip hip",
    "spine": "spinemid midspine spinenavel torso abdomen spine1 spine01 ab chest",
    "shoulder_center": "shouldercentre centershoulder spineshoulder midshoulder thorax",
    "neck": "neck1 neck01 neckbase",
    "head": "",
    "nose": "",
}
_SIDED = {
    "clavicle": "collar",
    "shoulder": "shldr",
    "elbow": "",
    "wrist": "",
    "hand": "",
    "hand_tip": "",
    "thumb": "",
    "hip": "",
    "knee": "",
    "ankle": "",
    "foot": "footindex bigtoe toe toes",
} | dict.fromkeys(
    ("eye", "eye_inner", "eye_outer", "ear", "mouth", "pinky", "index", "heel", "small_toe"), ""
)

# The skin markers of Vicon's Plug-in Gait that lie on a joint, or nearest to it.
_MARKERS = {"shoulder": "sho", "elbow": "elb", "wrist": "wra wrb", "hand": "fin"}
_MARKERS |= {"hip": "asi", "knee": "kne", "ankle": "ank", "heel": "hee"}
_CENTRAL_MARKERS = {"head": ["lfhd", "rfhd"], "neck": ["c7"]}

# Animation rigs name a joint after the bone that starts there: Mixamo's LeftHand is the wrist.
_RIG_ARM = {
    "shoulder": "upperarm uparm uarm arm humerus shldr shoulder",
    "clavicle": "clavicle collar shoulder",
    "elbow": "forearm farm lowerarm lowarm radius",
    "wrist": "wrist hand",
    "hand": "handmiddle1 middle01 handindex1 hand",
    "hand_tip": "handmiddle3 middle03",
    "thumb": "handthumb2 thumb02 thumb",
}
_RIG_LEG = {
    "hip": "upleg upperleg thigh femur hip",
    "knee": "lowerleg lowleg leg shin calf tibia",
}
_FOOT_IS_ANKLE = {"ankle": "foot", "foot": "toebase toe toes toe0 ball"}


@lru_cache(maxsize=4096)  # every file of a folder asks about the same names
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def our_names(theirs: Sequence[str], renames: Mapping[str, str] | None = None) -> tuple[str, ...]:
    """Our names for the joints of one skeleton. Joints that we do not know keep their own.

    The whole skeleton is needed, since a name's meaning depends on the family that it is from.
    """
    return _our_names(tuple(theirs), tuple((renames or {}).items()))


@lru_cache(maxsize=16)  # the files of a folder share their joints
def _our_names(theirs: tuple[str, ...], renames: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    keys = short_keys(theirs)
    chosen: dict[int, str] = {}
    for name, ours in renames:
        if (place := find(name, theirs)) is not None:
            if ours in chosen.values():
                raise UserError(f"--joint gives the name {ours} to two joints.")
            chosen[place] = ours
    matched = dict(chosen)
    for ours, spellings in _spellings(set(keys)).items():
        places = (keys.index(spelling) for spelling in spellings if spelling in keys)
        place = next((place for place in places if place not in matched), None)
        if place is not None and ours not in matched.values():
            matched[place] = ours
    # Among dozens of skin markers, a lone R.Elbow does not make a skeleton.
    if chosen or len(matched) >= min(8, len(theirs) / 8):
        chosen = matched
    return tuple(
        chosen.get(place, f"{name}_unused" if name in chosen.values() else name)
        for place, name in enumerate(theirs)
    )


def is_known(name: str) -> bool:
    return key(name) in _OURS_BY_KEY


def find(name: str, theirs: Sequence[str]) -> int | None:
    """Where a joint is among `theirs`, whether or not it is given with their common prefix."""
    for keys in ([key(other) for other in theirs], short_keys(theirs)):
        if key(name) in keys:
            return keys.index(key(name))
    return None


def as_ours(name: str) -> str:
    """One of our names, however it is spelled."""
    if not is_known(name):
        known = dict.fromkeys([*JOINTS, *_OURS_BY_KEY.values()])
        raise UserError(f"--joint: {name} is not one of our joints. {suggestion(name, known)}")
    return _OURS_BY_KEY[key(name)]


def short_keys(names: Sequence[str]) -> list[str]:
    """Keys without what all names start with, such as `mixamorig:` or `PoseLandmark.`."""
    names = [name.rpartition(":")[2] for name in names]
    while len(names) > 4 and (word := re.match(r"mixamorig|[^\W_]+[\W_]+", names[0])):
        is_side = key(word[0]) in (*SIDES, "l", "r")
        if is_side or not all(name.casefold().startswith(word[0].casefold()) for name in names):
            break
        names = [name[word.end() :] for name in names]
    return [key(name) for name in names]


def _spellings(present: set[str]) -> dict[str, list[str]]:
    """For each of our names, the keys that mean it in a skeleton which has the `present` keys."""

    def has(parts: str) -> bool:
        return any(present.intersection(_with_side(side, parts)) for side in SIDES)

    sided = {part: f"{key(part)} {others}" for part, others in _SIDED.items()}
    rig_legs = has(_RIG_LEG["knee"]) and not has("knee")
    if has(_RIG_ARM["elbow"]) and not has("elbow"):
        del sided["clavicle"]  # it takes `shoulder` only if the upper arm has not
        sided |= _RIG_ARM
    if rig_legs:
        sided |= _RIG_LEG
    if not has("ankle") and (rig_legs or present & {"torso", "thorax", "hips"}):
        sided |= _FOOT_IS_ANKLE
    if not has("wrist") and "torso" in present:  # OpenNI
        sided["wrist"] = "hand"
    central = {ours: [key(ours), *others.split()] for ours, others in _CENTRAL.items()}
    if has("sho asi kne"):
        sided |= {part: f"{sided[part]} {markers}" for part, markers in _MARKERS.items()}
        central |= {part: central[part] + markers for part, markers in _CENTRAL_MARKERS.items()}
    limbs = {
        f"{side}_{part}": _with_side(side, parts) for side in SIDES for part, parts in sided.items()
    }
    for side in SIDES:  # a hand model's own wrist, where there is no body to give one
        limbs[f"{side}_wrist"] += _with_side(side, "handwrist")
    return central | limbs | _FINGERS


def _with_side(side: str, parts: str) -> list[str]:
    return [
        spelling
        for part in parts.split()
        for spelling in (side + part, part + side, side[0] + part, part + side[0])
    ]


def _finger_spellings() -> dict[str, list[str]]:
    """MediaPipe's hand, alone or with a side: THUMB_CMC or left_hand_thumb_cmc."""
    spellings = {"wrist": ["wrist"]}
    for joint in HAND:
        names = dict.fromkeys([key(joint), key(joint).replace("finger", "")])
        spellings[joint] = list(names)
        parts = " ".join([*names, *(f"hand{name}" for name in names)])
        spellings |= {f"{side}_{joint}": _with_side(side, parts) for side in SIDES}
    return spellings


_FINGERS = _finger_spellings()
_OURS_BY_KEY = {spelling: ours for ours, keys in _spellings(set()).items() for spelling in keys}
