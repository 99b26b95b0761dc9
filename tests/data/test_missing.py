import numpy as np
import pytest

from roweisposes_cli.data.missing import missing_readings


@pytest.mark.parametrize("named", [True, False])
def test_data_may_be_centred_on_any_joint(clips, named):
    frames = clips[0].frames
    joints = clips.joints if named else [f"point {n}" for n in range(len(clips.joints))]
    for place in range(len(joints)):
        centred = frames - frames[:, place, None]
        assert not missing_readings(centred, joints).any()
        assert not missing_readings(centred[0], joints).any()


def test_a_zero_away_from_the_body_is_missing_for_any_joint(clips):
    for place in range(len(clips.joints)):
        frames = clips[0].frames + np.float32([0, 0, 5])
        frames[3, place] = 0
        assert np.argwhere(missing_readings(frames, clips.joints)).tolist() == [[3, place]]


@pytest.mark.parametrize("centre", ["hip_center", "head"])
def test_a_second_zero_in_centred_data_is_missing(clips, centre):
    frames = clips[0].frames - clips[0].frames[:, clips.joints.index(centre), None]
    frames[3, wrist := clips.joints.index("left_wrist")] = 0
    assert np.argwhere(missing_readings(frames, clips.joints)).tolist() == [[3, wrist]]
