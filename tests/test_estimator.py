import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    cross_val_predict,
    cross_val_score,
)
from sklearn.utils.estimator_checks import check_estimator

from roweisposes_cli import RDA, Roweisposes, UserError
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus

SMALL = {"features.lift": 64}


@pytest.mark.parametrize(
    "estimator", [RDA(), RDA(0.5, 0.5, balanced=True), RDA(1, 0.9, balanced=True)]
)
def test_rda_is_a_scikit_learn_transformer(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_cross_val_predict_gives_what_evaluate_gives(labelled, configure):
    config = configure("paper")
    ours = cross_validate(Corpus.of(labelled, config), config).predictions["predicted"]
    theirs = cross_val_predict(
        Roweisposes("paper"),
        labelled,
        labelled.action,
        groups=labelled.subject,
        cv=LeaveOneGroupOut(),
    )
    assert theirs.tolist() == ours.tolist()


def test_a_grid_search_tries_points_of_the_roweis_map(clips):
    search = GridSearchCV(Roweisposes(settings=SMALL), {"r1": [0, 1], "r2": [0.5]}, cv=2).fit(
        clips, clips.action
    )
    assert search.best_score_ > 0.9
    assert search.best_estimator_.recognizer_.config.subspace.r2 == 0.5


def test_bare_arrays_need_a_skeleton_only_if_the_model_knows_its_joints_by_name(clips):
    arrays, known = [clip.frames for clip in clips], clips.subject != "s1"
    train, test = ([arrays[at] for at in np.flatnonzero(side)] for side in (known, ~known))
    assert Roweisposes().fit(train, clips.action[known]).score(test, clips.action[~known]) > 0.9
    named = Roweisposes(settings=SMALL).fit(clips, clips.action)
    with pytest.raises(UserError, match="skeleton="):
        named.predict(arrays)
    with pytest.raises(UserError, match="not NoneType"):
        named.predict(None)


def test_bare_arrays_take_labels_of_any_type(clips):
    arrays, numbers = (
        [clip.frames for clip in clips],
        10 - np.unique(clips.action, return_inverse=True)[1],
    )
    model = Roweisposes(skeleton=clips.joints, settings=SMALL)
    assert cross_val_score(model, arrays, numbers, cv=2, scoring="roc_auc_ovr").min() > 0.95


def test_actions_come_from_y_alone(clips):
    moving = clips.action == "walk"
    assert Roweisposes(settings=SMALL).fit(clips, moving).predict(clips).tolist() == moving.tolist()


def test_python_and_the_command_line_share_one_model_file(tmp_path, clips, command):
    numbers = np.unique(clips.action, return_inverse=True)[1] * 5
    model = Roweisposes(settings=SMALL).fit(clips, numbers)
    model.save(tmp_path / "model.npz")
    clips.save(tmp_path / "clips.npz")
    loaded = Roweisposes.load(tmp_path / "model.npz")
    assert loaded.predict(clips).tolist() == numbers.tolist()
    assert Roweisposes.load(tmp_path).classes_.tolist() == loaded.classes_.tolist()
    np.testing.assert_array_equal(
        clone(loaded).fit(clips, numbers).predict_proba(clips), model.predict_proba(clips)
    )
    answers = json.loads(
        command("predict", tmp_path / "model.npz", tmp_path / "clips.npz", "--json").stdout
    )
    assert answers == loaded.answers(clips)


def test_an_unfitted_model_says_so(clips):
    with pytest.raises(NotFittedError):
        Roweisposes().predict(clips)


def test_arrays_are_read_as_the_training_data_was(tmp_path, clips):
    reading, path = {"up": "z", "units": "cm"}, tmp_path / "model.npz"
    model = Roweisposes(settings=SMALL).fit(replace(clips, reading=reading), clips.action)
    model.save(path)
    ours = [clip.frames for clip in clips]
    theirs = [frames[..., [0, 2, 1]] * (100, -100, 100) for frames in ours]
    for arrays, parameters in [
        (theirs, {"skeleton": [joint.upper() for joint in clips.joints]}),
        (theirs, {"skeleton": clips.joints, "reading": reading}),
        (ours, {"skeleton": clips.joints}),
    ]:
        loaded = Roweisposes.load(path, **parameters)
        loaded.save(tmp_path / "again.npz")
        shares = Roweisposes.load(tmp_path / "again.npz").predict_proba(arrays)
        np.testing.assert_allclose(shares, model.predict_proba(clips), atol=0.02)


def test_what_is_not_arrays_is_refused_with_its_cause(clips):
    for wrong, cause in [(list(clips), "one Clips"), ("my_clips", "load_clips")]:
        with pytest.raises(UserError, match=cause):
            Roweisposes().fit(wrong, clips.action)
    with pytest.raises(UserError, match="but not pattern"):
        Roweisposes(skeleton="coco", reading={"pattern": "*"}).fit([], [])
