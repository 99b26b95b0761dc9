from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.transform import Rotation

from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.reach import unreachable
from roweisposes_cli.readers import load_clips


def test_wild_readings_are_found_however_the_clips_are_turned_and_scaled(clips):
    rng = np.random.default_rng(0)
    wild = np.zeros(clips.frames.shape[:2], dtype=bool)
    rows = rng.choice(len(wild), 50, replace=False)
    wild[rows, rng.integers(wild.shape[1], size=50)] = True
    frames = clips.frames + wild[..., None] * np.float32([4, 3, 0])
    frames[::7, 0] = np.nan
    wild[::7, 0] = False
    assert_array_equal(unreachable(replace(clips, frames=frames)), wild)
    turned = 1000 * frames @ Rotation.random(random_state=0).as_matrix()
    assert_array_equal(unreachable(replace(clips, frames=turned)), wild)


def test_each_person_is_judged_alone_and_a_long_tool_is_no_fault(clips):
    body = clips[0].frames.copy()
    body[:, -1] += (5, 0, 0)
    pair = np.stack([body, body + np.float32([30, 0, 0])], axis=1)
    pair[4, 1, 2] += (0, 9, 0)
    names = [f"point {number}" for number in range(body.shape[1])]
    found = np.argwhere(unreachable(Clips.from_arrays([pair], names)))
    assert found.tolist() == [[4, len(names) + 2]]


@pytest.mark.parametrize("name", ["sbu", "sfinge-3d", "jhmdb"])
def test_clean_recordings_lose_nothing(real_data, name):
    assert not unreachable(load_clips(real_data(f"harder/{name}.parquet"))).any()
