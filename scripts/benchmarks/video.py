"""Actions from videos, and their landmarks beside MediaPipe's: how close, and at what cost.

The cost needs $MEDIAPIPE_PYTHON, the interpreter of an environment with mediapipe==0.10.21. It
must be that version, as later ones send usage metrics to Google.
"""

import json
import os
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import av
import numpy as np
import pandas as pd
from harness import cpu_timed, present, roweisposes, table
from portrait import image_landmarks

from roweisposes_cli.data.downloads import data_folder
from roweisposes_cli.video.decoding import duration, read_frames
from roweisposes_cli.video.extraction import extract_all
from roweisposes_cli.video.landmarks import Landmarks

VIDEOS = data_folder() / "videos"
EVERY = 6  # Every sixth video is timed.
# Weizmann's cycles for p1 to p9, to the nearest half; model-labelled from strips of frames.
CYCLES = {
    "bend": [1, 1, 1, 1, 1, 1, 1, 1, 1],
    "jack": [4, 4, 2, 5, 2.5, 2, 1.5, 2, 3],
    "wave1": [2, 2, 2, 2, 3.5, 2, 4, 2, 3],
    "wave2": [2, 2, 2, 2.5, 3.5, 2, 2, 2, 3],
}
MEDIAPIPE = """
import importlib.metadata, sys, time
if importlib.metadata.version("mediapipe") != "0.10.21":
    sys.exit("MEDIAPIPE_PYTHON must have mediapipe==0.10.21")
import cv2, mediapipe
start = time.process_time()
for path in sys.argv[1:]:
    video = cv2.VideoCapture(path)
    with mediapipe.solutions.pose.Pose(model_complexity=1) as pose:
        while (picture := video.read()[1]) is not None:
            pose.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
print(time.process_time() - start)
"""


def recognition(out: Path) -> None:
    """Weizmann through the command line, leaving one person out."""
    image_landmarks("weizmann").save(out / "image.npz")
    sources = {
        "world": [VIDEOS / "weizmann", "--pattern", "{action}/{subject}_{trial}.mp4"],
        "image": [out / "image.npz"],
    }
    rows = []
    for (kind, reading), seed in product(sources.items(), range(3)):
        roweisposes("run", *reading, "--set", f"seed={seed}", "-o", out, "--no-report")
        answers = pd.read_parquet(out / "predictions.parquet")
        cycles = [CYCLES[row.action][int(row.subject[1:]) - 1] for row in answers.itertuples()]
        miss = (answers.repetitions - cycles).abs()
        turned_away = json.loads((out / "metrics.json").read_text())["turned_away"]
        right = (answers.predicted == answers.action).sum()
        rows.append([kind, seed, right, turned_away, sum(miss <= 0.5), sum(miss <= 1)])
    heading = ["named rightly, of 36", "turned away", "counted rightly", "within one"]
    table(["landmarks", "seed", *heading], rows)


def compared(path: Path, ours: Landmarks, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances of the joints that MediaPipe sees, and whether we find those whom it finds."""
    theirs = theirs[np.isin([frame.time for frame in read_frames(path)], ours.times)].astype(float)
    seen = np.isfinite(theirs[:, 0, 0])
    both = seen & ours.found
    points = theirs[both, :, :2] * ours.size
    # The longer side of the box around the body, which is its height even when it lies.
    heights = np.ptp(points, axis=1).max(axis=1, keepdims=True)
    distances = np.linalg.norm(ours.image[both, :, :2] - points, axis=2) / heights
    return distances[theirs[both, :, 3] > 0.5], ours.found[seen]


def agreement(sets: dict[str, list[Path]]) -> None:
    oracle, rows = np.load(VIDEOS / "mediapipe-0.10.21.npz"), []
    for name, paths in sets.items():
        pairs = [
            compared(path, ours, oracle[f"{path.relative_to(VIDEOS).with_suffix('')}/image"])
            for path, ours in zip(paths, extract_all(paths), strict=True)
        ]
        distances, found = (100 * np.concatenate(parts) for parts in zip(*pairs, strict=True))
        worst = max(100 * np.median(own) for own, _ in pairs)
        rows.append([name, len(paths), *np.percentile(distances, [50, 90]), worst, found.mean()])
    heading = ["median distance, % of height", "90th percentile", "worst video's median"]
    table(["", "videos", *heading, "person found, %"], rows, 2)


def as_from_a_phone(source: Path, target: Path) -> Path:
    with av.open(target, "w") as output:
        stream = output.add_stream("libx264", 30, {"preset": "veryfast"}, width=1920, height=1080)
        stream.bit_rate = 12_000_000
        for frame in read_frames(source):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(frame.picture(1920), "rgba")))
        output.mux(stream.encode())
    return target


def frame_rate(path: Path) -> float:
    with av.open(path) as container:
        return float(container.streams.video[0].average_rate)


def cost(paths: list[Path], python: str, scratch: Path) -> None:
    """Imports are left out on both sides. Loading the networks and decoding are counted."""

    def measured(name: str, group: list[Path]) -> list:
        os.environ["ROWEISPOSES_CACHE"] = tempfile.mkdtemp(dir=scratch)
        _, ours = cpu_timed(lambda: extract_all(group, jobs=1))
        run = subprocess.run([python, "-c", MEDIAPIPE, *group], capture_output=True, text=True)
        if run.returncode:
            raise RuntimeError(run.stderr)
        return [name, len(group), sum(map(duration, group)), ours, float(run.stdout)]

    slow = [path for path in paths if frame_rate(path) < 20]
    rows = [
        measured("25 or 30 frames a second", [path for path in paths if path not in slow]),
        measured("15 frames a second", slow),
    ]
    rows.append(["both", *map(sum, list(zip(*rows, strict=True))[1:])])
    phone = as_from_a_phone(VIDEOS / "home" / "s1_daily_10.mp4", scratch / "phone.mp4")
    rows.append(measured("enlarged to 1080p, 12 Mbit/s", [phone]))
    table(
        ["", "videos", "seconds", "our CPU s a second", "MediaPipe's", "ratio"],
        [[*row[:3], row[3] / row[2], row[4] / row[2], row[3] / row[4]] for row in rows],
        3,
    )


def main() -> None:
    if not present("videos", "blazepose"):
        return
    with tempfile.TemporaryDirectory() as scratch:
        recognition(Path(scratch))
    sets = {name: sorted((VIDEOS / name).rglob("*.mp4")) for name in ("weizmann", "home")}
    agreement(sets)
    if python := os.environ.get("MEDIAPIPE_PYTHON"):
        with tempfile.TemporaryDirectory() as scratch:
            cost([*sets["home"], *sets["weizmann"]][::EVERY], python, Path(scratch))
    else:
        print("The cost was not measured, as MEDIAPIPE_PYTHON is not set.\n")
