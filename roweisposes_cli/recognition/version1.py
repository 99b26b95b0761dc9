"""Models of format version 1, brought into today's form.

They did not store their recipe, so it is written down here. None of these numbers may change.
"""

from collections.abc import Callable, Iterable

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.artifacts import Arrays
from roweisposes_cli.data.anatomy import HIPS, SHOULDERS, SIDES
from roweisposes_cli.data.skeleton import Pair
from roweisposes_cli.features import FeatureKind
from roweisposes_cli.features.causal import CausalMotion
from roweisposes_cli.features.lift import Lift, Mirroring
from roweisposes_cli.features.links import Links
from roweisposes_cli.features.motion import Axes, Changes, LinkMotion, neighbours
from roweisposes_cli.features.postures import Postures
from roweisposes_cli.features.sampling import Sampling, StillEnds
from roweisposes_cli.models.loop.viterbi import Loop
from roweisposes_cli.preprocess.rig import Rig
from roweisposes_cli.recognition.model_file import flattened

_RENAMED = {
    "model.looks": "model.directions",
    "space.whiteners": "space.mahalanobis.whiteners",
    "space.penalties": "space.mahalanobis.penalties",
}
_LIMBS = (("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"))


def migrated(stored: Arrays, rig: Rig, config: Config) -> Arrays:
    """Today's entries for those of a version 1 model."""
    # An empty array stood for a part that was not there.
    arrays = {_RENAMED.get(name, name): array for name, array in stored.items() if array.size}
    arrays["calibration.rank_discount"] = np.array(0.0)
    recipe = _RECIPES.get(config.features.kind, _postures)(arrays, rig, config)
    return arrays | {name: np.asarray(value) for name, value in flattened("features", recipe)}


def _sampling(config: Config) -> Sampling:
    still_ends = StillEnds(0.1, 0.07, 1.5, 0.15) if config.preprocess.align == "clip" else None
    return Sampling(config.features.frames, 0, still_ends)


