"""The commands that compare configs, and reproduce the papers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roweisposes_cli.cli import render
from roweisposes_cli.cli.options import (
    PATH,
    assignments,
    claim,
    config_options,
    force_option,
    jobs_option,
    json_option,
    output_option,
    pose_labels_option,
    show,
)
from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.core.errors import UserError, counted, log

if TYPE_CHECKING:
    from roweisposes_cli.config import Choice


def _shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    number, _slash, count = text.partition("/")
    if not (number.isdecimal() and count.isdecimal() and int(number) < int(count)):
        raise click.BadParameter("write it as K/N, with K from 0 to N - 1, as in 0/4.")
    return int(number), int(count)


@click.command()
@click.argument("sources", type=PATH, metavar="SOURCE...|SPEC.toml", nargs=-1, required=True)
@click.option(
    "--grid",
    metavar="KEY=A,B,C",
    multiple=True,
    callback=assignments,
    help="Values to try for one setting. Repeat to try every combination.",
)
@output_option("DIR", "The folder that keeps the cells, results.parquet and best.toml.")
@pose_labels_option
@config_options
@click.option(
    "--metric", metavar="NAME", help="Rank cells by this. [default: accuracy, or event_f1]"
)
@click.option(
    "--nested", is_flag=True, help="Also score choosing the cell inside each training fold."
)
@click.option("--dry-run", is_flag=True, help="List the cells and what is done; write nothing.")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Compute on this Dask scheduler's workers.")
@click.option("--shard", metavar="K/N", callback=_shard, help="Compute part K of N, K from 0.")
@click.option("--gather", is_flag=True, help="Compute nothing; collect what the shards have done.")
@reading_options
@json_option
def sweep(
    sources: tuple[Path, ...],
    grid: dict[str, str],
    output: Path,
    pose_labels: Path | None,
    choice: "Choice",
    reading: dict[str, Any],
    as_json: bool,
    **how: Any,
) -> None:
    """Evaluate a grid of settings; a rerun computes only the rest.

    \b
    roweisposes sweep clips.npz --grid subspace.r1=0,0.5,1 --grid subspace.r2=0,0.5,1 -o map
    """
    from roweisposes_cli import sweeps
    from roweisposes_cli.config import parse_values
    from roweisposes_cli.sweeps import plan, spec

    options = sweeps.Options(**how)
    axes = {key: parse_values(text) for key, text in grid.items()}
    if options.gather and (options.shard or options.scheduler):
        raise click.UsageError("--gather computes nothing, so it takes no --shard or --scheduler.")
    if options.scheduler == "":  # an unset variable must not start the work on a login node
        raise click.UsageError("--scheduler is empty. Give an address, as in tcp://HOST:8786.")
    source, *others = sources
    if source.suffix.lower() == ".toml" and not others:
        if pose_labels or reading:
            raise click.UsageError(
                "With a spec, pose labels and reading options go in its [[data]]."
            )
        planned = spec.plan_from_file(source, choice, axes)
    elif axes:
        dataset = plan.Dataset(source.stem, source, pose_labels, reading, tuple(others))
        planned = plan.make_plan([dataset], choice, plan.grid(axes))
    else:
        raise click.UsageError("Say what to sweep, as in --grid subspace.r2=0.5,0.9.")
    summary = sweeps.sweep(planned, output, options, inputs=[*sources, choice.source])
    show(summary, as_json, render.sweep if summary["cells"] else lambda _: "This shard is empty.")
    if summary["failed"] and not options.dry_run:
        raise UserError(f"{counted(summary['failed'], 'cell')} failed. A rerun tries them again.")
    if summary["missing"] and options.gather:
        raise UserError(
            f"{counted(summary['missing'], 'cell')} still missing in {output}. Run the shards "
            "again, with the same data, config, version and --nested as here."
        )


@click.command()
@click.argument("table", type=click.Choice(["table1", "body-states"]))
@output_option("DIR", "The folder for the table as CSV, Markdown and LaTeX.")
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    metavar="N",
    default=5,
    show_default=True,
    help="Average this many runs.",
)
@jobs_option
@json_option
def reproduce(table: str, output: Path, force: bool, seeds: int, jobs: int, as_json: bool) -> None:
    """Print a paper's tables with our figures beside its own.

    It downloads nothing: the data is looked for in $ROWEISPOSES_DATA, where `fetch` puts it.
    """
    from roweisposes_cli.workflows import reproduce

    claim(force, reproduce.outputs(table, output))
    make = reproduce.table1 if table == "table1" else reproduce.body_states
    result = make(output, seeds, jobs)
    result.write(output, table)
    value = {"warnings": result.warnings, "rows": result.rows, "others": result.others}
    show(value, as_json, lambda _: result.as_text())


@click.command()
@click.argument(
    "names",
    nargs=-1,
    type=click.Choice(["tst", "utkinect", "ucfkinect", "blazepose"], case_sensitive=False),
)
@click.option(
    "--mirror",
    metavar="URL",
    envvar="ROWEISPOSES_MIRROR",
    help="Download from this copy of the authors' repositories, or of the networks' folder.",
)
@json_option
def fetch(names: tuple[str, ...], mirror: str | None, as_json: bool) -> None:
    """Download the authors' data sets and pose labels.

    They go to $ROWEISPOSES_DATA, or else to your cache folder. `fetch blazepose` gets the networks
    that videos need, which are otherwise downloaded with the first video.
    """
    from roweisposes_cli.data import downloads

    commands = {}
    for name in names or downloads.AUTHORS:
        if name == "blazepose":
            downloads.fetch_blazepose(mirror)
            commands[name] = "roweisposes run my_videos --pattern '{action}/*.mp4' -o out"
        else:
            downloads.fetch(downloads.AUTHORS[name], mirror)
            commands[name] = downloads.AUTHORS[name].run_command
    log.info(f"The files are in {downloads.data_folder()}, and their ids are right. To use them:")
    show(commands, as_json, lambda _: "\n".join(commands.values()))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@force_option
@json_option
def report(folder: Path, force: bool, as_json: bool) -> None:
    """Turn a run, an evaluation or a sweep into one HTML page.

    Each figure is also saved as PNG and PDF in DIR/figures.
    """
    from roweisposes_cli.report import write_report
    from roweisposes_cli.report.files import report_outputs

    claim(force, report_outputs(folder))
    page = str(write_report(folder))
    show({"report": page}, as_json, lambda _: page)


@click.command()
@click.argument("first", type=PATH, metavar="DIR")
@click.argument("second", type=PATH, metavar="DIR")
@json_option
def compare(first: Path, second: Path, as_json: bool) -> None:
    """Say whether one run really beats another on the same clips."""
    from roweisposes_cli.evaluation.compare import compare

    show(compare(first, second), as_json, render.comparison)
