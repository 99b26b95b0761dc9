"""The page of a sweep."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from roweisposes_cli.config import stored_config, with_settings
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.report import embedding, panels
from roweisposes_cli.report.effects import effects_chart
from roweisposes_cli.report.inputs import check_unchanged, without_folder
from roweisposes_cli.report.origin import origin_section
from roweisposes_cli.report.page import Block, Figure, Page, Section, Table, Tile
from roweisposes_cli.report.roweis_map import Point, name_of, nine_of, roweis_map
from roweisposes_cli.report.sampling import sample_of
from roweisposes_cli.report.study import Study
from roweisposes_cli.report.wording import score_text, setting_text, title_of
from roweisposes_cli.sweeps.plan import Dataset
from roweisposes_cli.sweeps.ranking import CLIP_METRICS, EVENT_METRICS

_MOST_LISTED = 200
_CLIPS_EMBEDDED = 300
_FACTORS = ("subspace.r1", "subspace.r2")

Value = Mapping[str, Any]
Seeds = list[Value]  # cells that differ only in their seed


def sweep_page(folder: Path, sweep: Value) -> Page:
    failed = [cell for cell in sweep["cells"] if cell["status"] == "failed"]
    sections = [_ranking_section(sweep, failed)]
    for number, source in enumerate(sweep["datasets"], 1):
        several = len(sweep["datasets"]) > 1
        blocks = [
            block._replace(suffix=f"-data{number}")
            if several and isinstance(block, Figure)
            else block
            for block in _dataset_blocks(folder, sweep, source)
        ]
        sections += [Section(f"Data set: {source['name']}", blocks)] if blocks else []
    sections.append(origin_section(sweep, "The best config"))
    protocols = {cell["metrics"]["protocol"]: 0 for cell in sweep["cells"] if cell["metrics"]}
    lead = [f"The best is {sweep['method']}", f"Protocol: {'; '.join(protocols)}"]
    warnings = [f"{counted(len(failed), 'cell')} failed; see the causes below."] if failed else []
    if any(cell.get("guesses") for cell in sweep["cells"]):
        warnings.append("Some predictions are guesses, as they are in the authors' code.")
    return Page("Sweeping settings", lead, warnings, _tiles(sweep), sections)


def _tiles(sweep: Value) -> list[Tile]:
    metric, best = sweep["metric"], sweep["best"]
    seeds = {cell["settings"].get("seed") for cell in sweep["cells"]}
    extent = f"{counted(len(sweep['datasets']), 'data set')}, {counted(len(seeds), 'seed')}"
    nested = Tile("Nested score", "not run", "the best is optimistic; --nested says by how much")
    if "nested" in sweep:
        score = score_text(metric, sweep["nested"][metric])
        nested = Tile("Nested score", score, "settings chosen inside each training fold")
    return [
        Tile(f"{title_of(metric)} of the best", score_text(metric, best[metric]), _settings(best)),
        nested,
        Tile("Cells", f"{len(sweep['cells']):,}", extent),
    ]


def _settings(cell: Value) -> str:
    return ", ".join(f"{key} = {setting_text(value)}" for key, value in cell["settings"].items())


def _ranking_section(sweep: Value, failed: list[Value]) -> Section:
    metric, ranking, keys = sweep["metric"], sweep["ranking"], list(sweep["best"]["settings"])
    rows = [
        [*(setting_text(each["settings"][key]) for key in keys), score_text(metric, each[metric])]
        for each in ranking[:_MOST_LISTED]
    ]
    caption = "Best first, as the mean over seeds and data sets."
    if len(rows) < len(ranking):
        caption += f" These are {len(rows)} of {len(ranking):,}; results.parquet has all."
    blocks: list[Block] = [Table("Ranking", caption, [[*keys, title_of(metric)], *rows], len(keys))]
    if len(ranking) > 1:
        caption = "Each dot is one combination of settings, and the best with that value is blue."
        chart = effects_chart(ranking, keys, metric)
        blocks.append(Figure("settings", f"{title_of(metric)} by setting", caption, chart))
    if failed:
        rows = [[cell["dataset"], _settings(cell), cell["error"]] for cell in failed[:_MOST_LISTED]]
        blocks.append(Table("Failed cells", "", [["Data set", "Settings", "Cause"], *rows], left=3))
    return Section("Settings", blocks)


def _dataset_blocks(folder: Path, sweep: Value, source: Value) -> list[Block]:
    metric, base, at = (
        sweep["metric"],
        stored_config(sweep),
        best_at_each_point(sweep, source["name"]),
    )
    scores = {point: _score(cells, metric) for point, cells in at.items()}
    blocks: list[Block] = []
    if len(at) > 1:
        caption = "Supervision grows towards the top right. The best point has an orange edge."
        if set(sweep["best"]["settings"]) - set(_FACTORS):
            caption += " Each point has its best other settings, here and below."
        chart = roweis_map(scores, metric, best=next(iter(at)))
        blocks.append(Figure("roweis-map", "The Roweis map", caption, chart))
    if metric not in CLIP_METRICS:
        return blocks
    nine = nine_of(at)
    titles = {point: name_of(point) if len(at) > 1 else "The best settings" for point in at}
    matrices = {
        place: (
            f"{titles[point]}:  {score_text(metric, scores[point])}",
            [cell["metrics"]["confusion"] for cell in at[point]],
        )
        for place, point in nine.items()
    }
    caption = "Rows are true actions and columns predicted ones, in percent; mistakes are orange."
    blocks.append(Figure("confusions", "Confusion", caption, panels.confusion_panels(matrices)))
    configs = {point: with_settings(base, at[point][0]["settings"]) for point in nine.values()}
    if any(config.live for config in configs.values()):
        return blocks
    try:
        studies = _studies(folder, source, configs)
    except UserError as error:
        reason = f"The embeddings are left out: {without_folder(error, folder)}"
        log.warning(reason)
        return [*blocks, reason]
    chart = panels.embedding_panels({place: (titles[p], studies[p]) for place, p in nine.items()})
    study = next(iter(studies.values()))
    caption = (
        f"The two leading directions, learned from {counted(len(study.features), 'clip')}. "
        f"{embedding.how_to_read(study)}"
    )
    return [*blocks, Figure("embeddings", "Pose embeddings", caption, chart)]


def best_at_each_point(sweep: Value, dataset: str) -> dict[Point, Seeds]:
    """A data set's cells of the best settings at each (r1, r2), from the best point down."""
    metric, subspace = sweep["metric"], sweep["config"]["subspace"]
    candidates: dict[str, Seeds] = defaultdict(list)
    for cell in sweep["cells"]:
        if cell["dataset"] == dataset:
            candidates[repr(cell["settings"] | {"seed": None})].append(cell)
    whole = [cells for cells in candidates.values() if all(cell["metrics"] for cell in cells)]
    descending = (CLIP_METRICS | EVENT_METRICS)[metric]
    best: dict[Point, Seeds] = {}
    for cells in sorted(whole, key=lambda cells: _score(cells, metric), reverse=descending):
        r1, r2 = (cells[0]["settings"].get(key, subspace[key[-2:]]) for key in _FACTORS)
        best.setdefault((float(r1), float(r2)), cells)
    return best


def _score(cells: Seeds, metric: str) -> float:
    return fmean(cell["metrics"][metric] for cell in cells)


def _studies(folder: Path, source: Value, configs: Mapping[Point, Config]) -> dict[Point, Study]:
    labels = source["pose_labels"] and folder / source["pose_labels"]
    more = tuple(folder / name for name in source.get("more_sources", ()))
    dataset = Dataset(source["name"], folder / source["source"], labels, source["reading"], more)
    check_unchanged(dataset.source, same=dataset.fingerprint == source["fingerprint"])
    clips, corpora, studies = sample_of(dataset.clips, _CLIPS_EMBEDDED), {}, {}
    for point, config in configs.items():
        if config.preprocess not in corpora:
            corpora[config.preprocess] = Corpus.of(clips, config, keeps_folds=True)
        corpus = corpora[config.preprocess]
        # The HMMs are not drawn, so they need no training to speak of.
        brief = with_settings(config, {"sequence.rounds": 1})
        studies[point] = Study(
            training.fit_uncalibrated(corpus, np.arange(len(clips)), brief), corpus.features
        )
    return studies
