"""The files that sum up a finished sweep: results.parquet, best.toml and sweep.json."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roweisposes_cli.config import to_toml
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.outputs import Outputs
from roweisposes_cli.core.provenance import provenance
from roweisposes_cli.sweeps.plan import Dataset
from roweisposes_cli.sweeps.store import Outcome

Summary = dict[str, Any]


def results_in(folder: Path) -> Outputs:
    kinds = {"results.parquet": "results", "best.toml": "config", "sweep.json": "sweep"}
    return {folder / name: kind for name, kind in kinds.items()}


def own_folder(folder: Path, ids: Sequence[str], metric: str) -> Path:
    """Each sweep also keeps its own copy, as another one may be writing to the same folder."""
    return folder / "sweeps" / artifacts.fingerprint(ids, metric)


def write_results(
    folder: Path,
    summary: Summary,
    winner: Config,
    datasets: Sequence[Dataset],
    outcomes: Sequence[Outcome],
) -> None:
    ids, config = [outcome.cell.id for outcome in outcomes], winner.as_dict()
    header, columns = {"config": config, "inputs": ids}, _columns(outcomes)
    cells = [
        row | {"metrics": outcome.metrics or None}
        for row, outcome in zip(summary["cells"], outcomes, strict=True)
    ]
    stamp = {"kind": "sweep", "format_version": artifacts.FORMAT_VERSION, "config": config}
    whole = summary | {"cells": cells} | stamp | provenance()
    for place in (own_folder(folder, ids, summary["metric"]), folder):
        sources = [_source(dataset, place) for dataset in datasets]
        with artifacts.filling(place) as scratch:
            artifacts.save_table(scratch / "results.parquet", "results", columns, header)
            artifacts.write_text(scratch / "best.toml", to_toml(winner))
            artifacts.write_json(scratch / "sweep.json", whole | {"datasets": sources})


def _source(dataset: Dataset, folder: Path) -> dict[str, Any]:
    def relative(path: Path | None) -> str | None:
        return artifacts.relative_path(path, folder) if path else None

    return {
        "name": dataset.name,
        "source": relative(dataset.source),
        "more_sources": [relative(path) for path in dataset.more_sources],
        "pose_labels": relative(dataset.pose_labels),
        # A clips.npz remembers how it was read, but takes no options to be read again.
        "reading": dataset.clips.reading if dataset.reading else {},
        "fingerprint": dataset.fingerprint,
    }


def _columns(outcomes: Sequence[Outcome]) -> dict[str, list[Any]]:
    """One row for each cell and fold."""
    rows = [
        {"cell": cell.id, "dataset": cell.dataset, **cell.settings, "fold": fold, **scores}
        for cell, _, metrics, *_ in outcomes
        for fold, scores in enumerate(metrics.get("by_fold", ()))
    ]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    for name in outcomes[0].cell.settings:
        # Parquet wants one plain type in a column.
        kinds = {type(value) for value in columns[name]}
        if not (kinds <= {int, float} or kinds in ({str}, {bool})):
            columns[name] = [json.dumps(value) for value in columns[name]]
    return columns