def _dense_lift(arrays: Arrays) -> Lift | None:
    if "lift.phases" not in arrays:
        return None
    phases = arrays["lift.phases"]
    mirroring = Mirroring(len(phases) // 2, 0.3) if arrays["lift.paired"] else None
    return Lift.dense(arrays["lift.weights"], phases, mirroring)


def _postures(arrays: Arrays, rig: Rig, config: Config) -> Postures:
    rescaled = bool(config.features.lift) and config.preprocess.align == "frame"
    return Postures(
        _sampling(config) if config.features.frames else None, rescaled, _dense_lift(arrays)
    )


def _causal_motion(arrays: Arrays, rig: Rig, config: Config) -> FeatureKind:
    def on_each_side(*lines: tuple[str, str]) -> list[tuple[str, str]]:
        return [(start.format(side), end.format(side)) for start, end in lines for side in SIDES]

    root = rig.joints[0]
    arm = (("{}_shoulder", "{}_elbow"), ("{}_elbow", "{}_wrist"))
    limbs = _places(rig, on_each_side(*arm, (root, "{}_knee")))
    others = [
        *on_each_side(
            *((start, "{}_wrist") for start in ("{}_shoulder", root, "head", "{}_ankle"))
        ),
        *on_each_side((root, "{}_ankle")),
        *((f"right_{joint}", f"left_{joint}") for joint in ("wrist", "elbow", "knee", "ankle")),
        (root, "head"),
    ]
    # A line could occur twice, so the twins are not looked up. Only a new lift would need them.
    starts, ends = np.transpose(limbs + _places(rig, others))
    links = Links(starts, ends, np.arange(len(starts)), np.ones_like(starts))
    points = np.eye(len(rig.joints))
    across = sum((points[b] - points[a] for a, b in _places(rig, [SHOULDERS, HIPS])), 0 * points[0])

    # The numbers were in the order (kind, [y, x, z, length], link).
    places = np.arange(6 * 4 * (len(starts) + 1)).reshape(6, 4, -1)[:, [1, 0, 2, 3]]
    for name in ("space.projection", "model.weights"):
        arrays[name][: places.size] = arrays[name][places.transpose(0, 2, 1).ravel()]
    if "lift.weights" in arrays:
        arrays["lift.weights"] = arrays["lift.weights"][places.transpose(2, 0, 1).ravel()]
    states, stillness = arrays["model.states"], arrays["model.stillness"]
    chains, ones = np.arange(len(states)), np.ones(len(states))
    loop = Loop(
        chains, states, ones, stillness, 0.93 * ones, 1, 1, enough_progress=0.5, lingering=0.7
    )
    arrays |= {name: np.asarray(value) for name, value in flattened("model.loop", loop)}
    return CausalMotion(
        links,
        Links.between(limbs, rig.skeleton),
        size_share=1,
        root=points[0],
        across=across,
        people=1,
        lift=_dense_lift(arrays),
        path_blocks=1,
        keeps_numbers=True,
        rate=15,
        ahead=5,
        memories=np.array([3, 8, 24, 72], np.float32),
        root_memory=4,
        energy_memory=8,
        size_memory=150,
        knee=0.042,  # with which `compressed` is nearest to x / sqrt(|x| + 0.03)
        weights=np.array([0.2, 1, 0.2, 0.6], np.float32),
        change_weights=np.array([0.8, 0.8, 0.8, 0.8, 3], np.float32),
        jitter_share=0,
        travel_weight=7,
        softness=1e-9,
        longest=5,
        longest_step=1.8,
    )


def _link_motion(arrays: Arrays, rig: Rig, config: Config) -> FeatureKind:
    frames, links, lift = config.features.frames, _links(rig), None
    if config.features.lift:
        # A link had a direction but no length, so each three numbers get a fourth.
        old = arrays["lift.directions"]
        frequencies = np.insert(old, [3, 6, 9], 0, axis=2)
        mirroring = Mirroring(int(arrays["lift.sided"]), 0.3)
        lift = Lift(frequencies, arrays["lift.pairs"], arrays["lift.phases"], mirroring)
    else:
        axes = {"space.projection": 0, "model.weights": 0, "model.center": 0, "model.directions": 1}
        for name in axes.keys() & arrays.keys():
            old = np.moveaxis(arrays[name], axes[name], -1)
            by_link = old.reshape(*old.shape[:-1], 3, -1, 3).swapaxes(-2, -3)
            new = np.insert(by_link, 3, 0, axis=-1).reshape(*old.shape[:-1], -1)
            arrays[name] = np.moveaxis(new, -1, axes[name])
    filters = np.array([neighbours(frames, (-1, 0, 1)), neighbours(frames, (1, -2, 1))], np.float32)
    knees, weights = np.array([[0.03, 0.03], [1, 0.6]], np.float32)
    return LinkMotion(
        _sampling(config),
        links,
        Axes.of(rig.skeleton, max(1, frames // 5))._replace(body_axis_weight=3),
        Changes(filters, knees, weights, usual_size=0, least_size=0),
        lift,
        path_blocks=1,
        weights=np.array([1, 1, 1, 0], np.float32),
        softness=1e-15,
        spread_weight=0,
        travel_weight=1.5,
        duration_weight=0.5,
        context=0.5 if lift else 0,
    )


def _links(rig: Rig) -> Links:
    def first(*names: str) -> str:
        return next((name for name in names if name in rig.joints), "")

    top = first("shoulder_center", "neck")
    hands = tuple(first(f"{side}_hand", f"{side}_wrist") for side in SIDES)
    lines = [
        *(("hip_center", top), (top, "head")),
        *((f"left_{part}", f"right_{part}") for part in ("shoulder", "hip")),
        *((f"{side}_{inner}", f"{side}_{outer}") for inner, outer in _LIMBS for side in SIDES),
        *(("head", hand) for hand in hands),
        hands,
    ]
    return Links.between(_places(rig, lines), rig.skeleton)


def _places(rig: Rig, lines: Iterable[tuple[str, ...]]) -> list[Pair]:
    """Of those lines that the rig has both ends of."""
    present = (line for line in lines if set(line) <= set(rig.joints))
    return [(rig.joints.index(start), rig.joints.index(end)) for start, end in present]


_RECIPES: dict[str, Callable[[Arrays, Rig, Config], FeatureKind | Postures]] = {
    "bones": _link_motion,
    "causal": _causal_motion,
}
