"""Compute cells on this machine."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

from roweisposes_cli.sweeps.plan import Cell, stretch
from roweisposes_cli.sweeps.process import WorkerProcess
from roweisposes_cli.sweeps.worker import Data, Finished, Record, Worker


def compute_locally(data: Data, cells: Sequence[Cell], jobs: int) -> Finished:
    if min(jobs, len(cells)) > 1:
        return _in_processes(data, cells, min(jobs, len(cells)))
    worker = Worker(data)
    return ((cell, worker.compute(cell)) for cell in cells)


def _in_processes(data: Data, cells: Sequence[Cell], jobs: int) -> Finished:
    # Neighbours share stages, so a worker keeps to its own stretch, then takes the longest's end.
    waiting = {WorkerProcess(data): deque(stretch(cells, job, jobs)) for job in range(jobs)}
    running: dict[Future[Record], tuple[WorkerProcess, Cell]] = {}

    def keep_busy(worker: WorkerProcess) -> None:
        own, longest = waiting[worker], max(waiting.values(), key=len)
        if longest:
            cell = own.popleft() if own else longest.pop()
            running[threads.submit(worker.compute, cell)] = worker, cell

    # The workers are closed first, which frees the threads that wait for them.
    with ThreadPoolExecutor(jobs) as threads, ExitStack() as stack:
        for worker in waiting:
            keep_busy(stack.enter_context(closing(worker)))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, cell = running.pop(future)
                yield cell, future.result()
                keep_busy(worker)
