"""Sweeps on a real Dask scheduler and workers, all on 127.0.0.1."""

import json
import signal
import socket
from pathlib import Path

import pytest

GRID = "--grid subspace.r2=0.5,0.9 --grid seed=0,1,2"
COMMAND = f"-m roweisposes_cli sweep clips.npz -c quick.toml -o out {GRID}"
LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"

# Loaded into each worker: it logs every data set that arrives, and may die in its third cell.
SPY = """
import itertools, os, signal
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.sweeps.worker import Worker

def arrive(clips, state):
    print("data arrived", flush=True)
    clips.__dict__.update(state)

def compute(worker, cell, cells=itertools.count(1), compute=Worker.compute):
    if next(cells) == {fatal_cell}:
        os.kill(os.getpid(), signal.SIGKILL)
    return compute(worker, cell)

Clips.__setstate__, Worker.compute = arrive, compute
"""


def log(name):
    return Path(f"{name}.log").read_text()


@pytest.fixture
def scheduler(start, wait_for, workplace, monkeypatch):
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(workplace))
    file = Path("scheduler.json")
    process = start("scheduler", f"-m dask scheduler {LOOPBACK} --port 0 --scheduler-file {file}")
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
    process.address = json.loads(file.read_text())["address"]
    assert process.address.startswith("tcp://127.0.0.1:")
    return process


@pytest.fixture
def start_worker(start, scheduler):
    def spawn(name, fatal_cell=None):
        Path(f"{name}_spy.py").write_text(SPY.format(fatal_cell=fatal_cell))
        options = f"{LOOPBACK} --no-nanny --nthreads 1 --preload {name}_spy.py"
        return start(name, f"-m dask worker {scheduler.address} {options}")

    return spawn


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    scheduler, start_worker, start, status_of, wait_for, sweep, results_in
):
    doomed = start_worker("doomed", fatal_cell=3)
    wait_for(lambda: "Registered to" in log("doomed"))
    client = start("sweep", f"{COMMAND} --nested --scheduler {scheduler.address}")
    assert status_of(doomed) == -signal.SIGKILL
    start_worker("latecomer")
    assert status_of(client) == 0, log("sweep")
    local = sweep(f"{GRID} --nested -o local")
    assert results_in("out") == results_in("local")
    assert json.loads(Path("out/sweep.json").read_text())["nested"] == local["nested"]
    assert [log(name).count("data arrived") for name in ("doomed", "latecomer")] == [1, 1]
    wait_for(lambda: "Removing Worker plugin Client-" in log("latecomer"))


def test_either_side_may_be_killed(scheduler, start, status_of, wait_for):
    def waiting_sweep(name):
        process = start(name, f"{COMMAND} --scheduler {scheduler.address}")
        wait_for(lambda: "Waiting for a worker" in log(name))
        return process

    def data_sets_held():
        from distributed import Client

        with Client(scheduler.address, set_as_default=False) as client:
            names = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins])
        return sum(name.startswith("Client-") for name in names)

    killed, survivor = waiting_sweep("killed"), waiting_sweep("survivor")
    assert data_sets_held() == 2
    killed.kill()
    wait_for(lambda: data_sets_held() == 1)
    scheduler.kill()
    assert status_of(survivor) == 1
    assert "went away" in log("survivor")
    assert "Traceback" not in log("survivor")


def test_a_worker_without_the_package_is_a_plain_error(scheduler, start, status_of, wait_for):
    Path("bare.py").write_text("import sys\nsys.modules['roweisposes_cli'] = None")
    options = f"{LOOPBACK} --no-nanny --nthreads 1 --preload bare.py"
    start("bare", f"-m dask worker {scheduler.address} {options}")
    wait_for(lambda: "Registered to" in log("bare"))
    assert status_of(start("sweep", f"{COMMAND} --scheduler {scheduler.address}")) == 1
    assert log("sweep").startswith("Error: The cluster at")


@pytest.mark.parametrize("address", ["tpc://127.0.0.1:1", "127.0.0.1"])
def test_a_malformed_address_is_a_plain_error(roweisposes, address):
    line = f"sweep clips.npz {GRID} -o out --scheduler {address}"
    assert "tcp://HOST:PORT" in roweisposes(line, status=1).stderr


def test_an_absent_scheduler_is_a_plain_error(start, status_of, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "0.2s")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*deaf.getsockname())
        assert status_of(start("sweep", f"{COMMAND} --scheduler {address}")) == 1
    assert log("sweep").startswith(f"Error: No Dask scheduler answers at {address}")
