"""`ingest` on a 200 MB CSV beside `pandas.read_csv`, and on a tenth of it. Best of three.

Then each other container, small and large, beside its library's bare parser, in CPU time.
"""

import tempfile
from pathlib import Path

from harness import in_fresh_process, python, roweisposes, table


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        large, small, output = (Path(folder, name) for name in ("l.csv", "s.csv", "clips.npz"))
        in_fresh_process("generated.write_large_table", large, 200)
        in_fresh_process("generated.write_large_table", small, 20)
        rounds = [
            (
                python("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", large),
                roweisposes("ingest", large, "-o", output),
                roweisposes("ingest", small, "-o", output),
            )
            for _ in range(3)
        ]
    best = [min(costs) for costs in zip(*rounds, strict=True)]
    names = ("pandas.read_csv, 200 MB", "ingest, 200 MB", "ingest, 20 MB")
    rows = [
        [name, cost.seconds, cost.seconds / best[0].seconds, round(cost.megabytes)]
        for name, cost in zip(names, best, strict=True)
    ]
    table(["", "seconds", "ratio to pandas", "peak MB"], rows, 2)
    heading = ["", "frames", "bare parser", "its ms", "load_clips ms", "ratio"]
    table(heading, in_fresh_process("containers.timings"))
