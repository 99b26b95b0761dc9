"""`run` on generated clips: ten times the clips, subjects or actions, and NTU RGB+D's size."""

import json
import tempfile
from pathlib import Path

from harness import Cost, in_fresh_process, roweisposes, table

# Actions, subjects and trials.
SIZES = {
    "the start": (20, 30, 3),
    "ten times the clips": (20, 30, 30),
    "ten times the subjects": (20, 300, 3),
    "ten times the actions": (200, 30, 3),
    "the size of NTU RGB+D": (60, 40, 24),
}


def measure(size: tuple[int, int, int]) -> tuple[Cost, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "clips.npz"), Path(folder, "out")
        in_fresh_process("generated.write_clips", source, *size)
        cost = roweisposes("run", source, "-o", output)
        return cost, json.loads((output / "metrics.json").read_text())["accuracy"]


def main() -> None:
    results = {name: measure(size) for name, size in SIZES.items()}
    first = next(iter(results.values()))[0].cpu_seconds
    rows = [
        [
            name,
            *SIZES[name][:2],
            f"{SIZES[name][0] * SIZES[name][1] * SIZES[name][2]:,}",
            *(cost.seconds, cost.cpu_seconds, cost.cpu_seconds / first),
            *(round(cost.megabytes), 100 * accuracy),
        ]
        for name, (cost, accuracy) in results.items()
    ]
    heading = ["", "actions", "subjects", "clips", "seconds", "CPU s", "ratio", "peak MB"]
    table([*heading, "accuracy, %"], rows)
