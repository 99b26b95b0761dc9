"""The nine-cell UTKinect sweep, as a whole process, beside its 900 fits alone in plain hmmlearn."""

import logging
import tempfile
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from harness import cpu_timed, present, roweisposes, table
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import CategoricalHMM

from roweisposes_cli import load_clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.core.arrays import Ints
from roweisposes_cli.data.downloads import AUTHORS
from roweisposes_cli.evaluation.crossval import cross_validate
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.sequence import baum_welch


class _SameRule(ConvergenceMonitor):
    @property
    def converged(self) -> bool:
        return baum_welch.has_converged(list(self.history))


def plain_fit(start: baum_welch.Hmm, symbols: Ints, offsets: Ints, rounds: int) -> Any:
    states, n_symbols = start.emissions.shape
    hmm = CategoricalHMM(
        states, n_features=n_symbols, n_iter=rounds, init_params="", implementation="scaling"
    )
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = start
    hmm.monitor_ = _SameRule(0, rounds, verbose=False)
    return hmm.fit(symbols[:, None], np.diff(offsets))


def main() -> None:
    data = AUTHORS["utkinect"]
    if not present("authors/utkinect"):
        return
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    clips = load_clips(data.coordinates, format=data.format, pose_labels=data.labels)
    with patch.object(baum_welch, "baum_welch", wraps=baum_welch.baum_welch) as spy:
        for r1, r2 in product((0, 0.5, 1), repeat=2):
            config = with_settings(load_config("utkinect"), {"subspace": {"r1": r1, "r2": r2}})
            cross_validate(Corpus.of(clips, config), config)
    fits = [call.args for call in spy.call_args_list]

    plain, packed, sweep = [], [], []
    for _ in range(3):
        theirs, seconds = cpu_timed(lambda: [plain_fit(*fit) for fit in fits])
        plain.append(seconds)
        ours, seconds = cpu_timed(lambda: [baum_welch.baum_welch(*fit) for fit in fits])
        packed.append(seconds)
        with tempfile.TemporaryDirectory() as folder:
            clips.save(Path(folder, "clips.npz"))
            grid = ("--grid", "subspace.r1=0,0.5,1", "--grid", "subspace.r2=0,0.5,1")
            words = ("-c", "utkinect", "--pose-labels", data.labels, "--jobs", 1, "-o", folder)
            sweep.append(roweisposes("sweep", Path(folder, "clips.npz"), *grid, *words).cpu_seconds)
    costs = {
        f"{len(fits)} fits in plain hmmlearn": plain,
        "the same fits, packed": packed,
        "the whole sweep command": sweep,
    }
    table(
        ["best of three", "CPU s", "ratio"],
        [[name, min(each), min(each) / min(plain)] for name, each in costs.items()],
        2,
    )
    apart = max(
        np.abs(a.emissions - b.emissionprob_).max() for a, b in zip(ours, theirs, strict=True)
    )
    print(f"The largest difference in an emission probability is {apart:.0e}.\n")
