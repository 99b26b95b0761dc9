"""Finished cells on disk: one file each, named by content, so writers never need a lock."""

from pathlib import Path
from typing import NamedTuple

from roweisposes_cli import artifacts
from roweisposes_cli.errors import UserError
from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Record


class Store(NamedTuple):
    folder: Path

    def read(self, cell: Cell) -> Record:
        """The cell's `metrics`, or its last `error`, or nothing. A damaged file counts as none."""
        for outcome in ("metrics", "error"):
            try:
                stored = artifacts.read_json(self._path(cell, outcome))
            except UserError:
                continue
            if isinstance(stored, dict) and outcome in stored:
                return {outcome: stored[outcome]}
        return {}

    def write(self, cell: Cell, record: Record) -> None:
        (outcome,) = record
        about = {"dataset": cell.dataset, "settings": cell.settings}
        artifacts.write_json(self._path(cell, outcome), about | record)
        if outcome == "metrics":
            self._path(cell, "error").unlink(missing_ok=True)

    def _path(self, cell: Cell, outcome: str) -> Path:
        # Separate files, so that one sweep's failure cannot replace another's result.
        return self.folder / "cells" / f"{cell.id}.{outcome}.json"
