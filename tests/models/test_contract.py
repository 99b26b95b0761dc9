"""What every model and every feature kind must do. A new one gets these tests by being listed."""

from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli.config import methods
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.features import FEATURE_KINDS
from roweisposes_cli.models import MODELS
from roweisposes_cli.recognition import model_file, training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer

SMALL = {"features.lift": 96, "confidence.folds": 2}
CONFIGS = {
    "default": SMALL,
    "live": SMALL,
    "paper": {"confidence.folds": 2},
    "keyposes": {"features.kind": "angles"},
    "hoj3d": {"sequence.words": 24},
}


@pytest.fixture(params=CONFIGS)
def config(request, configure):
    return configure(request.param, **CONFIGS[request.param])


@pytest.fixture(scope="module")
def few(labelled):
    return labelled[(labelled.subject != "s4") & np.isin(labelled.action, ["bow", "kick", "wave"])]


def test_every_model_and_feature_kind_is_under_contract(configure):
    configs = [configure(preset, **settings) for preset, settings in CONFIGS.items()]
    assert {config.model for config in configs} == MODELS.keys() == methods.MODELS.keys()
    kinds = {config.features.kind for config in configs}
    assert kinds == FEATURE_KINDS.keys() == methods.FEATURE_KINDS.keys()


def test_it_recognises_new_people(few, config):
    assert cross_validate(Corpus.of(few, config), config).metrics["accuracy"] > 0.8


def test_its_file_gives_back_all_of_it(tmp_path, few, config):
    trained = training.fit_all(Corpus.of(few, config), config)
    trained.save(tmp_path / "model.npz")
    loaded = Recognizer.load(tmp_path / "model.npz")
    for part in ("features", "space", "model", "novelty", "calibration"):
        before, after = getattr(trained, part), getattr(loaded, part)
        assert type(before) is type(after)
        np.testing.assert_equal(*(dict(model_file.flattened(part, p)) for p in (before, after)))
    np.testing.assert_equal(loaded.origin.rig._asdict(), trained.origin.rig._asdict())


def test_the_held_out_subject_cannot_affect_it(tmp_path, few, config):
    out, frames, labels = few.subject == "s2", few.frames.copy(), few.pose_labels
    rows = np.repeat(out, few.lengths)
    frames[rows] = np.random.default_rng(0).normal(0, 1e4, frames[rows].shape)
    wild = replace(
        few,
        frames=frames,
        action=np.where(out, "wild", few.action),
        pose_labels=labels._replace(pose=np.where(out[labels.clip], "wild", labels.pose)),
    )
    for name, clips in (("tame.npz", few), ("wild.npz", wild)):
        corpus = Corpus.of(clips, config)
        # Another fold goes first, so that whatever folds share has met the subject.
        training.fit(corpus, np.flatnonzero(clips.subject != "s1"), config)
        training.fit(corpus, np.flatnonzero(~out), config).save(tmp_path / name)
    with np.load(tmp_path / "tame.npz") as tame, np.load(tmp_path / "wild.npz") as other:
        for name in tame.files:
            np.testing.assert_array_equal(tame[name], other[name], err_msg=name)
