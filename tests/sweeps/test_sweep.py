"""What a sweep computes, writes, reuses and refuses."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from roweisposes_cli.core import provenance
from roweisposes_cli.features.motion import LinkMotion
from roweisposes_cli.sweeps import plan, worker

GRID = "--grid subspace.r2=0.5,0.9 --grid seed=0,1"


def write_labels(clips, last_pose="late"):
    rows = [
        f"{name},{frame},{pose}"
        for name in clips.name
        for frame, pose in ((0, "rest"), (15, "early"), (25, last_pose))
    ]
    Path("labels.csv").write_text("\n".join(["clip,frame,pose", *rows]))


@pytest.mark.parametrize(
    "grid",
    [
        "--grid subspace.r1=0.5,1 --grid seed=0,1",
        "--grid features.lift=16,32 --grid poses.phases=3,4",
        "--grid preprocess.root=auto,head --grid sequence.realign=0,1",
    ],
)
def test_each_cell_equals_evaluate(sweep, roweisposes, grid):
    sweep(grid)
    for cell in json.loads(Path("out/sweep.json").read_text())["cells"]:
        settings = " ".join(f"--set {key}={value}" for key, value in cell["settings"].items())
        roweisposes(f"preprocess clips.npz -c quick.toml {settings} -o features.npz")
        roweisposes("label-poses features.npz -o poses.parquet")
        alone = json.loads(roweisposes("evaluate features.npz poses.parquet -o e --json").stdout)
        assert cell["metrics"] == {name: alone[name] for name in cell["metrics"]}
        assert cell["accuracy"] == alone["accuracy"]


def test_results_have_a_row_for_each_cell_and_fold(sweep):
    summary = sweep(GRID)
    table = pd.read_parquet("out/results.parquet")
    assert len(table) == 4 * 4
    for cell in summary["cells"]:
        rows = table[table["cell"] == cell["id"]]
        assert rows["fold"].tolist() == [0, 1, 2, 3]
        assert rows[["subspace.r2", "seed"]].iloc[0].to_dict() == cell["settings"]
        assert np.average(rows["accuracy"], weights=rows["clips"]) == pytest.approx(
            cell["accuracy"]
        )


def test_best_toml_is_a_config_that_scores_as_the_best_cell(sweep, roweisposes):
    summary = sweep("--grid subspace.dims=1,8,2 --set groups.low=[squat,bow] --metric brier")
    again = json.loads(roweisposes("run clips.npz -c out/best.toml --no-report -o r --json").stdout)
    assert again["brier"] == summary["best"]["brier"] == min(c["brier"] for c in summary["cells"])
    assert "low" in again["groups"]


def test_values_may_be_lists(sweep):
    summary = sweep("--grid evaluate.split=[s1,s2],[s3],2")
    assert [cell["clips"] for cell in summary["cells"]] == [24, 12, 48]
    stored = pd.read_parquet("out/results.parquet")["evaluate.split"].unique()
    assert list(map(json.loads, stored)) == [["s1", "s2"], ["s3"], 2]


def test_equal_values_are_one_cell(sweep):
    assert len(sweep("--grid subspace.r1=1,1.0,0 --dry-run")["cells"]) == 2


def test_cells_share_their_early_stages(sweep, monkeypatch):
    sizes, describe = [], LinkMotion.describe

    def counted(kind, clips):
        sizes.append(len(clips))
        return describe(kind, clips)

    monkeypatch.setattr(LinkMotion, "describe", counted)
    sweep("--grid subspace.r2=0.5,0.9 --grid features.frames=10,12 --set features.examples=0")
    # A fold may read its weak test clips a second time, but all 48 are described only twice.
    assert sizes.count(48) == 2


def test_a_rerun_computes_only_what_is_missing(sweep, results_in):
    sweep("--grid seed=0,1 --set subspace.r2=0.5")
    wider = sweep(GRID)
    assert (wider["computed"], wider["reused"]) == (2, 2)
    before = results_in("out")
    Path(f"out/cells/{wider['cells'][0]['id']}.metrics.json").write_text('{"metrics": {"acc')
    assert sweep(GRID)["computed"] == 1
    assert results_in("out") == before


def test_changed_data_config_or_code_is_never_reused(sweep, noisy, monkeypatch):
    def reused(options=""):
        return sweep(f"--grid seed=0 --dry-run {options}")["reused"]

    sweep("--grid seed=0")
    assert reused() == 1
    assert reused("--set sequence.scoring=forward") == 0
    moved = noisy.frames.copy()
    moved[7, 3, 1] += 0.001
    for change in ({"frames": moved}, {"action": noisy.action[::-1]}, {"times": noisy.times * 2}):
        replace(noisy, **change).save(Path("clips.npz"))
        assert reused() == 0
    noisy.save(Path("clips.npz"))
    assert reused() == 1
    monkeypatch.setattr(plan, "code_fingerprint", lambda: "edited")
    assert reused() == 0


def test_any_edit_of_a_module_changes_the_code_fingerprint(workplace, monkeypatch):
    monkeypatch.setattr(provenance, "__file__", str(workplace / "core" / "provenance.py"))
    module = workplace / "deep" / "module.py"
    module.parent.mkdir()
    module.write_text("a = 1")
    before = provenance.code_fingerprint.__wrapped__()
    module.write_text("a = 2")
    assert provenance.code_fingerprint.__wrapped__() != before


def test_changed_pose_labels_are_never_reused(sweep, noisy):
    options = "--grid seed=0 -c paper --pose-labels labels.csv"
    write_labels(noisy)
    sweep(options)
    assert sweep(f"{options} --dry-run")["reused"] == 1
    write_labels(noisy, last_pose="rest")
    assert sweep(f"{options} --dry-run")["reused"] == 0


def test_a_worker_with_other_code_computes_nothing(sweep, monkeypatch):
    monkeypatch.setattr(worker, "code_fingerprint", lambda: "older")
    assert "other code" in sweep("--grid seed=0", status=1)["cells"][0]["error"]


def test_a_dry_run_shows_what_is_done_and_writes_nothing(sweep, workplace):
    def files():
        return {path: path.stat().st_mtime_ns for path in workplace.rglob("*")}

    before = files()
    assert sweep(f"{GRID} --dry-run")["missing"] == 4
    assert files() == before
    sweep("--grid subspace.r2=0.9 --grid seed=0,1")
    before = files()
    statuses = [cell["status"] for cell in sweep(f"{GRID} --dry-run")["cells"]]
    assert statuses == ["missing", "missing", "done", "done"]
    assert files() == before


def test_a_failing_cell_is_recorded_and_the_others_go_on(sweep, roweisposes):
    grid = "--grid preprocess.root=tail,head"
    summary = sweep(f"{grid} --nested", status=1)
    failed, done = summary["cells"]
    assert (failed["status"], done["status"]) == ("failed", "done")
    assert "tail" in failed["error"]
    assert (
        failed["error"]
        in json.loads(next(Path("out/cells").glob("*.error.json")).read_text()).values()
    )
    assert summary["best"]["settings"] == done["settings"]
    assert summary["nested"]["accuracy"] == pytest.approx(done["accuracy"])
    shown = roweisposes(f"sweep clips.npz -c quick.toml -o out {grid}", status=1)
    assert failed["error"] in shown.stdout
    assert "1 cell failed" in shown.stderr


def test_a_score_that_is_no_number_fails_only_its_cell(sweep, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker.Worker, "_metrics", lambda *_: {"accuracy": float("nan")})
        assert sweep("--grid seed=0,1", status=1)["failed"] == 2
    assert sweep("--grid seed=0,1")["computed"] == 2
    assert not list(Path("out/cells").glob("*.error.json"))


def test_a_key_may_matter_in_some_cells_only(roweisposes):
    grid = "--grid subspace.distance=euclidean,mahalanobis --grid subspace.ridge=1,2"
    result = roweisposes(f"sweep clips.npz {grid} --set subspace.log_det=true --dry-run -o out")
    assert not result.stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--grid sequence.states=2,3", 1, "sequence.states would change nothing"),
        ("--grid subspace.r1=0,1 --set subspace.method=lda", 1, "subspace.r1 would change nothing"),
        ("--grid r1=0,1", 1, "Did you mean subspace.r1?"),
        ("--grid poses.phases=4,900", 1, "In the cell poses.phases=900"),
        ("--grid subspace.r1=", 1, "no value to try"),
        ("--grid subspace.r1=0,1 --set subspace.r1=1", 1, "both set and swept"),
        ("--grid seed=0 --metric acuracy", 1, "Did you mean accuracy?"),
        ("--grid seed=0 --metric event_f1", 1, "not known for this data"),
        ("--grid evaluate.split=2,3 --nested", 1, "cannot be swept"),
        ("--grid seed=0 -c paper", 1, "needs --pose-labels"),
        ("--grid seed=0 -o quick.toml", 1, "is a file"),
        ("--grid seed=0 --shard 2/2", 2, "K from 0"),
        ("--grid seed=0 --gather --shard 0/2", 2, "computes nothing"),
        ("--grid seed=0 --scheduler=", 2, "Give an address"),
        ("", 2, "Say what to sweep"),
    ],
)
def test_mistakes_are_refused_before_any_work(roweisposes, options, status, message):
    assert message in roweisposes(f"sweep clips.npz -o out {options}", status).stderr
    assert not Path("out").exists()
