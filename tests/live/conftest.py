import pytest

from roweisposes_cli.data import synthetic
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus


@pytest.fixture(scope="session")
def recordings():
    return synthetic.generate_untrimmed(repeats=2)


@pytest.fixture(scope="session")
def recording(recordings):
    """Of the one subject that `live_model` has not seen."""
    return recordings[0]


@pytest.fixture(scope="session")
def live_model(recordings, configure):
    config = configure("live", groups={"legs": ["kick", "squat"]})
    return training.fit_all(Corpus.of(recordings[1:], config), config)
