"""The papers' experiments, run again, with our figures beside the published ones."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from roweisposes_cli.config import Choice, load_config, read_toml
from roweisposes_cli.config.settings import CORNERS
from roweisposes_cli.core.errors import UserError, counted
from roweisposes_cli.core.outputs import Outputs
from roweisposes_cli.data.downloads import AUTHORS, Authors, blob_id, data_folder
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.sweeps import Options, sweep
from roweisposes_cli.sweeps.dispatch import compute_missing
from roweisposes_cli.sweeps.plan import Cell, Dataset, Plan, Settings, grid, make_plan
from roweisposes_cli.sweeps.results import results_in
from roweisposes_cli.sweeps.store import Store
from roweisposes_cli.workflows.reproduction import Columns, Reproduction, Row, Table, percentages

_PUBLISHED = read_toml(Path(__file__).with_name("published.toml"))
_OTHERS, _ROWEISPOSES = _PUBLISHED["table1"]["others"], _PUBLISHED["table1"]["roweisposes"]
_POINTS = list(zip(_ROWEISPOSES["r1"], _ROWEISPOSES["r2"], strict=True))

# The columns of the body-states tables: a preset, and what differs from it.
_VARIANTS: dict[str, tuple[str, Settings]] = {
    "Mahalanobis": ("body-states", {}),
    "Euclidean": ("body-states", {"subspace.distance": "euclidean"}),
    **{f"{count} states": ("body-states", {"sequence.states": count}) for count in (2, 3, 4)},
    "HOJ3D": ("hoj3d", {"sequence.step": 20, "sequence.pad": True}),
}


def outputs(table: str, folder: Path) -> Outputs:
    """The files that `table1` or `body-states` leaves in `folder`. Claim them before it starts."""
    files = {folder / f"{table}.{ending}": "table" for ending in ("csv", "md", "tex")}
    if table == "table1":
        for preset in (name + variant for name in AUTHORS for variant in ("", "-replica")):
            for place in (folder / preset, *(folder / preset).glob("sweeps/*/")):
                files |= results_in(place)
    return files


def table1(folder: Path, seeds: int, jobs: int) -> Reproduction:
    """Table I of Roweisposes. Each preset leaves a sweep in `folder`, under its own name."""
    corners = "; ".join(f"({r1:g}, {r2:g}) {name}" for (r1, r2), name in CORNERS.items())
    notes = [
        f"Percent, as the mean of the actions' rates; {_protocol(seeds)}.",
        f"Roweisposes rows give r1, r2. The corners: {corners}.",
        "Ours is the method as the paper describes it; replica adds the departures of the "
        "authors' code.",
    ]
    warnings, rows, groups = [], [], {}
    for authors in AUTHORS.values():
        own = _published_rows(authors.name)
        if dataset := _find(authors, authors.coordinates):
            doubts = _doubts(authors, dataset)
            measured = _measured_rows(dataset, folder, seeds, jobs)
            own = [
                row | ours | {"authors_data": not doubts}
                for row, ours in zip(own, measured, strict=True)
            ]
            guesses = ", ".join(f"{row['replica_guesses']:g}" for row in own)
            notes.append(
                f"{authors.title} replica, guessed predictions of {len(dataset.clips)}, "
                f"by row: {guesses}."
            )
            warnings += doubts
        else:
            notes.append(_not_run(authors))
        rows += own
        groups[authors.title] = _table1_columns(authors.name, own)
    labels = [*_OTHERS, *(f"Roweisposes {r1:g}, {r2:g}" for r1, r2 in _POINTS)]
    others = [
        {"dataset": name, "method": method, "published": _fraction(score)}
        for method, scores in _OTHERS.items()
        for name, score in scores.items()
    ]
    table = Table("Roweisposes, Table I", labels, groups)
    return Reproduction(warnings, [table], notes, rows, others)


def body_states(folder: Path, seeds: int, jobs: int) -> Reproduction:
    """Tables I to IV of the body-states paper, on TST or, failing that, an approximation of it."""
    authors = AUTHORS["tst"]
    approximation = data_folder() / "tst-approx" / authors.coordinates.name
    notes = [f"Percent; {_protocol(seeds)}. Totals are unweighted means."]
    if dataset := _find(authors, authors.coordinates) or _find(authors, approximation):
        warnings, runs = _doubts(authors, dataset), _run_variants(dataset, folder, seeds, jobs)
    else:
        warnings, runs = [], {}
        notes.append(_not_run(authors))
    tables, rows = [], []
    for number, table in _PUBLISHED["body-states"].items():
        groups = {}
        for variant, scores in table["columns"].items():
            own = [
                {"dataset": authors.name, "table": number, "row": name, "column": variant}
                | {"published": _fraction(score), "ours": _rate(runs.get(variant), number, name)}
                | {"authors_data": not warnings if runs else None}
                for name, score in zip(table["rows"], scores, strict=True)
            ]
            groups[variant] = {side: percentages(own, side) for side in ("published", "ours")}
            rows += own
        labels = [name.replace("_", " ") for name in table["rows"]]
        tables.append(Table(f"Body states, Table {number}: {table['title']}", labels, groups))
    return Reproduction(warnings, tables, notes, rows)


def _published_rows(name: str) -> list[Row]:
    return [
        {"dataset": name, "method": "Roweisposes", "r1": r1, "r2": r2}
        | {"published": _fraction(score)}
        | dict.fromkeys(("replica", "ours", "replica_guesses", "authors_data"))
        for (r1, r2), score in zip(_POINTS, _ROWEISPOSES[name], strict=True)
    ]


def _measured_rows(dataset: Dataset, folder: Path, seeds: int, jobs: int) -> list[Row]:
    points = [
        {"subspace.r1": r1, "subspace.r2": r2, "seed": seed}
        for r1, r2 in _POINTS
        for seed in range(seeds)
    ]

    def by_point(preset: str) -> list[list[Metrics]]:
        plan = make_plan([dataset], Choice(preset), points)
        sweep(plan, folder / preset, Options(jobs=jobs, metric="balanced_accuracy", force=True))
        runs = _metrics(dataset, plan.cells, Store(folder / preset))
        return [runs[start : start + seeds] for start in range(0, len(runs), seeds)]

    return [
        {
            "replica": _mean(run["balanced_accuracy"] for run in replica),
            "ours": _mean(run["balanced_accuracy"] for run in ours),
            "replica_guesses": round(fmean(run["guesses"] for run in replica), 1),
        }
        for replica, ours in zip(
            by_point(f"{dataset.name}-replica"), by_point(dataset.name), strict=True
        )
    ]


def _table1_columns(name: str, rows: list[Row]) -> Columns:
    # One column says "not run" as well as two, and the table fits a terminal better.
    sides = ("ours",) if rows[0]["ours"] is None else ("replica", "ours")
    others = [f"{scores[name]:.2f}" if name in scores else "" for scores in _OTHERS.values()]
    return {"published": others + percentages(rows, "published")} | {
        side: [""] * len(others) + percentages(rows, side) for side in sides
    }


def _run_variants(
    dataset: Dataset, folder: Path, seeds: int, jobs: int
) -> dict[str, list[Metrics]]:
    """Each variant's metrics under each seed."""
    falls, points = {"groups": load_config("body-states").groups}, grid({"seed": range(seeds)})
    cells = {
        variant: make_plan([dataset], Choice(preset, settings | falls), points).cells
        for variant, (preset, settings) in _VARIANTS.items()
    }
    store = Store(folder / "body-states")
    compute_missing(Plan([dataset], [cell for own in cells.values() for cell in own]), store, jobs)
    return {variant: _metrics(dataset, own, store) for variant, own in cells.items()}


