import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers import from_arrays, load_clips
from roweisposes_cli.readers.rows import RowParser

FRAMES = 20


@pytest.fixture
def pair(clips):
    """(frames, 2, joints, 3): someone who moves, and someone who stands two metres away."""
    moving = clips[0].frames[:FRAMES]
    return np.stack([moving, np.broadcast_to(moving[0] + np.float32([2, 0, 0]), moving.shape)], 1)


@pytest.fixture
def table(as_csv, clips, pair):
    """Turns (frame, person, id) rows into a table of `pair`."""

    def text(rows, column="body", clock="frame", **others):
        frame, person, ids = map(list, zip(*rows, strict=True))
        stamps = frame if clock == "frame" else np.divide(frame, 30)
        columns = {clock: stamps} | ({column: ids} if column else {}) | others
        return as_csv(pair[frame, person], clips.joints, **columns)

    return text


def people(clips):
    return clips.skeleton.by_person(clips.frames)


def streamed(text, **options):
    header, *lines = text.splitlines()
    parser = RowParser(header, {}, **options)
    timed = [each for line in lines for each in parser.push(line)] + parser.finish()
    return np.array([frame for _, frame in timed])


BOTH = [(frame, person, "ba"[person]) for frame in range(FRAMES) for person in (1, 0)]
SHUFFLED = sorted(BOTH, key=lambda row: (row[0], (row[0] // 3 + row[1]) % 2))


@pytest.mark.parametrize("clock", ["frame", "time"])
@pytest.mark.parametrize("column", ["body", "track_id", "individual", "person", None])
def test_two_people_are_read_with_the_one_who_moves_first(write, table, pair, column, clock):
    clips = load_clips(write("a.csv", table(SHUFFLED, column, clock)))
    assert_array_equal(people(clips), pair)
    assert (len(clips), clips.subject[0]) == (1, "")


@pytest.mark.parametrize("clock", ["frame", "time"])
def test_one_persons_rows_may_all_follow_the_others(write, table, pair, clock):
    rows = sorted(BOTH[1:], key=lambda row: -row[1])
    expected = pair.copy()
    expected[0, 1] = np.nan
    assert_array_equal(people(load_clips(write("a.csv", table(rows, clock=clock)))), expected)


@pytest.mark.parametrize("column", ["body", "person", None])
def test_a_passer_by_is_left_out_and_splits_nothing(write, table, pair, notes, column):
    rows = [row for row in BOTH if row[1] == 0 or 5 <= row[0] < 8]
    actions = ["walk" if row[1] else "wave" for row in rows]
    clips = load_clips(write("a.csv", table(rows, column, action=actions)))
    assert_array_equal(clips.frames, pair[:, 0])
    assert clips.action.tolist() == ["wave"] and "pass by" in notes.text


def test_a_passer_by_does_not_stand_in_for_someone_who_is_hidden(write, table):
    rows = [row for row in BOTH if (5 <= row[0] < 8) == row[1]]
    hidden = np.isnan(load_clips(write("a.csv", table(rows))).frames[:, 0, 0])
    assert np.flatnonzero(hidden).tolist() == [5, 6, 7]


@pytest.mark.parametrize("overlap", [[], [(15, 0, "b")]])
def test_an_id_that_changes_loses_no_frames(write, table, pair, overlap):
    rows = [(frame, who, name if frame < 15 or who else "c") for frame, who, name in BOTH]
    rows = sorted(rows + overlap, key=lambda row: row[0])
    assert_array_equal(people(load_clips(write("a.csv", table(rows)))), pair)


def test_body_picks_one_person(write, table, pair):
    path = write("a.csv", table(BOTH))
    assert_array_equal(load_clips(path, body="a").frames, pair[:, 1])
    with pytest.raises(UserError, match="called a, b"):
        load_clips(path, body="c")
    assert_array_equal(load_clips(write("b.csv", table(BOTH, None)), body=2).frames, pair[:, 1])


def test_people_with_actions_of_their_own_must_be_picked(write, table):
    path = write("a.csv", table(BOTH, action=["stand", "wave"] * FRAMES))
    with pytest.raises(UserError, match="--body"):
        load_clips(path)
    assert load_clips(path, body="b").action.tolist() == ["wave"]


def test_files_may_differ_in_their_number_of_people(write, table, pair, tmp_path):
    write("a.csv", table(BOTH[1::2]))
    write("b.csv", table(BOTH))
    clips = load_clips(tmp_path)
    assert_array_equal(people(clips[1]), pair)
    assert np.isnan(people(clips[0])[:, 1]).all()


def test_arrays_may_have_a_people_axis_in_any_order(clips, pair, tmp_path):
    swapped = pair.copy()
    swapped[::3] = pair[::3, ::-1]
    read = from_arrays([swapped], clips.joints)
    assert_array_equal(people(read), pair)
    assert from_arrays([read.frames], read.joints).digest == read.digest
    np.save(tmp_path / "a.npy", pair[:, :, :20].swapaxes(0, 1))
    assert load_clips(tmp_path / "a.npy", skeleton="kinect-v1").skeleton.people == 2
    picked = load_clips(tmp_path / "a.npy", skeleton="kinect-v1", body=1)
    assert_array_equal(picked.frames, pair[:, 1, :20])


def test_deeplabcut_individuals_are_people(tmp_path, pair):
    levels = {"scorer": ["net"], "individuals": ["a", "b"], "bodyparts": list("klmn")}
    columns = pd.MultiIndex.from_product(
        [*levels.values(), ["x", "y", "likelihood"]], names=[*levels, "coords"]
    )
    values = pair[:, ::-1, -4:].copy()
    values[..., 2] = 0.75
    pd.DataFrame(values.reshape(FRAMES, -1), columns=columns).to_csv(tmp_path / "a.csv")
    clips = load_clips(tmp_path / "a.csv")
    assert (clips.skeleton.joints, clips.skeleton.people) == (tuple("klmn"), 2)
    assert_array_equal(np.sort(people(clips)[..., 0], 1), np.sort(values[..., 0], 1))
    assert (clips.confidence == 0.75).all()


@pytest.mark.parametrize("column", ["body", None])
def test_a_stream_gives_one_frame_of_all_people_for_each_time(table, pair, column):
    frames = streamed(table(SHUFFLED, column), people=2)
    assert_array_equal(np.sort(frames, axis=1), np.sort(pair, axis=1))
    assert len(set(np.sign(frames[:, 0, 0, 0] - frames[:, 1, 0, 0]))) == 1


def test_a_stream_keeps_to_its_person_while_another_passes(table, pair):
    rows = BOTH[1::2] + BOTH[10:16:2]
    text = table(sorted(rows, key=lambda row: row[0]))
    assert_array_equal(streamed(text), pair[:, :1])
    assert_array_equal(streamed(table(BOTH), body="a"), pair[:, 1:])


def test_sbu_has_two_people_in_every_clip(real_data, notes):
    clips = load_clips(real_data("harder/sbu.parquet"))
    assert (len(clips), clips.skeleton.people, len(clips.frames)) == (282, 2, 6822)
    assert np.isfinite(clips.frames).all() and list(clips.labels) == ["tested_in"]
    assert "WARNING" not in notes.text


def test_a_person_column_beside_a_subject_column_tells_people_apart(write, table, pair):
    rows = sorted(BOTH, key=lambda row: row[1])
    clips = load_clips(write("a.csv", table(rows, "person", subject="pair 1")))
    assert_array_equal(people(clips), pair)


def test_subjects_with_the_same_frames_stay_apart_with_a_note(write, table, notes):
    clips = load_clips(write("a.csv", table(sorted(BOTH, key=lambda row: row[1]), "person")))
    assert clips.subject.tolist() == ["b", "a"] and "call their column body" in notes.text
