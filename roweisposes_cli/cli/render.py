"""Results as text for a terminal. Each function takes what `--json` would print."""

import json
from statistics import median
from typing import Any

from roweisposes_cli.core.errors import counted, listing
from roweisposes_cli.core.tabulate import as_text, percent

Value = dict[str, Any]

# Past these sizes a full table no longer fits a terminal. `--json` always gives all of it.
_MOST_CLASSES, _MOST_SUBJECTS = 20, 20
_WORST = 10


def counts(summary: Value) -> str:
    nouns = ("clip", "span", "frame", "subject", "action", "joint")
    numbers = {noun: summary[f"{noun}s"] for noun in nouns}
    parts = [counted(number, noun) for noun, number in numbers.items() if number is not None]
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
    facts = [["Method", metrics["method"]], ["Protocol", metrics["protocol"]]]
    blocks: list[str] = []
    if metrics["folds"]:
        facts[-1][1] += (
            f" ({counted(metrics['folds'], 'fold')}, {counted(metrics['clips'], 'clip')})"
        )
        more, blocks = (_event_results if "event_f1" in metrics else _clip_results)(metrics)
        facts += more
        for name in (name for name in metrics["config"]["groups"] if name not in metrics["groups"]):
            facts.append(["Group", f"{name}: left out, as these clips have none of its actions"])
        if untrained := metrics["untrained_actions"]:
            blocks.append(
                f"Missing from a fold's training, and so wrong there: {listing(untrained)}."
            )
    return "\n\n".join(filter(None, [metrics.get("note"), as_text(facts, left=2), *blocks]))


def answers(rows: list[Value]) -> str:
    cells = [
        [
            row["clip"],
            row["predicted"] or f"(none of these: {row['reason']})",
            percent(row["confidence"]) if row["predicted"] else "",
            row["runner_up"],
        ]
        for row in rows
    ]
    cells.insert(0, ["clip", "action", "confidence", "runner-up"])
    if any(row["repetitions"] > 1 for row in rows):
        counts = (str(row["repetitions"]) if row["predicted"] else "" for row in rows)
        for line, count in zip(cells, ["repetitions", *counts], strict=True):
            line.insert(2, count)
    table, guesses = as_text(cells, left=2), sum(row.get("guessed", False) for row in rows)
    return table + (f"\n\n{counted(guesses, 'prediction')} guessed." if guesses else "")


def sweep(summary: Value) -> str:
    metric, cells = summary["metric"], summary["cells"]
    columns = {
        key: [_setting(cell["settings"][key]) for cell in cells] for key in cells[0]["settings"]
    }
    if len({cell["dataset"] for cell in cells}) > 1:
        columns = {"data set": [cell["dataset"] for cell in cells]} | columns
    left = len(columns)
    columns[metric] = [
        _figure(metric, cell[metric]) if cell["status"] == "done" else cell["status"]
        for cell in cells
    ]
    if any("guesses" in cell for cell in cells):
        columns["guesses"] = [str(cell.get("guesses", "")) for cell in cells]

    states = ("computed", "reused", "failed", "missing")
    facts = [
        ["Method", summary["method"] if "best" in summary else summary["method"].split(":")[0]],
        ["Cells", ", ".join(f"{summary[state]} {state}" for state in states)],
    ]
    facts += [
        ["Failed", f"{_settings(cell['settings'])}: {cell['error']}"]
        for cell in cells
        if "error" in cell
    ]
    if best := summary.get("best"):
        facts.append(
            [
                "Best",
                f"{_settings(best['settings'])}: {_figure(metric, best[metric])}, in best.toml",
            ]
        )
        if nested := summary.get("nested"):
            honest = _figure(metric, nested[metric])
            facts.append(
                ["Nested", f"{honest}, choosing inside each training fold. Quote this one."]
            )
        else:
            facts.append(["", "The best of many is optimistic; --nested gives an honest figure."])
    table = as_text([list(columns), *zip(*columns.values(), strict=True)], left)
    return f"{table}\n\n{as_text(facts, left=2)}"


def comparison(result: Value) -> str:
    sides = [
        [side["folder"], percent(side[result["metric"]]), side["method"]]
        for side in (result["first"], result["second"])
    ]
    line = f"Second minus first: {100 * result['difference']:+.1f} points"
    line += f", as the mean of {counted(result['pairs'], result['unit'])}"
    if bounds := result["interval"]:
        line += f" (95 % interval {100 * bounds[0]:+.1f} to {100 * bounds[1]:+.1f})"
    verdict = f"{result['better']} is better." if result["better"] else "No clear difference."
    return f"{as_text(sides, left=3)}\n\n{line}.\n{verdict}"


