"""Results as text for a terminal. Each function takes what `--json` would print."""

import json
from typing import Any

from roweisposes_cli.errors import counted, listing
from roweisposes_cli.tables import as_text, percent

Value = dict[str, Any]


def counts(summary: Value) -> str:
    nouns = ("clip", "span", "frame", "subject", "action", "joint")
    parts = [
        counted(summary[f"{noun}s"], noun) for noun in nouns if summary[f"{noun}s"] is not None
    ]
    return f"{', '.join(parts)}; {summary['coordinates']} coordinates"


def artifact(summary: Value) -> str:
    table = summary.get("by_action_and_subject")
    hidden = ("by_action_and_subject", "format_version", "version")
    facts = [
        [key.replace("_", " "), _plain(value)]
        for key, value in summary.items()
        if key not in hidden and value is not None
    ]
    return as_text(facts, left=2) + (f"\n\n{_by_action_and_subject(table)}" if table else "")


def evaluation(metrics: Value) -> str:
    lines = [metrics["note"], ""] if metrics.get("note") else []
    lines += [f"Method    {metrics['method']}", f"Protocol  {metrics['protocol']}"]
    if not metrics["folds"]:
        return "\n".join(lines)
    lines[-1] += f" ({counted(metrics['folds'], 'fold')}, {counted(metrics['clips'], 'clip')})"
    lines += _clip_results(metrics)
    for name, group in metrics["groups"].items():
        rates = (f"{key.replace('_', ' ')} {percent(rate)}" for key, rate in group.items())
        lines += ["", f"Group {name}: {', '.join(rates)}"]
    if untrained := metrics["untrained_actions"]:
        lines += [
            "",
            f"Missing from a fold's training clips, and so wrong there: {listing(untrained)}.",
        ]
    return "\n".join(lines)


def answers(rows: list[Value]) -> str:
    cells = [
        [
            row["clip"],
            row["predicted"] or "(none of these)",
            percent(row["confidence"]),
            row["runner_up"] or "-",
        ]
        for row in rows
    ]
    guesses = sum(row.get("guessed", False) for row in rows)
    table = as_text([["clip", "action", "confidence", "runner-up"], *cells], left=2)
    return table + (f"\n\n{counted(guesses, 'prediction')} guessed." if guesses else "")


def sweep(summary: Value) -> str:
    metric, cells = summary["metric"], summary["cells"]
    several = len({cell["dataset"] for cell in cells}) > 1
    guessing = any("guesses" in cell for cell in cells)
    rows = [["data set"] * several + [*cells[0]["settings"], metric] + ["guesses"] * guessing]
    for cell in cells:
        outcome = _figure(metric, cell[metric]) if cell["status"] == "done" else cell["status"]
        settings = map(_setting, cell["settings"].values())
        rows.append(
            [cell["dataset"]] * several
            + [*settings, outcome]
            + [str(cell.get("guesses", ""))] * guessing
        )
    tally = ", ".join(
        f"{summary[state]} {state}" for state in ("computed", "reused", "failed", "missing")
    )
    lines = [
        f"Method  {summary['method']}",
        "",
        as_text(rows, left=len(rows[0]) - 1 - guessing),
        "",
        f"Cells   {tally}",
    ]
    lines += [
        f"Failed  {_settings(cell['settings'])}: {cell['error']}"
        for cell in cells
        if "error" in cell
    ]
    if best := summary.get("best"):
        lines.append(
            f"Best    {_settings(best['settings'])}: {_figure(metric, best[metric])} (written as best.toml)"
        )
        if nested := summary.get("nested"):
            lines.append(
                f"Nested  {_figure(metric, nested[metric])}, choosing inside each training fold. Quote this one."
            )
        else:
            lines.append("        The best of many is optimistic; --nested gives an honest figure.")
    return "\n".join(lines)


def comparison(result: Value) -> str:
    metric = result["metric"]
    sides = [
        [side["folder"], side["method"], percent(side[metric])]
        for side in (result["first"], result["second"])
    ]
    line = f"Second minus first: {100 * result['difference']:+.1f} points, as the mean of {counted(result['pairs'], result['unit'])}"
    if bounds := result["interval"]:
        line += f" (95 % interval {100 * bounds[0]:+.1f} to {100 * bounds[1]:+.1f})"
    verdict = (
        f"{result['better']} is better."
        if result["better"]
        else "No clear difference: it could be chance."
    )
    return "\n".join([as_text(sides, left=2), "", f"{line}.", verdict])


def _clip_results(metrics: Value) -> list[str]:
    lines = [
        f"Accuracy  {percent(metrics['accuracy'])} ({percent(metrics['balanced_accuracy'])} as the mean over actions)"
    ]
    if bounds := metrics["subject_interval"]:
        rates = metrics["subject_rates"].values()
        lines.append(
            f"Subjects  {percent(min(rates))} to {percent(max(rates))}, standard deviation "
            f"{100 * metrics['subject_std']:.1f}; 95 % interval {percent(bounds[0])} to {percent(bounds[1])}"
        )
    if metrics["guesses"] is not None:
        lines.append(
            f"Guesses   {metrics['guesses']} of {metrics['clips']} predictions were random"
        )
    lines += ["", _confusion("action", metrics)]
    if poses := metrics["poses"]:
        total = f"{percent(poses['balanced_accuracy'])} as the mean over poses"
        lines += [
            "",
            f"Poses     {percent(poses['accuracy'])} of labelled frames ({total})",
            "",
            _confusion("pose", poses),
        ]
    return lines


def _confusion(noun: str, scores: Value) -> str:
    labels, matrix = scores["confusion"]["labels"], scores["confusion"]["matrix"]
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    rows = [
        [number, label, percent(scores["rates"].get(label)), *(str(count or ".") for count in row)]
        for number, label, row in zip(numbers, labels, matrix, strict=True)
    ]
    return as_text([["", f"true {noun} \\ predicted", "rate", *numbers], *rows], left=2)


def _by_action_and_subject(table: dict[str, dict[str, int]]) -> str:
    subjects = list(dict.fromkeys(subject for row in table.values() for subject in row))
    rows = [
        [
            action or "(none)",
            *(str(row.get(subject, ".")) for subject in subjects),
            str(sum(row.values())),
        ]
        for action, row in table.items()
    ]
    return as_text(
        [["action \\ subject", *(subject or "(none)" for subject in subjects), "all"], *rows]
    )


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key} {_plain(inner)}" for key, inner in value.items()]
    if isinstance(value, list):
        return (
            listing((" = ".join(item) if isinstance(item, list) else item for item in value), 40)
            or "none"
        )
    return f"{value:g}" if isinstance(value, float) else str(value)


def _figure(metric: str, value: float) -> str:
    return percent(value) if "accuracy" in metric else f"{value:.3f}"


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _settings(settings: Value) -> str:
    return " ".join(f"{key}={_setting(value)}" for key, value in settings.items()) or "the config"
