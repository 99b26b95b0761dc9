"""The .mat files of the Roweisposes paper: each data set as one array, and its pose labels."""

from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.files import matlab_array
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.public.tst import TST
from roweisposes_cli.readers.public.utkinect import UTKINECT
from roweisposes_cli.readers.recording import Recording

UCFKINECT = DataSet(
    "UCFKinect",
    skeleton="openni",
    units="mm",
    fps=30,
    actions=names(
        "balance, climbladder, climbup, duck, hop, kick, leap, punch, run, stepback, stepfront, "
        "stepleft, stepright, twistleft, twistright, vault"
    ),
    poses=names(
        "stand, cross, right hand up, left hand up, hands up, duck, kick, hand straight in front, "
        "jog, curved left, curved right, hands straight in front"
    ),
)
_SETS = {"utkinect": UTKINECT, "tst": TST, "ucfkinect": UCFKINECT}
_SUBJECTS_AND_TRIALS = {"utkinect": (10, 2), "tst": (11, 3), "ucfkinect": (16, 5)}


def read(path: Path, options: Options) -> list[Recording]:
    dataset = _SETS[options.format.removeprefix("authors-")]
    padded = matlab_array(path, "complete_skeleton")
    lengths = matlab_array(path, "action_length")
    joints = len(dataset.convention.joints)
    if padded.shape[4:] != (joints, 3) or lengths.size != np.prod(padded.shape[:3]):
        raise UserError(
            f"complete_skeleton is {padded.shape}, but {dataset.title} is (subject, trial, "
            f"action, frame, {joints}, 3). Check --format."
        )
    if not ((lengths >= 0) & (lengths <= padded.shape[3])).all():
        raise UserError("action_length does not fit complete_skeleton. Get the file again.")
    return [
        dataset.clip(padded[place][: int(length)], *(index + 1 for index in place))
        for place, length in np.ndenumerate(lengths.reshape(padded.shape[:3]))
        if length
    ]


def read_state(path: Path, clips: Clips) -> dict[int, tuple[int, int, str]]:
    """The clip, frame and pose of each row of a state.mat, by its number from 1."""
    format_name = clips.reading.get("format", "table")
    name = format_name.removeprefix("authors-")
    if name not in _SETS or clips.spans:
        raise UserError(
            "a state.mat labels the trimmed clips of UTKinect, TST or UCFKinect. "
            "For other clips, give a table with the columns clip, frame and pose."
        )
    dataset, state = _SETS[name], matlab_array(path, "state")
    assert dataset.poses
    largest = (*_SUBJECTS_AND_TRIALS[name], len(dataset.actions), 1e9, len(dataset.poses))
    if state.shape[1:] != (5,) or not ((state >= 1) & (state <= largest)).all():
        raise UserError(f"these are not labels of {dataset.title}. Give that set's own state.mat.")

    labels = zip(clips.subject, clips.trial, clips.action, strict=True)
    places = {label: place for place, label in enumerate(labels)}
    rows = {}
    for row, (subject, trial, action, frame, pose) in enumerate(state.astype(int).tolist(), 1):
        clip = places.get((str(subject), str(trial), dataset.actions[action - 1]))
        if clip is not None:
            rows[row] = (clip, frame - 1, dataset.poses[pose - 1])
        elif format_name != name:  # only the original downloads lack clips that the authors had
            raise UserError(
                f"row {row}: there is no clip of subject {subject}, trial {trial}, action "
                f"{action}. Check that the labels were made for these clips."
            )
    if dropped := len(state) - len(rows):
        log.info(f"Left out {counted(dropped, 'pose label')} of clips that are not in this copy.")
    return rows
