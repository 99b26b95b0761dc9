"""Telling unknown actions from known ones: two actions at a time are left out of training."""

from statistics import fmean

import numpy as np
from harness import SETS, load, present, present_sets, table
from peers import every_joint, minirocket, series
from sklearn.metrics import roc_auc_score

from roweisposes_cli import Clips
from roweisposes_cli.config import load_config
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.splits import make_split


def aurocs(clips: Clips) -> list[float]:
    """Ours, then MiniRocket's by its top score and by its margin; each a mean over the pairs."""
    config, folds = load_config(), make_split(clips, "loso", 0).folds
    corpus, inputs = Corpus.of(clips, config), series(clips, every_joint(clips))
    actions = np.random.default_rng(0).permutation(np.unique(clips.action))
    results = []
    for pair in zip(actions[::2], actions[1::2], strict=False):
        known, scores = ~np.isin(clips.action, pair), np.empty((3, len(clips)))
        for everyone, test in folds:
            train = everyone[known[everyone]]
            scores[0, test] = training.fit(corpus, train, config).predict(clips[test]).familiarity
            peer = minirocket().fit(inputs[train], clips.action[train])
            second, best = np.sort(peer.decision_function(inputs[test])).T[-2:]
            scores[1:, test] = best, best - second
        results.append([roc_auc_score(known, each) for each in scores])
    return list(map(fmean, zip(*results, strict=True)))


def kept(clips: Clips) -> float:
    """The percentage of a new person's known clips that `--reject` lets through."""
    config, accepted = load_config(), []
    corpus = Corpus.of(clips, config)
    for train, test in make_split(clips, "loso", 0).folds:
        model = training.fit(corpus, train, config, thorough=True)
        accepted += model.accepts(model.predict(clips[test])).tolist()
    return 100 * fmean(accepted)


def main() -> None:
    sets = present_sets()
    table(["", *sets], [["known clips kept, %", *(kept(load(name)) for name in sets)]])
    rows = [
        [name, *aurocs(load(name))]
        for name in ("UTD-MHAD", "MSR Action3D")
        if present(SETS[name][0])
    ]
    table(["AUROC", "roweisposes", "MiniRocket, top score", "MiniRocket, margin"], rows, 3)
