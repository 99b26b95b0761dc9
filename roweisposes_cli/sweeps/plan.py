"""What a sweep is to compute: its data sets, and one cell for each setting of each."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli import poses, training
from roweisposes_cli.artifacts import fingerprint
from roweisposes_cli.clips import Clips
from roweisposes_cli.config import with_settings
from roweisposes_cli.errors import UserError
from roweisposes_cli.provenance import code_fingerprint
from roweisposes_cli.readers import load_clips
from roweisposes_cli.settings import Config
from roweisposes_cli.splits import make_split

MOST_CELLS = 100_000

Settings = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    name: str
    source: Path
    pose_labels: Path | None
    reading: Mapping[str, Any]

    @cached_property
    def clips(self) -> Clips:
        return load_clips(self.source, pose_labels=self.pose_labels, **self.reading)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.clips.fingerprint, *(self.clips.pose_labels or ()))


class Cell(NamedTuple):
    dataset: str
    data: str  # the data set's fingerprint
    settings: Settings
    config: Config
    code: str
    # Whether this scores the config inside each training fold, which `--nested` chooses by.
    inner: bool = False

    @property
    def id(self) -> str:
        """Names the result, so that none is reused once its data, config or code has changed."""
        config = self.config.model_dump(mode="json", exclude={"name"})
        return fingerprint(self.data, config, self.code, self.inner)

    @property
    def candidate(self) -> str:
        """Equal for cells that differ only in seed or data set."""
        return json.dumps({key: value for key, value in self.settings.items() if key != "seed"})


class Plan(NamedTuple):
    datasets: Sequence[Dataset]
    cells: list[Cell]


def grid(values: Mapping[str, Sequence[Any]]) -> list[Settings]:
    refuse_if_too_many(math.prod(map(len, values.values())))
    if empty := [key for key, listed in values.items() if not listed]:
        raise UserError(f"There is no value to try for {empty[0]}.")
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def refuse_if_too_many(count: int) -> None:
    if count > MOST_CELLS:
        raise UserError(f"That makes {count:,} cells. The limit is {MOST_CELLS:,}.")


def make_plan(datasets: Sequence[Dataset], base: Config, points: Sequence[Settings]) -> Plan:
    """Check everything that can be checked before any cell runs."""
    refuse_if_too_many(len(datasets) * len(points))
    # Equal configs are one cell, however their values were typed.
    tried = {
        config.model_dump_json(): (point, config)
        for point in points
        for config in [with_settings(base, point)]
    }
    configs = [config for _, config in tried.values()]
    for key in points[0]:
        if all(reasons := [config.why_ignored(key) for config in configs]):
            raise UserError(f"Sweeping {key} would change nothing, because {reasons[0]}.")
    labelled = next((config for config in configs if config.poses.method == "file"), configs[0])
    for dataset in datasets:
        poses.check_label_use(labelled, given=dataset.pose_labels is not None)
        training.check_trainable(dataset.clips, configs[0])
        make_split(dataset.clips, configs[0].evaluate.split, configs[0].seed)
    cells = [
        Cell(dataset.name, dataset.fingerprint, point, config, code_fingerprint())
        for dataset in datasets
        for point, config in tried.values()
    ]
    return Plan(datasets, cells)


def in_sharing_order(cells: Sequence[Cell]) -> list[Cell]:
    """Cells that share early stages side by side, so that a worker does those stages once."""

    def stages(cell: Cell) -> str:
        config = cell.config
        early = (config.preprocess, config.features, config.seed, config.poses)
        return repr((cell.dataset, early, config.sequence.realign, cell.inner))

    return sorted(cells, key=stages)
