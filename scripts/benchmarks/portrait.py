"""Image fractions from portrait videos among landscape ones, with and without their correction."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from harness import load, present, table
from scipy.spatial.transform import Rotation

from roweisposes_cli import Roweisposes
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.downloads import data_folder
from roweisposes_cli.preprocess import proportions
from roweisposes_cli.video.landmarks import JOINTS

LANDSCAPE, PORTRAIT = 9 / 16, 16 / 9  # how fractions stretch x


def filmed(clips: Clips, yaw: np.ndarray | float = 0, pitch: float = 0) -> Clips:
    """3D clips as a camera 3 m away sees them, turned by so many degrees."""
    frames = clips.frames.copy()
    for clip, turn in enumerate(np.broadcast_to(yaw, len(clips))):
        points = frames[clips.rows(clip)]
        rotation = Rotation.from_euler("yx", [turn, pitch], degrees=True).as_matrix()
        points[:] = (points - np.nanmean(points[0], axis=0)) @ rotation.T
        points[:] = points / (3 + points[..., 2:]) * (1, 1, 0) + (0.5, -0.5, 0)
    return replace(clips, frames=frames, coordinates="2d")


def image_landmarks(folder: str) -> Clips:
    from roweisposes_cli.video.extraction import extract_all

    paths = sorted((data_folder() / "videos" / folder).rglob("*.mp4"))
    found = extract_all(paths)
    return Clips.from_arrays(
        [each.image * (1, -1, -1) / each.size[1] for each in found],
        JOINTS,
        times=[each.times for each in found],
        subject=[path.stem.split("_")[0] for path in paths],
        action=[
            path.stem.split("_")[1] if folder == "home" else path.parent.name for path in paths
        ],
        coordinates="image",
    )


def stretched(clips: Clips, by: np.ndarray | float) -> Clips:
    frames = clips.frames.copy()
    frames[..., ::2] *= np.repeat(np.broadcast_to(by, len(clips)), clips.lengths)[:, None, None]
    return replace(clips, frames=frames)


def rows(name: str, clips: Clips) -> list[list]:
    """Each half of the subjects is tested with a model of the other half."""
    subject = np.unique(clips.subject, return_inverse=True)[1]
    shapes = {
        "landscape": stretched(clips, LANDSCAPE),
        "portrait": stretched(clips, PORTRAIT),
        "square": clips,
        "mixed": stretched(clips, np.where(subject // 2 % 2, PORTRAIT, LANDSCAPE)),
    }
    cases = {"landscape": ["landscape", "portrait"]} | {s: [s] for s in [*shapes][1:]}

    def accuracies(trained: str) -> np.ndarray:
        right = np.zeros(len(cases[trained]))
        for half in (subject % 2 == 0, subject % 2 == 1):
            model = Roweisposes().fit(shapes[trained][half], clips.action[half])
            answers = [model.predict(shapes[tested][~half]) for tested in cases[trained]]
            right += np.sum(np.array(answers) == clips.action[~half], axis=1)
        return 100 * right / len(clips)

    result = []
    for trained, tests in cases.items():
        corrected, usual = accuracies(trained), proportions.usual_width(shapes[trained])
        with patch.object(proportions, "usual_width", lambda _: None):
            plain = accuracies(trained)
        for tested, before, after in zip(tests, plain, corrected, strict=True):
            pairs = zip(shapes[tested], proportions.narrowed(shapes[tested], usual), strict=True)
            changed = sum(not np.array_equal(a.frames, b.frames, equal_nan=True) for a, b in pairs)
            result.append([name, trained, tested, f"{changed} of {len(clips)}", before, after])
    return result


def main() -> None:
    sets = {}
    if present("utd-mhad"):
        clips = load("UTD-MHAD")
        clips = clips[np.isin(clips.trial, ["1", "2"])]
        any_side = np.random.default_rng(0).uniform(-90, 90, len(clips))
        sets["UTD-MHAD, from the front"] = filmed(clips)
        sets["UTD-MHAD, from the side"] = filmed(clips, 90)
        sets["UTD-MHAD, from any side, 35° above"] = filmed(clips, any_side, 35)
    if present("msr-action3d"):
        sets["MSR Action3D, from the front"] = filmed(load("MSR Action3D"))
    if present("videos", "blazepose"):
        sets |= {"Weizmann": image_landmarks("weizmann"), "Home": image_landmarks("home")}
    heading = ["", "trained on", "tested on", "clips narrowed", "% right without", "with"]
    table(heading, [row for name, clips in sets.items() for row in rows(name, clips)])
