"""Keypoints in JSON: OpenPose, AlphaPose, COCO's results, MMPose, and MediaPipe's landmarks.

They differ in field names and nesting only, so one reader takes them all. A recording is one
file, or a folder's numbered files of one frame each.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.layouts import HANDS, LAYOUTS, advice
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.depth import dimensions, with_score
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats.json_keypoints.document import (
    Document,
    Frame,
    describe,
    open_document,
)
from roweisposes_cli.readers.formats.json_keypoints.poses import Pose
from roweisposes_cli.readers.markers import checked_rate
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Poses, Recording, of_poses, steady_times
from roweisposes_cli.readers.sheets import clock
from roweisposes_cli.readers.sheets.columns import TIME
from roweisposes_cli.readers.sheets.unnamed import name_joints, skeleton_of

_NUMBERED = re.compile(r"(.*?)[\W_]*(\d{1,15})(_keypoints|_landmarks|_pose)?", re.IGNORECASE)
# What these trackers' files with so many joints hold. In 3D, 17 and 25 may also be others.
_BY_COUNT = {
    len(LAYOUTS[name]): name
    for name in (
        *("coco", "openpose-18", "openpose-25", "halpe", "mpii", "coco-wholebody", "halpe-136"),
        *("mediapipe", "mediapipe-hand"),
    )
}


def read(path: Path, options: Options) -> list[Recording]:
    document = open_document(path)
    if not any(frame.poses for frame in document.frames):
        raise UserError(f"no keypoints were found in it. It starts with {describe(path)}")
    if document.is_one_frame:
        log.warning(
            f"{path} holds one frame. To read numbered frames as a clip, name their folder."
        )
    return [_recording(document, options)]


def series(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """The files that hold one frame each, under the name that their recording would have."""
    groups = defaultdict(list)
    for path in paths:
        if match := _NUMBERED.fullmatch(path.stem):
            groups[path.parent / f"{match[1] or 'frames'}{path.suffix}"].append(path)
    return {name: files for name, files in groups.items() if _hold_frames(files)}


def read_series(paths: Sequence[Path], options: Options) -> list[Recording]:
    frames = []
    for path in paths:
        with blaming(path, path.name):
            document = open_document(path)
            if not document.is_one_frame:
                raise UserError("it holds several frames, but the files beside it hold one each.")
        number = int(match[2]) if (match := _NUMBERED.fullmatch(path.stem)) else None
        frames.append(document.frames[0]._replace(number=number))
    if not any(frame.poses for frame in frames):
        raise UserError(f"nobody is in its frames. The first starts with {describe(paths[0])}")
    return [_recording(document._replace(frames=frames), options)]


def _hold_frames(files: list[Path]) -> bool:
    for path in files[:3]:
        with suppress(UserError), blaming(path):  # its reader will say what is wrong with it
            return open_document(path).is_one_frame
    return False


def _recording(document: Document, options: Options) -> Recording:
    frames, times = _in_time(document, options)
    poses = [pose for frame in frames for pose in frame.poses]
    values, names = _stacked(poses, options)
    if (stated := document.joint_names) and len(stated) == values.shape[1]:
        names = names or stated
    joints = _joints(names, values.shape[1], poses[0].dims, options)
    dims = poses[0].dims or dimensions(values, joints, options)
    values = with_score(values, dims)
    if any(pose.hands for pose in poses):
        values, joints = np.hstack([values, _hands(poses, values.shape[2])]), [*joints, *HANDS]

    convention = Convention.of(
        joints, options, dims=dims, up="-y" if dims == 2 else None, values=values
    )
    frame = np.repeat(np.arange(len(frames)), [len(each.poses) for each in frames])
    ids = [pose.body or "" for pose in poses]
    # Without tracking, OpenPose and AlphaPose give everyone the same id.
    found = Poses(*convention.readings(values), frame, ids if len(set(ids)) > 1 else None)
    return of_poses(found, times, convention, options.body).labelled(document.labels)


def _in_time(document: Document, options: Options) -> tuple[list[Frame], Floats]:
    """The frames in order, and their times: by their own, else their numbers, else their places."""
    frames = document.frames
    numbers = {frame.number for frame in frames}
    if is_numbered := None not in numbers and len(numbers) == len(frames):
        frames = sorted(frames, key=lambda frame: frame.number or 0)
    elif None not in numbers:
        raise UserError("its frame numbers repeat. Keep one recording in each file.")
    stamps = [frame.time for frame in frames if frame.time]
    if len(stamps) == len(frames):
        times = np.array([clock.stamp(text, name) for name, text in stamps])
        if ((steps := np.diff(times)) < 0).any():
            raise UserError(f"frame {(steps < 0).argmax() + 1}: the time goes back.")
        if np.sum(steps > 0) > len(steps) / 2:
            stated = 1.0 if ":" in stamps[0][1] else TIME[stamps[0][0]]
            return frames, (times - times[0]) / (stated or clock.ticks_a_second(steps, options))
    stated = None if options.gives("fps") else document.fps
    fps = checked_rate(stated) if stated else options.rate()
    times = steady_times(len(frames), fps)
    if is_numbered:
        times = (np.array([frame.number for frame in frames]) - (frames[0].number or 0)) / fps
    return frames, times


def _stacked(poses: list[Pose], options: Options) -> tuple[Floats, list[str] | None]:
    """(poses, joints, values), and the joints' names if the poses give them."""
    first = poses[0]
    if all(pose.names and pose.values.shape[1:] == first.values.shape[1:] for pose in poses):
        names = list(dict.fromkeys(name for pose in poses for name in pose.names or ()))
        places = {name: place for place, name in enumerate(names)}
        values = np.full((len(poses), len(names), first.values.shape[1]), np.nan)
        for row, pose in zip(values, poses, strict=True):
            row[[places[name] for name in pose.names or ()]] = pose.values
        if len(set(first.names or ())) == len(first.values):
            return values, names
    if odd := next((pose for pose in poses if pose.values.shape != first.values.shape), None):
        raise UserError(
            f"one pose has {first.values.size} values and another has {odd.values.size}. "
            "Export all the frames the same way."
        )
    values = np.array([pose.values for pose in poses])
    if values.ndim == 3:
        return values, None
    counts = [len(joints)] if (joints := skeleton_of(options, 0)) else list(_BY_COUNT)
    sizes = (size for size in (3, 4, 2, 5) for count in counts if count * size == values.shape[1])
    if not (size := next(sizes, None)):
        raise UserError(
            f"a pose is {values.shape[1]} numbers, which fit no joint order. {advice()}"
        )
    return values.reshape(len(values), -1, size), None


def _joints(names: list[str] | None, count: int, dims: int | None, options: Options) -> list[str]:
    if names and not (names == list(map(str, range(count))) and count in _BY_COUNT):
        return name_joints(names, options)
    if options.skeleton or count not in _BY_COUNT or (dims == 3 and count in (17, 16)):
        return name_joints(list(map(str, range(count))), options)
    log.info(f"The {count} joints are taken to be {_BY_COUNT[count]}'s. If not, give --skeleton.")
    return LAYOUTS[_BY_COUNT[count]]


def _hands(poses: list[Pose], size: int) -> Floats:
    """(poses, both hands' joints, size), with NaN for a hand or a score that is not there."""
    values = np.full((len(poses), 2, len(HANDS) // 2, size), np.nan)
    for row, pose in zip(values, poses, strict=True):
        for place, hand in zip(row, pose.hands, strict=False):
            if hand is not None:
                if hand.size % len(place):
                    raise UserError(
                        f"a hand has {hand.size} values, not some for each of 21 joints."
                    )
                given = hand.reshape(len(place), -1)[:, :size]
                place[:, : given.shape[1]] = given
    return values.reshape(len(poses), -1, size)
