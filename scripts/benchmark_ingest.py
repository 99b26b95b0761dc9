"""Time `roweisposes ingest` on a large CSV beside `pandas.read_csv`, and at a tenth of the size.

Each figure is the best of several whole processes, which take turns so as to share the machine's
load. Needs Linux or macOS. Exits with status 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

INGEST = "from roweisposes_cli.cli import main; main()"
READ_CSV = "import sys, pandas; pandas.read_csv(sys.argv[1])"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_table(path: Path, megabytes: float) -> None:
    """Generated clips, repeated under new subjects' names until the file is large enough."""
    from roweisposes_cli import synthetic

    clips = synthetic.generate(subjects=1)
    columns = [f"{joint}_{axis}" for joint in clips.joints for axis in "xyz"]
    rows = [
        f"{clip.action[0]},{clip.trial[0]},{seconds:.4f},"
        + ",".join(f"{value:.6f}" for value in frame.ravel())
        for clip in clips
        for seconds, frame in zip(clip.times, clip.frames, strict=True)
    ]
    with path.open("w", encoding="utf-8") as file:
        print("subject,action,trial,time", *columns, sep=",", file=file)
        subject = 0
        while file.tell() < megabytes * 1e6:
            subject += 1
            file.writelines(f"s{subject},{row}\n" for row in rows)


def measure(code: str, *arguments: object) -> Cost:
    command = [sys.executable, "-c", code, *map(str, arguments)]
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    process = os.posix_spawn(sys.executable, command, os.environ, file_actions=silence)
    _, status, usage = os.wait4(process, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        large, small, output = (Path(folder, name) for name in ("l.csv", "s.csv", "clips.npz"))
        # Written elsewhere, since a child's peak memory starts at its parent's.
        with get_context("spawn").Pool(1) as pool:
            pool.starmap(write_table, [(large, options.megabytes), (small, options.megabytes / 10)])
        jobs = {
            "pandas.read_csv": (READ_CSV, large),
            "ingest": (INGEST, "ingest", large, "-o", output),
            "ingest, a tenth": (INGEST, "ingest", small, "-o", output),
        }
        rounds = [[measure(*job) for job in jobs.values()] for _ in range(options.repeats)]

    pandas, ingest, tenth = best = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{f'{options.megabytes:g} MB':20}{'seconds':>10}{'CPU s':>10}{'peak MB':>10}")
    for name, cost in zip(jobs, best, strict=True):
        print(f"{name:20}{cost.seconds:10.2f}{cost.cpu_seconds:10.2f}{cost.megabytes:10.0f}")
    ratios = [
        ("Time against pandas", ingest.seconds / pandas.seconds, 1),
        ("Time for ten times the clips", ingest.seconds / tenth.seconds, 12),
        ("Memory for ten times the clips", ingest.megabytes / tenth.megabytes, 12),
    ]
    for name, ratio, target in ratios:
        print(f"{name}: {ratio:.2f} (target: at most {target})")
    sys.exit(any(ratio > target for _, ratio, target in ratios))


if __name__ == "__main__":
    main()
