"""Evaluate many configs, locally or on a cluster, keeping each result as it arrives."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli import artifacts
from roweisposes_cli.config import to_toml
from roweisposes_cli.errors import UserError, suggestion
from roweisposes_cli.provenance import provenance
from roweisposes_cli.resources import progress
from roweisposes_cli.sweeps import ranking
from roweisposes_cli.sweeps.local import compute_locally
from roweisposes_cli.sweeps.plan import Cell, Plan, in_sharing_order
from roweisposes_cli.sweeps.store import Store
from roweisposes_cli.sweeps.worker import Record, numbers

Summary = dict[str, Any]


class Options(NamedTuple):
    jobs: int = 1
    scheduler: str | None = None
    shard: tuple[int, int] | None = None
    gather: bool = False
    dry_run: bool = False
    nested: bool = False
    metric: str | None = None


def sweep(plan: Plan, folder: Path, options: Options) -> Summary:
    """Compute the cells that `folder` lacks. Once none is missing, write the results there."""
    metric, store = _metric(plan, options), Store(folder)
    inner = [cell._replace(inner=True) for cell in plan.cells] if options.nested else []
    records = {cell.id: store.read(cell) for cell in plan.cells + inner}
    mine = in_sharing_order(plan.cells + inner)
    if options.shard:
        mine = mine[options.shard[0] :: options.shard[1]]
    wanting = {cell.id: cell for cell in mine if "metrics" not in records[cell.id]}
    reused = sum("metrics" in records[cell.id] for cell in mine)
    todo = [] if options.gather or options.dry_run else list(wanting.values())
    if todo:
        _compute(plan, todo, store, options)
        # Other shards may have finished meanwhile.
        records = {cell.id: store.read(cell) for cell in plan.cells + inner}

    outcomes = [[records[cell.id]] for cell in plan.cells]
    for outcome, cell in zip(outcomes, inner, strict=False):
        outcome.append(records[cell.id])
    cells = [_row(cell, outcome) for cell, outcome in zip(plan.cells, outcomes, strict=True)]
    summary = {
        "method": plan.cells[0].config.method,
        "metric": metric,
        "cells": cells,
        "computed": sum("metrics" in records[cell.id] for cell in todo),
        "reused": reused,
        **{state: sum(row["status"] == state for row in cells) for state in ("failed", "missing")},
    }
    if not summary["missing"] and not options.dry_run:
        summary |= _conclude(plan, outcomes, summary, folder)
    return summary


def _metric(plan: Plan, options: Options) -> str:
    untrimmed = {dataset.clips.spans is not None for dataset in plan.datasets}
    if len(untrimmed) > 1:
        raise UserError("Trimmed and untrimmed data sets share no metric. Sweep them apart.")
    known = list(ranking.EVENT_METRICS if untrimmed.pop() else ranking.CLIP_METRICS)
    if options.metric and options.metric not in known:
        raise UserError(
            f"--metric {options.metric} is not known here. {suggestion(options.metric, known)}"
        )
    if options.nested and len({cell.config.evaluate for cell in plan.cells}) > 1:
        raise UserError("--nested compares cells fold by fold, so evaluate.split cannot be swept.")
    return options.metric or known[0]


def _compute(plan: Plan, cells: Sequence[Cell], store: Store, options: Options) -> None:
    data = {dataset.fingerprint: dataset.clips for dataset in plan.datasets}
    if not options.scheduler:
        finished = compute_locally(data, cells, options.jobs)
    elif find_spec("distributed"):
        from roweisposes_cli.sweeps.cluster import compute_on_cluster

        finished = compute_on_cluster(data, cells, options.scheduler)
    else:
        raise UserError('--scheduler needs Dask. In the clone, run: pip install ".[cluster]"')
    with closing(finished):
        for cell, record in progress(finished, len(cells), "cell"):
            store.write(cell, record)


def _row(cell: Cell, outcome: list[Record]) -> dict[str, Any]:
    errors = [record["error"] for record in outcome if "error" in record]
    status = "failed" if errors else "done" if all(outcome) else "missing"
    row = {"id": cell.id, "dataset": cell.dataset, "settings": cell.settings, "status": status}
    return row | numbers(outcome[0].get("metrics", {})) | ({"error": errors[0]} if errors else {})


def _conclude(plan: Plan, outcomes: list[list[Record]], summary: Summary, folder: Path) -> Summary:
    metric, results = summary["metric"], [outcome[0].get("metrics") for outcome in outcomes]
    ranked = ranking.rank(plan.cells, results, metric)
    if not ranked:
        return {}
    order = [{"settings": json.loads(each.cell.candidate), metric: each.score} for each in ranked]
    conclusion: Summary = {
        "method": ranked[0].cell.config.method,
        "best": order[0],
        "ranking": order,
    }
    if len(outcomes[0]) > 1 and not summary["failed"]:
        outer, inner = ([outcome[side]["metrics"] for outcome in outcomes] for side in (0, 1))
        conclusion["nested"] = ranking.nested_score(plan.cells, outer, inner, metric)
    header = {"config": ranked[0].cell.config.as_dict(), "inputs": [cell.id for cell in plan.cells]}
    # Each sweep also keeps its own copy, as another one may be writing to the same folder.
    for place in (folder / "sweeps" / artifacts.fingerprint(header["inputs"], metric), folder):
        about = {
            "kind": "sweep",
            "format_version": artifacts.FORMAT_VERSION,
            "config": header["config"],
        }
        whole = summary | conclusion | about | provenance() | {"datasets": _sources(plan, place)}
        whole["cells"] = [
            row | {"metrics": result} for row, result in zip(summary["cells"], results, strict=True)
        ]
        with artifacts.filling(place) as scratch:
            artifacts.save_table(
                scratch / "results.parquet", "results", _columns(whole["cells"]), header
            )
            artifacts.write_text(scratch / "best.toml", to_toml(ranked[0].cell.config))
            artifacts.write_json(scratch / "sweep.json", whole)
    return conclusion


def _sources(plan: Plan, folder: Path) -> list[dict[str, Any]]:
    def relative(path: Path | None) -> str | None:
        return path and os.path.relpath(path.resolve(), folder.resolve())

    return [
        {
            "name": dataset.name,
            "source": relative(dataset.source),
            "pose_labels": relative(dataset.pose_labels),
            "reading": dataset.clips.reading if dataset.reading else {},
            "fingerprint": dataset.fingerprint,
        }
        for dataset in plan.datasets
    ]


def _columns(cells: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """One row for each cell and fold."""
    rows = [
        {"cell": cell["id"], "dataset": cell["dataset"], **cell["settings"], "fold": fold, **scores}
        for cell in cells
        if cell["metrics"]
        for fold, scores in enumerate(cell["metrics"]["by_fold"])
    ]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    for name in cells[0]["settings"]:
        # Parquet wants one plain type in a column.
        kinds = {type(value) for value in columns[name]}
        if not (kinds <= {int, float} or kinds in ({str}, {bool})):
            columns[name] = [json.dumps(value) for value in columns[name]]
    return columns
