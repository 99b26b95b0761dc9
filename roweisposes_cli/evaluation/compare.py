"""Whether one run is better than another: a paired comparison over subjects."""

from pathlib import Path
from statistics import fmean
from typing import Any

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.evaluation.metrics import Metrics, interval


def read_metrics(folder: Path) -> Metrics:
    if not (folder / "metrics.json").is_file():
        raise UserError(f"{folder} has no metrics.json. Name a folder that run or evaluate wrote.")
    metrics = artifacts.read_json(folder / "metrics.json")
    if not isinstance(metrics, dict) or metrics.get("kind") != "metrics":
        raise UserError(f"roweisposes did not write {folder / 'metrics.json'}.")
    return metrics


def compare(first: Path, second: Path) -> dict[str, Any]:
    runs = read_metrics(first), read_metrics(second)
    if not all(run["folds"] for run in runs):
        raise UserError("One of the runs was not evaluated, so there is nothing to compare.")
    if runs[0]["tested"] != runs[1]["tested"]:
        raise UserError(
            f"{first} and {second} {_difference(first, second)}, so they cannot be compared."
        )
    metric = "event_f1" if "event_f1" in runs[0] else "accuracy"
    # People differ far more than one person's clips do, so each subject counts once.
    if len(runs[0]["subject_rates"]) > 1:
        unit, scores = "subject", [run["subject_rates"] for run in runs]
    else:
        unit, scores = (
            "clip",
            [
                run["clip_rates"] if metric == "event_f1" else _hits(folder)
                for run, folder in zip(runs, (first, second), strict=True)
            ],
        )
    gains = [scores[1][name] - score for name, score in scores[0].items()]
    bounds, better = interval(gains), None
    if bounds and (bounds[0] > 0 or bounds[1] < 0):
        better = str(second if bounds[0] > 0 else first)
    sides = {
        side: {"folder": str(folder), "method": run["method"], metric: run[metric]}
        for side, folder, run in zip(("first", "second"), (first, second), runs, strict=True)
    }
    return sides | {
        "metric": metric,
        "unit": unit,
        "pairs": len(gains),
        "difference": fmean(gains),
        "interval": bounds,
        "better": better,
    }


def _hits(folder: Path) -> dict[str, float]:
    table, _ = artifacts.load_table(folder / "predictions.parquet", "predictions")
    return dict(
        zip(table["clip"], (table["action"] == table["predicted"]).astype(float), strict=True)
    )


def _difference(first: Path, second: Path) -> str:
    if "spans" not in read_metrics(first) and (apart := set(_hits(first)) ^ set(_hits(second))):
        return f"were tested on different clips (only one has {listing(sorted(apart), 3)})"
    return "give their clips different subjects, actions or spans"
