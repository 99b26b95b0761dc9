"""Readers of public data sets, and what they have in common."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording, steady


@dataclass(frozen=True)
class DataSet:
    title: str
    skeleton: str
    units: str
    fps: float
    actions: list[str]
    poses: list[str] | None = None  # as the authors' state.mat numbers them

    @cached_property
    def convention(self) -> Convention:
        return Convention.of(native_names(self.skeleton), Options(), units=self.units)

    def recording(self, points: Floats) -> Recording:
        """Frames that hold this set's joints, x, y and z of each in turn."""
        return steady(points.reshape(-1, len(self.convention.joints), 3), self.convention, self.fps)

    def clip(self, points: Floats, subject: int, trial: int, action: int) -> Recording:
        """A labelled recording. All three numbers count from 1."""
        if not 1 <= action <= len(self.actions):
            raise UserError(f"{self.title} has no action number {action}. Check --format.")
        return replace(
            self.recording(points),
            name=f"s{subject:02}_e{trial:02}_{self.actions[action - 1].replace(' ', '-')}",
            subject=str(subject),
            trial=str(trial),
            action=self.actions[action - 1],
            rank=(subject, trial, action),
        )

    def clip_of_file(self, points: Floats, path: Path) -> Recording:
        """A recording that is named after its file, and labelled if that is like a1_s2_t3."""
        if not (match := re.match(r"a(\d+)_s(\d+)_[et](\d+)", path.name, re.IGNORECASE)):
            return self.recording(points)
        action, subject, trial = map(int, match.groups())
        clip = self.clip(points, subject, trial, action)
        return replace(clip, name="", rank=(action, subject, trial))


def names(text: str) -> list[str]:
    return text.split(", ")
