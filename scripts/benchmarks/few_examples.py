"""Accuracy from few people, beside MiniRocket's. Each of the first four subjects starts a trial."""

from statistics import fmean

import numpy as np
from harness import load, present_sets, table
from peers import every_joint, minirocket, series

from roweisposes_cli import Clips, Roweisposes
from roweisposes_cli.core.arrays import Ints, in_order

NAMES = ("UTKinect", "Florence3D", "MSR Action3D", "UTD-MHAD")
TRIALS = 4
# How many subjects train (None for all but one), and whether with their first clips only.
AMOUNTS = {
    "one clip of each action": (1, True),
    "one subject": (1, False),
    "two subjects": (2, False),
    "five subjects": (5, False),
    "all but one": (None, False),
}


def splits(clips: Clips, count: int | None, first_only: bool) -> list[tuple[Ints, Ints]]:
    subjects, folds = in_order(clips.subject), []
    for first in range(TRIALS):
        trains = np.isin(clips.subject, np.roll(subjects, -first)[: count or -1])
        train = np.flatnonzero(trains)
        if first_only:
            train = np.sort(train[np.unique(clips.action[train], return_index=True)[1]])
        folds.append((train, np.flatnonzero(~trains)))
    return folds


def percents(clips: Clips, folds: list[tuple[Ints, Ints]]) -> tuple[float, float]:
    inputs, action, ours, theirs = series(clips, every_joint(clips)), clips.action, [], []
    for train, test in folds:
        ours.append(Roweisposes().fit(clips[train], action[train]).score(clips[test], action[test]))
        theirs.append(
            minirocket().fit(inputs[train], action[train]).score(inputs[test], action[test])
        )
    return 100 * fmean(ours), 100 * fmean(theirs)


def main() -> None:
    sets, rows = {name: load(name) for name in present_sets() if name in NAMES}, []
    for amount, how in AMOUNTS.items() if sets else ():
        pairs = [percents(clips, splits(clips, *how)) for clips in sets.values()]
        pairs.append(tuple(map(fmean, zip(*pairs, strict=True))))
        rows.append([amount, *(f"{ours:.1f} / {theirs:.1f}" for ours, theirs in pairs)])
    table(["accuracy, %: ours / MiniRocket's", *sets, "mean"], rows)
