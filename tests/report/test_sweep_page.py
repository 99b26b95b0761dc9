import itertools
import json

import numpy as np
import pytest

from roweisposes_cli.config import Choice
from roweisposes_cli.report import write_report
from roweisposes_cli.report.roweis_map import nine_of
from roweisposes_cli.sweeps import Options, sweep
from roweisposes_cli.sweeps.plan import Dataset, grid, make_plan


@pytest.fixture
def swept(tmp_path, mislabelled):
    def make(axes, datasets=1, **options):
        sources = [tmp_path / f"set{number}.npz" for number in range(datasets)]
        for number, source in enumerate(sources):
            mislabelled[number:].save(source)
        base = Choice(None, {"features.lift": 0, "confidence.folds": 0, "evaluate.split": ["s3"]})
        plan = make_plan([Dataset(s.stem, s) for s in sources], base, grid(axes))
        sweep(plan, tmp_path / "sweep", Options(**options))
        return tmp_path / "sweep"

    return make


def test_a_map_has_r2_upwards_and_each_point_in_its_panel(swept, drawn):
    write_report(swept({"subspace.r1": [0, 1], "subspace.r2": [0, 0.9]}))
    titles = [text for text in drawn["embeddings"] if text.startswith("r1")]
    assert titles == ["r1 = 0, r2 = 0.9", "r1 = 1, r2 = 0.9", "r1 = 0, r2 = 0", "r1 = 1, r2 = 0"]
    assert "Fisherposes" in drawn["roweis-map"]
    assert sum(text.startswith("r1") for text in drawn["confusions"]) == 4


def test_other_keys_seeds_and_data_sets_get_no_map(swept, drawn, read):
    page = write_report(swept({"poses.phases": [2, 3], "seed": [0, 1]}, datasets=2, nested=True))
    panels = {f"{name}-data{n}" for name in ("confusions", "embeddings") for n in (1, 2)}
    assert set(drawn) == {"settings", *panels}
    assert "2 data sets, 2 seeds" in read(page)
    assert "chosen inside each training fold" in read(page)


def test_failed_cells_and_lost_clips_are_explained(swept, drawn, read, tmp_path):
    folder = swept({"subspace.r2": [0, 0.5, 0.9]})
    result = json.loads((folder / "sweep.json").read_text())
    result["cells"][0] |= {"status": "failed", "metrics": None, "error": "It <broke>."}
    (folder / "sweep.json").write_text(json.dumps(result))
    (tmp_path / "set0.npz").unlink()
    words = read(write_report(folder))
    assert "subspace.r2 = 0 It <broke>." in words
    assert "embeddings are left out" in words
    assert sum(text.startswith("r1") for text in drawn["confusions"]) == 2


def test_a_fine_grid_is_shown_at_the_papers_nine_points():
    nine = nine_of(list(itertools.product(np.arange(11) / 10, repeat=2)))
    assert nine == {(row, col): (col / 2, 1 - row / 2) for row, col in np.ndindex(3, 3)}


def test_no_point_drawn_at_random_is_shown_twice():
    nine = nine_of([tuple(point) for point in np.random.default_rng(0).random((6, 2))])
    assert len(set(nine.values())) == len(nine) > 2
