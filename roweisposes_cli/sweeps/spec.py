"""A sweep described in a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, ValidationError

from roweisposes_cli.config import Choice, flatten, preset_names, read_toml
from roweisposes_cli.errors import UserError
from roweisposes_cli.settings import Section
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


class _Spec(Section):
    data: Annotated[list[_Data], Field(min_length=1)]
    config: str | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    seeds: list[int] | None = None
    grid: dict[str, list[Any]] = Field(default_factory=dict)
    random: dict[str, list[Any] | _Range] = Field(default_factory=dict)
    draws: Annotated[int, Field(ge=0)] = 0


def plan_from_file(path: Path, choice: Choice, more: Mapping[str, list[Any]]) -> Plan:
    """`choice` and the grid in `more` come from the command line, and win over the file."""
    spec, folder = _read(path), path.parent
    if bool(spec.draws) != bool(spec.random):
        raise UserError(f"{path}: `draws = N` and a [random] table go together.")
    source = spec.config if spec.config in (None, *preset_names()) else f"{folder / spec.config}"
    base = Choice(choice.source or source, spec.set | dict(choice.settings)).resolve()
    axes = spec.grid | ({} if spec.seeds is None else {"seed": spec.seeds}) | dict(more)
    if twice := set(axes) & set(spec.random):
        raise UserError(f"{path}: {twice.pop()} is both on the grid and drawn at random.")
    points = grid(axes)
    refuse_if_too_many(len(points) * spec.draws)
    rng, current = np.random.default_rng(base.seed), flatten(base.as_dict())
    draws: list[Settings] = [
        {key: _draw(key, values, current.get(key), rng) for key, values in spec.random.items()}
        for _ in range(spec.draws or 1)
    ]
    datasets = [_dataset(data, folder) for data in spec.data]
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise UserError(f"{path}: two data sets have one name. Give each [[data]] its own `name`.")
    return make_plan(datasets, base, [drawn | point for drawn in draws for point in points])


def _read(path: Path) -> _Spec:
    raw = read_toml(path)
    for table in ("set", "grid", "random"):
        if isinstance(raw.get(table), dict):
            raw[table] = flatten(raw[table])
    try:
        return _Spec.model_validate(raw)
    except ValidationError as error:
        problem = error.errors()[-1]
        place = ".".join(map(str, problem["loc"]))
        raise UserError(f"{path}: {place}: {problem['msg']}. See docs/sweeps.md.") from error


def _dataset(data: _Data, folder: Path) -> Dataset:
    reading = dict(data.model_extra or {})
    if "manifest" in reading:
        reading["manifest"] = str(folder / reading["manifest"])
    labels = folder / data.pose_labels if data.pose_labels else None
    return Dataset(data.name or data.source, folder / data.source, labels, reading)


def _draw(key: str, values: list[Any] | _Range, current: Any, rng: np.random.Generator) -> Any:
    if isinstance(values, list):
        choices = grid({key: values})
        return choices[rng.integers(len(choices))][key]
    low, high = values.low, values.high
    if low > high or (values.log and low <= 0):
        raise UserError(f"random.{key} needs low <= high and, with log, low > 0.")
    whole = not isinstance(current, float)
    ends = np.array([low, high + whole], dtype=float)
    drawn = np.exp(rng.uniform(*np.log(ends))) if values.log else rng.uniform(*ends)
    return int(drawn) if whole else float(f"{drawn:.4g}")
