from dataclasses import replace

import click
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.tabulate import write_rows
from roweisposes_cli.live.stream import SPOT_COLUMNS
from roweisposes_cli.readers import load_clips, load_like, read_pose_labels
from roweisposes_cli.readers.pattern import Pattern

PATTERN = "{action}/{subject}_{trial}.csv"


@pytest.fixture
def take(as_csv):
    """Four seconds at 30 Hz, in which every coordinate is the frame's number."""
    return as_csv(np.arange(121.0)[:, None, None] * np.ones((2, 3)), ["head", "neck"])


@pytest.fixture
def folder(write, take):
    for name in ("wave/Zoë_10.csv", "wave/Zoë_2.csv", "bow/anna_lee_1.CSV"):
        write(f"clips/{name}", take)
    write("clips/wave/._Zoë_2.csv", b"\xff")
    return write("clips/README.txt", "Recorded in May.").parent


def test_a_pattern_labels_a_folder_in_natural_order(folder):
    clips = load_clips(folder, pattern=PATTERN)
    assert clips.name.tolist() == ["bow/anna_lee_1", "wave/Zoë_2", "wave/Zoë_10"]
    assert clips.subject.tolist() == ["anna_lee", "Zoë", "Zoë"]
    assert clips.trial.tolist() == ["1", "2", "10"]
    assert clips.reading == {"pattern": PATTERN}


def test_a_pattern_does_not_guess():
    assert Pattern("**/{action}-*").labels("a/b/bow-7.csv") == {"action": "bow"}
    with pytest.raises(UserError, match="two ways"):
        Pattern("{action}_{subject}.csv").labels("sit_down_anna.csv")
    with pytest.raises(UserError, match="Did you mean subject"):
        Pattern("{subjet}.csv")


def test_all_bad_files_are_listed_at_once_or_skipped(folder, write, take, notes):
    write("clips/bow/ben_1.csv", take[:-9])
    write("clips/bow/ben_2.csv", take.replace("neck", "spine"))
    write("clips/stray.csv", take)
    with pytest.raises(UserError) as raised:
        load_clips(folder, pattern=PATTERN)
    assert len(load_clips(folder, pattern=PATTERN, skip_bad=True)) == 3
    for name in ("ben_1.csv, line 122", "ben_2.csv: its joints differ", "stray.csv"):
        assert name in str(raised.value) and name in notes.text


def test_files_may_order_their_joints_differently(write, as_csv, tmp_path):
    points = np.arange(12.0).reshape(2, 2, 3)
    write("a.csv", as_csv(points, ["head", "Ball"]))
    write("b.csv", as_csv(points[:, ::-1], ["ball", "HEAD"]))
    assert_array_equal(load_clips(tmp_path).frames, [*points, *points])


def test_a_manifest_cuts_clips_or_marks_spans(folder, write, notes):
    manifest = write(
        "clips/labels.csv",
        "My study\nFile;Subject;Action;Start (s);End (s)\n"
        "wave\\Zoë_2.csv;01;None;0,5;1\nZoë_2;01;bow;0:00,9;0:02\n;;;;\n",
    )
    clips = load_clips(folder, manifest=manifest)
    assert clips.action.tolist() == ["None", "bow"]
    assert clips.subject.tolist() == ["01", "01"]
    assert_array_equal(clips.frames[:, 0, 0], [*range(15, 31), *range(27, 61)])
    assert "bow/anna_lee_1.CSV, wave/Zoë_10.csv" in notes.text

    whole = load_clips(folder, manifest=manifest, untrimmed=True)
    assert whole.lengths.tolist() == [121]
    assert list(zip(*whole.spans[1:], strict=True)) == [("None", 0.5, 1), ("bow", 0.9, 2)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("gone.csv,a,bow,,", "line 2: gone.csv is not among"),
        ("jump/Zoë_2.csv,a,bow,,", "is not among"),
        ("Zoë_2.csv,a,bow,500,900", "line 2.* from 0 to 4.00 s"),
        ("Zoë_2.csv,a,bow,2,1", "line 2: it runs from 2 to 1"),
        ("Zoë_2.csv,a,bow,,1", 'line 2: start is ""'),
        ("Zoë_2.csv,a,bow,,\nZoë_2.csv,a,wave,,", "line 3.* needs start and end"),
    ],
)
def test_a_faulty_manifest_names_its_line(folder, write, rows, message):
    with pytest.raises(UserError, match=message):
        load_clips(folder, manifest=write("m.csv", f"file,subject,action,start,end\n{rows}\n"))


