"""Warnings for data that looks upside down, on its side or mirrored as a whole."""

import numpy as np

from roweisposes_cli.arrays import Floats, unit
from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import log
from roweisposes_cli.readers.convention import TURNS, Convention
from roweisposes_cli.skeleton import SIDES, available, select

SAMPLE_FRAMES = 2000
FEWEST_UPRIGHT = 0.1  # people fall and lie down, but hardly for a whole data set
CLEARLY_BACKWARD = -0.3  # the mean cosine between where feet and knees point and the front


def report_posture(clips: Clips, convention: Convention) -> None:
    frames = clips.frames[:: 1 + len(clips.frames) // SAMPLE_FRAMES]
    joints = available(clips.joints)
    if not joints:
        return
    body = dict(zip(joints, select(frames, clips.joints, joints).swapaxes(0, 1), strict=True))
    up = _direction(body, "hip_center", "shoulder_center")
    up = _direction(body, "shoulder_center", "head") if up is None else up
    if up is None or not up.any():
        return
    # Depth from one camera is too rough to judge by.
    axis = _up_axis(up * (1, 1, clips.coordinates != "image"), convention)
    if axis != convention.up:
        looks = "upside down" if axis.lstrip("-") == convention.up.lstrip("-") else "on its side"
        log.warning(
            f"The data looks {looks}. Unless the people really are, read it with --up {axis}."
        )
    elif clips.coordinates == "metric" and forwardness(body, up) < CLEARLY_BACKWARD:
        cure = "--no-mirrored" if convention.mirrored else "--mirrored"
        log.warning(
            "The data looks mirrored: feet and knees point backwards. "
            f"Read it with {cure}, or left and right will be confused."
        )


def forwardness(body: dict[str, Floats], up: Floats) -> float:
    """From 1 if feet and bent knees point where right-handed axes put the front, to -1."""
    right = _direction(body, "left_shoulder", "right_shoulder")
    cues = []
    for side in SIDES:
        cues.append(_direction(body, f"{side}_ankle", f"{side}_foot"))
        thigh = _direction(body, f"{side}_hip", f"{side}_knee")
        shin = _direction(body, f"{side}_knee", f"{side}_ankle")
        cues.append(None if thigh is None or shin is None else thigh - shin)
    pointing = [cue for cue in cues if cue is not None]
    if right is None or not pointing:
        return 0.0
    return float(np.mean(np.sum(unit(np.sum(pointing, axis=0)) * np.cross(up, right), axis=1)))


def _direction(body: dict[str, Floats], start: str, end: str) -> Floats | None:
    """Unit vectors, and zeros where either joint was not seen."""
    return unit(np.nan_to_num(body[end] - body[start])) if {start, end} <= body.keys() else None


def _up_axis(up: Floats, convention: Convention) -> str:
    """The file's axis along which the torsos point."""
    up = up[up.any(axis=1)]
    if not len(up) or np.mean(up[:, 1] >= np.abs(up).max(axis=1)) >= FEWEST_UPRIGHT:
        return convention.up
    mean = up.mean(axis=0) * (-1 if convention.mirrored else 1, 1, 1)
    ours = int(np.abs(mean).argmax())
    theirs, sign = (part[ours] for part in TURNS[convention.up])
    return ("-" if sign * mean[ours] < 0 else "") + "xyz"[theirs]
