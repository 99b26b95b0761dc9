"""The checks that a file gets when it is read, made on the first seconds of a stream."""

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.kinds import is_flat
from roweisposes_cli.readers.people import OTHER_PERSON, apart, is_seen
from roweisposes_cli.readers.posture import report_posture, starting_axis, up_axis
from roweisposes_cli.recognition.recognizer import Recognizer

CHECKED_SECONDS = 2.0
MOST_FRAMES = 300
USUAL_SHARE = 0.05  # of the training recordings make a way to start a usual one
FEWEST_TURNS = 8  # frames, to tell that people take turns in them


class StartCheck:
    def __init__(self, recognizer: Recognizer, joints: tuple[str, ...]) -> None:
        self._recognizer, self._joints = recognizer, joints
        self._times: list[float] = []
        self._poses: list[Floats] = []
        self.is_done = False

    def push(self, time: float, pose: Floats) -> bool:
        """Keep the main person's (n_joints, 3) pose, and say whether there are now enough."""
        if not is_seen(pose):
            return False
        if not self._poses:
            self._check_depth(pose)
        self._times.append(time)
        self._poses.append(pose)
        return time - self._times[0] >= CHECKED_SECONDS or len(self._poses) >= MOST_FRAMES

    def looks_turned(self, convention: Convention | None, trained: Floats | None) -> bool:
        """Whether the start looks upside down or on its side, unlike any in training.

        That, and a mirrored body, get a warning that names the cure for frames of `convention`.
        trained: (n, n_points, 3), the starts of the model's training recordings.
        """
        self.is_done, poses = True, np.array(self._poses)
        if len(poses) >= FEWEST_TURNS and _take_turns(poses):
            raise UserError(
                "Several people take turns in the frames. Give the rows of one moment the same "
                "time or, in Python, push them together as (people, joints, 3)."
            )
        if convention is None or not len(poses):
            return False
        kind, times = self._recognizer.origin.coordinates, [np.sort(self._times)]
        start = Clips.from_arrays([poses], self._joints, times=times, coordinates=kind)
        if (
            (axis := starting_axis(start)) != "y"
            and trained is not None
            and self._is_usual(axis, trained)
        ):
            return False
        report_posture(start, convention)
        return axis != "y"

    def _check_depth(self, pose: Floats) -> None:
        if is_flat(pose):
            self._recognizer.check_coordinates("2d")
        elif self._recognizer.origin.coordinates == "2d":
            raise UserError(
                "The model was trained on 2D coordinates, but these frames have a z. If that is a "
                "score, leave it out."
            )

    def _is_usual(self, axis: str, trained: Floats) -> bool:
        origin = self._recognizer.origin
        people, has_depth = origin.rig.skeleton.by_person(trained), origin.coordinates != "image"
        axes = [up_axis(start[:1], origin.rig.joints, has_depth=has_depth) for start in people]
        return axes.count(axis) >= USUAL_SHARE * len(axes)


def _take_turns(poses: Floats) -> bool:
    """Whether the pose keeps jumping away, and back to where it just was."""
    jumps = apart(poses[3:], poses[2:-1])
    returns = np.fmin(apart(poses[3:], poses[1:-2]), apart(poses[3:], poses[:-3]))
    return bool(np.mean((jumps > OTHER_PERSON) & (returns < jumps / 4)) > 0.75)
