"""`fetch`, against a server on 127.0.0.1 only."""

import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from roweisposes_cli.cli import cli
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data import downloads

COORDINATES = "/Fisherposes/78a2dad0e0fe2e24a6fe4044b8c8d2b4791749d9/{}/dataset/{}.mat"
LABELS = "/Roweisposes/8970a1f22543b12069d575a631d8766b0bbb07d9/Code_{}/saved_files/state.mat"
FOLDERS = {"TST": "2_Code_TST", "UTKinect": "4_Code_UTKinect", "UCFKinect": "5_UCFKinect"}
TST = COORDINATES.format("2_Code_TST", "TST")
# A file, and what `git hash-object` says of it.
HELLO, HELLO_ID = b"hello\n", "ce013625030ba8dba906f756967f9e9ca394464a"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path not in self.server.files:
            return self.send_error(404)
        content = self.server.files[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.withheld))
        self.end_headers()
        return self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.asked, server.withheld = {}, [], 0
        # Should --mirror ever be ignored, nothing leaves this machine either.
        monkeypatch.setattr(downloads, "MIRROR", f"{server.url}/default")
        monkeypatch.setattr(downloads, "BLAZEPOSE_MIRROR", f"{server.url}/default")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(mirror, tmp_path):
    def run(*arguments, status=0):
        line = ["fetch", "--mirror", f"{mirror.url}/", *arguments]
        env = {"ROWEISPOSES_DATA": str(tmp_path / "my data")}
        result = CliRunner().invoke(cli, line, env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def stand_ins(mirror, monkeypatch):
    """All six files are HELLO, and are expected to be."""
    for title, folder in FOLDERS.items():
        mirror.files |= {COORDINATES.format(folder, title): HELLO, LABELS.format(title): HELLO}
        name = title.lower()
        expected = downloads.AUTHORS[name]._replace(coordinates_id=HELLO_ID, labels_id=HELLO_ID)
        monkeypatch.setitem(downloads.AUTHORS, name, expected)


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def test_the_six_files_are_downloaded_once(fetch, mirror, stand_ins, tmp_path):
    assert list(json.loads(fetch("--json").stdout)) == ["tst", "utkinect", "ucfkinect"]
    assert files_in(tmp_path / "my data" / "authors") == sorted(
        f"{title.lower()}/{name}.mat" for title in FOLDERS for name in (title, "state")
    )
    fetch()
    assert sorted(mirror.asked) == sorted(mirror.files)


@pytest.mark.parametrize(
    ("files", "withheld", "message"),
    [
        ({}, 0, "404"),
        ({TST: b"other\n"}, 0, "has the checksum"),
        ({TST: HELLO[:3]}, 3, "could not be"),
    ],
    ids=["absent", "wrong id", "cut off"],
)
def test_a_bad_download_leaves_no_file(
    fetch, mirror, stand_ins, tmp_path, files, withheld, message
):
    mirror.files, mirror.withheld = files, withheld
    error = fetch("tst", status=1).stderr.splitlines()[-1]
    assert error.startswith(f"Error: {mirror.url}{TST}")
    assert message in error
    assert not files_in(tmp_path)


def test_another_file_in_its_place_is_left_alone(fetch, mirror, tmp_path):
    own = tmp_path / "my data" / "authors" / "tst" / "TST.mat"
    own.parent.mkdir(parents=True)
    own.write_bytes(HELLO)
    assert "is not the authors' file" in fetch("tst", status=1).stderr
    assert own.read_bytes() == HELLO
    assert not mirror.asked


def test_the_printed_command_runs_on_the_real_files(
    fetch, mirror, real_data, tmp_path, monkeypatch
):
    folder = real_data("authors/utkinect")
    mirror.files = {
        COORDINATES.format("4_Code_UTKinect", "UTKinect"): (folder / "UTKinect.mat").read_bytes(),
        LABELS.format("UTKinect"): (folder / "state.mat").read_bytes(),
    }
    _, *command = shlex.split(fetch("UTKinect").stdout)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli, [*command, "--no-report", "--json"], catch_exceptions=False)
    assert json.loads(result.stdout)["clips"] == 200


@pytest.mark.parametrize("name", ["tst", "ucfkinect"])
def test_the_ids_are_those_of_the_real_labels(real_data, name):
    labels = real_data(f"authors/{name}/state.mat")
    assert downloads.blob_id(labels) == downloads.AUTHORS[name].labels_id


def test_blazepose_is_downloaded_once_with_a_note(mirror, real_data, tmp_path, monkeypatch, caplog):
    originals = sorted(real_data("blazepose").glob("*.tflite"))
    mirror.files = {f"/default/{path.name}": path.read_bytes() for path in originals}
    monkeypatch.delenv("ROWEISPOSES_DATA")
    monkeypatch.setenv("ROWEISPOSES_CACHE", str(tmp_path))
    with caplog.at_level("INFO", "roweisposes"):
        for _ in range(2):
            paths = downloads.fetch_blazepose()
    assert paths == [tmp_path / "blazepose" / path.name for path in originals]
    assert mirror.asked == list(mirror.files)
    assert caplog.text.count("BlazePose") == 1


def test_other_weights_are_not_kept(mirror, tmp_path, monkeypatch):
    mirror.files = {"/own/pose_detection.tflite": HELLO}
    monkeypatch.setenv("ROWEISPOSES_DATA", str(tmp_path))
    with pytest.raises(UserError, match=r"has the checksum 5891b5b5.*fetch blazepose --mirror"):
        downloads.fetch_blazepose(f"{mirror.url}/own")
    assert not files_in(tmp_path)
