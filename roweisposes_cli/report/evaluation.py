"""The page of a run or an evaluation."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from roweisposes_cli.config import stored_config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.core.tabulate import percent
from roweisposes_cli.evaluation.metrics import Metrics, interval
from roweisposes_cli.report import charts, mistakes, timeline
from roweisposes_cli.report.canvas import NAME_ROOM
from roweisposes_cli.report.inputs import Inputs, open_inputs
from roweisposes_cli.report.lettering import legible
from roweisposes_cli.report.model import model_section
from roweisposes_cli.report.origin import origin_section
from roweisposes_cli.report.page import Block, Figure, Page, Section, Table, Tile
from roweisposes_cli.report.sets import has_sets, sets_section
from roweisposes_cli.report.wording import score_text, title_of

_MATRIX = "Each row gives the percentages of one true {}; mistakes are orange."


def evaluation_page(folder: Path, metrics: Metrics) -> Page:
    if not metrics["folds"]:
        raise UserError(f"There is nothing to report: {folder} was {metrics['protocol']}.")
    predictions, header = artifacts.load_table(folder / "predictions.parquet", "predictions")
    if any(header[key] != metrics[key] for key in ("inputs", "config")):
        raise UserError(
            f"The metrics and the predictions in {folder} are of two evaluations. Evaluate again."
        )
    warnings, inputs = _warnings(metrics), None
    try:
        # A live model has no picture, so its clips are needed only for timelines.
        if "event_f1" in metrics or not stored_config(metrics).live:
            inputs = open_inputs(folder, metrics, predictions)
    except UserError as error:
        warnings.append(f"The figures that need the clips or the model are left out: {error}")
        log.warning(warnings[-1])
    if "event_f1" in metrics:
        title, tiles = "Spotting actions", _event_tiles(metrics)
        sections = _event_sections(metrics, predictions, inputs)
    else:
        title, tiles = "Recognising actions", _clip_tiles(metrics)
        sections = _clip_sections(metrics, predictions, inputs)
    lead = [metrics["method"], f"Protocol: {metrics['protocol']}"]
    return Page(title, lead, warnings, tiles, [*sections, origin_section(metrics)])


def _warnings(metrics: Metrics) -> list[str]:
    warnings = []
    if guesses := metrics.get("guesses"):
        warnings.append(
            f"{guesses:,} of {metrics['clips']:,} predictions are guesses: as in the authors' "
            "code, a score is drawn at random wherever windowing has emptied a clip."
        )
    if untrained := metrics.get("untrained_actions"):
        warnings.append(f"Missing from the training clips, and so wrong: {listing(untrained)}.")
    return warnings


def _clip_tiles(metrics: Metrics) -> list[Tile]:
    tiles = [
        _headline(metrics, "accuracy"),
        _tile(metrics, "balanced_accuracy", "the mean over actions"),
        _tile(metrics, "ece", "from confidence to accuracy"),
        Tile("Clips tested", f"{metrics['clips']:,}", _extent(metrics)),
    ]
    if poses := metrics.get("poses"):
        tiles.insert(2, Tile("Pose accuracy", percent(poses["accuracy"]), "of labelled frames"))
    if counts := metrics.get("counts"):
        detail = f"{percent(counts['within_one'])} are within one"
        tiles.insert(2, Tile("Exact counts", percent(counts["exact"]), detail))
    return tiles


def _event_tiles(metrics: Metrics) -> list[Tile]:
    return [
        _headline(metrics, "event_f1"),
        _tile(metrics, "event_precision", "of detections are right"),
        _tile(metrics, "event_recall", f"of {counted(metrics['spans'], 'span')} are found"),
        _tile(metrics, "false_alarms_per_hour", _extent(metrics)),
        _tile(metrics, "median_delay", "until an event is reported"),
    ]


def _tile(metrics: Metrics, key: str, detail: str) -> Tile:
    return Tile(title_of(key), score_text(key, metrics.get(key)), detail)


def _headline(metrics: Metrics, key: str) -> Tile:
    bounds = " to ".join(score_text(key, bound) for bound in metrics["subject_interval"] or ())
    return _tile(metrics, key, bounds and f"{bounds} (95 % interval over subjects)")


def _extent(metrics: Metrics) -> str:
    counts = {"action": len(metrics["rates"]), "subject": len(metrics["subject_rates"])}
    counts["fold"] = metrics["folds"]
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def _clip_sections(
    metrics: Metrics, predictions: pd.DataFrame, inputs: Inputs | None
) -> list[Section]:
    hits = predictions.assign(hit=predictions["action"] == predictions["predicted"])
    by_subject = hits.groupby(["action", "subject"])["hit"].mean()
    intervals = {action: interval(list(own)) for action, own in by_subject.groupby("action")}
    results = _rates(metrics, "Accuracy", intervals)
    matrix = charts.confusion_chart(metrics["confusion"])
    errors: list[Block] = [Figure("confusion", "Confusion", _MATRIX.format("action"), matrix)]
    if hits["hit"].all():
        errors.insert(0, "There were no mistakes: every clip was recognised.")
    else:
        errors.append(mistakes.confused_pairs(predictions))
        errors += [mistakes.worst_mistakes(inputs, predictions)] if inputs else []
    sections = [Section("Results", results), Section("Mistakes", errors)]
    if inputs and has_sets(predictions):
        sections.append(sets_section(inputs.corpus.features, predictions))
    if poses := metrics.get("poses"):
        sections.append(_pose_section(poses))
    return [*sections, model_section(inputs)] if inputs else sections


def _event_sections(
    metrics: Metrics, predictions: pd.DataFrame, inputs: Inputs | None
) -> list[Section]:
    sections = [Section("Results", _rates(metrics, "Event F1", {}))]
    if inputs:
        recordings = inputs.corpus.features
        tests = [fold.test for fold in inputs.folds] or [np.arange(len(recordings))]
        events = predictions.assign(action=predictions["predicted"]).to_dict("records")
        figure = timeline.timeline(
            recordings, events, np.sort(np.concatenate(tests)), metrics["config"]["groups"]
        )
        sections.append(Section("Recordings", [figure]))
    return sections


def _rates(metrics: Metrics, measure: str, intervals: Mapping[str, charts.Interval]) -> list[Block]:
    whiskers = " Whiskers are 95 % intervals over subjects." if any(intervals.values()) else ""
    bars = charts.rate_bars(metrics["rates"], intervals)
    caption = f"The hardest action comes first.{whiskers}"
    blocks: list[Block] = [Figure("by-action", f"{measure} by action", caption, bars)]
    if bounds := metrics["subject_interval"]:
        bars = charts.rate_bars(metrics["subject_rates"], of_mean=bounds)
        caption = "The whisker is the 95 % interval for the mean over subjects."
        blocks.append(Figure("by-subject", f"{measure} by subject", caption, bars))
    if cut := [name for name in metrics["rates"] if not legible(name, NAME_ROOM, 8)]:
        rows = [[name, percent(metrics["rates"][name])] for name in cut]
        caption = "The figures shorten these names, or may lack some of their letters."
        blocks.append(Table("Names in full", caption, [["Action", measure], *rows]))
    if groups := metrics["groups"]:
        keys = list(next(iter(groups.values())))
        rows = [
            [name, *(score_text(key, own.get(key)) for key in keys)] for name, own in groups.items()
        ]
        caption = "Any action of a group counts as the group."
        blocks.append(Table("Groups of actions", caption, [["Group", *map(title_of, keys)], *rows]))
    return blocks


def _pose_section(poses: Metrics) -> Section:
    caption = "The share of a pose's labelled test frames that lie nearest to that pose."
    matrix = charts.confusion_chart(poses["confusion"])
    figures = [
        Figure("by-pose", "Accuracy by pose", caption, charts.rate_bars(poses["rates"])),
        Figure("pose-confusion", "Confusion of poses", _MATRIX.format("pose"), matrix),
    ]
    return Section("Pose recognition", figures)
