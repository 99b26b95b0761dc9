"""Evaluate many configs, locally or on a cluster, keeping each result as it arrives."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.outputs import Input, claim
from roweisposes_cli.sweeps import ranking
from roweisposes_cli.sweeps.dispatch import compute_missing
from roweisposes_cli.sweeps.plan import Plan
from roweisposes_cli.sweeps.results import Summary, own_folder, results_in, write_results
from roweisposes_cli.sweeps.store import Outcome, Store
from roweisposes_cli.sweeps.worker import numbers


class Options(NamedTuple):
    """The options of `roweisposes sweep`, under the same names."""

    jobs: int = 1
    scheduler: str | None = None
    shard: tuple[int, int] | None = None
    gather: bool = False
    dry_run: bool = False
    nested: bool = False
    metric: str | None = None
    force: bool = False


def sweep(plan: Plan, folder: Path, options: Options, inputs: Sequence[Input] = ()) -> Summary:
    """Compute the cells that `folder` lacks. Once none is missing, write the results there.

    `inputs` are other files that the plan was made from, which no result may replace.
    """
    metric = ranking.metric_for(plan.datasets, options.metric)
    if options.nested and len({cell.config.evaluate for cell in plan.cells}) > 1:
        raise UserError("--nested compares cells fold by fold, so evaluate.split cannot be swept.")
    store = Store(folder, options.nested)
    if not (options.shard or options.dry_run):
        _claim_results(plan, folder, metric, inputs, force=options.force)
    mine = plan.shard(*options.shard) if options.shard else plan
    before = outcomes = store.outcomes(mine.cells)
    if not (options.gather or options.dry_run):
        compute_missing(mine, store, options.jobs, options.scheduler)
        outcomes = store.outcomes(mine.cells)
    summary = {
        "method": plan.cells[0].config.method,
        "metric": metric,
        "cells": [_row(outcome) for outcome in outcomes],
        **_tally(before, outcomes),
    }
    if options.shard or options.dry_run or summary["missing"]:
        return summary
    if ranked := ranking.rank(outcomes, metric):
        winner = ranked[0].runs[0].cell.config
        order = [{"settings": each.settings, metric: each.score} for each in ranked]
        summary |= {"method": winner.method, "best": order[0], "ranking": order}
        if options.nested:
            summary["nested"] = ranking.nested_score(outcomes, metric)
        # Again, since someone may have edited best.toml during a long sweep.
        _claim_results(plan, folder, metric, inputs, force=options.force)
        write_results(folder, summary, winner, plan.datasets, outcomes)
    return summary


def _claim_results(
    plan: Plan, folder: Path, metric: str, inputs: Sequence[Input], *, force: bool
) -> None:
    own = own_folder(folder, [cell.id for cell in plan.cells], metric)
    data = (path for dataset in plan.datasets for path in dataset.files)
    claim(results_in(folder) | results_in(own), [*inputs, *data], force=force)


def _row(outcome: Outcome) -> dict[str, Any]:
    cell = outcome.cell
    row = {"id": cell.id, "dataset": cell.dataset, "settings": cell.settings}
    cause = {"error": outcome.error} if outcome.error else {}
    return row | {"status": outcome.status} | numbers(outcome.metrics) | cause


def _tally(before: Sequence[Outcome], after: Sequence[Outcome]) -> dict[str, int]:
    then, now = (Counter(outcome.status for outcome in each) for each in (before, after))
    return {
        "computed": now["done"] - then["done"],
        "reused": then["done"],
        "failed": now["failed"],
        "missing": now["missing"],
    }
