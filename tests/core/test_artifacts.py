import json
import ntpath
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roweisposes_cli import Clips, UserError
from roweisposes_cli.core import artifacts, tabulate
from roweisposes_cli.data import synthetic


def test_clips_come_back_whole_and_open_with_plain_numpy(tmp_path):
    clips = synthetic.generate_untrimmed(subjects=2, repeats=1)
    clips.save(tmp_path / "clips.npz")
    loaded = Clips.load(tmp_path / "clips.npz")
    assert loaded.fingerprint == clips.fingerprint
    assert loaded.spans.action.tolist() == clips.spans.action.tolist()
    with np.load(tmp_path / "clips.npz", allow_pickle=False) as plain:
        np.testing.assert_array_equal(plain["frames"], clips.frames)


@given(st.lists(st.integers(0, 47), min_size=1, max_size=6))
def test_chosen_clips_keep_their_own_frames_and_pose_labels(labelled, chosen):
    subset = labelled[np.array(chosen), ...]
    for place, original in enumerate(chosen):
        np.testing.assert_array_equal(
            subset.frames[subset.rows(place)], labelled.frames[labelled.rows(original)]
        )
        poses = subset.pose_labels.pose[subset.pose_labels.clip == place]
        assert poses.tolist() == ["stand", labelled.action[original]]


def test_a_clips_digest_ignores_column_order(clips):
    frames = clips[0].frames
    assert Clips.from_arrays([frames[:, ::-1]], clips.joints[::-1]).digest[0] == clips.digest[0]
    assert Clips.from_arrays([frames[1:]], clips.joints).digest[0] != clips.digest[0]


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:900] + b"\xff" * 9 + b[909:], lambda b: b""]
)
def test_a_damaged_artifact_is_named_as_such(tmp_path, clips, damage):
    path = tmp_path / "clips.npz"
    clips[:2].save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        Clips.load(path)


def test_another_kind_or_a_newer_format_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    artifacts.save_arrays(path, "model", {}, {})
    with pytest.raises(UserError, match="is a model file, but a clips file"):
        Clips.load(path)
    np.savez(path, roweisposes=json.dumps({"kind": "clips", "format_version": 99, "version": "9"}))
    with pytest.raises(UserError, match="Upgrade"):
        Clips.load(path)


def test_an_archive_that_claims_to_be_huge_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("frames.npy", b"0")
        archive.infolist()[0].file_size = 3 << 30
    with pytest.raises(UserError, match=r"claims to unpack to 3\.0 GiB"):
        Clips.load(tmp_path / "a.npz")


def test_an_interrupted_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "a.txt").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), artifacts.replacing(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    for folder in (tmp_path, tmp_path / "new" / "deeper"):
        with pytest.raises(KeyboardInterrupt), artifacts.filling(folder) as scratch:
            (scratch / "a.txt").write_text("whole, but its companions are not")
            raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": "earlier"}


def test_users_text_stays_text_in_spreadsheets_and_latex(tmp_path):
    tabulate.write_rows(tmp_path / "a.csv", "answers", ["name", "x"], [{"name": "=1+1", "x": -1.5}])
    assert pd.read_csv(tmp_path / "a.csv").to_numpy().tolist() == [["'=1+1", -1.5]]
    assert tabulate.latex_text(r"\input{a_b} 5%") == r"\textbackslash{}input\{a\_b\} 5\%"


def test_an_input_on_another_drive_is_named_in_full(tmp_path, monkeypatch):
    relpath = ntpath.relpath
    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", lambda *_: relpath("D:\\clips.npz", "C:\\out"))
        named = artifacts.relative_path(tmp_path / "clips.npz", tmp_path / "out")
    assert named == str(tmp_path.resolve() / "clips.npz")
