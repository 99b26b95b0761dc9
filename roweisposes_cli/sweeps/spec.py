"""A sweep described in a TOML file."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, ValidationError

from roweisposes_cli.config import Choice, flatten, preset_names, read_toml
from roweisposes_cli.config.settings import Section
from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.readers.options import checked
from roweisposes_cli.sweeps.plan import Dataset, Plan, Settings, grid, make_plan, refuse_if_too_many


class _Data(Section):
    model_config = ConfigDict(extra="allow")  # the reading options

    source: str
    name: str | None = None
    pose_labels: str | None = None


class _Range(Section):
    low: float
    high: float
    log: bool = False

    def draw(self, rng: np.random.Generator, *, whole: bool) -> float:
        ends = (self.low, self.high + whole)
        drawn = np.exp(rng.uniform(*np.log(ends))) if self.log else rng.uniform(*ends)
        if whole:
            return math.floor(drawn)
        # Four digits can be read and typed again.
        return min(max(float(f"{drawn:.4g}"), self.low), self.high)


class _Spec(Section):
    data: Annotated[list[_Data], Field(min_length=1)]
    config: str | None = None
    set: Settings = Field(default_factory=dict)
    seeds: list[int] | None = None
    grid: dict[str, list[Any]] = Field(default_factory=dict)
    random: dict[str, Annotated[list[Any], Field(min_length=1)] | _Range] = Field(
        default_factory=dict
    )
    draws: Annotated[int, Field(ge=0)] = 0


def plan_from_file(path: Path, choice: Choice, more: Mapping[str, list[Any]]) -> Plan:
    """`choice` and the grid in `more` come from the command line, and win over the file."""
    raw = read_toml(path)
    try:
        return _plan(_validated(raw), path.parent, choice, more)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _plan(spec: _Spec, folder: Path, choice: Choice, more: Mapping[str, list[Any]]) -> Plan:
    source = spec.config
    if source and source not in preset_names():
        source = str(_located(source, folder))
    choice = Choice(choice.source or source, spec.set | dict(choice.settings))
    axes = spec.grid | ({} if spec.seeds is None else {"seed": spec.seeds}) | dict(more)
    if twice := set(axes) & set(spec.random):
        raise UserError(f"{twice.pop()} is both on the grid and drawn at random. Choose one.")
    datasets = [_dataset(data, folder) for data in spec.data]
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise UserError("two data sets have one name. Give each [[data]] its own `name`.")
    points = grid(axes)
    refuse_if_too_many(len(points) * spec.draws)
    return make_plan(
        datasets, choice, [drawn | point for drawn in _draws(spec, choice) for point in points]
    )


def _validated(raw: dict[str, Any]) -> _Spec:
    known = list(_Spec.model_fields)
    if unknown := [key for key in raw if key not in known]:
        raise UserError(f"{unknown[0]} is not a key of a sweep. {suggestion(unknown[0], known)}")
    for table in ("set", "grid", "random"):
        if isinstance(raw.get(table), dict):
            raw[table] = flatten(raw[table])
            if misplaced := [key for key in raw[table] if key in known]:
                raise UserError(f"{misplaced[0]} is inside [{table}]. Move it above every table.")
    try:
        spec = _Spec.model_validate(raw)
    except ValidationError as error:
        raise UserError(_explained(error.errors()[0]["loc"])) from error
    if bool(spec.draws) != bool(spec.random):
        raise UserError("`draws = N` and a [random] table go together. Give both or neither.")
    for key, values in spec.random.items():
        if isinstance(values, _Range) and (
            values.low > values.high or (values.log and values.low <= 0)
        ):
            raise UserError(f"[random] {key} needs low <= high and, with log, low > 0.")
    return spec


def _explained(place: tuple[int | str, ...]) -> str:
    wishes = {
        "data": 'one [[data]] table or more, each with source = "PATH"',
        "config": "a preset's name or a file's, in quotes",
        "set": "a table of settings",
        "seeds": "a list of whole numbers, as in [0, 1, 2]",
        "grid": "a list of values for each key, as in subspace.r1 = [0, 0.5, 1]",
        "random": "a list for each key, or a range, as in subspace.r1 = { low = 0, high = 1 }",
        "draws": "a whole number",
    }
    name, *inner = map(str, place)
    culprit = f" Look at {inner[0]}." if inner and name in ("grid", "random") else ""
    return f"{name} should be {wishes[name]}.{culprit}"


def _dataset(data: _Data, folder: Path) -> Dataset:
    extra = data.model_extra or {}
    if misspelt := [key for key in extra if key.startswith("pose")]:
        raise UserError(f"{misspelt[0]} is not a key of [[data]]. Did you mean pose_labels?")
    reading = checked(extra)
    if "manifest" in reading:
        reading["manifest"] = str(_located(reading["manifest"], folder))
    labels = _located(data.pose_labels, folder) if data.pose_labels else None
    return Dataset(data.name or data.source, _located(data.source, folder), labels, reading)


def _located(path: str, folder: Path) -> Path:
    expanded = os.path.expandvars(path)
    if expanded.startswith("$"):
        raise UserError(f"{path} starts with a variable that is not set. Export it.")
    return folder / Path(expanded).expanduser()


def _draws(spec: _Spec, choice: Choice) -> list[Settings]:
    """Drawn one after another from the config's seed, so that more draws keep the earlier ones."""
    seed = {key: value for key, value in choice.settings.items() if key == "seed"}
    base = Choice(choice.source, seed).resolve()
    rng, current = np.random.default_rng(base.seed), flatten(base.as_dict())

    def draw(key: str, values: list[Any] | _Range) -> Any:
        if isinstance(values, list):
            return values[rng.integers(len(values))]
        return values.draw(rng, whole=not isinstance(current.get(key), float))

    return [
        {key: draw(key, values) for key, values in spec.random.items()}
        for _ in range(spec.draws or 1)
    ]
