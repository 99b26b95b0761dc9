"""The papers' tables beside ours."""

import csv
import json
import re
import shutil
from statistics import fmean

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.io import savemat

from roweisposes_cli.cli import cli

UTKINECT = [0.385, 0.825, 0.705, 0.79, 0.835, 0.825, 0.41, 0.825, 0.805]


def invoke(*arguments, env=None):
    result = CliRunner().invoke(cli, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def reproduce(tmp_path, data):
    """Gives the text and the JSON rows. The second run only reuses the cells of the first."""

    def run(table, seeds=1):
        line = ("reproduce", table, "-o", tmp_path, "--seeds", seeds, "-j", 1)
        env = {"ROWEISPOSES_DATA": str(data)}
        return invoke(*line, env=env), json.loads(invoke(*line, "--json", env=env))["rows"]

    return run


def write_ucfkinect(folder, subjects=3, trials=2, hold=10):
    """Each action holds three of twelve poses in turn, and drifts in a direction of its own."""
    rng = np.random.default_rng(0)
    poses = rng.normal(0, 300, (15, 3)) + rng.normal(0, 60, (12, 15, 3))
    scripts = np.array([rng.permutation(12)[:3] for _ in range(16)])
    scripts[6], scripts[9:13] = scripts[2], scripts[4]  # the actions that share an HMM
    drift = rng.normal(0, 20, (16, 1, 1, 3)) * np.arange(3 * hold)[:, None, None]
    clips = poses[scripts.repeat(hold, axis=1)] + drift + (0, 0, 2500)
    clips = clips + rng.normal(0, 3, (subjects, trials, *clips.shape))
    state = [
        (*clip, part * hold, scripts[clip[2], part])
        for clip in np.ndindex(clips.shape[:3])
        for part in range(3)
    ]
    lengths = np.full(clips.shape[:3], 3 * hold, dtype=np.uint8)
    folder.mkdir(parents=True)
    savemat(folder / "UCFKinect.mat", {"complete_skeleton": clips, "action_length": lengths})
    savemat(folder / "state.mat", {"state": np.array(state) + 1})


def test_without_data_table1_is_whole_and_says_how_to_get_it(reproduce, data):
    text, rows = reproduce("table1")
    assert len(rows) == text.count(" not run") - 3 == 27
    assert all(row["replica"] is row["ours"] is None for row in rows)
    assert [row["published"] for row in rows if row["dataset"] == "utkinect"] == UTKINECT
    assert re.search(r"MDTW +92\.30 +96\.80 +97\.90\n", text)
    for name in ("tst", "utkinect", "ucfkinect"):
        assert f"roweisposes fetch {name}" in text
    assert not data.exists()


def test_without_data_body_states_shows_the_published_tables(reproduce):
    text, rows = reproduce("body-states")
    assert all(row["ours"] is None for row in rows)
    assert re.findall(r"Table (\w+):", text) == ["I", "II", "III", "IV"]
    assert "roweisposes fetch tst" in text
    # The paper's totals are means of their columns, so a mistyped figure shows here.
    for total in (row for row in rows if row["row"] == "total"):
        column = [r for r in rows if (r["table"], r["column"]) == (total["table"], total["column"])]
        mean = fmean(row["published"] for row in column[:-1])
        assert total["published"] == pytest.approx(mean, abs=2.5e-4)


def test_utkinect_replica_matches_the_paper_and_ours_beats_it(reproduce, real_data, data):
    shutil.copytree(real_data("authors/utkinect"), data / "authors" / "utkinect")
    text, rows = reproduce("table1", seeds=2)
    rows = [row for row in rows if row["dataset"] == "utkinect"]
    gaps = [abs(row["replica"] - score) for row, score in zip(rows, UTKINECT, strict=True)]
    assert fmean(gaps) <= 0.02
    assert max(gaps) <= 0.05
    assert min(row["ours"] for row in rows) >= 0.88
    assert all(row["authors_data"] for row in rows)
    assert text.startswith("Roweisposes, Table I")
    assert max(map(len, text.splitlines())) <= 100


def test_generated_ucfkinect_runs_and_reads_the_same_in_every_format(reproduce, data, tmp_path):
    write_ucfkinect(data / "authors" / "ucfkinect")
    text, rows = reproduce("table1")
    markdown, latex = ((tmp_path / f"table1.{kind}").read_text() for kind in ("md", "tex"))
    with (tmp_path / "table1.csv").open() as file:
        lines = list(csv.DictReader(file))
    for document in (text, markdown, latex):
        assert document.startswith("This data is not the authors'")
    for row, line in zip(rows[-9:], lines[-9:], strict=True):
        assert row["dataset"] == "ucfkinect"
        assert row["ours"] > 0.8
        assert line == {name: str(value) for name, value in row.items()}
        shown = [f"{100 * row[side]:.2f}" for side in ("published", "replica", "ours")]
        label = f"Roweisposes {row['r1']:g}, {row['r2']:g}"
        assert re.search(rf"{label}  .* {' +'.join(shown)}\n", text)
        assert re.search(rf"\| {label} \|.* {r' . '.join(shown)} \|\n", markdown)
        assert re.search(rf"{label} &.* {' & '.join(shown)} \\\\\n", latex)
    assert {line.count("|") for line in markdown.splitlines()} == {0, 9}
    assert {line.count("&") for line in latex.splitlines()} == {0, 3, 7}
    assert r"{lrrrrrrr}" in latex
    assert r"\multicolumn{2}{c}{UTKinect} & \multicolumn{3}{c}{UCFKinect}" in latex


def test_body_states_on_the_approximation_says_so_first(reproduce, real_data, data, tmp_path):
    for folder in ("tst-approx", "authors/tst"):
        shutil.copytree(real_data(folder), data / folder)
    (data / "authors/tst/TST.mat").unlink(missing_ok=True)
    text, rows = reproduce("body-states")
    assert text.startswith("This data is not the authors': tst-approx/TST.mat")
    assert not any(row["authors_data"] for row in rows)
    ours = {(row["table"], row["column"], row["row"]): row["ours"] for row in rows}
    reading = ("--format", "authors-tst", "--pose-labels", data / "authors/tst/state.mat")
    rest = ("-c", "body-states", "--no-report", "--json", "-o", tmp_path / "run")
    run = json.loads(invoke("run", data / "tst-approx", *reading, *rest))
    expected = {
        ("I", "Mahalanobis", "total"): run["poses"]["balanced_accuracy"],
        ("II", "3 states", "total"): run["balanced_accuracy"],
        ("III", "Mahalanobis", "walk"): run["rates"]["walk"],
        ("IV", "Mahalanobis", "false_alarm_rate"): run["groups"]["fall"]["false_alarm_rate"],
    }
    assert {place: ours[place] for place in expected} == pytest.approx(expected, abs=1e-6)