def test_pose_labels_survive_a_spreadsheet(folder, write):
    clips = load_clips(folder)[:2]
    clips = replace(clips, name=np.array(["=a", "01"]))
    path = write("poses.csv", "note;Clip;Frame;Pose\nx;01;3,0;'-up\n;01;4;\n;'=a;0;None\n")
    labels = read_pose_labels(path, clips)
    assert list(zip(*labels, strict=True)) == [(1, 3, "-up"), (0, 0, "None")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("wave/Zoe_2,0,up", "Did you mean wave/Zoë_2"),
        ("wave/Zoë_2,121,up", "frames are 0 to 120"),
        ("wave/Zoë_2,1.5,up", "whole number"),
    ],
)
def test_a_faulty_pose_label_names_its_line(folder, write, row, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        load_clips(folder, pose_labels=write("poses.csv", f"clip,frame,pose\n{row}\n"))


def test_options_that_would_do_nothing_are_refused(folder, tmp_path):
    load_clips(folder).save(tmp_path / "clips.npz")
    assert len(load_clips(tmp_path / "clips.npz", fps=None, untrimmed=False)) == 3
    with pytest.raises(UserError, match="--fps"):
        load_clips(tmp_path / "clips.npz", fps=10)
    with pytest.raises(UserError, match="no use for --skeleton"):
        load_clips(folder, format="bvh", skeleton="coco")
    with pytest.raises(UserError, match="Did you mean units"):
        load_clips(folder, unit="mm")


def test_new_files_are_read_like_the_training_data(write, take, notes):
    remembered = {
        "pattern": "{action}-{subject}.csv",
        "manifest": "gone.csv",
        "untrimmed": True,
        "joint": {"Kopf": "head"},
        "units": "mm",
        "fps": 10.0,
    }
    clips = load_like(write("new.csv", take), remembered, fps=60)
    assert (clips.frames[-1, 0, 0], clips.durations, clips.spans) == (np.float32(0.12), [2], None)
    assert "--units mm" in notes.text and "--fps" not in notes.text


def test_another_format_drops_what_described_the_old_one(write, take):
    path, remembered = write("new.csv", take), {"format": "florence3d", "fps": 10.0}
    with pytest.raises(UserError, match="--format table"):
        load_like(path, remembered)
    assert load_like(path, remembered, format="table").durations == [4]


def test_a_command_gets_only_the_options_that_were_given():
    command = click.command("read")(reading_options(lambda reading: reading))
    assert command([], standalone_mode=False) == {}
    given = command(["--up", "-y", "--joint", "a=head", "--no-mirrored"], standalone_mode=False)
    assert given == {"up": "-y", "joint": {"a": "head"}, "mirrored": False}


@pytest.mark.parametrize("times", ["from,to", "onset,offset"])
def test_a_manifest_has_many_spellings_and_other_columns_are_labels(folder, write, times):
    manifest = write("m.csv", f"file,person,action,{times},mood\nZoë_2,ben,bow,1,2,glad\n")
    clips = load_clips(folder, manifest=manifest)
    assert (clips.subject.tolist(), clips.lengths.tolist()) == (["ben"], [31])
    assert clips.labels["mood"] == ["glad"]


@pytest.mark.parametrize("times", ["3,900", "2,1", ","])
def test_a_bad_row_of_a_manifest_is_skipped_alone(folder, write, notes, times):
    manifest = write("m.csv", f"file,action,start,end\nZoë_2,bow,{times}\nZoë_2,wave,1,2\n")
    with pytest.raises(UserError, match="line 2"):
        load_clips(folder, manifest=manifest)
    assert load_clips(folder, manifest=manifest, skip_bad=True).action.tolist() == ["wave"]
    marked = load_clips(folder, manifest=manifest, skip_bad=True, untrimmed=True)
    assert marked.spans.action.tolist() == ["wave"]


def test_our_own_output_is_passed_over(folder, write, notes):
    write("clips/bow/metrics.json", "{}")  # the user's own
    write("clips/out/metrics.json", "{}")
    write("clips/out/pose-labels.csv", "clip,frame,pose\n")
    answer = {"clip": "a", "predicted": "bow", "confidence": 1, "runner_up": "wave"}
    for name in ("out/predictions.parquet", "answers.parquet", "answers.csv"):
        write_rows(folder / name, "answers", list(answer), [answer])
    write_rows(folder / "events.tsv", "events", SPOT_COLUMNS, [])
    assert len(load_clips(folder)) == 3
    assert "answers.csv" in notes.text


def test_a_recording_of_nobody_is_a_bad_file(folder, write, as_csv):
    write("clips/zero.csv", as_csv(np.zeros((3, 2, 3)), ["head", "neck"]))
    with pytest.raises(UserError, match=r"zero\.csv: nobody is tracked"):
        load_clips(folder)
    assert len(load_clips(folder, skip_bad=True)) == 3


def test_recordings_with_another_ending_than_the_pattern_are_noted(folder, write, notes):
    for name in ("wave/ben_1.xlsx", "wave/Zoë_2.mp4"):
        write(f"clips/{name}", "")
    load_clips(folder, pattern=PATTERN)
    assert "1 file with another ending than --pattern's: wave/ben_1.xlsx." in notes.text


def test_a_pattern_that_repeats_the_source_is_told_where_patterns_start(folder):
    with pytest.raises(UserError, match="starts inside SOURCE") as raised:
        load_clips(folder, pattern=f"clips/{PATTERN}")
    assert str(raised.value).count("does not fit") == 1


def test_new_recordings_join_old_clips_and_are_read_like_them(folder, write, take, tmp_path):
    old = load_clips(folder, pattern=PATTERN, units="cm")
    old.save(tmp_path / "clips.npz")
    new = [write(f"new/{name}/ben_1.csv", take) for name in ("bow", "wave")]
    both = load_clips([tmp_path / "clips.npz", *new])
    assert both.subject.tolist() == [*old.subject, "ben", "ben"]
    assert both.action.tolist() == [*old.action, "bow", "wave"]
    assert both.name[:3].tolist() == old.name.tolist() and len(set(both.name)) == 5
    assert set(both.digest) == set(old.digest)


def test_sources_that_differ_are_not_joined(folder, write, take, tmp_path):
    load_clips(folder).save(tmp_path / "clips.npz")
    with pytest.raises(UserError, match=r"cannot be joined.* only one has spine, neck"):
        load_clips([tmp_path / "clips.npz", write("b.csv", take.replace("neck", "spine"))])
    with pytest.raises(UserError, match="--untrimmed"):
        load_clips([tmp_path / "clips.npz", folder], untrimmed=True)
    with pytest.raises(UserError, match="one or more paths"):
        load_clips([])


def test_one_manifest_labels_several_sources(write, take):
    sources = [write(f"{day}/a.csv", take).parent for day in ("may", "june")]
    manifest = write("m.csv", "file,action\nmay/a.csv,bow\njune/a.csv,wave\n")
    assert load_clips(sources, manifest=manifest).action.tolist() == ["bow", "wave"]


def test_a_manifests_spans_replace_a_files_own_and_rows_of_unpicked_files_are_no_fault(write):
    rows = (f"{n / 10},{'bow' if 5 <= n < 9 else ''},{n},1,2,3,4,5" for n in range(30))
    day = write("day.csv", "\n".join(["time,action,a_x,a_y,a_z,b_x,b_y,b_z", *rows]))
    manifest = write("m.csv", "file,action,start,end\nday.csv,nod,0.5,1\nnight.csv,nod,1,2\n")
    assert load_clips(day, untrimmed=True).spans.action.tolist() == ["bow"]
    assert load_clips(day, untrimmed=True, manifest=manifest).spans.action.tolist() == ["nod"]
