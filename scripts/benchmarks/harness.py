"""Timing and printing. Its imports are light, as a child's peak memory starts at its parent's."""

import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core.tabulate import as_markdown
from roweisposes_cli.data.downloads import data_folder

# The source and reading options of each real data set.
SETS: dict[str, tuple[str, dict[str, Any]]] = {
    "UTKinect": ("utkinect", {"format": "utkinect"}),
    "Florence3D": ("florence3d", {"format": "florence3d"}),
    "MSR Action3D": ("msr-action3d", {"format": "msr-action3d"}),
    "UTD-MHAD": ("utd-mhad", {"format": "utd-mhad"}),
    "tst-approx": ("tst-approx", {"format": "authors-tst"}),
    "NW-UCLA": ("harder/nw-ucla.parquet", {"units": "mm"}),
    "SBU": ("harder/sbu.parquet", {"units": "mm", "fps": 15}),
    "JHMDB": ("harder/jhmdb.parquet", {}),
    "Kinder-Gator": ("harder/kinder-gator.parquet", {"units": "mm"}),
    "UI-PRMD": ("harder/ui-prmd.parquet", {"units": "mm"}),
    "CAD-60": ("harder/cad-60.parquet", {"units": "mm"}),
    "SFINGE 3D": ("harder/sfinge-3d.parquet", {"fps": 20, "mirrored": True}),
}
# The default's settings were chosen on the other nine.
SET_ASIDE = ("Florence3D", "UI-PRMD", "CAD-60")
_BYTES_PER_RSS = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def present(*folders: str) -> bool:
    absent = [folder for folder in folders if not (data_folder() / folder).exists()]
    if absent:
        print(f"Not run: {', '.join(absent)} is not in {data_folder()}.\n")
    return not absent


def present_sets() -> list[str]:
    """Those that are there or, to save time, those of them that $SETS lists between commas."""
    wanted = os.environ.get("SETS", ",".join(SETS)).split(",")
    return [name for name, (source, _) in SETS.items() if name in wanted and present(source)]


def load(name: str, **options: Any) -> Any:
    from roweisposes_cli import load_clips

    source, reading = SETS[name]
    return load_clips(data_folder() / source, **reading, **options)


def cpu_timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_RSS / 1e6


def in_fresh_process(function: str, *arguments: Any) -> Any:
    """Call "module.function" in a new process, so that its imports and memory stay there."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call, function, arguments).result()


def python(*arguments: object, stdin: Path | str = os.devnull) -> Cost:
    """What a whole Python process costs, children included."""
    command = [sys.executable, *map(str, arguments)]
    files = [(os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0)]
    files += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    # Commands run as users run them, with their libraries' own numbers of threads.
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(sys.executable, command, environment, file_actions=files), 0
    )
    if status:
        raise RuntimeError(f"Failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss * _BYTES_PER_RSS / 1e6
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def roweisposes(*words: object, stdin: Path | str = os.devnull) -> Cost:
    return python("-m", "roweisposes_cli", *words, stdin=stdin)


def table(heading: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 1) -> None:
    cells = [
        [f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in rows
    ]
    print(as_markdown([heading, *cells]), end="\n\n", flush=True)


def _call(function: str, arguments: tuple[Any, ...]) -> Any:
    module, name = function.split(".")
    return getattr(import_module(module), name)(*arguments)
