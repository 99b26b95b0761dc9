import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import LAYOUTS
from roweisposes_cli.readers import load_clips
from roweisposes_cli.readers.options import METRES, UP_AXES
from roweisposes_cli.readers.rows import RowParser

HEADER = "time,head_x,head_y,head_z\n"


@given(
    points=arrays(float, (3, 2, 3), elements=st.floats(-1e4, 1e4) | st.just(np.nan)),
    step=st.sampled_from([1 / 30, 33.3, 333_333]),
    options=st.fixed_dictionaries(
        {
            "up": st.sampled_from(UP_AXES),
            "units": st.sampled_from(list(METRES)),
            "mirrored": st.booleans(),
        }
    ),
)
def test_rows_give_exactly_what_the_table_gives(tmp_path_factory, as_csv, points, step, options):
    points[0, 0] = 1
    points[(points == 0).all(axis=2)] = np.nan  # only a whole file shows if zeros are its origin
    text = as_csv(points, ["Head", "HandLeft"], timestamp=17.3 + step * np.arange(3))
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    path.write_text(text)
    clips = load_clips(path, **options)
    header, *lines = text.splitlines()
    parser = RowParser(header, options)
    times, frames = zip(*map(parser.parse, lines), strict=True)
    assert parser.joints == clips.joints
    assert np.array(frames).tobytes() == clips.frames.tobytes()
    assert_array_equal(times, clips.times)


@pytest.mark.parametrize("line", ["1,2,3", "1,2,3,4,5", "1,2,x,4", "1,2,inf,4", ",1,2,3", "", "\0"])
def test_a_garbled_line_is_refused_and_the_next_is_read(line):
    parser = RowParser(HEADER, {})
    with pytest.raises(UserError):
        parser.parse(line)
    assert parser.parse("5,1,2,3\r\n")[1].tolist() == [[1, 2, 3]]


def test_a_stream_may_use_decimal_commas_and_have_no_clock():
    parser = RowParser("\ufeffHead X;Head Y;Head Z\r\n", {"format": "utkinect"})
    time, frame = parser.parse("0,5;1,250;2\r\n")
    assert (time, frame.tolist()) == (None, [[0.5, 1.25, 2]])


def test_the_first_person_seen_settles_the_kind_of_landmarks(as_csv):
    world = np.ones((2, 33, 3))
    world[0], world[1, 23:25] = np.nan, 0
    header, nobody, somebody = as_csv(world, LAYOUTS["mediapipe"]).splitlines()
    parser = RowParser(header, {})
    parser.parse(nobody)
    assert parser.coordinates is None
    parser.parse(somebody)
    assert parser.coordinates == "hip-centred"


def test_frame_numbers_time_a_stream_as_they_do_a_file(write, as_csv):
    text = as_csv(np.ones((3, 1, 3)), ["head"], frame=[7, 8, 20])
    header, *lines = text.splitlines()
    parser = RowParser(header, {}, fps=25)
    times = [parser.parse(line)[0] for line in lines]
    assert times == load_clips(write("a.csv", text), fps=25).times.tolist() == [0, 0.04, 0.52]
    assert RowParser(header, {}).parse("a.png,1,1,1")[0] is None
