"""Compute cells on a Dask distributed cluster."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from distributed import Client, WorkerPlugin, as_completed, get_worker

from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import UserError, log
from roweisposes_cli.sweeps.local import Finished
from roweisposes_cli.sweeps.plan import Cell
from roweisposes_cli.sweeps.worker import Record, Worker, failure


class _Data(WorkerPlugin):  # type: ignore[misc]
    """Unlike scattered data, a plugin outlives any worker and reaches those that join later."""

    def __init__(self, data: Mapping[str, Clips]) -> None:
        self.data = data

    def setup(self, worker: Any) -> None:
        self.worker = Worker(self.data)


def compute_on_cluster(data: Mapping[str, Clips], cells: Sequence[Cell], address: str) -> Finished:
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    name = f"roweisposes-{uuid.uuid4().hex}"
    with client:
        client.register_plugin(_Data(data), name=name)
        if not client.nthreads():
            log.info(f"Waiting for a worker to join {address}.")
        try:
            futures = {
                client.submit(_compute, name, cell, priority=-place, pure=False): cell
                for place, cell in enumerate(cells)
            }
            for future in as_completed(futures, loop=client.loop):
                try:
                    record = future.result()
                except Exception as error:
                    if client.status != "running":
                        raise UserError(
                            f"The scheduler at {address} went away. Finished cells are kept; "
                            "run the sweep again."
                        ) from error
                    record = failure(error)
                yield futures.pop(future), record
        finally:
            if client.status == "running":
                client.cancel(list(futures))
                client.unregister_worker_plugin(name)


def _compute(plugin: str, cell: Cell) -> Record:
    worker: Worker = get_worker().plugins[plugin].worker
    return worker.compute(cell)
