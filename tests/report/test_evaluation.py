import json
import re
from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli.config import Choice
from roweisposes_cli.core import tabulate
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.recognition import training
from roweisposes_cli.report import mistakes, write_report
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.workflows import stages

MODEL_FIGURES = {"hmms", "embedding", "eigenposes"}
ODD_NAMES = {
    "bow": "$x^$ costs $5",
    "kick": "<script>a</script>",
    "squat": "_蹲",
    "wave": "w" * 300,
}


@pytest.fixture
def fits(monkeypatch):
    """The subjects of each fit from now on."""
    seen, fit = [], training._fit

    def spy(corpus, train, *rest):
        seen.append(set(corpus.features.subject[train]))
        return fit(corpus, train, *rest)

    monkeypatch.setattr(training, "_fit", spy)
    return seen


def test_the_page_stands_alone_and_odd_names_stay_text(run, mislabelled, read):
    odd = replace(mislabelled, action=np.array([ODD_NAMES[name] for name in mislabelled.action]))
    folder = run(odd, note="Made <b>up</b>.", settings={"groups.<i>": ["_蹲"]})
    page = write_report(folder)
    source, figures = page.read_text(encoding="utf-8"), folder / "figures"
    assert not re.search(r"<script|<b>|<i>|https?:|src=\"(?!data:)", source)
    assert str(folder) not in source.partition("How it was made</h2>")[0]
    accuracy = tabulate.percent(
        json.loads((folder / "metrics.json").read_text("utf-8"))["accuracy"]
    )
    for words in (
        "Made <b>up</b>.",
        ODD_NAMES["bow"],
        "w" * 300,
        f"Accuracy {accuracy}",
        "<i> 100.0 %",
    ):
        assert words in read(page)
    assert source.count("<img") == len(list(figures.glob("*.png"))) == 7
    for picture in figures.glob("*.png"):
        assert picture.read_bytes().startswith(b"\x89PNG")
        assert picture.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_a_mistake_is_decoded_by_a_model_that_never_saw_its_subject(run, mislabelled, drawn, fits):
    folder = run(mislabelled)
    fits.clear()
    write_report(folder)
    assert {"s1", "s2"} in fits
    assert {"s1", "s2", "s3"} not in fits
    assert any(text.startswith("wave/s3_2") for text in drawn["mistakes"])
    assert {"bow", "wave", "phase 1"} <= set(drawn["mistakes"])


def test_no_fold_of_a_huge_run_is_trained_again(run, mislabelled, drawn, fits, read, monkeypatch):
    monkeypatch.setattr(mistakes, "MOST_CLIPS_REFITTED", 10)
    folder = run(mislabelled)
    fits.clear()
    assert "not decoded" in read(write_report(folder))
    assert not fits
    assert "phase 1" not in drawn["mistakes"]


def test_a_new_report_removes_its_own_stale_figures_only(run, few_clips, mislabelled, drawn, read):
    folder = run(mislabelled)
    write_report(folder)
    (folder / "figures" / "mine.png").touch()
    assert "no mistakes" in read(write_report(run(few_clips)))
    left = {path.stem for path in (folder / "figures").iterdir()}
    assert left == {"mine", "by-action", "by-subject", "confusion", *MODEL_FIGURES}


