"""Generated input of any size for the speed benchmarks."""

from pathlib import Path

import numpy as np

from roweisposes_cli import Clips
from roweisposes_cli.data import anatomy, synthetic

_BENDS = [
    f"{side}_{joint}.{axis}"
    for side in anatomy.SIDES
    for joint in ("shoulder", "elbow", "hip", "knee")
    for axis in "xz"
]


def many_actions(actions: int, subjects: int, trials: int) -> Clips:
    """Clips of about 80 frames and 25 joints; each action bends four joints its own way."""
    rng = np.random.default_rng(0)
    motions = {
        f"action {number}": (
            synthetic.reach({bend: rng.uniform(-70, 70) for bend in rng.choice(_BENDS, 4)}),
            80 / synthetic.FPS,
        )
        for number in range(actions)
    }
    return synthetic.generate(motions, subjects=subjects, trials=trials, noise=0.02)


def write_clips(path: Path, actions: int, subjects: int, trials: int) -> None:
    many_actions(actions, subjects, trials).save(path)


def write_table(path: Path, clips: Clips, megabytes: float = 0) -> None:
    """The clips as CSV, repeated under new subjects' names until the file is large enough."""
    columns = [f"{joint}_{axis}" for joint in clips.joints for axis in "xyz"]
    rows = [
        f"{clip.subject[0]},{clip.action[0]},{clip.trial[0]},{seconds:.4f},"
        + ",".join(f"{value:.6f}" for value in frame.ravel())
        for clip in clips
        for seconds, frame in zip(clip.times, clip.frames, strict=True)
    ]
    with path.open("w", encoding="utf-8") as file:
        print("subject,action,trial,time", *columns, sep=",", file=file)
        copies = 0
        while not copies or file.tell() < megabytes * 1e6:
            copies += 1
            file.writelines(f"{copies}{row}\n" for row in rows)


def write_large_table(path: Path, megabytes: float) -> None:
    write_table(path, synthetic.generate(subjects=1), megabytes)


def write_command_inputs(
    folder: Path, actions: int, subjects: int, trials: int, repeats: int
) -> None:
    clips = many_actions(actions, subjects, trials)
    write_table(folder / "clips.csv", clips)
    write_table(folder / "one.csv", clips[0])
    recordings = synthetic.generate_untrimmed(repeats=repeats)
    recordings.save(folder / "recordings.npz")
    write_table(folder / "recording.csv", recordings[0])
