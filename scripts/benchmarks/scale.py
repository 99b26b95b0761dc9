"""`run` on generated clips of NTU RGB+D's size, and on a tenth of them."""

import json
import tempfile
from pathlib import Path

from harness import in_fresh_process, roweisposes, table

ACTIONS = 60


def main() -> None:
    rows = []
    for subjects, trials in ((12, 8), (40, 24)):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "clips.npz"), Path(folder, "out")
            in_fresh_process("generated.write_clips", source, ACTIONS, subjects, trials)
            tested = ",".join(f"s{number}" for number in range(1, subjects + 1, 2))
            cost = roweisposes("run", source, "--set", f"evaluate.split=[{tested}]", "-o", output)
            accuracy = json.loads((output / "metrics.json").read_text())["accuracy"]
        rows.append(
            [
                f"{ACTIONS * subjects * trials:,}",
                cost.seconds,
                round(cost.megabytes),
                100 * accuracy,
            ]
        )
    table(["clips", "seconds", "peak MB", "accuracy, %"], rows)
    print(f"Ten times the clips take {rows[1][1] / rows[0][1]:.1f} times as long.\n")
