"""Finished cells on disk: one file each, named by content, so writers never need a lock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Record


class Outcome(NamedTuple):
    cell: Cell
    status: Literal["done", "failed", "missing"]
    metrics: Metrics  # empty unless done
    inner: Sequence[Metrics] = ()  # of a nested sweep: the scores inside each training fold
    error: str | None = None


@dataclass(frozen=True)
class Store:
    folder: Path
    nested: bool = False  # whether a cell needs its inner twin to be done

    def __post_init__(self) -> None:
        if self.folder.is_file():
            raise UserError(f"{self.folder} is a file. Name a folder to write in.")

    def outcomes(self, cells: Sequence[Cell]) -> list[Outcome]:
        return [self._outcome(cell) for cell in cells]

    def lacking(self, cells: Sequence[Cell]) -> list[Cell]:
        """What must be computed for these cells to be done."""
        parts = {part.id: part for cell in cells for part in self._parts(cell)}
        return [part for part in parts.values() if "metrics" not in self._read(part)]

    def write(self, cell: Cell, record: Record) -> None:
        (kind,) = record
        about = {"dataset": cell.dataset, "settings": cell.settings}
        artifacts.write_json(self._path(cell, kind), about | record)
        if kind == "metrics":
            self._path(cell, "error").unlink(missing_ok=True)

    def _parts(self, cell: Cell) -> list[Cell]:
        return [cell, replace(cell, inner=True)] if self.nested else [cell]

    def _outcome(self, cell: Cell) -> Outcome:
        records = [self._read(part) for part in self._parts(cell)]
        if errors := [record["error"] for record in records if "error" in record]:
            return Outcome(cell, "failed", {}, error=errors[0])
        if not all(records):
            return Outcome(cell, "missing", {})
        return Outcome(cell, "done", *(record["metrics"] for record in records))

    def _read(self, cell: Cell) -> Record:
        """The cell's `metrics`, or its last `error`, or nothing. A damaged file counts as none."""
        for kind in ("metrics", "error"):
            try:
                stored = artifacts.read_json(self._path(cell, kind))
            except UserError:
                continue
            if isinstance(stored, dict) and stored.get(kind):
                return {kind: stored[kind]}
        return {}

    def _path(self, cell: Cell, kind: str) -> Path:
        # Separate files, so that one sweep's failure cannot replace another's result.
        return self.folder / "cells" / f"{cell.id}.{kind}.json"