def test_a_failure_leaves_the_earlier_report(run, few_clips, drawn, monkeypatch):
    folder = run(few_clips)
    write_report(folder).write_text("earlier")
    before = set(folder.rglob("*"))
    monkeypatch.setattr(Canvas, "save", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_report(folder)
    assert set(folder.rglob("*")) == before
    assert (folder / "report.html").read_text() == "earlier"


def test_missing_inputs_cost_only_the_figures_that_need_them(run, mislabelled, drawn, read):
    folder = run(mislabelled)
    (folder / "features.npz").unlink()
    assert "left out: features.npz is missing" in read(write_report(folder))
    assert set(drawn) == {"by-action", "by-subject", "confusion"}


def test_changed_inputs_are_not_drawn(run, few_clips, mislabelled, drawn, read, tmp_path):
    folder = run(few_clips)
    stages.evaluate(folder / "features.npz", folder / "poses.parquet", tmp_path / "e", Choice(), 1)
    assert "learns from 24 clips" in read(write_report(tmp_path / "e"))
    run(mislabelled)
    assert "poses.parquet has changed" in read(write_report(tmp_path / "e"))
    assert not (tmp_path / "e" / "figures" / "hmms.png").exists()


def test_a_scored_model_is_drawn_until_it_is_replaced(run, mislabelled, drawn, read, tmp_path):
    known, scored = mislabelled[mislabelled.subject != "s3"], tmp_path / "scored"
    model = run(known) / "model.npz"
    mislabelled[mislabelled.subject == "s3"].save(tmp_path / "new.npz")
    stages.evaluate_model(model, [tmp_path / "new.npz"], {}, scored, Choice())
    write_report(scored)
    assert {"mistakes", *MODEL_FIGURES} <= set(drawn)
    run(replace(known, action=known.action[::-1]))
    assert "model.npz has changed" in read(write_report(scored))


def test_a_model_that_knows_none_of_the_actions_is_reported(run, few_clips, drawn, read, tmp_path):
    strange = few_clips.action == "wave"
    model = run(few_clips[~strange]) / "model.npz"
    few_clips[strange].save(tmp_path / "new.npz")
    stages.evaluate_model(model, [tmp_path / "new.npz"], {}, tmp_path / "scored", Choice())
    assert "nothing to draw" in read(write_report(tmp_path / "scored"))
    assert "not among the training clips" in drawn["mistakes"]


def test_flat_upper_bodies_without_subjects_are_drawn(run, mislabelled, drawn):
    upper = [not re.search("hip|knee|ankle|foot|spine", joint) for joint in mislabelled.joints]
    clips = replace(
        mislabelled,
        frames=mislabelled.frames[:, upper] * np.float32([1, 1, 0]),
        joints=tuple(np.array(mislabelled.joints)[upper].tolist()),
        subject=np.full(len(mislabelled), ""),
        coordinates="2d",
    )
    write_report(run(clips))
    assert set(drawn) == {"by-action", "confusion", "mistakes", *MODEL_FIGURES}


@pytest.mark.parametrize(
    ("preset", "settings", "expected"),
    [
        ("paper", {"sequence.shared": [["bow", "kick"]]}, "bow, kick"),
        ("paper", {"sequence.states": {"bow": 2, "kick": 4, "squat": 3, "wave": 1}}, "stays 100 %"),
        ("hoj3d", {}, "word "),
    ],
)
def test_discrete_hmms_are_drawn(
    run, mislabelled, drawn, read, tmp_path, preset, settings, expected
):
    rows = [
        {"clip": name, "frame": frame, "pose": pose}
        for name, length in zip(mislabelled.name, mislabelled.lengths, strict=True)
        for frame, pose in ((0, "still"), (length // 2, "busy"))
    ]
    tabulate.write_rows(tmp_path / "labels.csv", "labels", list(rows[0]), rows)
    folder = run(mislabelled, preset, settings | {"sequence.rounds": 3}, tmp_path / "labels.csv")
    assert "Pose accuracy" in read(write_report(folder))
    assert drawn["poses"] == ["busy", "still"]
    assert any(text.startswith(expected) for text in drawn["hmms"])
    if isinstance(states := settings.get("sequence.states"), dict):
        assert sum(text.startswith("stays") for text in drawn["hmms"]) == sum(states.values())


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"no metrics\.json or sweep\.json"):
        write_report(tmp_path)
    (tmp_path / "metrics.json").write_text("[]")
    with pytest.raises(UserError, match="did not write"):
        write_report(tmp_path)
