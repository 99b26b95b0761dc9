"""Generated clips: a jointed figure that acts, in several bodies, styles and places."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data.anatomy import BODY, JOINTS, REST
from roweisposes_cli.data.clips import Clips, Spans

FPS = 30.0

# Maps progress from 0 to 1 to degrees at "<joint>.<axis>", and metres at "forward".
# A positive turn about x swings a hanging limb forward; about z, to the body's right.
Motion = Callable[[Floats], Mapping[str, Floats]]


def _there_and_back(progress: Floats) -> Floats:
    return np.asarray(np.sin(np.pi * progress) ** 2)


def reach(degrees: Mapping[str, float]) -> Motion:
    """The motion that bends joints by these angles and returns."""
    return lambda progress: {key: top * _there_and_back(progress) for key, top in degrees.items()}


def _wave(progress: Floats) -> Mapping[str, Floats]:
    raised = np.minimum(1, 3 * _there_and_back(progress))
    swing = 60 + 35 * np.sin(6 * np.pi * progress)
    return {"right_shoulder.z": 95 * raised, "right_elbow.z": swing * raised}


def _walk(progress: Floats) -> Mapping[str, Floats]:
    stride = np.sin(4 * np.pi * progress)
    return {
        "forward": 1.6 * progress,
        "left_hip.x": 25 * stride,
        "right_hip.x": -25 * stride,
        "left_knee.x": -30 * np.maximum(0, -stride),
        "right_knee.x": -30 * np.maximum(0, stride),
        "left_shoulder.x": -20 * stride,
        "right_shoulder.x": 20 * stride,
    }


# Each action's motion and its usual length in seconds.
ACTIONS: dict[str, tuple[Motion, float]] = {
    "bow": (reach({"spine.x": -60, "neck.x": -15}), 2.0),
    "kick": (reach({"right_hip.x": 70, "right_knee.x": -20, "left_shoulder.x": 25}), 1.2),
    "punch": (reach({"right_shoulder.x": 85, "right_elbow.x": 10, "spine.y": 20}), 1.0),
    "squat": (
        reach({"left_hip.x": 85, "right_hip.x": 85, "left_knee.x": -115, "right_knee.x": -115}),
        2.2,
    ),
    "walk": (_walk, 2.2),
    "wave": (_wave, 2.4),
}


def generate(
    actions: Mapping[str, tuple[Motion, float]] = ACTIONS,
    *,
    subjects: int = 6,
    trials: int = 3,
    noise: float = 0.01,
    seed: int = 0,
) -> Clips:
    """Every action, `trials` times by each of `subjects` bodies, with `noise` metres of jitter."""
    rng = np.random.default_rng(seed)
    arrays, labels = [], []
    for subject in range(1, subjects + 1):
        body = _body(rng)
        for action, (motion, seconds) in actions.items():
            habit = rng.uniform(0.8, 1.15)
            for trial in range(1, trials + 1):
                acted = _act(body, _perform(motion, seconds, habit, rng))
                arrays.append(_film(acted, noise, rng))
                labels.append((f"{action}/s{subject}_{trial}", f"s{subject}", action, str(trial)))
    name, subject_of, action_of, trial_of = zip(*labels, strict=True)
    return Clips.from_arrays(
        arrays, JOINTS, fps=FPS, name=name, subject=subject_of, action=action_of, trial=trial_of
    )


def generate_untrimmed(
    actions: Sequence[str] = ("bow", "kick", "squat", "wave"),
    *,
    subjects: int = 4,
    repeats: int = 3,
    noise: float = 0.01,
    seed: int = 0,
) -> Clips:
    """One recording for each body: actions on the spot, in random order, between pauses."""
    rng = np.random.default_rng(seed)
    arrays, spans = [], []
    for subject in range(subjects):
        body, parts, clock = _body(rng), [], 0
        for action in rng.permutation(list(actions) * repeats):
            acted = _act(body, _perform(*ACTIONS[action], rng.uniform(0.8, 1.15), rng))
            before, after = rng.integers(15, 45, 2).tolist()
            parts.append(np.pad(acted, ((before, after), (0, 0), (0, 0)), mode="edge"))
            start = clock + before
            spans.append((subject, action, start / FPS, (start + len(acted) - 1) / FPS))
            clock += len(parts[-1])
        arrays.append(_film(np.concatenate(parts), noise, rng))
    names = [f"s{subject + 1}" for subject in range(subjects)]
    clips = Clips.from_arrays(arrays, JOINTS, fps=FPS, name=names, subject=names)
    return replace(clips, spans=Spans(*map(np.array, zip(*spans, strict=True))))


def _body(rng: np.random.Generator) -> dict[str, Floats]:
    height = rng.uniform(0.85, 1.15)
    parts = {part: np.array(rest) * height * rng.uniform(0.92, 1.08) for part, rest in REST.items()}
    return {
        joint: parts[joint.removeprefix("left_").removeprefix("right_")]
        * (-1 if joint.startswith("left_") else 1, 1, 1)
        for joint in BODY
    }


def _perform(
    motion: Motion, seconds: float, habit: float, rng: np.random.Generator
) -> dict[str, Floats]:
    count = round(seconds * FPS * rng.uniform(0.85, 1.15))
    progress = np.linspace(0, 1, count) ** rng.uniform(0.8, 1.25)
    return {key: value * habit * rng.uniform(0.9, 1.1) for key, value in motion(progress).items()}


def _act(body: Mapping[str, Floats], moves: Mapping[str, Floats]) -> Floats:
    from scipy.spatial.transform import Rotation

    still = np.zeros(len(next(iter(moves.values()))))
    position = {"hip_center": np.outer(moves.get("forward", still), (0, 0, -1))}
    turn = {"hip_center": np.eye(3)}
    for joint, parent in BODY.items():
        position[joint] = position[parent] + turn[parent] @ body[joint]
        angles = np.column_stack([moves.get(f"{joint}.{axis}", still) for axis in "xyz"])
        turn[joint] = turn[parent]
        if angles.any():
            turn[joint] = turn[parent] @ Rotation.from_rotvec(angles, degrees=True).as_matrix()
    frames = np.stack([position[joint] for joint in JOINTS], axis=1)
    frames[..., 1] -= np.minimum(position["left_ankle"], position["right_ankle"])[:, 1:2]
    return frames


def _film(frames: Floats, noise: float, rng: np.random.Generator) -> Floats:
    from scipy.spatial.transform import Rotation

    facing = Rotation.from_rotvec((0, rng.uniform(-40, 40), 0), degrees=True).as_matrix()
    place = (rng.uniform(-1, 1), -0.9, rng.uniform(2.5, 4))
    return np.asarray(frames @ facing.T + place + rng.normal(0, noise, frames.shape))
