"""Arrays in memory as `Clips`, read as the npy format reads them from files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import UserError
from roweisposes_cli.readers.gather import gather
from roweisposes_cli.readers.kinds import kind_of
from roweisposes_cli.readers.layouts import native_names
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.npy import from_array
from roweisposes_cli.readers.options import Options, checked
from roweisposes_cli.readers.posture import report_posture


@each_note_once()
def from_arrays(
    arrays: Iterable[ArrayLike], skeleton: str | Sequence[str], fps: float = 30
) -> Clips:
    """(frames, joints, 2 or 3) arrays. `skeleton` is a layout's name, or the joints' names."""
    is_layout = isinstance(skeleton, str)
    joints = native_names(skeleton) if isinstance(skeleton, str) else list(map(str, skeleton))
    reading = checked({"skeleton": skeleton if is_layout else None, "fps": fps})
    options = Options(**reading)
    recordings, kinds = [], set()
    for place, array in enumerate(arrays):
        try:
            recording = from_array(array, joints, options)
        except UserError as error:
            raise UserError(f"Array {place}: {error}") from None
        recordings.append(replace(recording, name=f"clip{place}"))
        kinds.add(kind_of(recording.frames, recording.convention, options))
    if not recordings:
        raise UserError("There are no arrays. Give one (frames, joints, 3) array for each clip.")
    convention = recordings[0].convention
    kind, *others = sorted(filter(None, kinds)) or [convention.coordinates]
    if others:
        raise UserError(f"The arrays mix {kind} and {others[0]} coordinates. Give one kind.")
    clips = gather(recordings, kind, reading)
    report_posture(clips, convention)
    return clips
