import numpy as np
import pytest

from roweisposes_cli.readers import load_clips


@pytest.fixture
def table(write, as_csv):
    """Saves six frames beside the given columns."""
    points = np.arange(1.0, 37).reshape(6, 2, 3)
    return lambda name="a.csv", **columns: write(name, as_csv(points, ["head", "neck"], **columns))


def labels(clips):
    return {name: values.tolist() for name, values in clips.labels.items()}


@pytest.mark.parametrize("untrimmed", [False, True])
def test_columns_that_are_constant_in_each_clip_are_its_labels(table, untrimmed):
    columns = {"View": [1, 1, 1, 2, 2, 2], "age": ["child", *[""] * 5], "angle": range(6)}
    clips = load_clips(table(clip=list("aaabbb"), **columns), untrimmed=untrimmed)
    assert labels(clips) == {"View": ["1", "2"], "age": ["child", ""]}


@pytest.mark.parametrize("name", ["count", "Reps", "repetitions", "n_reps"])
def test_repetitions_are_stored_as_count(table, name):
    clips = load_clips(table(clip=list("aaabbb"), **{name: ["12.0"] * 3 + [""] * 3}))
    assert (labels(clips), clips.counts.tolist()) == ({"count": ["12", ""]}, [12, 0])


@pytest.mark.parametrize("cell", ["0", "2.5", "-1", "many"])
def test_a_column_that_holds_no_whole_numbers_from_one_is_no_count(table, cell, notes):
    assert not load_clips(table(reps=cell)).labels
    assert "reps is not taken for repetitions" in notes.text


def test_a_running_counter_is_no_count(table, write, tmp_path):
    assert not load_clips(table(count=range(6))).labels
    rows = [f"{table(f'in/{row}.csv').name},wave,{row + 1}\n" for row in range(5)]
    manifest = write("m.csv", "file,action,count\n" + "".join(rows))
    assert not load_clips(tmp_path / "in", manifest=manifest).labels


def test_a_pattern_and_a_manifest_give_counts(table, write):
    path = table("squat_07.csv", reps=9)
    assert load_clips(path, pattern="{action}_{count}.csv").counts == [7]
    manifest = write("m.csv", "file,start,end,reps,view\nsquat_07,0,1,2,a\nsquat_07,2,4,,a\n")
    cut = load_clips(path, manifest=manifest, fps=1)
    assert labels(cut) == {"count": ["2", ""], "view": ["a", "a"]}
    whole = load_clips(path, manifest=manifest, fps=1, untrimmed=True)
    assert labels(whole) == {"count": ["9"], "view": ["a"]}