def _clip_results(metrics: Value) -> tuple[list[list[str]], list[str]]:
    facts = [["Accuracy", _accuracy(metrics, "actions")], *_subjects(metrics)]
    if counts := metrics.get("counts"):
        shares = f"{percent(counts['exact'])} exact, {percent(counts['within_one'])} within one"
        facts.append(["Counts", f"{shares}, of {counted(counts['clips'], 'clip')} with a count"])
    if metrics["guesses"] is not None:
        facts.append(["Guesses", f"{metrics['guesses']} of {metrics['clips']} predictions"])
    if metrics.get("turned_away") is not None:
        turned = f"{metrics['turned_away']:,} of {counted(metrics['clips'], 'clip')}"
        facts.append(["Turned away", f'{turned} would get "none of these" from predict'])
    for name, group in metrics["groups"].items():
        rates = (f"{key.replace('_', ' ')} {percent(rate)}" for key, rate in group.items())
        facts.append(["Group", f"{name}: {', '.join(rates)}"])
    blocks = [_confusion("action", metrics)]
    if poses := metrics["poses"]:
        facts.append(["Poses", _accuracy(poses, "poses")])
        blocks.append(_confusion("pose", poses))
    return facts, blocks


def _event_results(metrics: Value) -> tuple[list[list[str]], list[str]]:
    def line(scores: Value) -> str:
        delay = (
            ""
            if scores["median_delay"] is None
            else f", median delay {scores['median_delay']:.2f} s"
        )
        return (
            f"F1 {percent(scores['event_f1'])} (precision {percent(scores['event_precision'])}, "
            f"recall {percent(scores['event_recall'])}), "
            f"{scores['false_alarms_per_hour']:.1f} false alarms an hour{delay}"
        )

    facts = [["Events", line(metrics)], *_subjects(metrics)]
    facts += [["Group", f"{name}: {line(group)}"] for name, group in metrics["groups"].items()]
    return facts, [_rates("action", "F1", metrics["rates"])]


def _accuracy(scores: Value, classes: str) -> str:
    pooled, balanced = percent(scores["accuracy"]), percent(scores["balanced_accuracy"])
    return f"{pooled} ({balanced} as the mean over {classes})"


def _subjects(metrics: Value) -> list[list[str]]:
    if not metrics["subject_interval"]:
        return []
    rates, (low, high) = metrics["subject_rates"].values(), metrics["subject_interval"]
    spread = f"{percent(min(rates))} to {percent(max(rates))}"
    deviation = f"standard deviation {100 * metrics['subject_std']:.1f}"
    return [["Subjects", f"{spread}, {deviation}; 95 % interval {percent(low)} to {percent(high)}"]]


def _confusion(noun: str, scores: Value) -> str:
    labels, matrix = scores["confusion"]["labels"], scores["confusion"]["matrix"]
    if len(list(filter(None, labels))) > _MOST_CLASSES:
        return f"{_rates(noun, 'rate', scores['rates'])}\n\n{_confused_pairs(noun, labels, matrix)}"
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    rows = [
        [
            number,
            label or "(no event)",
            percent(scores["rates"].get(label)),
            *(str(count or ".") for count in row),
        ]
        for number, label, row in zip(numbers, labels, matrix, strict=True)
    ]
    return as_text([["", f"true {noun} \\ predicted", "rate", *numbers], *rows], left=2)


def _rates(noun: str, score: str, rates: dict[str, float]) -> str:
    shown, heading = list(rates), noun
    if len(rates) > _MOST_CLASSES:
        shown = sorted(rates, key=rates.__getitem__)[:_WORST]
        heading = f"worst {_WORST} of {counted(len(rates), noun)}"
    return as_text([[heading, score], *([name, percent(rates[name])] for name in shown)])


def _confused_pairs(noun: str, labels: list[str], matrix: list[list[int]]) -> str:
    pairs = [
        (count, true, predicted, count / sum(row))
        for true, row in zip(labels, matrix, strict=True)
        for predicted, count in zip(labels, row, strict=True)
        if count and predicted != true
    ]
    rows = [
        [true, predicted or "(no event)", f"{count:,}", percent(share, 0)]
        for count, true, predicted, share in sorted(pairs, key=lambda pair: -pair[0])[:_WORST]
    ]
    if not rows:
        return f"No {noun} was taken for another."
    table = as_text([[f"true {noun}", "taken for", "times", f"of the {noun}"], *rows], left=2)
    share = f"{len(rows)} of {counted(len(pairs), 'confused pair')}"
    return f"{table}\n\n{share}; --json gives the whole matrix."


def _by_action(table: dict[str, dict[str, int]]) -> str:
    """Each action's subjects in a few figures, where a column for each would be too wide."""
    rows = [
        [
            action or "(none)",
            *(f"{number:,g}" for number in (len(row), *_spread(list(row.values())))),
            f"{sum(row.values()):,}",
        ]
        for action, row in table.items()
    ]
    return as_text([["action", "subjects", "least each", "median", "most", "all"], *rows])


def _spread(numbers: list[int]) -> tuple[float, float, float]:
    return min(numbers), median(numbers), max(numbers)


def _by_action_and_subject(table: dict[str, dict[str, int]]) -> str:
    subjects = list(dict.fromkeys(subject for row in table.values() for subject in row))
    if len(subjects) > _MOST_SUBJECTS:
        return _by_action(table)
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
        value = [f"{key}: {_plain(inner)}" for key, inner in value.items()]
    if isinstance(value, list):
        items = (" = ".join(item) if isinstance(item, list) else item for item in value)
        return listing(items, 35) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _figure(metric: str, value: float) -> str:
    return percent(value) if "accuracy" in metric else f"{value:.3f}"


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _settings(settings: Value) -> str:
    return " ".join(f"{key}={_setting(value)}" for key, value in settings.items()) or "the config"
