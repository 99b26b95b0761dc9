"""The papers' tables, with our figures beside the published ones."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from roweisposes_cli import artifacts, tables
from roweisposes_cli.config import load_config, read_toml, with_settings
from roweisposes_cli.datasets import AUTHORS, Authors, blob_id, data_folder
from roweisposes_cli.errors import UserError, counted
from roweisposes_cli.experiments.metrics import Metrics
from roweisposes_cli.settings import CORNERS, Config
from roweisposes_cli.sweeps import Options, sweep
from roweisposes_cli.sweeps.plan import Dataset, Settings, make_plan
from roweisposes_cli.sweeps.store import Store

_PUBLISHED = Path(__file__).with_name("published.toml")
_SIDES = ("published", "replica", "ours")

# The columns of the body-states tables: a preset, and what differs from it.
_BODY_STATES: dict[str, tuple[str, Settings]] = {
    "Mahalanobis": ("body-states", {}),
    "Euclidean": ("body-states", {"subspace.distance": "euclidean"}),
    **{f"{count} states": ("body-states", {"sequence.states": count}) for count in (2, 3, 4)},
    "HOJ3D": ("hoj3d", {"sequence.step": 20, "sequence.pad": True}),
}


class Reproduction(NamedTuple):
    warnings: list[str]  # shown before the tables
    tables: dict[str, list[list[str]]]  # by title
    notes: list[str]
    rows: list[dict[str, Any]]  # the same figures as fractions
    others: list[dict[str, Any]]  # those of methods that were only published

    def as_text(self) -> str:
        shown = (f"{title}\n\n{tables.as_text(cells)}" for title, cells in self.tables.items())
        return "\n\n".join([*self.warnings, *shown, "\n".join(self.notes)])

    def write(self, stem: Path) -> None:
        markdown = [
            f"## {title}\n\n{tables.as_markdown(cells)}" for title, cells in self.tables.items()
        ]
        latex = [
            f"{tables.latex_text(title)}\n\n{tables.as_latex(cells)}"
            for title, cells in self.tables.items()
        ]
        for suffix, body, text in ((".md", markdown, str), (".tex", latex, tables.latex_text)):
            parts = [*map(text, self.warnings), *body, *map(text, self.notes)]
            artifacts.write_text(stem.with_suffix(suffix), "\n\n".join(parts) + "\n")
        blank = dict.fromkeys(self.rows[0])
        rows = [blank | row for row in self.others + self.rows]
        tables.write_rows(stem.with_suffix(".csv"), "table", list(blank), rows)


def table1(folder: Path, seeds: int, jobs: int) -> Reproduction:
    published = read_toml(_PUBLISHED)["table1"]
    ours = published["roweisposes"]
    points = list(zip(ours["r1"], ours["r2"], strict=True))
    heading = (
        f"{each.title if side == 'published' else ''} {side}".strip()
        for each in AUTHORS.values()
        for side in _SIDES
    )
    cells = [["", *heading]]
    others = []
    for method, scores in published["others"].items():
        cells.append(
            [
                method,
                *(
                    _shown(scores.get(name) if side == "published" else None)
                    for name in AUTHORS
                    for side in _SIDES
                ),
            ]
        )
        others += [
            {"dataset": name, "method": method, "published": _fraction(score)}
            for name, score in scores.items()
        ]
    cells += [[f"({r1:g}, {r2:g}) {CORNERS.get((r1, r2), '')}".rstrip()] for r1, r2 in points]

    rows, warnings = [], []
    notes = [
        f"Percent, as the mean of the actions' rates; leave one subject out; mean of {counted(seeds, 'seed')}.",
        "(r1, r2) rows are Roweisposes. Ours is the method as the paper describes it; replica adds "
        "the departures of the authors' code.",
    ]
    for name, authors in AUTHORS.items():
        column = [
            {
                "dataset": name,
                "method": "Roweisposes",
                "r1": r1,
                "r2": r2,
                "published": _fraction(score),
            }
            | dict.fromkeys(("replica", "ours", "replica_guesses", "authors_data"))
            for (r1, r2), score in zip(points, ours[name], strict=True)
        ]
        if authors.coordinates.is_file() and authors.labels.is_file():
            dataset, warning = _dataset(authors, authors.coordinates)
            warnings += warning
            _fill(column, dataset, folder, seeds, jobs, genuine=not warning)
            guesses = ", ".join(f"{row['replica_guesses']:g}" for row in column)
            notes.append(
                f"{authors.title} replica, guessed predictions of {len(dataset.clips)}, by row: {guesses}."
            )
        else:
            notes.append(f"{authors.title} was not run. Get it with: roweisposes fetch {name}")
        for line, row in zip(cells[-len(points) :], column, strict=True):
            line += ["not run" if row[side] is None else _shown(100 * row[side]) for side in _SIDES]
        rows += column
    return Reproduction(warnings, {"Roweisposes, Table I": cells}, notes, rows, others)


def body_states(folder: Path, seeds: int, jobs: int) -> Reproduction:
    authors = AUTHORS["tst"]
    places = (authors.coordinates, data_folder() / "tst-approx" / authors.coordinates.name)
    coordinates = next((path for path in places if path.is_file()), None)
    warnings, results = [], {}
    notes = [
        f"Percent; leave one subject out; mean of {counted(seeds, 'seed')}. Totals are unweighted means."
    ]
    if coordinates and authors.labels.is_file():
        dataset, warnings = _dataset(authors, coordinates)
        falls = {"groups": load_config("body-states").groups}
        for column, (preset, settings) in _BODY_STATES.items():
            config = with_settings(load_config(preset), settings | falls)
            results[column] = _evaluate(dataset, config, [{}], folder / "body-states", seeds, jobs)[
                0
            ]
    else:
        notes.append("TST was not run. Get it with: roweisposes fetch tst")

    shown, rows = {}, []
    for number, table in read_toml(_PUBLISHED)["body-states"].items():
        cells = [
            [
                "",
                *(
                    f"{column} {side}"
                    for column in table["columns"]
                    for side in ("published", "ours")
                ),
            ]
        ]
        for place, name in enumerate(table["rows"]):
            cells.append([name.replace("_", " ")])
            for column, scores in table["columns"].items():
                runs = results.get(column)
                rate = runs and fmean(_body_states_rate(run, number, name) for run in runs)
                cells[-1] += [_shown(scores[place]), _shown(100 * rate) if runs else "not run"]
                rows.append(
                    {"dataset": "tst", "table": number, "row": name, "column": column}
                    | {
                        "published": _fraction(scores[place]),
                        "ours": rate,
                        "authors_data": runs and not warnings,
                    }
                )
        shown[f"Body states, Table {number}: {table['title']}"] = cells
    return Reproduction(warnings, shown, notes, rows, [])


def _fill(
    column: list[dict[str, Any]],
    dataset: Dataset,
    folder: Path,
    seeds: int,
    jobs: int,
    *,
    genuine: bool,
) -> None:
    points = [{"subspace.r1": row["r1"], "subspace.r2": row["r2"]} for row in column]
    for side, preset in (("replica", f"{dataset.name}-replica"), ("ours", dataset.name)):
        results = _evaluate(dataset, load_config(preset), points, folder / preset, seeds, jobs)
        for row, runs in zip(column, results, strict=True):
            row |= {side: fmean(run["balanced_accuracy"] for run in runs), "authors_data": genuine}
            if side == "replica":
                row["replica_guesses"] = round(fmean(run["guesses"] for run in runs), 1)


def _evaluate(
    dataset: Dataset, config: Config, points: list[Settings], folder: Path, seeds: int, jobs: int
) -> list[list[Metrics]]:
    """For each point, its metrics under each seed."""
    plan = make_plan(
        [dataset], config, [point | {"seed": seed} for point in points for seed in range(seeds)]
    )
    for cell in sweep(plan, folder, Options(jobs=jobs, metric="balanced_accuracy"))["cells"]:
        if "error" in cell:
            raise UserError(f"{config.name} failed on {dataset.source}: {cell['error']}")
    results = [Store(folder).read(cell)["metrics"] for cell in plan.cells]
    return [results[start : start + seeds] for start in range(0, len(results), seeds)]


def _dataset(authors: Authors, coordinates: Path) -> tuple[Dataset, list[str]]:
    """The data set, and a warning for each of its files that is not the authors' own."""
    ids = {coordinates: authors.coordinates_id, authors.labels: authors.labels_id}
    warnings = [
        f"This data is not the authors': {path.parent.name}/{path.name} differs from their file, "
        f"so our {authors.title} figures are no reproduction of the paper's."
        for path, expected in ids.items()
        if blob_id(path) != expected
    ]
    return Dataset(authors.name, coordinates, authors.labels, {"format": authors.format}), warnings


def _body_states_rate(metrics: Metrics, table: str, row: str) -> float:
    if table == "IV":
        return float(metrics["groups"]["fall"][row])
    scores = metrics["poses"] if table == "I" else metrics
    return float(scores["balanced_accuracy"] if row == "total" else scores["rates"][row])


def _fraction(percentage: float) -> float:
    return round(percentage / 100, 6)


def _shown(percentage: float | None) -> str:
    return "" if percentage is None else f"{percentage:.2f}"
