import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roweisposes_cli.core.arrays import offsets_of
from roweisposes_cli.sequence.trajectories import trajectory_histograms
from roweisposes_cli.sequence.windowing import kept_frames


def by_widening_step_by_step(distances, threshold, length, widening, most):
    kept = []
    for first in itertools.count():
        window = range(first, min(first + length, len(distances)))
        candidates = [frame for frame in window if not kept or frame > kept[-1]]
        for k in range(most + 1):
            if near := [f for f in candidates if distances[f] <= threshold + k * widening]:
                kept += near
                break
        if first + length > len(distances):
            break
    return np.isin(range(len(distances)), kept)


@given(
    st.lists(st.lists(st.integers(0, 20), min_size=1, max_size=12), min_size=1, max_size=4),
    st.integers(1, 5),
    st.sampled_from([1, 3, 99]),
)
def test_windowing_keeps_what_the_literal_algorithm_keeps(clips, length, most):
    offsets = offsets_of([len(clip) for clip in clips])
    kept = kept_frames(np.concatenate(clips).astype(float), offsets, 4, length, 2, most)
    expected = [by_widening_step_by_step(clip, 4, length, 2, most) for clip in clips]
    assert kept.tolist() == np.concatenate(expected).tolist()


def histogram(start, *steps):
    path = np.array([start, *np.add(start, steps)], dtype=float)
    return trajectory_histograms(path, np.array([0, len(path)])).reshape(4, 8)


def test_a_trajectory_adds_each_displacements_length_to_its_direction():
    expected = np.zeros((4, 8))
    expected[0, 3], expected[1, 3], expected[3, 5] = 3, 2, 5  # along +x, along +z, back and down
    steps = (1, 0, 0), (2, 0, 0), (0, 0, 2), (0, -3, -4)
    np.testing.assert_allclose(histogram((0, 0, 3), *steps), expected)


def test_a_trajectory_is_measured_from_the_cameras_line_of_sight():
    np.testing.assert_allclose(histogram((3, 0, 0), (2, 0, 0)), histogram((0, 0, 3), (0, 0, 2)))
