import json
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from roweisposes_cli.cli import cli
from roweisposes_cli.data import synthetic
from roweisposes_cli.sweeps.store import Store

PATIENCE = 180  # seconds; only a hang takes this long


@pytest.fixture(scope="session")
def noisy():
    """Clips that are hard enough for settings and seeds to matter."""
    return synthetic.generate(subjects=4, trials=2, noise=0.12)


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch, noisy):
    """The current folder, with clips.npz and a config that is quick to evaluate."""
    monkeypatch.chdir(tmp_path)
    noisy.save(tmp_path / "clips.npz")
    (tmp_path / "quick.toml").write_text("features.lift = 32\nconfidence.folds = 0\n")
    return tmp_path


@pytest.fixture
def roweisposes():
    """Runs a command line in this process, and checks its exit status."""

    def run(line, status=0):
        result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def sweep(roweisposes):
    """Sweeps clips.npz into out/ and gives the JSON. A later option wins over an earlier one."""

    def run(options, status=0, source="clips.npz"):
        line = f"sweep {source} -c quick.toml -o out -j 1 --json {options}"
        return json.loads(roweisposes(line, status).stdout)

    return run


@pytest.fixture
def start(workplace):
    """Starts `python ARGUMENTS` with its output in NAME.log, and kills it after the test."""
    started = []

    def spawn(name, arguments):
        with (workplace / f"{name}.log").open("w") as log:
            command = [sys.executable, *arguments.split()]
            started.append(subprocess.Popen(command, stdout=log, stderr=log, process_group=0))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def wait_for(workplace):
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                pytest.fail("\n".join(log.read_text() for log in workplace.glob("*.log")))
            time.sleep(0.05)

    return wait


@pytest.fixture
def status_of(wait_for):
    def status(process):
        wait_for(lambda: process.poll() is not None)
        return process.returncode

    return status


@pytest.fixture
def after_cell(monkeypatch):
    """Has a function called once, when a sweep in this process has stored that many cells."""

    def arrange(count, action):
        write, written = Store.write, []

        def write_and_count(store, cell, record):
            write(store, cell, record)
            written.append(cell)
            if len(written) == count:
                action()

        monkeypatch.setattr(Store, "write", write_and_count)

    return arrange


@pytest.fixture
def results_in(workplace):
    """The bytes of a finished sweep's results."""

    def read(folder):
        return [
            (workplace / folder / name).read_bytes() for name in ("results.parquet", "best.toml")
        ]

    return read
