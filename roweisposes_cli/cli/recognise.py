"""The commands that use a trained model."""

from pathlib import Path
from typing import Any

import click

from roweisposes_cli.cli import render
from roweisposes_cli.cli.options import (
    PATH,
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
    from roweisposes_cli.recognition.model_file import located
    from roweisposes_cli.recognition.recognizer import Recognizer

    outputs = {output: "answers", overlay: "overlay"}
    claim(force, outputs, located(model), *sources, reading.get("manifest"))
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
