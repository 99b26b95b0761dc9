"""The commands that find actions in time."""

import json
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from roweisposes_cli.cli.options import PATH, Command, claim, json_option, show, sources_argument
from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.cli.recognise import table_option
from roweisposes_cli.cli.video import camera_events, camera_options, overlay_option, planned_overlay
from roweisposes_cli.core.errors import log
from roweisposes_cli.core.tabulate import as_text, percent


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
        help="Leave out events that are less likely to be right. "
        "[default: the model's spot.min_confidence]",
    )
    return delay(confidence(command))


@click.command()
@click.argument("model", type=PATH)
@sources_argument
@event_options
@table_option
@click.option(
    "--report", type=PATH, metavar="FILE", help="Also draw the timelines in an HTML page."
)
@overlay_option
@reading_options
@json_option
def spot(
    model: Path,
    sources: tuple[Path, ...],
    output: Path | None,
    force: bool,
    report: Path | None,
    overlay: Path | None,
    reading: dict[str, Any],
    as_json: bool,
    **options: float | None,
) -> None:
    """Find timed actions in long recordings."""
    from roweisposes_cli.core import artifacts, tabulate
    from roweisposes_cli.live import stream
    from roweisposes_cli.readers import load_like
    from roweisposes_cli.recognition.following import follower_of
    from roweisposes_cli.recognition.model_file import located
    from roweisposes_cli.recognition.recognizer import Recognizer

    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise click.BadParameter("name a file that ends in .html.", param_hint="--report")
    outputs = {output: "events", report: "timeline", overlay: "overlay"}
    claim(force, outputs, located(model), *sources, reading.get("manifest"))
    video = planned_overlay(overlay, sources)
    recognizer = Recognizer.load(model)
    follower_of(recognizer)
    log.info(f"Method: {recognizer.config.method}")
    whole = {} if all(map(artifacts.is_artifact, sources)) else {"untrimmed": True}
    clips = load_like(sources, recognizer.origin.reading, **reading | whole)
    events = stream.spot(recognizer, clips, **options)
    if output:
        tabulate.write_rows(output, "events", stream.SPOT_COLUMNS, events)
    if report:
        from roweisposes_cli.report.timeline import write_timeline_page

        write_timeline_page(clips, events, recognizer.config, report)
    if video:
        video.draw_events(events)
    show(events, as_json, _table)


@click.command()
@click.argument("model", type=PATH, required=False)
@camera_options
@click.option("--partial", is_flag=True, help="Also report each action while it is under way.")
@event_options
@reading_options
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def stream(
    model: Path | None,
    camera: str | None,
    record: Path | None,
    force: bool,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Watch a camera, or CSV on stdin; print events as they happen.

    The CSV's first line names the columns. Each event is one line of JSON. While nobody is in view,
    keep sending rows with a time and empty coordinates, so that the loss is reported at once.
    """
    from roweisposes_cli.live.lines import events_of_lines
    from roweisposes_cli.recognition.recognizer import Recognizer

    if camera is not None or record or not model:
        events = camera_events(model, camera, record, force, reading, _print, **options)
    else:
        text = click.open_file("-", encoding="utf-8", errors="replace")
        events = events_of_lines(Recognizer.load(model), text, reading, _print, **options)
    try:
        for event in events:
            _print(event)
    except BrokenPipeError:
        # Nobody is listening any more. Python would fail again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print(event: dict[str, Any]) -> None:
    click.echo(json.dumps(event))


def _table(events: list[dict[str, Any]]) -> str:
    """The events, and how often each action was done."""
    if not events:
        return "No events."
    names = ["clip", "action", *(["group"] if any(event["group"] for event in events) else [])]
    rows = [
        [
            *(event[name] or "" for name in names),
            str(event["count"]),
            f"{event['start']:.2f}",
            f"{event['end']:.2f}",
            percent(event["confidence"], 0),
        ]
        for event in events
    ]
    sets = Counter(event["action"] for event in events if event["count"] == 1)
    totals = Counter(event["action"] for event in events).most_common()
    summary = [[action, str(total), str(sets[action])] for action, total in totals]
    return "\n\n".join(
        [
            as_text([[*names, "count", "start", "end", "confidence"], *rows], len(names)),
            as_text([["action", "total", "sets"], *summary], 1),
        ]
    )
