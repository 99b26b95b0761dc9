import html
import re
from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli.config import Choice
from roweisposes_cli.core.file_kinds import picture_metadata
from roweisposes_cli.data import synthetic
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.workflows import stages

QUICK = {"features.lift": 32, "confidence.folds": 0}


@pytest.fixture(scope="session")
def few_clips():
    """Four actions, three subjects, two trials."""
    actions = {name: synthetic.ACTIONS[name] for name in ("bow", "kick", "squat", "wave")}
    return synthetic.generate(actions, subjects=3, trials=2)


@pytest.fixture(scope="session")
def mislabelled(few_clips):
    """The same, but the last subject's last wave is called a bow: one certain mistake."""
    return replace(few_clips, action=np.array([*few_clips.action[:-1], "bow"]))


@pytest.fixture
def run(tmp_path):
    """Runs the stages on clips, without a report, and gives the folder."""

    def make(clips, preset="default", settings=None, labels=None, note=None):
        config = Choice(preset, (QUICK if preset == "default" else {}) | (settings or {})).resolve()
        stages.run(lambda: clips, labels, tmp_path / "run", config, report=False, note=note)
        return tmp_path / "run"

    return make


@pytest.fixture
def drawn(monkeypatch):
    """The texts of each figure, by its file's stem. Nothing is rendered, which saves seconds."""
    figures = {}

    def save(canvas, *paths, kind="figure", ending=None):
        assert np.isfinite(canvas.size).all()
        figures[paths[0].stem] = [text.get_text() for text in canvas._texts]
        for path in paths:
            path.write_text(picture_metadata(kind)["Creator"])

    monkeypatch.setattr(Canvas, "save", save)
    return figures


@pytest.fixture(scope="session")
def read():
    """The words that a browser would show of a page."""

    def words(page):
        body = page.read_text(encoding="utf-8").partition("<body>")[2]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

    return words
