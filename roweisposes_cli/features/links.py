"""Links: the bones of a skeleton, and the lines between its head and hands."""

from functools import cache
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, per_axis
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.anatomy import SIDES, other_side

LINKS = (
    ("hip_center", "shoulder_center"),
    ("shoulder_center", "head"),
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *((f"{side}_shoulder", f"{side}_elbow") for side in SIDES),
    *((f"{side}_elbow", f"{side}_wrist") for side in SIDES),
    *((f"{side}_hip", f"{side}_knee") for side in SIDES),
    *((f"{side}_knee", f"{side}_ankle") for side in SIDES),
    *(("head", f"{side}_reach") for side in SIDES),
    ("left_reach", "right_reach"),
)

# Each of these names stands for the first of its joints that the skeleton has.
_STAND_INS = {
    "shoulder_center": ("shoulder_center", "neck"),
    **{f"{side}_reach": (f"{side}_hand", f"{side}_wrist") for side in SIDES},
    **{f"{side}_base": (f"{side}_ankle", f"{side}_hip") for side in SIDES},
}


class Links(NamedTuple):
    # From a frame of features, path included, to the links; then to the line from the left
    # shoulder to the right; then to that from the feet, or else the hips, to the shoulders.
    lines: Floats
    twins: Ints  # (n_links,): the link that each one becomes in a mirror
    flips: Ints  # (n_links,): -1 for a link that then points the other way


@cache
def links_of(joints: tuple[str, ...]) -> Links:
    row = dict(zip(joints, np.eye(len(joints), dtype=np.float32), strict=True))
    for name, choices in _STAND_INS.items():
        if found := [joint for joint in choices if joint in row]:
            row[name] = row[found[0]]
    ends = [(start, end) for start, end in LINKS if start in row and end in row]
    if not ends:
        raise UserError("No bone links any two of preprocess.joints. Keep more joints.")

    def line(start: str, end: str) -> Floats:
        return (
            row[end] - row[start]
            if start in row and end in row
            else np.zeros(len(joints), np.float32)
        )

    mirrored = [(other_side(start), other_side(end)) for start, end in ends]
    upward = line("left_base", "shoulder_center") + line("right_base", "shoulder_center")
    lines = [*(line(*pair) for pair in ends), line("left_shoulder", "right_shoulder"), upward]
    return Links(
        lines=per_axis(np.pad(lines, ((0, 0), (0, 1)))),
        twins=np.array(
            [ends.index(pair) if pair in ends else own for own, pair in enumerate(mirrored)]
        ),
        flips=np.array([-1 if other_side(start) == end else 1 for start, end in ends]),
    )
