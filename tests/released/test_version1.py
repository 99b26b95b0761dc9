"""What commit f187f7a stored still opens, and its models still give its answers."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from roweisposes_cli import Roweisposes, load_clips

FILES = Path(__file__).with_name("version1")
ANSWERS = json.loads((FILES / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "copy"))


@pytest.mark.parametrize("model", [name for name in ANSWERS if name != "live"])
def test_a_clip_model_gives_the_same_answers(folder, command, model):
    new, then = "new-flat.npz" if model == "flat" else "new.npz", ANSWERS[model]
    Roweisposes.load(f"{model}.npz").save("saved-again.npz")
    for path in (f"{model}.npz", "saved-again.npz"):
        probabilities = Roweisposes.load(path).predict_proba(load_clips(new))
        np.testing.assert_allclose(probabilities, then["probabilities"], atol=0.01)
    rows = json.loads(command("predict", f"{model}.npz", new, "--json").stdout)
    for now, before in zip(rows, then["rows"], strict=True):
        assert {key: now[key] for key in before} == pytest.approx(before, abs=0.01)


def test_a_clip_model_rejects_the_same_clips(folder, command):
    rows = json.loads(command("predict", "run", "new.npz", "--reject", "--json").stdout)
    then = ANSWERS["run/model"]["rejecting"]
    assert [row["predicted"] for row in rows] == [row["predicted"] for row in then]


def test_a_live_model_finds_the_same_events(folder, command):
    events = json.loads(command("spot", "live.npz", "recording.npz", "--json").stdout)
    for now, before in zip(events, ANSWERS["live"], strict=True):
        assert {key: now[key] for key in before} == pytest.approx(before, abs=0.07)


@pytest.mark.parametrize("run", ["run", "paper"])
def test_later_stages_take_its_features_and_poses(folder, command, run):
    inputs = f"{run}/features.npz", f"{run}/poses.parquet"
    command("train", *inputs, "-o", "trained.npz")
    assert command("predict", "trained.npz", "new.npz", "--json").stdout.count('"walk"')
    again = json.loads(command("evaluate", *inputs, "-o", "again", "--json").stdout)
    assert again["accuracy"] >= json.loads(Path(run, "metrics.json").read_bytes())["accuracy"]
    assert json.loads(command("compare", run, "again", "--json").stdout)["pairs"] == 3


def test_its_config_runs_on_its_clips(folder, command):
    words = "run/clips.npz", "-c", "run/config.toml", "--no-report", "-o", "run", "--json"
    assert json.loads(command("run", *words).stdout)["accuracy"] == 1


@pytest.mark.parametrize("result", ["run", "paper", "sweep"])
def test_its_results_are_reported_with_every_figure(folder, command, result):
    assert "left out" not in command("report", result).stderr
    assert len(list(Path(result, "figures").glob("*.png"))) >= 4


def test_inspect_opens_every_file(folder, command):
    paths = [*Path().rglob("*.npz"), *Path().rglob("*.parquet"), *Path().rglob("metrics.json")]
    kinds = {json.loads(command("inspect", path, "--json").stdout)["kind"] for path in paths}
    assert kinds == {"clips", "features", "poses", "model", "predictions", "metrics", "results"}
