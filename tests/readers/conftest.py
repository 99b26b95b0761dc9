import logging

import numpy as np
import pytest

from roweisposes_cli.data.layouts import layout


@pytest.fixture
def write(tmp_path):
    """Saves text, byte for byte, under a relative name and gives its path."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.fixture(scope="session")
def as_csv():
    """Turns (frames, joints, 2 or 3) points into a wide table, after any other columns."""

    def text(points, joints, spelling="{joint}_{axis}", **others):
        axes = "xyz"[: points.shape[2]]
        header = [spelling.format(joint=joint, axis=axis) for joint in joints for axis in axes]
        columns = [np.broadcast_to(column, len(points)) for column in others.values()]
        rows = [[*others, *header]] + [
            [*(column[row] for column in columns), *frame.ravel().tolist()]
            for row, frame in enumerate(points)
        ]
        return "".join(",".join(map(str, row)) + "\n" for row in rows)

    return text


@pytest.fixture
def notes(caplog, monkeypatch):
    """What the package logs."""
    logger = logging.getLogger("roweisposes")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    caplog.set_level(logging.INFO, logger.name)
    return caplog


@pytest.fixture(scope="session")
def filmed(clips):
    """Gives 20 frames of a generated body in a layout's joints, in pixels with y down."""
    frames = clips[0].frames[:20].astype(float)
    frames = frames - frames[:, :1] * (1, 0, 1)

    def pixels(name, dims=2):
        joints = layout(name)
        known = [joint if clips.skeleton.sources(joint) else "head" for joint in joints]
        points = clips.skeleton.select(frames, known) * (200, -200, -200) + (320, 450, 0)
        return points[..., :dims].round(2)

    return pixels
