"""Hand the cells that are not done to workers, and store each answer as it comes."""

from contextlib import closing
from importlib.util import find_spec

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.resources import progress
from roweisposes_cli.sweeps.local import compute_locally
from roweisposes_cli.sweeps.plan import Plan, in_sharing_order
from roweisposes_cli.sweeps.store import Store


def compute_missing(plan: Plan, store: Store, jobs: int, scheduler: str | None = None) -> None:
    """Cells that failed before are tried again."""
    cells = store.lacking(in_sharing_order(plan.cells))
    if not cells:
        return
    needed = {cell.data for cell in cells}
    data = {each.fingerprint: each.clips for each in plan.datasets if each.fingerprint in needed}
    if not scheduler:
        finished = compute_locally(data, cells, jobs)
    elif find_spec("distributed"):
        from roweisposes_cli.sweeps.cluster import compute_on_cluster

        finished = compute_on_cluster(data, cells, scheduler)
    else:
        raise UserError('--scheduler needs Dask. In the clone, run: pip install ".[cluster]"')
    with closing(finished):
        for cell, record in progress(finished, len(cells), "cell"):
            store.write(cell, record)
