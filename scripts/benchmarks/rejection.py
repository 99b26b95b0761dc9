"""What `predict` answers: in four rounds, each with a quarter of the actions left out."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from harness import load, present_sets, table
from peers import every_joint, minirocket, series
from sklearn.metrics import roc_auc_score

from roweisposes_cli import Clips, Roweisposes
from roweisposes_cli.core.arrays import Floats, in_order
from roweisposes_cli.data.missing import missing_readings
from roweisposes_cli.recognition.splits import make_split

ROUNDS = 4
SURE = 0.9
JITTER = 0.007  # of a body's extent, which is about 4 mm


def nonsense(clips: Clips, rng: np.random.Generator) -> dict[str, Clips]:
    """Some clips spoiled beyond recognition, and their first postures held still."""
    clips, depth = clips[:: -(-len(clips) // 50)], (1, 1, clips.coordinates != "2d")
    arrays = [clip.frames for clip in clips]
    held = [a[missing_readings(a, clips.joints).sum(axis=1).argmin()] for a in arrays]
    extent = np.median([np.nanstd(frame, axis=0).max() for frame in held])

    def noise(frames: Floats) -> Floats:
        return rng.normal(0, extent, frames.shape) * depth

    kinds = {
        "noise": list(map(noise, arrays)),
        "shuffled": [frames[:, rng.permutation(frames.shape[1])] for frames in arrays],
        "upside down": [frames * (-1, -1, 1) for frames in arrays],
        "still": [frame + JITTER * noise(a) for frame, a in zip(held, arrays, strict=True)],
    }
    times, coordinates = [clip.times for clip in clips], clips.coordinates
    return {
        name: Clips.from_arrays(own, clips.joints, times=times, coordinates=coordinates)
        for name, own in kinds.items()
    }


def answered(model: Roweisposes, clips: Clips, **how: bool) -> list[bool]:
    return [row["predicted"] is not None for row in model.answers(clips, **how)]


def measure(clips: Clips, *, peer: bool = True) -> dict[str, float]:
    rng, shares, areas = np.random.default_rng(0), defaultdict(list), defaultdict(list)
    actions, inputs = rng.permutation(np.unique(clips.action)), series(clips, every_joint(clips))
    folds = make_split(clips, "auto" if "tested_in" in clips.labels else ROUNDS, 0).folds
    for number in range(ROUNDS):
        train, test = folds[number % len(folds)]
        train = train[~np.isin(clips.action[train], actions[number::ROUNDS])]
        known = np.isin(clips.action[test], clips.action[train])
        model = Roweisposes().fit(clips[train], clips.action[train])
        rows = model.answers(clips[test])
        named = np.array([row["predicted"] is not None for row in rows])
        sure = named & [row["confidence"] >= SURE for row in rows]
        shares["known"] += list(named[known])
        shares["known, --reject"] += answered(model, clips[test[known]], reject=True)
        shares["known, sure"] += list(sure[known])
        shares["unknown"] += list(named[~known])
        shares["unknown, sure"] += list(sure[~known])
        for name, spoiled in nonsense(clips[test], rng).items():
            shares[name] += answered(model, spoiled)
        if not known.all():
            areas["AUROC"].append(roc_auc_score(known, [row["familiarity"] for row in rows]))
        if peer and not known.all():
            rocket = minirocket().fit(inputs[train], clips.action[train])
            second, best = np.sort(rocket.decision_function(inputs[test])).T[-2:]
            areas["MiniRocket, top score"].append(roc_auc_score(known, best))
            areas["MiniRocket, margin"].append(roc_auc_score(known, best - second))
    for subject in list(filter(None, in_order(clips.subject)))[:ROUNDS]:
        own = clips[clips.subject == subject]
        others = clips[(clips.subject != subject) & np.isin(clips.action, own.action)]
        firsts = own[np.sort(np.unique(own.action, return_index=True)[1])]
        for name, few in (("known, one person", own), ("known, one clip each", firsts)):
            model = Roweisposes().fit(few, few.action)
            shares[name] += answered(model, others[:: -(-len(others) // 200)])
            for spoiled in list(nonsense(others, rng).values())[:3]:
                shares["nonsense, one person"] += answered(model, spoiled[::3])
    percents = {name: 100 * fmean(own) for name, own in shares.items()}
    return percents | {name: fmean(own) for name, own in areas.items()}


def main(*, peer: bool = True) -> None:
    results = {name: measure(load(name), peer=peer) for name in present_sets()}
    columns = list(dict.fromkeys(key for result in results.values() for key in result))
    results["mean"] = {
        key: fmean(result[key] for result in results.values() if key in result) for key in columns
    }
    areas = [key for key in columns if key.startswith(("AUROC", "MiniRocket"))]
    shares = [key for key in columns if key not in areas]
    for title, keys, digits in (("answered, %", shares, 1), ("unknown from known", areas, 3)):
        rows = [[name, *(own.get(key, "") for key in keys)] for name, own in results.items()]
        table([title, *keys], rows, digits)
