from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut

from roweisposes_cli import UserError
from roweisposes_cli.recognition.splits import make_split


def test_leaving_one_subject_out_is_scikit_learns(clips):
    theirs = LeaveOneGroupOut().split(clips.action, groups=clips.subject)
    ours = make_split(clips, "loso", 0).folds
    assert [(list(a), list(b)) for a, b in ours] == [(list(a), list(b)) for a, b in theirs]


@given(st.integers(2, 4), st.integers(0, 99))
def test_subject_folds_test_every_clip_once_and_part_no_subject(clips, count, seed):
    folds = make_split(clips, count, seed).folds
    assert len(folds) == count
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(clips)))
    assert not any(set(clips.subject[train]) & set(clips.subject[test]) for train, test in folds)


def test_named_subjects_are_the_only_ones_tested(clips):
    ((train, test),) = make_split(clips, ("s2", "s4"), 0).folds
    assert (set(clips.subject[train]), set(clips.subject[test])) == ({"s1", "s3"}, {"s2", "s4"})


@pytest.mark.parametrize("subject", ["", "anna"])
def test_without_a_second_subject_every_fold_of_clips_trains_on_every_action(clips, subject):
    split = make_split(replace(clips, subject=np.full(len(clips), subject)), "loso", 0)
    assert "optimistic" in split.protocol
    assert [len(set(clips.action[fold.train])) for fold in split.folds] == [6] * 5


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (9, "9 folds of 4 subjects"),
        (("s9",), "names s9"),
        (("s1", "s2", "s3", "s4"), "nobody to train"),
    ],
)
def test_an_impossible_split_is_refused(clips, how, message):
    with pytest.raises(UserError, match=message):
        make_split(clips, how, 0)


def test_identical_clips_may_not_be_on_both_sides(clips):
    twins = clips[[*range(len(clips)), 0]]
    assert len(make_split(twins, "loso", 0).folds) == 4
    with pytest.raises(UserError, match="bow/s1_1 = bow/s1_1"):
        make_split(replace(twins, subject=np.append(clips.subject, "s2")), "loso", 0)


def held_out(clips, how):
    return [fold.test.tolist() for fold in make_split(clips, how, 0).folds]


def test_any_label_can_give_the_folds(clips):
    viewed = replace(clips[:4], labels={"view": np.array(["front", "left side", "front", "back"])})
    assert held_out(viewed, "view") == [[3], [0, 2], [1]]
    assert held_out(viewed, "view=left side") == [[1]]
    assert "same people" in make_split(viewed, "view", 0).protocol
    with pytest.raises(UserError, match=r"no label veiw\. Did you mean view"):
        make_split(viewed, "veiw", 0)


def test_a_data_sets_own_folds_are_the_default_and_may_overlap(clips):
    own = replace(clips[:4], labels={"tested_in": np.array(["1 2", "", "2", "10"])})
    assert held_out(own, "auto") == [[0], [0, 2], [3]]


def test_many_subjects_are_grouped_by_default_and_the_output_says_so(clips):
    crowd = replace(clips, subject=(np.arange(48) // 2).astype(str))
    split = make_split(crowd, "auto", 0)
    assert (len(split.folds), split.protocol) == (10, "24 subjects grouped into 10 folds")
    assert not any(
        set(crowd.subject[train]) & set(crowd.subject[test]) for train, test in split.folds
    )
    assert len(make_split(crowd, "loso", 0).folds) == 24
