"""Compute cells on this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from roweisposes_cli.clips import Clips
from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Record, Worker

Finished = Generator[tuple[Cell, Record], None, None]

_worker: Worker  # of a child process


def compute_locally(data: Mapping[str, Clips], cells: Sequence[Cell], jobs: int) -> Finished:
    jobs = min(jobs, len(cells))
    if jobs <= 1:
        worker = Worker(data)
        yield from ((cell, worker.compute(cell)) for cell in cells)
        return
    waiting = deque(cells)
    # A killed process breaks its whole pool, so the remaining cells get a new one.
    while waiting:
        yield from _until_broken(data, waiting, jobs)


def _until_broken(data: Mapping[str, Clips], waiting: deque[Cell], jobs: int) -> Finished:
    running: dict[Future[Record], Cell] = {}
    broken = False
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start, (data,)) as pool:
        while running or (waiting and not broken):
            while waiting and not broken and len(running) < jobs:
                try:
                    running[pool.submit(_compute, waiting[0])] = waiting[0]
                    waiting.popleft()
                except BrokenProcessPool:
                    broken = True
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if future.exception():
                    broken = True
                    yield running.pop(future), {"error": "A worker died, perhaps out of memory."}
                else:
                    yield running.pop(future), future.result()


def _start(data: Mapping[str, Clips]) -> None:
    global _worker
    _worker = Worker(data)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is the parent's to report
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _compute(cell: Cell) -> Record:
    return _worker.compute(cell)
