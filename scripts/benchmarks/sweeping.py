"""What a sweep gains by sharing work between cells, and by a second worker."""

import tempfile
from itertools import product
from pathlib import Path

from harness import cpu_timed, load, present, roweisposes, table

from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus

SHARES = [step / 10 for step in range(11)]


def main() -> None:
    if not present("utkinect"):
        return
    clips, values = load("UTKinect"), ",".join(map(str, SHARES))

    def cell(r1: float, r2: float) -> None:
        config = with_settings(load_config(), {"subspace": {"r1": r1, "r2": r2}})
        cross_validate(Corpus.of(clips, config), config)

    with tempfile.TemporaryDirectory() as folder:
        clips.save(Path(folder, "clips.npz"))
        grid = ("--grid", f"subspace.r1={values}", "--grid", f"subspace.r2={values}")
        one, two = (
            roweisposes(
                "sweep",
                Path(folder, "clips.npz"),
                *grid,
                "--jobs",
                jobs,
                "-o",
                Path(folder, str(jobs)),
            )
            for jobs in (1, 2)
        )
    _, alone = cpu_timed(lambda: [cell(*point) for point in product(SHARES, SHARES)])
    rows = [
        ["121 cells one by one, in one process", "", alone, 1.0],
        ["sweep --jobs 1", one.seconds, one.cpu_seconds, one.cpu_seconds / alone],
        ["sweep --jobs 2", two.seconds, two.cpu_seconds, two.cpu_seconds / alone],
    ]
    table(["11 x 11 map on UTKinect", "seconds", "CPU s", "ratio of CPU time"], rows, 2)
    print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one.\n")
