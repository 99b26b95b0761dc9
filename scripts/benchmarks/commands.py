"""Every command as a whole process, and the Python API, on small input and on ten times that."""

import os
import tempfile
from pathlib import Path

from harness import Cost, in_fresh_process, present, python, roweisposes, table

from roweisposes_cli.data.downloads import data_folder

# Actions, subjects and trials of the clips; repeats of each action in the untrimmed recordings.
SIZES = {"240 clips": (8, 6, 5, 3), "2,400 clips": (20, 12, 10, 30)}
COMMANDS = {
    "--help": "--help",
    "ingest": "ingest clips.csv -o clips.npz",
    "inspect": "inspect clips.npz",
    "preprocess": "preprocess clips.npz -o features.npz",
    "label-poses": "label-poses features.npz -o poses.parquet",
    "train": "train features.npz poses.parquet -o model.npz",
    "evaluate": "evaluate features.npz poses.parquet -o evaluated",
    "sweep, 3 cells": "sweep clips.npz --grid subspace.r2=0.5,0.9,0.99 -o swept",
    "run --no-report": "run clips.csv --no-report -o ran",
    "report": "report ran",
    "compare": "compare evaluated ran",
    "predict, one clip": "predict model.npz one.csv",
    "predict, all clips": "predict model.npz clips.csv",
    "run -c live --no-report": "run recordings.npz -c live --no-report -o live",
    "spot": "spot live/model.npz recording.csv --untrimmed",
    "stream": "stream live/model.npz",
}
API = (
    "from roweisposes_cli import Roweisposes, load_clips; clips = load_clips('clips.npz'); "
    "Roweisposes().fit(clips, clips.action).predict(clips)"
)
PEER = (
    "from peers import *; from roweisposes_cli import load_clips; clips = load_clips('clips.npz'); "
    "x = series(clips, every_joint(clips)); minirocket().fit(x, clips.action).predict(x)"
)


def measure(size: tuple[int, ...]) -> dict[str, Cost]:
    """The better of two rounds, each in a new folder."""
    rounds = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            in_fresh_process("generated.write_command_inputs", Path(folder), *size)
            costs = {"import numpy, pandas, click": python("-c", "import numpy, pandas, click")}
            for name, words in COMMANDS.items():
                costs[name] = roweisposes(*words.split(), stdin="recording.csv")
            costs["Python: fit and predict"] = python("-c", API)
            costs["Python: the same with MiniRocket"] = python("-c", PEER)
            rounds.append(costs)
            os.chdir(Path(folder).parent)
    return {name: min(each[name] for each in rounds) for name in rounds[0]}


def main() -> None:
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    utd_mhad = data_folder().resolve() / "utd-mhad" if present("utd-mhad") else None
    sizes = [measure(size) for size in SIZES.values()]
    baseline = min(next(iter(costs.values())).seconds for costs in sizes)
    rows = [
        [
            name,
            *(
                figure
                for costs in sizes
                for figure in (
                    costs[name].seconds,
                    costs[name].seconds / baseline,
                    round(costs[name].megabytes),
                )
            ),
        ]
        for name in sizes[0]
    ]
    table(["", *(title for size in SIZES for title in (f"{size}: s", "ratio", "MB"))], rows, 2)
    if utd_mhad:
        with tempfile.TemporaryDirectory() as folder:
            run = roweisposes("run", utd_mhad, "--format", "utd-mhad", "--no-report", "-o", folder)
            report = roweisposes("report", folder)
            size = Path(folder, "report.html").stat().st_size / 1e6
        print(
            f"UTD-MHAD: run {run.seconds:.1f} s; report {report.seconds:.1f} s and {size:.1f} MB.\n"
        )
