import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

from roweisposes_cli.cli import cli
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.data import downloads, synthetic
from roweisposes_cli.data.clips import PoseLabels

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def no_real_cache_or_download(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROWEISPOSES_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(downloads, "BLAZEPOSE_MIRROR", "no-download-in-tests")
        yield


@pytest.fixture(scope="session")
def real_data():
    """Gives the path of a real data set, or skips. With ROWEISPOSES_REQUIRE_DATA it fails."""

    def find(relative):
        folder = os.environ.get("ROWEISPOSES_DATA")
        if folder and (Path(folder) / relative).exists():
            return (Path(folder) / relative).resolve()
        give_up = pytest.fail if os.environ.get("ROWEISPOSES_REQUIRE_DATA") else pytest.skip
        return give_up(f"needs {relative} in the folder that ROWEISPOSES_DATA names")

    return find


@pytest.fixture(scope="session")
def clips():
    """Generated clips: 6 actions, 4 subjects, 2 trials."""
    return synthetic.generate(subjects=4, trials=2)


@pytest.fixture(scope="session")
def configure():
    """Gives a preset with some settings changed, as in configure("paper", subspace={"r1": 1})."""
    return lambda preset="default", **settings: with_settings(load_config(preset), settings)


@pytest.fixture(scope="session")
def labelled(clips):
    """`clips` with two labelled frames each: standing at the start, and its action midway."""
    clip = np.repeat(np.arange(len(clips)), 2)
    frame = np.column_stack([np.zeros(len(clips), int), clips.lengths // 2]).ravel()
    pose = np.where(frame == 0, "stand", clips.action[clip])
    return replace(clips, pose_labels=PoseLabels(clip, frame, pose))


@pytest.fixture(scope="session")
def command():
    """Runs the command line in this process, and checks its exit status."""

    def invoke(*words, status=0, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, words)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
