"""No command replaces a file that is not its own kind of output, unless it is forced to."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from roweisposes_cli import Clips, Roweisposes, UserError
from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.report import canvas
from roweisposes_cli.workflows import stages

RELEASED = Path(__file__).parents[1] / "released" / "version1"
RUN_FILES = [path.name for path in stages.run_outputs(Path(), report=False)]
STAGED = "run/features.npz run/poses.parquet"
SWEEP = "sweep run/clips.npz --grid seed=0 -j 1"
# Each command, and the files in `out` that it writes.
WRITES = {
    "ingest new.npz -o out/c.npz": ["c.npz"],
    "preprocess new.npz -o out/f.npz": ["f.npz"],
    "label-poses run/features.npz -o out/p.parquet": ["p.parquet"],
    "label-poses run/features.npz --template out": ["pose-labels.csv", "sheet-1.png"],
    f"train {STAGED} -o out/m.npz": ["m.npz"],
    f"evaluate {STAGED} -j 1 -o out": ["predictions.parquet", "metrics.json"],
    "run run/clips.npz -j 1 --no-report -o out": RUN_FILES,
    **{f"predict run new.npz -o out/a.{e}": [f"a.{e}"] for e in ("csv", "tsv", "json", "parquet")},
    "spot live.npz recording.npz -o out/e.csv --report out/e.html": ["e.csv", "e.html"],
    **{f"inspect new.npz --plot out/c.{e}": [f"c.{e}"] for e in ("png", "pdf", "svg")},
    f"{SWEEP} -o out": ["results.parquet", "best.toml", "sweep.json"],
    "reproduce table1 -o out": ["table1.csv", "table1.md", "table1.tex"],
    "reproduce body-states -o out": ["body-states.csv", "body-states.md", "body-states.tex"],
}


@pytest.fixture(autouse=True)
def _among_released_files(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROWEISPOSES_DATA", str(tmp_path / "no data"))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write_foreign(path):
    """A sound file of the format that the ending names, as another program would write it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".npz":
        np.savez(path, weights=np.ones(3))
    elif path.suffix == ".parquet":
        pd.DataFrame({"clip": ["a"]}).to_parquet(path)
    elif path.suffix in (".png", ".pdf", ".svg"):
        Figure((1, 1)).savefig(path, dpi=160)
    else:
        path.write_text(
            {".json": '{"kind": "metrics"}', ".toml": "seed = 1"}.get(path.suffix, "a,b")
        )


def refusal(command, words):
    before = contents()
    message = command(*words.split(), status=1).stderr
    assert contents() == before
    return message


@pytest.mark.parametrize("words", WRITES)
def test_foreign_files_need_force_and_a_commands_own_do_not(command, words):
    paths = [Path("out", name) for name in WRITES[words]]
    for path in paths:
        write_foreign(path)
    message = refusal(command, words)
    assert all(str(path) in message for path in paths) and "--force" in message
    command(*words.split(), "--force")
    assert all(map(kind_of, paths))
    command(*words.split())


@pytest.mark.parametrize("words", ["demo -o run", "run new.npz -o run", "report run"])
@pytest.mark.parametrize("name", ["report.html", "figures/confusion.pdf"])
def test_a_report_spares_foreign_pages_and_figures(command, words, name):
    write_foreign(Path("run", name))
    assert str(Path(name)) in refusal(command, words)


def test_only_our_own_figures_go_with_an_outdated_report(command):
    command("report", "run")
    write_foreign(Path("run/figures/confusion.png"))
    command("evaluate", *STAGED.split(), "-o", "run", "--force")
    assert list(Path("run/figures").iterdir()) == [Path("run/figures/confusion.png")]


@pytest.mark.parametrize("words", ["run new.npz --no-report -o run", f"{SWEEP} -o sweep"])
def test_the_released_versions_files_are_replaced_silently(command, words):
    before = contents()
    command(*words.split())
    assert contents() != before


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
def test_a_plot_that_does_not_state_its_kind_is_known_by_its_ink(command, monkeypatch, ending):
    monkeypatch.setattr(canvas, "picture_metadata", lambda kind: {})
    command("inspect", "new.npz", "--plot", f"clip.{ending}")
    assert kind_of(Path(f"clip.{ending}")) == "plot"


def test_our_file_of_another_kind_is_kept(command):
    assert "model, not clips" in refusal(command, "ingest new.npz -o run/model.npz")


@pytest.mark.parametrize("edit", ["# why\n{}", "{}# why\n", "{}mine = 1\n"])
def test_an_edited_file_is_the_users(command, edit):
    command("reproduce", "table1", "-o", "out")
    for name, words in {
        "run/config.toml": "run new.npz -o run",
        "sweep/best.toml": f"{SWEEP} -o sweep",
        "out/table1.tex": "reproduce table1 -o out",
    }.items():
        Path(name).write_text(edit.format(Path(name).read_text()))
        assert Path(name).name in refusal(command, words)


def test_answers_with_a_column_of_notes_are_the_users(command):
    command("predict", "run", "new.npz", "-o", "a.csv")
    pd.read_csv("a.csv").assign(notes="checked").to_csv("a.csv", index=False)
    assert "edited" in refusal(command, "predict run new.npz -o a.csv")


@pytest.mark.parametrize(
    "words",
    [
        "ingest new.npz -o link.npz",
        "predict run new.npz -o run/model.npz",
        "predict run clips -o clips/walk.csv",
        "run new.npz -c run/config.toml --set seed=1 -o run",
        "run new.npz -c paper --pose-labels run/poses.parquet -o run",
        "evaluate run/predictions.parquet --model run -o run",
        f"{SWEEP} -c sweep/best.toml -o sweep",
    ],
)
def test_not_even_force_replaces_an_input(command, words):
    os.link("new.npz", "link.npz")
    write_foreign(Path("clips/walk.csv"))
    assert "would be lost" in refusal(command, f"{words} --force")


def test_a_run_can_be_repeated_from_its_own_clips_and_edited_config(command):
    config, clips = Path("run/config.toml"), Path("run/clips.npz")
    config.write_text("seed = 7  # mine")
    before = contents()
    command("run", clips, "-c", config, "-o", "run", "--no-report")
    assert [config.read_bytes(), clips.read_bytes()] == [before[config], before[clips]]
    assert Roweisposes.load("run/model.npz").recognizer_.config.seed == 7


def test_saving_from_python_follows_the_same_rule():
    clips, model = Clips.load("new.npz"), Roweisposes.load("run/model.npz")
    for saved, own, other in ((clips, "run/clips.npz", "arms.npz"), (model, "flat.npz", "new.npz")):
        saved.save(own)
        with pytest.raises(UserError, match="force=True"):
            saved.save(other)
        saved.save(other, force=True)
        assert kind_of(Path(other)) == kind_of(Path(own))
