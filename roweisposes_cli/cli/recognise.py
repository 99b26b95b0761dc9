"""The commands that use a trained model."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from roweisposes_cli.cli import render
from roweisposes_cli.cli.options import (
    PATH,
    Command,
    claim,
    json_option,
    output_option,
    show,
    sources_argument,
)
from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.cli.video import overlay_option, planned_overlay
from roweisposes_cli.core.errors import log

table_option = output_option(
    "FILE", "Also write a .csv, .tsv, .json or .parquet file.", required=False
)


def event_options(command: Command) -> Command:
    delay = click.option(
        "--max-delay",
        type=float,
        metavar="SECONDS",
        help="Wait this long after an event's end, in case the model changes its mind. "
        "[default: the model's spot.max_delay]",
    )
    confidence = click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Leave out weaker events. [default: the model's spot.min_confidence]",
    )
    return delay(confidence(command))


def _model_file(model: Path) -> Path:
    return model / "model.npz" if model.is_dir() else model


@click.command()
@click.argument("model", type=PATH)
@sources_argument
@click.option(
    "--reject/--no-reject",
    default=None,
    help='Answer "none of these" more readily than by default, or never.',
)
@table_option
@overlay_option
@reading_options
@json_option
def predict(
    model: Path,
    sources: tuple[Path, ...],
    reject: bool | None,
    output: Path | None,
    force: bool,
    overlay: Path | None,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Name the action in each new clip.

    SOURCE is read as the training data was, unless you give other reading options.
    """
    from roweisposes_cli.core import tabulate
    from roweisposes_cli.readers import load_like
    from roweisposes_cli.recognition.recognizer import Recognizer

    outputs = {output: "answers", overlay: "overlay"}
    claim(force, outputs, _model_file(model), *sources, reading.get("manifest"))
    video = planned_overlay(overlay, sources)
    recognizer = Recognizer.load(model)
    log.info(f"Method: {recognizer.config.method}")
    rows = []
    for source in sources:
        clips = load_like(source, recognizer.origin.reading, **reading)
        # Files from several folders may share a name.
        folder = (source if source.is_dir() else source.parent) if len(sources) > 1 else Path()
        for row in recognizer.answers(clips, reject=reject):
            rows.append(row | {"clip": f"{folder.as_posix()}/{row['clip']}".removeprefix("./")})
    if output:
        tabulate.write_rows(output, "answers", list(rows[0]), rows)
    if video:
        video.draw_answers(clips, rows)
    show(rows, as_json, render.answers)


@click.command()
@click.argument("model", type=PATH)
@sources_argument
@event_options
@table_option
@click.option(
    "--report", type=PATH, metavar="FILE", help="Also draw the timelines in an HTML page."
)
@reading_options
@json_option
def spot(
    model: Path,
    sources: tuple[Path, ...],
    output: Path | None,
    force: bool,
    report: Path | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: float | None,
) -> None:
    """Find timed actions in long recordings."""
    from roweisposes_cli.core import artifacts, tabulate
    from roweisposes_cli.live import stream
    from roweisposes_cli.readers import load_like
    from roweisposes_cli.recognition.recognizer import Recognizer

    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise click.BadParameter("name a file that ends in .html.", param_hint="--report")
    outputs = {output: "events", report: "timeline"}
    claim(force, outputs, _model_file(model), *sources, reading.get("manifest"))
    recognizer = Recognizer.load(model)
    stream.loop_of(recognizer)
    log.info(f"Method: {recognizer.config.method}")
    whole = {} if all(map(artifacts.is_artifact, sources)) else {"untrimmed": True}
    clips = load_like(sources, recognizer.origin.reading, **reading | whole)
    events = stream.spot(recognizer, clips, **options)
    if output:
        tabulate.write_rows(output, "events", stream.SPOT_COLUMNS, events)
    if report:
        from roweisposes_cli.report.timeline import write_timeline_page

        write_timeline_page(clips, events, recognizer.config, report)
    show(events, as_json, render.events)


@click.command()
@click.argument("model", type=PATH)
@click.option("--partial", is_flag=True, help="Also report each action while it is under way.")
@event_options
@reading_options
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def stream(model: Path, reading: dict[str, Any], **options: Any) -> None:
    """Read frames as CSV on stdin; print events as they happen.

    The first line names the columns. Each event is one line of JSON. While nobody is in view,
    keep sending rows with a time and empty coordinates, so that the loss is reported at once.
    """
    from roweisposes_cli.live.lines import events_of_lines
    from roweisposes_cli.recognition.recognizer import Recognizer

    text = click.open_file("-", encoding="utf-8", errors="replace")
    try:
        for event in events_of_lines(Recognizer.load(model), text, reading, **options):
            click.echo(json.dumps(event))
    except BrokenPipeError:
        # Nobody is listening any more. Python would fail again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
