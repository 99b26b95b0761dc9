import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from roweisposes_cli import Clips
from roweisposes_cli.data import synthetic

QUICK = ("--no-report", "--set", "features.lift=64")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, clips, command):
    folder = tmp_path_factory.mktemp("run")
    clips.save(folder / "source.npz")
    command("run", folder / "source.npz", "-o", folder, *QUICK)
    return folder


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def modules_after(*words):
    code = "import sys, roweisposes_cli.cli as c; c.cli(standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_no_numerical_library():
    assert not modules_after("--help") & {"numpy", "scipy", "pandas", "pyarrow", "pydantic"}


def test_predict_imports_nothing_slow(finished):
    imported = modules_after("predict", finished / "model.npz", finished / "clips.npz")
    assert "numpy" in imported
    assert not imported & {"scipy", "pandas", "sklearn", "hmmlearn", "matplotlib"}


@pytest.mark.parametrize("preset", ["utkinect", "default"])
def test_the_stages_one_by_one_give_what_run_gives(real_data, command, preset):
    source = real_data("authors/utkinect")
    labels = ("--pose-labels", source / "state.mat") * (preset == "utkinect")
    ingested = json.loads(
        command("ingest", source, "--format", "authors-utkinect", "-o", "c.npz", "--json").stdout
    )
    assert [ingested[key] for key in ("clips", "frames", "subjects", "actions", "joints")] == [
        200,
        6070,
        10,
        10,
        20,
    ]
    command("preprocess", "c.npz", "-c", preset, "-o", "f.npz")
    command("label-poses", "f.npz", *labels, "-o", "p.parquet")
    command("train", "f.npz", "p.parquet", "-o", "m.npz")
    command("evaluate", "f.npz", "p.parquet", "-o", "stages", "--jobs", 1)
    swept = json.loads(
        command(
            "sweep", "c.npz", *labels, "-c", preset, "--grid", "seed=0", "-o", "s", "--json"
        ).stdout
    )
    ran = json.loads(
        command(
            "run",
            source,
            "--format",
            "authors-utkinect",
            *labels,
            "-c",
            preset,
            "-o",
            "run",
            "--no-report",
            "--json",
        ).stdout
    )
    pd.testing.assert_frame_equal(
        pd.read_parquet("stages/predictions.parquet"), pd.read_parquet("run/predictions.parquet")
    )
    assert (
        command("predict", "m.npz", "c.npz").stdout
        == command("predict", "run/model.npz", "c.npz").stdout
    )
    assert (ran["clips"], ran["folds"], ran["accuracy"]) == (200, 10, swept["cells"][0]["accuracy"])


def test_the_demo_says_that_it_is_synthetic_and_leaves_every_file(command, tmp_path):
    assert "synthetic" in command("demo", "-o", "out").stdout.splitlines()[0]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *("config.toml", "clips.npz", "features.npz", "poses.parquet", "model.npz"),
        *("predictions.parquet", "metrics.json", "report.html", "figures"),
    }
    assert list(pd.read_parquet("out/predictions.parquet")) == [
        "clip",
        "subject",
        "fold",
        "action",
        "predicted",
        "confidence",
    ]


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("clips.npz", "action \\ subject"),
        ("features.npz", "untracked_frames: 0"),
        ("poses.parquet", "bow 1"),
        ("model.npz", "s1, s2, s3, s4"),
        ("predictions.parquet", "confidence"),
        ("metrics.json", "leave one subject out"),
    ],
)
def test_inspect_reads_every_file_of_a_run(finished, command, name, fact):
    assert fact in command("inspect", finished / name).stdout
    assert (
        json.loads(command("inspect", finished / name, "--json").stdout)["kind"]
        == name.split(".")[0]
    )


def test_inspect_finds_duplicates_and_missing_joints(clips, command, tmp_path):
    twins = clips[[0, 0, 1]]
    twins.frames[-3:, clips.joints.index("head")] = np.nan
    replace(twins, name=np.array(["a", "b", "c"])).save(tmp_path / "c.npz")
    summary = json.loads(command("inspect", "c.npz", "--json").stdout)
    assert (summary["duplicates"], summary["missing_joints"]) == ([["a", "b"]], {"head": 3})


def test_a_model_is_scored_on_new_clips_but_never_on_its_own(finished, command, tmp_path):
    model = ("--model", finished / "model.npz", "-o", "out")
    assert (
        "was trained on bow/s1_1"
        in command("evaluate", finished / "clips.npz", *model, status=1).stderr
    )
    assert not (tmp_path / "out").exists()
    synthetic.generate(subjects=1, trials=1, seed=5).save(tmp_path / "new.npz")
    assert json.loads(command("evaluate", "new.npz", *model, "--json").stdout)["accuracy"] == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("preprocess model.npz -o x.npz", "is a model file, but a clips file"),
        ("preprocess clips.npz -o clips.npz", "would be lost"),
        ("label-poses features.npz --pose-labels labels.csv -o x.parquet", "-c paper"),
        ("label-poses features.npz -c paper -o x.parquet", "roweisposes preprocess"),
        (
            "train features.npz poses.parquet --set poses.phases=3 -o x.npz",
            "roweisposes label-poses",
        ),
        ("evaluate features.npz poses.parquet --set groups.g=[bow,kik] -o x", "Did you mean kick"),
        ("evaluate source.npz --model model.npz --set subspace.r1=0 -o x", "roweisposes train"),
        ("run source.npz -c paper -o x", "needs --pose-labels"),
        ("predict model.npz . -o metrics.json", "metrics, not answers"),
        ("predict config.toml model.npz", "arguments in order"),
        ("run nowhere -o x", "nowhere"),
        ("predict model.npz source.npz -o x.xlsx", ".csv"),
    ],
)
def test_a_mistake_gets_its_cure_and_writes_nothing(finished, command, monkeypatch, words, message):
    monkeypatch.chdir(finished)
    before = {path: path.stat().st_mtime_ns for path in finished.rglob("*")}
    assert message in command(*words.split(), status=1).stderr
    assert {path: path.stat().st_mtime_ns for path in finished.rglob("*")} == before


