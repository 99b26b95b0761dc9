"""The table format one line at a time, for streams."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.readers.choice import options_in_force
from roweisposes_cli.readers.convention import Convention, HugeCoordinate
from roweisposes_cli.readers.formats import table
from roweisposes_cli.readers.kinds import is_flat, kind_of
from roweisposes_cli.readers.notes import each_note_once
from roweisposes_cli.readers.options import DEFAULT_FPS, Options, checked, flag
from roweisposes_cli.readers.people import is_seen
from roweisposes_cli.readers.scene import Scene, Timed
from roweisposes_cli.readers.sheets import clock, unnamed
from roweisposes_cli.readers.sheets.cells import label, number
from roweisposes_cli.readers.sheets.columns import match_columns
from roweisposes_cli.readers.sheets.sheet import split, split_header, without_empty_end

_STAMPS_FOR_UNIT = 10
_FOR_FILES = ("pattern", "manifest", "untrimmed", "skip_bad")


class RowParser:
    """Turns lines of CSV into the frames and times that the table reader would give.

    `push` gives frames of (people, joints, 3), however many people the rows show.
    `coordinates` is final once a frame has shown someone. Until then it is what the header says,
    or None for MediaPipe, whose image and world landmarks have the same names.
    """

    def __init__(
        self, header: str, remembered: Mapping[str, Any], *, people: int = 1, **options: Any
    ) -> None:
        given = checked(options)
        if unused := [flag(name) for name in given if name in _FOR_FILES]:
            raise UserError(f"A stream has no use for {', '.join(unused)}. Leave that out.")
        usable = {name: value for name, value in remembered.items() if name not in _FOR_FILES}
        if not _is_table(given):
            raise UserError("A stream is CSV, so its --format is table or mediapipe.")
        in_force = options_in_force(given, usable if _is_table(usable) else {}, "table")

        header = header.removeprefix("\ufeff")
        way = split_header(header, table.starts_table) or split_header(header)
        self._delimiter, cells = way or (",", [header])
        self._names = [label(cell) for cell in without_empty_end(cells)]
        self._width = len(cells)
        try:
            self._is_unnamed = unnamed.only_counts(self._names)
            if self._is_unnamed:
                self._names = unnamed.name_columns(self._names, [], in_force)
            self._columns = match_columns(self._names)
            if not self._columns.joints:
                raise UserError("a stream needs one row for each frame, not for each joint.")
            self._said: set[str] = set()
            with each_note_once(self._said):
                self.convention = self._convention_for(in_force, None)
        except UserError as error:
            raise UserError(f"The stream's header: {error}") from None

        self.joints = self.convention.joints
        self.fps = in_force.fps or DEFAULT_FPS  # for a stream without a time column
        kind = self.convention.coordinates
        self.coordinates: Coordinates | None = None if kind == "image" else kind
        self._in_force, self.anyone_seen = in_force, False
        self._first_stamp: float | None = None
        self._early_stamps: list[float] = []
        roles = self._columns.roles
        self._body = roles.get("body", roles.get("subject"))
        if in_force.body and self._body is None:
            raise UserError("--body needs a body column, and the stream's header has none.")
        self._scene = Scene(len(self.joints), people)
        if labels := [role for role in ("clip", "trial") if role in roles]:
            log.info(f"A stream is one recording, so {listing(labels)} is not used.")
        self._clock = next(
            (role for role in ("time", "frame") if role in self._columns.roles), None
        )
        self._ticks_a_second = self.fps if self._clock == "frame" else self._columns.ticks_a_second

    def push(self, line: str) -> list[Timed]:
        """The frames that this row completes, each with its seconds if a column tells them."""
        cells = split(line, self._delimiter)
        time, pose = self._pose(cells)
        body = None if self._body is None else label(cells[self._body]) or None
        if self._in_force.body not in (None, body):
            pose = np.full_like(pose, np.nan)
        roles = self._columns.roles
        moment = cells[roles.get("frame", roles[self._clock])] if self._clock else None
        return self._scene.push(moment, time, pose, body)

    def finish(self) -> list[Timed]:
        """The frame that is still waiting for more people, if there is one."""
        return self._scene.finish()

    def parse(self, line: str) -> tuple[float | None, Floats]:
        """One row by itself: its seconds, if a column tells them, and its (joints, 3) pose."""
        return self._pose(split(line, self._delimiter))

    def _pose(self, cells: list[str]) -> tuple[float | None, Floats]:
        if len(cells) < len(self._names) or any(map(str.strip, cells[self._width :])):
            raise UserError(f"{len(cells)} cells where {len(self._names)} belong.")
        values = [number(cells[place], self._names[place]) for place in self._columns.numbers]
        pose = self._columns.by_joint(np.array([values]))
        if not self.anyone_seen and is_seen(pose[..., :2]):  # its values may tell more than names
            with each_note_once(self._said):
                self.convention = self._convention_for(self._in_force, pose)
        try:
            frames, _ = self.convention.readings(pose)
        except HugeCoordinate as error:
            raise UserError(error.cause) from None
        time = self._time(cells[self._columns.roles[self._clock]]) if self._clock else None
        if not self.anyone_seen and (kind := kind_of(frames, self.convention, self._in_force)):
            self.anyone_seen, self.coordinates = True, "2d" if is_flat(frames) else kind
        return time, frames[0]

    def _convention_for(self, options: Options, values: Floats | None) -> Convention:
        columns = self._columns
        return table.convention_of(columns.joints, columns, options, values, self._is_unnamed)

    def _time(self, cell: str) -> float | None:
        if self._clock == "frame" and self._first_stamp is None and not clock.is_count(cell):
            self._clock = None
            return None
        stamp = clock.stamp(cell, f"the {self._clock}")
        if self._first_stamp is None:
            self._first_stamp = stamp
        elapsed, ticks = stamp - self._first_stamp, self._ticks_a_second
        if ticks is None and ":" not in cell:
            # The unit is judged from the steps so far, so that one early pause cannot decide it.
            if not self._early_stamps or stamp > self._early_stamps[-1]:
                self._early_stamps.append(stamp)
            sure = len(self._early_stamps) == _STAMPS_FOR_UNIT
            ticks = clock.ticks_a_second(
                np.diff(self._early_stamps), self._in_force, quiet=not sure
            )
            self._ticks_a_second = ticks if sure else None
        return elapsed / (ticks or 1.0)


def _is_table(options: Mapping[str, Any]) -> bool:
    return options.get("format", "table") in ("table", "mediapipe")
