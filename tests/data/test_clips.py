from dataclasses import replace

import numpy as np
import pytest

from roweisposes_cli import Clips, UserError


@pytest.mark.parametrize(
    ("arrays", "more", "cause"),
    [
        ([np.ones((4, 3, 3))], {}, r"shape \(4, 3, 3\).*\(frames, 2, 3\)"),
        ([np.ones((4, 2, 2))], {}, "shape"),
        ([np.ones((4, 6))], {}, "shape"),
        (np.ones((4, 2, 3)), {}, "shape"),
        ([np.ones((4, 2, 3)), np.ones((0, 2, 3))], {}, "Array 1.*at least one frame"),
        ([], {}, "at least one array"),
        ([np.ones((4, 2, 3))], {"times": [np.arange(3)]}, "one time for each"),
        ([np.ones((4, 2, 3))], {"action": ["a", "b"]}, "1 arrays, but 2 labels"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(arrays, more, cause):
    with pytest.raises(UserError, match=cause):
        Clips.from_arrays(arrays, ["a", "b"], **more)


def test_an_empty_selection_is_refused(clips):
    with pytest.raises(UserError, match="none of the 48 clips"):
        clips[clips.action == "no such action"]


def test_saving_and_selecting_keep_everything(tmp_path, labelled):
    confidence = np.random.default_rng(0).random(labelled.frames.shape[:2], np.float32)
    whole = replace(labelled, confidence=confidence, labels={"view": labelled.trial})
    whole.save(tmp_path / "clips.npz")
    last = Clips.load(tmp_path / "clips.npz")[-1]
    np.testing.assert_array_equal(last.confidence, confidence[whole.rows(47)])
    assert last.labels["view"].tolist() == ["2"]
    assert last.pose_labels.pose.tolist() == ["stand", "wave"]
