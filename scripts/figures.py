"""Draw Figures 1 to 3 of Roweisposes for every data set in $ROWEISPOSES_DATA."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import matplotlib

from roweisposes_cli.config import Choice
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.resources import usable_cpus
from roweisposes_cli.data.downloads import AUTHORS, data_folder
from roweisposes_cli.report import write_report
from roweisposes_cli.sweeps import Options, sweep
from roweisposes_cli.sweeps.plan import Dataset, grid, make_plan

NINE_POINTS = {"subspace.r1": [0, 0.5, 1], "subspace.r2": [0, 0.5, 1]}
UNLABELLED = ("utkinect", "msr-action3d", "utd-mhad", "florence3d")
APPROXIMATE = "These coordinates only approximate the authors' TST, so this is no reproduction."


class Example(NamedTuple):
    dataset: Dataset
    preset: str
    note: str | None = None


def examples() -> Iterator[Example]:
    for name, authors in AUTHORS.items():
        reading = {"format": authors.format}
        yield Example(Dataset(authors.format, authors.coordinates, authors.labels, reading), name)
    tst = AUTHORS["tst"]
    source = data_folder() / "tst-approx" / tst.coordinates.name
    approximate = Dataset("tst-approx", source, tst.labels, {"format": tst.format})
    yield Example(approximate, "tst", APPROXIMATE)
    for name in UNLABELLED:
        yield Example(Dataset(name, data_folder() / name, reading={"format": name}), "default")


def draw(example: Example, folder: Path, jobs: int) -> str:
    dataset, preset, note = example
    for path in filter(None, (dataset.source, dataset.pose_labels)):
        if not path.exists():
            return f"absent: there is no {path}"
    sweep(make_plan([dataset], Choice(preset), grid(NINE_POINTS)), folder, Options(jobs=jobs))
    return f"{write_report(folder, note)}{' (approximate)' if note else ''}"


@click.command(help=__doc__)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--jobs", type=click.IntRange(1), default=usable_cpus, help="Cells at a time.")
def main(out: Path, jobs: int) -> None:
    matplotlib.rcParams["pdf.fonttype"] = 42  # TrueType: slower to write, but publishers want it
    for example in examples():
        name = example.dataset.name
        try:
            click.echo(f"{name:<18} {draw(example, out / name, jobs)}")
        except UserError as error:
            raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
