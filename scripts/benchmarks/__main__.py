"""Measure what docs/results.md and docs/speed.md report: python scripts/benchmarks [PART ...]

Real data is looked for in $ROWEISPOSES_DATA; a set that is absent is left out. Needs the `bench`
extra, and Linux or macOS.
"""

import argparse
import os

from harness import in_fresh_process

PARTS = (
    *("accuracy", "few_examples", "robustness", "rejection", "ablation", "methods", "live"),
    "repetitions",
    *("baum_welch", "commands", "ingest", "sweeping", "scale", "video", "portrait"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for library in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for part in parts:
        print(f"## {part}\n", flush=True)
        in_fresh_process(f"{part}.main")


if __name__ == "__main__":
    main()
