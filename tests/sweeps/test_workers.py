"""Local processes and shards: the same results, within the CPUs given, whatever goes wrong."""

import errno
import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from threadpoolctl import threadpool_info

from roweisposes_cli.recognition import training

GRID = "--grid subspace.r2=0.5,0.9 --grid seed=0,1,2"
# Far more cells than can finish before the test stops the sweep.
ENDLESS = "--grid seed=" + ",".join(map(str, range(1000)))
COMMAND = "-m roweisposes_cli sweep clips.npz -c quick.toml -o out"


def finished():
    return [json.loads(path.read_text()) for path in Path("out/cells").glob("*.metrics.json")]


def workers_of(pid=None):
    children = psutil.Process(pid).children()
    return [
        child for child in children if alive(child) and "sweeps.process" in str(child.cmdline())
    ]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_jobs_and_shards_give_identical_results(sweep, results_in):
    options = f"{GRID} --nested"
    alone = sweep(f"{options} -o alone")
    assert sweep(f"{options} -o pair -j 2") == alone
    assert [sweep(f"{options} --shard {k}/4")["computed"] for k in (3, 0, 2, 1)] == [2, 1, 1, 2]
    assert sweep(f"{options} --gather") == alone | {"computed": 0, "reused": 6}
    assert results_in("alone") == results_in("pair") == results_in("out")


def test_gather_lists_what_is_missing_and_computes_nothing(sweep):
    done = [cell["id"] for cell in sweep(f"{GRID} --shard 1/3")["cells"]]
    cells = sweep(f"{GRID} --gather", status=1)["cells"]
    assert [cell["status"] == "missing" for cell in cells] == [c["id"] not in done for c in cells]
    assert len(finished()) == 2
    assert not Path("out/best.toml").exists()


def test_a_shard_answers_for_its_own_cells_only(sweep, roweisposes):
    grid = "--grid preprocess.root=head,tail"
    sweep(f"{grid} --shard 1/2", status=1)
    sweep(f"{grid} --shard 0/2")
    assert "empty" in roweisposes(f"sweep clips.npz {grid} --shard 0/9 -o out").stdout
    assert sweep(f"{grid} --gather", status=1)["failed"] == 1


def test_a_script_needs_no_main_guard_to_use_jobs(start, status_of):
    Path("script.py").write_text("""if True:
        from pathlib import Path
        from roweisposes_cli.config import Choice
        from roweisposes_cli.sweeps import Options, sweep
        from roweisposes_cli.sweeps.plan import Dataset, grid, make_plan

        data = Dataset("mine", Path("clips.npz"))
        plan = make_plan([data], Choice("quick.toml"), grid({"seed": [0, 1]}))
        print(sweep(plan, Path("out"), Options(jobs=2))["computed"])
    """)
    assert status_of(start("script", "script.py")) == 0
    assert Path("script.log").read_text() == "2\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_sweep_leaves_its_cells_and_no_workers(sweep, start, status_of, wait_for, ending):
    # A shell's background job ignores Ctrl-C, and so would its children.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start("sweep", f"{COMMAND} -j 2 {ENDLESS}")
    signal.signal(signal.SIGINT, before)
    wait_for(lambda: len(finished()) >= 2)
    workers = workers_of(process.pid)
    assert len(workers) == 2
    os.killpg(process.pid, ending)
    assert status_of(process) != 0
    wait_for(lambda: not any(map(alive, workers)))
    assert "Traceback" not in Path("sweep.log").read_text()
    assert not list(Path("out/cells").glob("*.error.json"))
    seeds = [cell["settings"]["seed"] for cell in finished()]
    rerun = sweep(f"--grid seed={','.join(map(str, seeds))},1000")
    assert (rerun["reused"], rerun["computed"]) == (len(seeds), 1)


def test_a_killed_worker_fails_one_cell_and_is_replaced(sweep, after_cell):
    after_cell(1, lambda: workers_of()[0].kill())
    summary = sweep("--grid seed=0,1,2,3,4,5,6,7 -j 2", status=1)
    (error,) = (cell["error"] for cell in summary["cells"] if cell["status"] != "done")
    assert "worker died" in error
    assert sweep("--grid seed=0,1,2,3,4,5,6,7")["computed"] == 1


def test_a_full_disk_stops_the_sweep_and_loses_no_cell(sweep, roweisposes, after_cell, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as disk:
        after_cell(2, lambda: disk.setattr(os, "fsync", no_space))
        result = roweisposes(f"sweep clips.npz -c quick.toml -o out -j 2 {GRID}", status=1)
    assert "No space left" in result.stderr
    assert not workers_of()
    assert len(list(Path("out/cells").iterdir())) == 2
    rerun = sweep(GRID)
    assert (rerun["reused"], rerun["computed"]) == (2, 4)


def test_two_sweeps_on_one_folder_keep_their_results(
    sweep, start, status_of, after_cell, results_in
):
    def run_the_other():
        assert status_of(start("other", f"{COMMAND} -j 1 --grid seed=1,2,3")) == 0

    after_cell(1, run_the_other)
    sweep("--grid seed=0,1,2")
    sweep("--grid seed=0,1,2 -o first")
    sweep("--grid seed=1,2,3 -o second")
    copies = sorted(map(results_in, Path("out/sweeps").iterdir()))
    assert copies == sorted([results_in("first"), results_in("second")])
    assert results_in("out") == results_in("first")


@pytest.fixture
def one_cpu():
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("this system has no CPU affinity")
    given = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(given)])
    yield [min(given)]
    os.sched_setaffinity(0, given)


def test_jobs_default_to_the_cpus_given(roweisposes, after_cell, one_cpu):
    workers = []
    after_cell(1, lambda: workers.extend(workers_of()))
    roweisposes("sweep clips.npz -c quick.toml -o out --grid seed=0,1")
    assert not workers


def test_workers_keep_to_the_cpus_given_and_one_thread(sweep, after_cell, one_cpu, monkeypatch):
    def look():
        seen.extend((w.cpu_affinity(), w.environ()["OPENBLAS_NUM_THREADS"]) for w in workers_of())

    seen = []
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    after_cell(2, look)
    sweep("--grid seed=0,1 -j 2")
    assert seen == [(one_cpu, "1")] * 2


def test_a_cell_uses_one_blas_thread(sweep, monkeypatch):
    threads, fit = set(), training.fit

    def counting(*given):
        threads.update(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas")
        return fit(*given)

    monkeypatch.setattr(training, "fit", counting)
    sweep("--grid seed=0")
    assert threads == {1}
