"""Arrays in memory as `Clips`, read as the npy format reads them from files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.aliases import our_names
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.layouts import layout, native_names
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.readers.formats.npy import from_array
from roweisposes_cli.readers.gather import gather
from roweisposes_cli.readers.kinds import is_flat, kind_of
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.options import Options, checked
from roweisposes_cli.readers.posture import report_posture, starting_axis
from roweisposes_cli.readers.recording import Recording

_AXES_AND_UNITS = ("up", "mirrored", "units", "image_size", "dims", "yx")


@each_note_once()
def from_arrays(
    arrays: Iterable[ArrayLike],
    skeleton: str | Sequence[str],
    fps: float = 30,
    reading: Mapping[str, Any] | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> Clips:
    """Arrays of (frames, joints, 2 or 3), or of (frames, people, joints, 2 or 3).

    `skeleton` is a layout's name, or the joints' names.

    Without `reading`, they are read by the options that a model has `remembered`. Under our own
    names, though, they are taken to be in our own axes, like the frames of `Clips`.
    """
    is_layout = isinstance(skeleton, str)
    joints = native_names(skeleton) if isinstance(skeleton, str) else list(map(str, skeleton))
    if joints and (group := Skeleton.of(tuple(joints))).people > 1:  # as `Clips` lays them out
        joints = list(group.joints)
        arrays = (
            group.by_person(np.asarray(array))
            if np.shape(array)[1:-1] == (len(group.names),)
            else array
            for array in arrays
        )
    are_ours = not is_layout and our_names(joints) == tuple(joints)
    if reading is None:
        reading = {} if are_ours else for_arrays(remembered or {})
    elif unused := sorted(reading.keys() - for_arrays(reading).keys()):
        raise UserError(f"reading takes {listing(_AXES_AND_UNITS)}, but not {listing(unused)}.")
    given = checked({**reading, "skeleton": skeleton if is_layout else None, "fps": fps})
    options = Options(**given)
    recordings, kinds = [], set()
    for place, array in enumerate(arrays):
        try:
            recording = (_as_ours if are_ours else from_array)(array, joints, options)
        except UserError as error:
            raise UserError(f"Array {place}: {error}") from None
        recordings.append(replace(recording, name=f"clip{place}"))
        kinds.add(kind_of(recording.frames, recording.convention, options))
    if not recordings:
        raise UserError("There are no arrays. Give one (frames, joints, 3) array for each clip.")
    convention = recordings[0].convention
    if not any(kinds):
        raise UserError("Nobody is tracked in the arrays: every joint is always 0 or NaN.")
    kind, *others = sorted(filter(None, kinds))
    if others:
        raise UserError(f"The arrays mix {kind} and {others[0]} coordinates. Give one kind.")
    clips = gather(recordings, kind, given)
    if not options.up and convention.up == "-y" == starting_axis(clips):
        raise UserError(
            "This skeleton's y points down, but the arrays have y up. If they are the frames of "
            "Clips, give skeleton=clips.joints. If the people are upside down, give "
            f"{_as_typed({'up': convention.up})}."
        )
    may_be_yx = is_layout and not (options.up or options.yx or remembered)
    report_posture(clips, convention, _as_typed, may_be_yx=may_be_yx)
    return clips


def _as_ours(array: ArrayLike, joints: Sequence[str], options: Options) -> Recording:
    """Landmarks and 2D keypoints that we have turned over once are not turned again."""
    upright = replace(options, up=options.up or "y")
    if set(joints) >= set(layout("mediapipe")) or set(joints) == set(layout("mediapipe-hand")):
        return from_array(array, joints, replace(upright, format="mediapipe"))
    recording = from_array(array, joints, upright)
    is_padded = np.shape(array)[-1] == 3 and is_flat(np.asarray(array))
    is_raw_2d = recording.convention.coordinates == "2d" and not is_padded
    return from_array(array, joints, options) if is_raw_2d else recording


def for_arrays(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in options.items()
        if name in _AXES_AND_UNITS or (name, value) == ("format", "mediapipe")
    }


def _as_typed(options: Mapping[str, Any]) -> str:
    return f"reading={dict(options)}"