def test_poses_of_other_features_are_refused(finished, clips, command, tmp_path):
    clips[1:].save(tmp_path / "c.npz")
    command("preprocess", "c.npz", "-o", "f.npz")
    assert (
        "other features"
        in command("train", "f.npz", finished / "poses.parquet", "-o", "m.npz", status=1).stderr
    )


def test_edited_pose_labels_are_refused(clips, command, tmp_path):
    clips.save(tmp_path / "c.npz")
    (tmp_path / "labels.csv").write_text("clip,frame,pose\nbow/s1_1,0,up\nbow/s1_1,30,down\n")
    command("preprocess", "c.npz", "-c", "paper", "-o", "f.npz")
    command("label-poses", "f.npz", "--pose-labels", "labels.csv", "-o", "p.parquet")
    command("train", "f.npz", "p.parquet", "-o", "m.npz")
    pq.write_table(pq.read_table("p.parquet").set_column(1, "frame", [[0, 500]]), "p.parquet")
    assert "edited" in command("train", "f.npz", "p.parquet", "-o", "m.npz", status=1).stderr


def test_a_new_evaluation_removes_the_report_of_the_old_one(finished, command, tmp_path):
    words = ("evaluate", finished / "features.npz", finished / "poses.parquet", "-o", ".")
    (tmp_path / "report.html").write_text("mine")
    command(*words)
    assert (tmp_path / "report.html").read_text() == "mine"
    command("report", ".", "--force")
    command(*words)
    assert not [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.png")]


def test_a_failed_run_leaves_the_earlier_one_as_it_was(clips, command, tmp_path):
    clips[:24].save(tmp_path / "c.npz")
    command("run", "c.npz", "-o", "out", *QUICK)
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    command("run", "c.npz", "-o", "out", "--set", "evaluate.split=9", status=1)
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_predict_takes_several_sources_and_does_not_guess_from_one_frame(
    finished, clips, command, tmp_path
):
    clips[0].save(tmp_path / "a" / "x.npz")
    Clips.from_arrays([clips.frames[:1]], clips.joints).save(tmp_path / "x.npz")
    answers = json.loads(command("predict", finished, "a/x.npz", "x.npz", "--json").stdout)
    assert {row["clip"]: row["predicted"] for row in answers} == {
        "a/bow/s1_1": "bow",
        "clip0": None,
    }


def test_a_terminated_run_leaves_nothing(tmp_path):
    process = subprocess.Popen([sys.executable, "-m", "roweisposes_cli", "demo", "-o", "out"])
    while process.poll() is None and not list(tmp_path.rglob("clips.npz")):
        time.sleep(0.01)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_one_subject_is_evaluated_by_clips_and_one_clip_each_is_only_trained(
    clips, command, tmp_path
):
    clips[:12].save(tmp_path / "one.npz")
    assert "optimistic for new people" in command("run", "one.npz", "-o", "a", *QUICK).stdout
    clips[:12:2].save(tmp_path / "few.npz")
    assert "not evaluated" in command("run", "few.npz", "-o", "b").stdout
    assert "wave" in command("predict", "b/model.npz", "one.npz", "-o", "answers.csv").stdout
    assert pd.read_csv("answers.csv")["predicted"].tolist() == clips.action[:12].tolist()


def test_compare_is_a_paired_t_test_over_subjects(finished, command):
    from scipy.stats import ttest_rel

    command(
        "evaluate",
        finished / "features.npz",
        finished / "poses.parquet",
        "-o",
        "weak",
        "--set",
        "features.bandwidth=0.001",
    )
    result = json.loads(command("compare", "weak", finished, "--json").stdout)
    tables = (pd.read_parquet(f"{folder}/predictions.parquet") for folder in (finished, "weak"))
    oracle = ttest_rel(
        *((table.action == table.predicted).groupby(table.subject).mean() for table in tables)
    )
    assert result["interval"] == pytest.approx(oracle.confidence_interval())
    assert result["better"] == str(finished)
    assert "No clear difference" in command("compare", "weak", "weak").stdout
    command(
        "evaluate",
        finished / "features.npz",
        finished / "poses.parquet",
        "-o",
        "part",
        "--set",
        "evaluate.split=[s1]",
    )
    assert "different clips" in command("compare", "part", finished, status=1).stderr
