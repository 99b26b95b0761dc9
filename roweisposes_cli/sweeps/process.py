"""A `Worker` in a child process, which exchanges pickles with its parent over stdin and stdout.

A process pool would import the caller's main script again, lose all its workers' cells when one
of them is killed, and leave those workers running when the parent is.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any

from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Data, Record, Worker

# Without these, each worker would start a thread for every CPU as it imports NumPy.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerProcess:
    """Starts with its first cell, and again after a death. Any thread may close it."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def compute(self, cell: Cell) -> Record:
        with self._lock:
            if self._closed:
                raise ValueError("the worker is closed")
            messages = [cell] if self._child else [self._data, cell]
            child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        try:
            for message in messages:
                _send(message, child.stdin)
            record: Record = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _stop(child)
            self._child = None
            cause = f"Its worker died (status {child.returncode}), perhaps out of memory."
            return {"error": f"{cause} Try fewer --jobs."}
        return record

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if child := self._child:
                _stop(child)


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        # Ctrl-C is the parent's to report. Windows ignores `process_group`, and has a flag.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _stop(child: subprocess.Popen[bytes]) -> None:
    # Leaving the block closes the pipes, which fails if a message was cut short, and then waits.
    with suppress(OSError), child:
        child.kill()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The child's side: take the data, then answer each cell."""
    # On Windows, loading a BLAS or Fortran library hangs while another thread waits on stdin.
    # So SciPy loads first, and the pipe moves off stdin for whatever loads later.
    import scipy.linalg  # noqa: F401

    cells = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed is taken for an answer
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(cells, inbox), daemon=True).start()
    worker = Worker(inbox.get())
    try:
        while True:
            _send(worker.compute(inbox.get()), answers)
    except BrokenPipeError:
        os._exit(1)  # the parent has just been killed


def _listen(pipe: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and this process ends with it, even in a cell."""
    try:
        while True:
            inbox.put(pickle.load(pipe))
    finally:
        os._exit(1)
