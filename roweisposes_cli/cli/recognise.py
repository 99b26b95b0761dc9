"""The commands that use a trained model."""

from pathlib import Path
from typing import Any

import click

from roweisposes_cli.cli import render
from roweisposes_cli.cli.options import PATH, json_option, keep_inputs, output_option, show
from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.errors import log

table_option = output_option(
    "FILE", "Also write a .csv, .tsv, .json or .parquet file.", required=False
)


@click.command()
@click.argument("model", type=PATH)
@click.argument("source", type=PATH)
@click.option("--reject", is_flag=True, help='Answer "none of these" for unfamiliar clips.')
@table_option
@reading_options
@json_option
def predict(
    model: Path,
    source: Path,
    reject: bool,
    output: Path | None,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Name the action in each new clip.

    SOURCE is read as the training data was, unless you give other reading options.
    """
    from roweisposes_cli import tables
    from roweisposes_cli.readers import load_like
    from roweisposes_cli.recognizer import Recognizer

    keep_inputs(output, model, source, reading.get("manifest"))
    recognizer = Recognizer.load(model)
    log.info(f"Method: {recognizer.config.method}")
    rows = recognizer.answers(
        load_like(source, recognizer.origin.reading, **reading), reject=reject
    )
    if output:
        tables.write_rows(output, "answers", list(rows[0]), rows)
    show(rows, as_json, render.answers)
