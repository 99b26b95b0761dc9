import os
import subprocess
import sys

import numpy as np

from roweisposes_cli import Clips
from roweisposes_cli.cli import render


def clip_metrics(matrix):
    labels = [f"action{number}" for number in range(len(matrix))]
    rates = dict(zip(labels, matrix.diagonal() / matrix.sum(axis=1), strict=True))
    return {
        **dict.fromkeys(("subject_interval", "guesses", "poses", "untrained_actions")),
        **dict.fromkeys(("folds", "clips", "accuracy", "balanced_accuracy"), 1),
        **{"method": "m", "protocol": "p", "config": {"groups": {}}, "groups": {}, "rates": rates},
        "confusion": {"labels": labels, "matrix": matrix.tolist()},
    }


def test_many_actions_show_the_worst_and_their_confusions_in_place_of_the_matrix():
    assert "\\ predicted" in render.evaluation(clip_metrics(np.eye(20, dtype=int)))
    matrix = 6 * np.eye(60, dtype=int)
    matrix[41, 7], matrix[3, 50] = 18, 2
    text = render.evaluation(clip_metrics(matrix))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    worst = lines.index("worst 10 of 60 actions rate")
    assert lines[worst + 1 : worst + 3] == ["action41 25.0 %", "action3 75.0 %"]
    assert lines[-4:-2] == ["action41 action7 18 75 %", "action3 action50 2 25 %"]
    assert max(map(len, text.splitlines())) <= 80


def test_hundreds_of_subjects_are_summed_up_by_action():
    table = {"wave": {f"s{number}": 2 for number in range(300)} | {"s0": 1, "s1": 9}}
    last = render.artifact({"kind": "clips", "by_action_and_subject": table}).splitlines()[-1]
    assert last.split() == ["wave", "300", "1", "2", "9", "606"]


def test_letters_that_stdout_cannot_encode_are_escaped(clips, tmp_path):
    Clips.from_arrays([clips.frames[:9]], clips.joints, action=["挥é"]).save(tmp_path / "c.npz")
    words = [sys.executable, "-m", "roweisposes_cli", "inspect", tmp_path / "c.npz"]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "\\u6325é" in printed.decode("cp1252")
