"""Whether people look upside down, on their side or mirrored, and the option that mends it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats, Ints, norms, unit
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.data.anatomy import SHOULDERS, SIDES
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.layouts import layout
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers.convention import TURNS, Convention
from roweisposes_cli.readers.kinds import is_flat
from roweisposes_cli.readers.options import as_typed
from roweisposes_cli.readers.people import is_seen

START_SECONDS = 0.5
SAMPLE_CLIPS, SAMPLE_FRAMES = 300, 2000
FEWEST_UPRIGHT = 0.1  # some recordings start on the floor, but hardly all of a data set
FEWEST_FRAMES = 4  # of the sample, to judge one subject by
IN_LINE = 0.85  # the cosine between the torso and a thigh or shin of someone who stands or sits
# How far to the front or back a foot or a knee must point to count. Trackers bend straight knees
# a little either way, so a knee counts from about 45 degrees.
CLEAR_FOOT, CLEAR_KNEE = 0.5, 0.75
FEWEST_CLIPS = 10  # for knees to prove a mirror: in a fall, they are often tracked the wrong way
FEWEST_BACKWARD = 0.05  # feet and knees that point back, for each frame
BACKWARD_ODDS = 3  # and for each one that points forward

_MEDIAPIPE = set(layout("mediapipe"))

Body = dict[str, Floats]
Typed = Callable[[Mapping[str, Any]], str]  # spells options the way that the user gives them


def up_axis(frames: Floats, joints: Sequence[str], *, has_depth: bool = True) -> str:
    """The axis that points up in the first (frames, joints, 3) of one person's recording.

    It is "y" unless they look like someone who stands or sits in turned axes. So it is "y" for
    a push-up, a sit-up or someone flat on the floor, and for joints that have no torso.
    has_depth: False for one camera's guess at depth, which is too rough to judge by.
    """
    body = _body(frames * (1, 1, has_depth), joints)
    up = _torsos(body)
    seen = up.any(axis=1)
    if not seen.any():
        return "y"
    is_upright = up[:, 1] >= np.abs(up).max(axis=1)
    is_fine = is_upright | _is_on_the_floor(body, up)
    # In 2D, someone in profile with the head to the left is also what y before x looks like.
    is_fine |= _lies_flat(body, up) & ((up[:, 0] > 0) | (not is_flat(frames)))
    if np.mean(is_fine[seen]) >= FEWEST_UPRIGHT:
        return "y"
    mean = up.mean(axis=0)
    axis = int(np.abs(mean).argmax())
    return ("-" if mean[axis] < 0 else "") + "xyz"[axis]


def turned_message(axis: str, convention: Convention, typed: Typed = as_typed) -> str:
    """What to tell the user whose frames, read by `convention`, have this `up_axis`."""
    theirs = _in_file(axis, convention)
    cure = typed({"up": theirs})
    if theirs == "-x" and convention.up == "-y" and not convention.yx:
        cure = f"{typed({'yx': True})} if y comes before x, as in MoveNet, or else with {cure}"
    elif (
        theirs == "-y" and convention.coordinates == "metric" and {*convention.joints} <= _MEDIAPIPE
    ):
        cure = f"{typed({'format': 'mediapipe'})} if MediaPipe made it, or else with {cure}"
    looks = "upside down" if axis == "-y" else "on its side"
    return f"The data looks {looks}. Unless the people really are, read it with {cure}."


def starting_axis(clips: Clips) -> str:
    """`up_axis` for the starts of all the clips together."""
    return _axis_of(clips, _starts(clips))


def report_posture(
    clips: Clips, convention: Convention, typed: Typed = as_typed, *, may_be_yx: bool = False
) -> None:
    """may_be_yx: nothing says whether x or y comes first, so a sideways start is refused."""
    starts = _starts(clips)
    if (axis := _axis_of(clips, starts)) != "y":
        message = turned_message(axis, convention, typed)
        if may_be_yx and convention.dims == 2 and _in_file(axis, convention) == "-x":
            raise UserError(f"{message} If they do start lying down, give {typed({'up': '-y'})}.")
        log.warning(message)
    elif turned := _turned_subjects(clips, starts, convention):
        log.warning(
            f"These subjects look turned, unlike the others: {listing(turned)}. Unless they "
            "really never start upright, export all the recordings with the same axes."
        )
    elif clips.coordinates == "metric" and _looks_mirrored(clips):
        log.warning(
            "The data looks mirrored: feet and knees point backwards. Read it with "
            f"{typed({'mirrored': not convention.mirrored})}, or left and right will be confused."
        )


def _main_person(clips: Clips, rows: Ints | slice) -> Floats:
    return clips.skeleton.by_person(clips.frames[rows])[:, 0]


def _starts(clips: Clips) -> Ints:
    """The rows in which the main person is first seen, in some of the clips."""
    rows = []
    for clip in range(0, len(clips), 1 + len(clips) // SAMPLE_CLIPS):
        own = clips.rows(clip)
        seen = own.start + np.flatnonzero(is_seen(_main_person(clips, own)))
        early = seen[clips.times[seen] <= clips.times[seen[:1]].sum() + START_SECONDS]
        early = early[: 1 + len(seen) // 4]  # a short recording may be a whole fall
        rows.append(early[:: 1 + len(early) // 30])
    return np.concatenate(rows)


def _axis_of(clips: Clips, rows: Ints) -> str:
    has_depth = clips.coordinates != "image"
    return up_axis(_main_person(clips, rows), clips.skeleton.joints, has_depth=has_depth)


def _in_file(axis: str, convention: Convention) -> str:
    """One of our axes, as the file calls it."""
    ours = "xyz".index(axis[-1])
    theirs, sign = (part[ours] for part in TURNS[convention.up])
    is_negative = (sign < 0) ^ axis.startswith("-") ^ (convention.mirrored and ours == 0)
    return ("-" if is_negative else "") + "xyz"[theirs]


def _body(frames: Floats, joints: Sequence[str]) -> Body:
    skeleton = Skeleton(tuple(joints))
    points = skeleton.select(frames, skeleton.available).swapaxes(0, 1)
    return dict(zip(skeleton.available, points, strict=True))


def _torsos(body: Body) -> Floats:
    """Which way is up for the person in each frame; no rows if the joints cannot tell."""
    for ends in (("hip_center", "shoulder_center"), ("shoulder_center", "head")):
        if (up := _direction(body, *ends)) is not None:
            return up
    return np.zeros((0, 3))


def _is_on_the_floor(body: Body, up: Floats) -> Bools:
    """Frames of someone level whom no turn would stand up: propped on the arms, or knees raised."""
    propped, has_legs, in_line = np.zeros((3, len(up)), dtype=bool)
    for side in SIDES:
        hip, knee, ankle = (f"{side}_{part}" for part in ("hip", "knee", "ankle"))
        for bone in (_direction(body, knee, hip), _direction(body, ankle, knee)):
            if bone is not None:
                has_legs |= bone.any(axis=1)
                in_line |= np.sum(bone * up, axis=1) > IN_LINE
        if {f"{side}_shoulder", f"{side}_wrist", hip, knee, ankle} <= body.keys():
            shoulder, wrist = body[f"{side}_shoulder"], body[f"{side}_wrist"]
            torso, floor = norms(shoulder - body[hip]), np.fmin(body[knee], body[ankle])[:, 1]
            is_raised = (shoulder[:, 1] - np.maximum(floor, wrist[:, 1]) > torso / 3) & (
                up[:, 1] > 0.05
            )
            propped |= is_raised & (np.abs(wrist[:, 1] - floor) < torso / 2)
    return np.asarray((up[:, 1] > -0.5) & (propped | (has_legs & ~in_line)))


def _lies_flat(body: Body, up: Floats) -> Bools:
    """Frames of someone along x with level shoulders: on the back or the front, across the view.

    Turned axes would put one shoulder above the other.
    """
    if not {*SHOULDERS, "hip_center"} <= body.keys():
        return np.zeros(len(up), dtype=bool)
    left, right = (body[joint] for joint in SHOULDERS)
    torso = norms((left + right) / 2 - body["hip_center"])
    return np.asarray((np.abs(up[:, 0]) > IN_LINE) & (np.abs(left - right)[:, 1] < torso / 4))


def _turned_subjects(clips: Clips, starts: Ints, convention: Convention) -> list[str]:
    subjects = clips.subject[clips.offsets.searchsorted(starts, "right") - 1]
    return [
        f"{subject} (up is {_in_file(axis, convention)})"
        for subject, frames in zip(*np.unique(subjects, return_counts=True), strict=True)
        if subject
        and frames >= FEWEST_FRAMES
        and (axis := _axis_of(clips, starts[subjects == subject])) != "y"
    ]


def _looks_mirrored(clips: Clips) -> bool:
    """Whether feet and bent knees point away from where right-handed axes put the front."""
    rows = slice(None, None, 1 + len(clips.frames) // SAMPLE_FRAMES)
    body = _body(_main_person(clips, rows), clips.skeleton.joints)
    up, right = _torsos(body), _direction(body, "left_shoulder", "right_shoulder")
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
            backward += np.sum(ahead < -CLEAR_KNEE) if len(clips) >= FEWEST_CLIPS else 0
    return bool(backward > max(BACKWARD_ODDS * forward, FEWEST_BACKWARD * len(up)))


def _direction(body: Body, start: str, end: str) -> Floats | None:
    """Unit vectors, and zeros where either joint was not seen."""
    return unit(np.nan_to_num(body[end] - body[start])) if {start, end} <= body.keys() else None
