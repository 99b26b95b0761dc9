"""Print a webcam's MediaPipe landmarks as CSV, to record them or to feed `roweisposes stream`.

    pip install mediapipe opencv-python
    python scripts/webcam.py pose_landmarker_lite.task > my_clips/wave/anna_1.csv
    python scripts/webcam.py pose_landmarker_lite.task | roweisposes stream live/model.npz

The .task file is one of MediaPipe's Pose Landmarker models. The rows are tested; the camera loop
has not been run.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

LANDMARKS = 33
HEADER = ",".join(["time_s", *(f"landmark_{n}_{axis}" for n in range(LANDMARKS) for axis in "xyz")])


def row(seconds: float, poses: Sequence[Sequence[Any]], width: int, height: int) -> str:
    """The first pose in pixels, which gives x and y one scale. Empty cells mean nobody is there."""
    cells = [""] * (3 * LANDMARKS)
    if poses:
        points = ((mark.x * width, mark.y * height, mark.z * width) for mark in poses[0])
        cells = [f"{value:.2f}" for point in points for value in point]
    return ",".join([f"{seconds:.3f}", *cells])


def camera_rows(model: str) -> Iterator[str]:
    import cv2
    import mediapipe as mp

    vision = mp.tasks.vision
    options = vision.PoseLandmarkerOptions(
        base_options=mp.tasks.BaseOptions(model_asset_path=model),
        running_mode=vision.RunningMode.VIDEO,
    )
    camera, start, milliseconds = cv2.VideoCapture(0), time.monotonic(), -1
    if not camera.isOpened():
        sys.exit("No camera could be opened. Is another program using it?")
    with vision.PoseLandmarker.create_from_options(options) as landmarker:
        while (picture := camera.read()[1]) is not None:
            # MediaPipe insists that every timestamp is later than the one before.
            milliseconds = max(milliseconds + 1, round(1000 * (time.monotonic() - start)))
            colours = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
            image = mp.Image(image_format=mp.ImageFormat.SRGB, data=colours)
            poses = landmarker.detect_for_video(image, milliseconds).pose_landmarks
            yield row(milliseconds / 1000, poses, image.width, image.height)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(HEADER, flush=True)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        for line in camera_rows(sys.argv[1]):
            print(line, flush=True)
