"""The same generated body in each container, and the time that reading it takes."""

import csv
import json
import logging
import tempfile
import warnings
from pathlib import Path

import c3d
import numpy as np
import pandas as pd
from harness import cpu_timed
from python_calamine import CalamineWorkbook

from roweisposes_cli import load_clips
from roweisposes_cli.data import synthetic

SIZES = (100, 10_000)  # frames


def _scored(pose: np.ndarray) -> list[float]:
    return (
        np.column_stack([pose[:, :2] * (200, -200) + 600, [0.9] * len(pose)])
        .round(3)
        .ravel()
        .tolist()
    )


def _openpose(path: Path, frames: np.ndarray) -> None:
    path.mkdir()
    for number, pose in enumerate(frames):
        frame = {
            "version": 1.3,
            "people": [{"person_id": [-1], "pose_keypoints_2d": _scored(pose)}],
        }
        (path / f"a_{number:012}_keypoints.json").write_text(json.dumps(frame))


def _alphapose(path: Path, frames: np.ndarray) -> None:
    people = [{"image_id": f"{n}.jpg", "keypoints": _scored(pose)} for n, pose in enumerate(frames)]
    path.write_text(json.dumps(people))


def _landmarks(path: Path, frames: np.ndarray) -> None:
    poses = [[dict(zip("xyz", point, strict=True)) for point in pose] for pose in frames.tolist()]
    path.write_text(json.dumps(poses))


def _c3d(path: Path, frames: np.ndarray) -> None:
    writer = c3d.Writer(point_rate=100, point_units="m")
    writer.set_point_labels([f"M{number}" for number in range(frames.shape[1])])
    writer.add_frames([(np.pad(pose, [(0, 0), (0, 2)]), np.zeros((0, 0))) for pose in frames])
    with path.open("wb") as file:
        writer.write(file)


def _vicon(path: Path, frames: np.ndarray) -> None:
    count = frames.shape[1]
    names = ",,,".join(f"M{number}" for number in range(count))
    header = (
        f"Trajectories\n100\n,,{names},,\nFrame,Sub Frame{',X,Y,Z' * count}\n,{',m' * 3 * count}"
    )
    rows = np.column_stack([range(len(frames)), [0] * len(frames), frames.reshape(len(frames), -1)])
    np.savetxt(path, rows, "%.6g", ",", header=header, comments="")


def _workbook(path: Path, frames: np.ndarray) -> None:
    names = [f"M{number}_{axis}" for number in range(frames.shape[1]) for axis in "xyz"]
    pd.DataFrame(frames.reshape(len(frames), -1), columns=names).to_excel(path, index=False)


def _parse_json(path: Path) -> object:
    return [json.loads(each.read_text()) for each in (path.iterdir() if path.is_dir() else [path])]


def _parse_c3d(path: Path) -> object:
    with path.open("rb") as file:
        return list(c3d.Reader(file).read_frames())


def _parse_csv(path: Path) -> object:
    with path.open() as file:
        return np.array(list(csv.reader(file))[5:], dtype=float)


def _parse_workbook(path: Path) -> object:
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


CONTAINERS = {
    "OpenPose folder": ("", _openpose, "json", _parse_json),
    "AlphaPose": (".json", _alphapose, "json", _parse_json),
    "landmarks as JSON": (".json", _landmarks, "json", _parse_json),
    "C3D": (".c3d", _c3d, "c3d", _parse_c3d),
    "Vicon CSV": (".csv", _vicon, "csv and NumPy", _parse_csv),
    "workbook": (".xlsx", _workbook, "calamine", _parse_workbook),
}


def timings() -> list[list[object]]:
    logging.disable()
    warnings.simplefilter("ignore")
    poses = synthetic.generate(subjects=1, trials=1).frames.astype(float).round(4)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (ending, write, parser, parse) in CONTAINERS.items():
            for size in SIZES:
                path = Path(folder, f"{name} {size}{ending}")
                write(path, np.resize(poses, (size, *poses.shape[1:])))
                bare, ours = (
                    1000 * min(cpu_timed(lambda: read(path))[1] for _ in range(3))  # noqa: B023
                    for read in (parse, load_clips)
                )
                rows.append([name, f"{size:,}", parser, bare, ours, ours / bare])
    return rows
