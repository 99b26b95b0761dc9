"""Warnings for data that looks upside down, on its side or mirrored as a whole."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, unit
from roweisposes_cli.core.errors import listing, log
from roweisposes_cli.data.anatomy import SIDES
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.convention import TURNS, Convention
from roweisposes_cli.readers.options import as_typed

SAMPLE_FRAMES = 2000
FEWEST_UPRIGHT = 0.1  # people fall and lie down, but hardly for a whole data set
FEWEST_FRAMES = 10  # of the sample, to judge one subject by
# How far to the front or back a foot or a knee must point to count. Trackers bend straight knees
# a little either way, so a knee counts from about 45 degrees.
CLEAR_FOOT, CLEAR_KNEE = 0.5, 0.75
FEWEST_CLIPS = 10  # for knees to prove a mirror: in a fall, they are often tracked the wrong way
FEWEST_BACKWARD = 0.05  # feet and knees that point back, for each frame
BACKWARD_ODDS = 3  # and for each one that points forward

Body = dict[str, Floats]


def report_posture(
    clips: Clips, convention: Convention, typed: Callable[[Mapping[str, Any]], str] = as_typed
) -> None:
    """`typed` spells options the way that the user gives them."""
    body = _sample(clips)
    up = _torsos(body, clips)
    if (axis := _up_axis(up, convention)) != convention.up:
        looks = "upside down" if axis.lstrip("-") == convention.up.lstrip("-") else "on its side"
        cure = typed({"up": axis})
        if axis == "-y" and clips.coordinates == "metric" and "nose" in clips.joints:
            cure = f"{typed({'format': 'mediapipe'})} if MediaPipe made it, or else with {cure}"
        log.warning(f"The data looks {looks}. Unless the people really are, read it with {cure}.")
    elif turned := _turned_subjects(clips, up, convention):
        log.warning(
            f"These subjects look turned, unlike the others: {listing(turned)}. Unless they "
            "really are never upright, export all the recordings with the same axes."
        )
    elif clips.coordinates == "metric" and _looks_mirrored(body, up, len(clips)):
        log.warning(
            "The data looks mirrored: feet and knees point backwards. Read it with "
            f"{typed({'mirrored': not convention.mirrored})}, or left and right will be confused."
        )


def up_axis(clips: Clips, convention: Convention) -> str:
    """The axis that seems to point up in the source of the clips."""
    return _up_axis(_torsos(_sample(clips), clips), convention)


def _sampled_rows(clips: Clips) -> Ints:
    return np.arange(0, len(clips.frames), 1 + len(clips.frames) // SAMPLE_FRAMES)


def _sample(clips: Clips) -> Body:
    """The main person's joints in some of the frames."""
    skeleton = clips.skeleton
    frames = skeleton.by_person(clips.frames[_sampled_rows(clips)])[:, 0]
    return {joint: skeleton.select(frames, [joint])[:, 0] for joint in skeleton.available}


def _torsos(body: Body, clips: Clips) -> Floats:
    """Which way is up for the person in each frame; no rows if the joints cannot tell."""
    for ends in (("hip_center", "shoulder_center"), ("shoulder_center", "head")):
        if (up := _direction(body, *ends)) is not None:
            # Depth from one camera is too rough to judge by.
            return np.asarray(up * (1, 1, clips.coordinates != "image"))
    return np.zeros((0, 3))


def _turned_subjects(clips: Clips, up: Floats, convention: Convention) -> list[str]:
    seen = np.flatnonzero(up.any(axis=1))
    subjects = clips.subject[clips.offsets.searchsorted(_sampled_rows(clips)[seen], "right") - 1]
    return [
        f"{subject} (up is {axis})"
        for subject, frames in zip(*np.unique(subjects, return_counts=True), strict=True)
        if subject
        and frames >= FEWEST_FRAMES
        and (axis := _up_axis(up[seen[subjects == subject]], convention)) != convention.up
    ]


def _looks_mirrored(body: Body, up: Floats, n_clips: int) -> bool:
    """Whether feet and bent knees point away from where right-handed axes put the front."""
    right = _direction(body, "left_shoulder", "right_shoulder")
    if right is None or not len(up):
        return False
    front, forward, backward = np.cross(up, right), 0, 0
    for side in SIDES:
        if (foot := _direction(body, f"{side}_ankle", f"{side}_foot")) is not None:
            ahead = np.sum(foot * front, axis=1)
            forward += np.sum(ahead > CLEAR_FOOT)
            backward += np.sum(ahead < -CLEAR_FOOT)
        thigh = _direction(body, f"{side}_hip", f"{side}_knee")
        shin = _direction(body, f"{side}_knee", f"{side}_ankle")
        if thigh is not None and shin is not None:
            ahead = np.sum((thigh - shin) * front, axis=1)[thigh.any(axis=1) & shin.any(axis=1)]
            forward += np.sum(ahead > CLEAR_KNEE)
            backward += np.sum(ahead < -CLEAR_KNEE) if n_clips >= FEWEST_CLIPS else 0
    return bool(backward > max(BACKWARD_ODDS * forward, FEWEST_BACKWARD * len(up)))


def _direction(body: Body, start: str, end: str) -> Floats | None:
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
