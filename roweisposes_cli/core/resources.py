"""CPUs, threads, shared results and progress bars."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_limits: list[Any] = []
_limits_lock = threading.Lock()


def usable_cpus() -> int:
    """The CPUs that this process was given, by affinity and by its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Work is spread over folds and cells instead, so results never depend on the thread count."""
    # The limit is the whole process's, so only the last thread to finish may lift it.
    with _limits_lock:
        _limits.append(_thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


def progress(items: Iterable[_Item], total: int, unit: str) -> Iterable[_Item]:
    """`items`, with a bar on stderr if that is a terminal and they take a while."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    bar: Iterable[_Item] = tqdm(items, total=total, unit=unit, leave=False, delay=1)
    return bar


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, found only once it is loaded.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Memo:
    """Results by key, of which the `size` most recently used are kept. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], tuple[list[Any], threading.Lock]]
        self._slot = lru_cache(size)(lambda key: ([], threading.Lock()))
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], _Item]) -> _Item:
        """`compute()`, unless its result is kept or another thread is already at it."""
        with self._lock:
            kept, lock = self._slot(key)
        with lock:
            if not kept:
                kept.append(compute())
        result: _Item = kept[0]
        return result
