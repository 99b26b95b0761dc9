"""Compute cells on a Dask distributed cluster."""

from collections.abc import Sequence
from typing import Any

from distributed import (
    CancelledError,
    Client,
    KilledWorker,
    SchedulerPlugin,
    WorkerPlugin,
    as_completed,
    get_worker,
)
from distributed.comm import get_address_host_port
from distributed.utils import silence_logging_cmgr

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Data, Finished, Record, Worker, failure


class _HoldData(WorkerPlugin):  # type: ignore[misc]
    """Unlike scattered data, a plugin outlives any worker and reaches those that join later."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def setup(self, worker: Any) -> None:
        self.worker = Worker(self.data)


class _FreeData(SchedulerPlugin):  # type: ignore[misc]
    """Removes a client's plugins when it leaves, which a killed sweep could not do itself."""

    def __init__(self, client: str) -> None:
        self.client = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(name=client)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, comm=None, name=client)


def compute_on_cluster(data: Data, cells: Sequence[Cell], address: str) -> Finished:
    # Dask would log a traceback as it tries to reach a lost scheduler.
    with silence_logging_cmgr("critical"), _connect(address) as client:
        try:
            client.register_plugin(_FreeData(client.id), name=client.id)
            client.register_plugin(_HoldData(data), name=client.id)
        except Exception as error:  # a worker's ImportError arrives as a bare Exception
            raise UserError(
                f"The cluster at {address} cannot load this sweep: {error}. Install this version "
                "of roweisposes where its scheduler and workers run."
            ) from error
        if not client.nthreads():
            log.info(f"Waiting for a worker to join {address}.")
        futures = {
            client.submit(_compute, client.id, cell, priority=-place, pure=False): cell
            for place, cell in enumerate(cells)
        }
        for future in as_completed(futures, loop=client.loop):
            yield futures.pop(future), _record(future, address)


def _connect(address: str) -> Any:
    try:
        # A client that is given a malformed address hangs for a minute as it is discarded.
        get_address_host_port(address)
    except ValueError as error:
        raise UserError(f"--scheduler {address} is no address. Write tcp://HOST:PORT.") from error
    try:
        return Client(address, set_as_default=False)
    except OSError as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error


def _record(future: Any, address: str) -> Record:
    try:
        record: Record = future.result()
    except (CancelledError, OSError) as error:
        raise UserError(
            f"The scheduler at {address} went away or dropped the work. Finished cells are kept; "
            "run the sweep again."
        ) from error
    except KilledWorker:
        return {"error": "Every worker that tried it died, perhaps out of memory."}
    except Exception as error:
        return failure(error)
    return record


def _compute(plugin: str, cell: Cell) -> Record:
    worker: Worker = get_worker().plugins[plugin].worker
    return worker.compute(cell)