def _rate(runs: list[Metrics] | None, table: str, row: str) -> float | None:
    if not runs:
        return None
    if table == "IV":
        return _mean(run["groups"]["fall"][row] for run in runs)
    scores = (run["poses"] if table == "I" else run for run in runs)
    return _mean(of["balanced_accuracy"] if row == "total" else of["rates"][row] for of in scores)


def _metrics(dataset: Dataset, cells: list[Cell], store: Store) -> list[Metrics]:
    outcomes = store.outcomes(cells)
    for outcome in outcomes:
        if outcome.error:
            preset = outcome.cell.config.name
            raise UserError(f"{preset} failed on {dataset.source}: {outcome.error}")
    return [outcome.metrics for outcome in outcomes]


def _find(authors: Authors, coordinates: Path) -> Dataset | None:
    if not (coordinates.is_file() and authors.labels.is_file()):
        return None
    return Dataset(authors.name, coordinates, authors.labels, {"format": authors.format})


def _doubts(authors: Authors, dataset: Dataset) -> list[str]:
    """A warning for each file that is not the authors' own."""
    ids = {dataset.source: authors.coordinates_id, authors.labels: authors.labels_id}
    return [
        f"This data is not the authors': {path.parent.name}/{path.name} differs from their file, "
        f"so our {authors.title} figures are no reproduction of the paper's."
        for path, expected in ids.items()
        if blob_id(path) != expected
    ]


def _not_run(authors: Authors) -> str:
    return f"{authors.title} was not run. Get it with: roweisposes fetch {authors.name}"


def _protocol(seeds: int) -> str:
    return f"leave one subject out; mean of {counted(seeds, 'seed')}"


def _mean(figures: Iterable[float]) -> float:
    return round(fmean(figures), 6)


def _fraction(percentage: float) -> float:
    return round(percentage / 100, 6)
