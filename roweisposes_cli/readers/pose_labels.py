"""Poses of single frames, from a table or from the authors' state.mat."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.clips import Clips, PoseLabels
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.notes import report_near_twins
from roweisposes_cli.readers.sheets.cells import label, number

_SPELLINGS = {"clip": ["clip"], "frame": ["frame"], "pose": ["pose"]}
Rows = dict[int, tuple[int, int, str]]  # each row's clip, frame and pose, by its number


def read_pose_labels(path: str | PathLike[str], clips: Clips) -> PoseLabels:
    path = Path(path)
    with blaming(path):
        rows, place = (_state if path.suffix.lower() == ".mat" else _table)(path, clips)
        if not rows:
            raise UserError("no row has a pose. Fill in the pose column.")
        lengths = clips.lengths
        for row, (clip, frame, _) in rows.items():
            if not 0 <= frame < lengths[clip]:
                raise UserError(
                    f"{place(row)}: frame {frame} is outside {clips.name[clip]}, whose frames are "
                    f"0 to {lengths[clip] - 1}. Check that the labels were made for these clips."
                )
    report_near_twins("poses", {pose for _, _, pose in rows.values()})
    return PoseLabels(*map(np.array, zip(*rows.values(), strict=True)))


def _state(path: Path, clips: Clips) -> tuple[Rows, Callable[[int], str]]:
    from roweisposes_cli.readers.public.authors import read_state

    return read_state(path, clips), "row {}".format


def _table(path: Path, clips: Clips) -> tuple[Rows, Callable[[int], str]]:
    from roweisposes_cli.readers.sheets.opening import read_records

    sheet, records = read_records(path, _SPELLINGS, _SPELLINGS)
    places = {label(name): place for place, name in enumerate(clips.name)}
    rows = {}
    for row, record in records.items():
        if not record["pose"]:
            continue
        name = record["clip"] if record["clip"] in places else _unguarded(record["clip"])
        try:
            if name not in places:
                raise UserError(f'there is no clip called "{name}". {suggestion(name, places)}')
            frame = number(record["frame"], "frame", sheet.decimal)
            if not frame.is_integer():
                raise UserError(f'frame is "{record["frame"]}". Give a whole number, from 0.')
        except UserError as error:
            raise UserError(f"{sheet.place(row)}: {error}") from None
        rows[row] = (places[name], int(frame), _unguarded(record["pose"]))
    return rows, sheet.place


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking the cell for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", cell)
