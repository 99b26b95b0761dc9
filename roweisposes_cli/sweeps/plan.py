"""What a sweep is to compute: its data sets, and one cell for each setting of each."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from roweisposes_cli import poses
from roweisposes_cli.config import Choice, flatten, load_config, with_settings
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.artifacts import fingerprint
from roweisposes_cli.core.errors import UserError, listing, log
from roweisposes_cli.core.outputs import Input
from roweisposes_cli.core.provenance import code_fingerprint
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers import load_clips
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.splits import make_split

MOST_CELLS = 100_000

Settings = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    name: str
    source: Path
    pose_labels: Path | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    more_sources: tuple[Path, ...] = ()

    @property
    def files(self) -> list[Input]:
        return [self.source, *self.more_sources, self.pose_labels, self.reading.get("manifest")]

    @cached_property
    def clips(self) -> Clips:
        sources = [self.source, *self.more_sources]
        return load_clips(sources, pose_labels=self.pose_labels, **self.reading)

    @cached_property
    def fingerprint(self) -> str:
        # The frames too, since the digests in a clips.npz do not notice an edit of its arrays.
        clips = self.clips
        return fingerprint(clips.fingerprint, clips.frames, *(clips.pose_labels or ()))


@dataclass(frozen=True)
class Cell:
    dataset: str
    data: str  # the data set's fingerprint
    settings: Settings
    config: Config
    code: str
    # Whether this scores the config inside each training fold, which `--nested` chooses by.
    inner: bool = False

    @cached_property
    def id(self) -> str:
        """Names the result, so that none is reused once its data, config or code has changed."""
        config = self.config.model_dump(mode="json", exclude={"name"})
        return fingerprint(self.data, config, self.code, self.inner)


class Plan(NamedTuple):
    datasets: Sequence[Dataset]
    cells: list[Cell]

    def shard(self, number: int, count: int) -> Self:
        """It never depends on what is done, so shards that start at any time cover the plan."""
        return self._replace(cells=stretch(in_sharing_order(self.cells), number, count))


def grid(values: Mapping[str, Sequence[Any]]) -> list[Settings]:
    refuse_if_too_many(math.prod(map(len, values.values())))
    if empty := [key for key, listed in values.items() if not listed]:
        raise UserError(f"There is no value to try for {empty[0]}. Give one or more.")
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def make_plan(datasets: Sequence[Dataset], choice: Choice, points: Sequence[Settings]) -> Plan:
    """A cell for each point on each data set. What would fail every cell is refused here."""
    refuse_if_too_many(len(datasets) * len(points))
    base = load_config(choice.source or "default")
    # Equal configs are one cell, however their values were typed.
    tried: dict[str, tuple[Settings, Config]] = {}
    for point in points:
        config = _config_at(point, base, choice.settings)
        tried.setdefault(config.model_dump_json(), (point, config))
    configs = [config for _, config in tried.values()]
    _check_keys(flatten(points[0]), flatten(choice.settings), configs)
    for dataset in datasets:
        _check_data(dataset, configs)
    cells = [
        Cell(dataset.name, dataset.fingerprint, point, config, code_fingerprint())
        for dataset in datasets
        for point, config in tried.values()
    ]
    return Plan(datasets, cells)


def in_sharing_order(cells: Sequence[Cell]) -> list[Cell]:
    """Cells that share early stages side by side, so that a worker does those stages once."""

    def early_stages(cell: Cell) -> str:
        config = cell.config
        stages = (config.preprocess, config.features, config.seed, config.poses)
        return repr((cell.data, stages, config.sequence.realign))

    return sorted(cells, key=early_stages)


def stretch(cells: Sequence[Cell], number: int, count: int) -> list[Cell]:
    """One of `count` nearly equal runs of neighbouring cells."""
    return list(cells[len(cells) * number // count : len(cells) * (number + 1) // count])


def refuse_if_too_many(count: int) -> None:
    if count > MOST_CELLS:
        raise UserError(f"That makes {count:,} cells, and the limit is {MOST_CELLS:,}. Try fewer.")


def _config_at(point: Settings, base: Config, fixed: Mapping[str, Any]) -> Config:
    try:
        return with_settings(base, flatten(fixed) | flatten(point))
    except UserError as error:
        where = listing(f"{key}={value}" for key, value in point.items())
        raise UserError(f"In the cell {where}: {error}" if where else str(error)) from error


def _check_keys(swept: Settings, fixed: Settings, configs: Sequence[Config]) -> None:
    for key in swept | fixed:
        # A fixed seed still decides a spec's random draws.
        if key in swept and key in fixed and key != "seed":
            raise UserError(f"{key} is both set and swept. Leave out one of the two.")
        if all(config.why_ignored(key) for config in configs):
            reason = configs[0].why_ignored(key)
            if key in swept:
                raise UserError(f"Sweeping {key} would change nothing, because {reason}.")
            log.warning(f"{key} has no effect here, because {reason}.")


def _check_data(dataset: Dataset, configs: Sequence[Config]) -> None:
    first, clips = configs[0], dataset.clips
    labelled = next((config for config in configs if config.poses.method == "file"), first)
    try:
        poses.check_label_use(labelled, given=dataset.pose_labels is not None)
        training.check_trainable(clips, first)
        if all(config.evaluate == first.evaluate for config in configs):
            make_split(clips, first.evaluate.split, first.seed)
    except UserError as error:
        raise UserError(f"{dataset.source}: {error}") from error
