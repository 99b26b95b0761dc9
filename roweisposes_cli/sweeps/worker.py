"""Compute one cell. Local, sharded and Dask sweeps all come through here."""

import json
import threading
from collections.abc import Generator, Mapping
from typing import Any

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.provenance import code_fingerprint
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.evaluation.crossval import cross_validate, evaluate_split
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.splits import Split, inner_folds, make_split
from roweisposes_cli.sweeps.plan import Cell

INNER_FOLDS = 5

Data = Mapping[str, Clips]  # by fingerprint
Record = dict[str, Any]  # one key: "metrics" or "error"
Finished = Generator[tuple[Cell, Record], None, None]


class Worker:
    """Holds a sweep's data sets, and the stages of the cell it last computed."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._latest: tuple[object, Corpus] | None = None
        self._lock = threading.Lock()

    def compute(self, cell: Cell) -> Record:
        """The cell's metrics or, whatever went wrong, its cause: other cells must go on."""
        try:
            metrics = self._metrics(cell)
            json.dumps(metrics, allow_nan=False)  # what cannot be stored fails this cell alone
            return {"metrics": metrics}
        except Exception as error:
            return failure(error)

    def _metrics(self, cell: Cell) -> Metrics | list[Metrics]:
        if cell.code != code_fingerprint():
            raise UserError(
                "Its worker runs other code than the sweep does. Install one version of "
                "roweisposes everywhere, and restart the workers."
            )
        corpus, config = self._corpus(cell), cell.config
        if not cell.inner:
            return cross_validate(corpus, config).metrics
        inner = []
        for fold in make_split(corpus.features, config.evaluate.split, config.seed).folds:
            folds = inner_folds(corpus.features, fold.train, INNER_FOLDS, config.seed)
            if not folds:
                raise UserError("A training fold is too small to be split again for --nested.")
            inner.append(numbers(evaluate_split(corpus, config, Split(folds, "inner")).metrics))
        return inner

    def _corpus(self, cell: Cell) -> Corpus:
        stage = (cell.data, cell.config.preprocess)
        with self._lock:
            if self._latest is None or self._latest[0] != stage:
                corpus = Corpus.of(self._data[cell.data], cell.config, keeps_folds=True)
                self._latest = (stage, corpus)
            return self._latest[1]


def failure(error: BaseException) -> Record:
    kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
    return {"error": f"{kind}{error}"}


def numbers(metrics: Metrics) -> Metrics:
    return {name: value for name, value in metrics.items() if isinstance(value, int | float)}
