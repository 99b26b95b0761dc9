"""Write generated recordings for docs/tutorial.md: my_clips/ and new.csv."""

from pathlib import Path

import pandas as pd

from roweisposes_cli import Clips
from roweisposes_cli.data import synthetic


def write(clip: Clips, path: Path) -> None:
    columns = [f"{joint}_{axis}" for joint in clip.joints for axis in "xyz"]
    table = pd.DataFrame(clip.frames.reshape(len(clip.frames), -1), columns=columns)
    table.insert(0, "time", clip.times)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Mode "x" never writes over a recording of yours.
    table.to_csv(path, index=False, float_format="%.4f", mode="x")


if __name__ == "__main__":
    for clip in synthetic.generate(subjects=4):
        write(clip, Path("my_clips", f"{clip.name[0]}.csv"))
    stranger = synthetic.generate({"wave": synthetic.ACTIONS["wave"]}, subjects=1, trials=1, seed=1)
    write(stranger, Path("new.csv"))
