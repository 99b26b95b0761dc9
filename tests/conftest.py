import os
from pathlib import Path

import pytest
from hypothesis import settings

from roweisposes_cli import synthetic

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None)
settings.load_profile("quick")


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
