"""The default beside its peers on the same folds: accuracy, CPU time and peak memory."""

from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

from harness import cpu_timed, in_fresh_process, load, peak_megabytes, present_sets, table

OURS = "roweisposes"
CONTENDERS = (OURS, "MiniRocket + ridge", "RBF SVM", "DTW 1-NN")


class Result(NamedTuple):
    correct: list[bool]
    confidence: list[float]
    cpu_seconds: float  # of all folds, from ingested clips
    batch_ms: float  # to predict a clip among many
    single_ms: float  # to predict a clip on its own


def main() -> None:
    if not (sets := present_sets()):
        return
    runs = {name: in_fresh_process("accuracy.contend", name, sets) for name in CONTENDERS}
    percents = {
        name: [100 * fmean(each.correct) for each in results] for name, (results, _) in runs.items()
    }
    percents["best peer"] = list(map(max, *(percents[name] for name in CONTENDERS[1:])))
    table(
        ["accuracy, %", *sets, "mean error"],
        [[name, *row, 100 - fmean(row)] for name, row in percents.items()],
    )
    for field, title in (
        ("cpu_seconds", "all folds, CPU s"),
        ("batch_ms", "a clip among many, ms"),
        ("single_ms", "a clip alone, ms"),
    ):
        costs = {
            name: [getattr(each, field) for each in results] for name, (results, _) in runs.items()
        }
        baseline = sum(costs[CONTENDERS[1]])
        table(
            [title, *sets, "ratio to MiniRocket"],
            [[name, *row, sum(row) / baseline] for name, row in costs.items()],
            2,
        )
    table(["", "peak MB"], [[name, round(peak)] for name, (_, peak) in runs.items()])
    _confidence(sets, runs[OURS][0])


def contend(name: str, sets: list[str]) -> tuple[list[Result], float]:
    from roweisposes_cli.data import synthetic

    measure = _ours if name == OURS else lambda clips: _peer(name, clips)
    measure(synthetic.generate(subjects=2, trials=1))  # imports and compilation are not timed
    return [measure(load(each)) for each in sets], peak_megabytes()


def _ours(clips: Any) -> Result:
    from roweisposes_cli import Roweisposes
    from roweisposes_cli.config import load_config
    from roweisposes_cli.evaluation.crossval import cross_validate
    from roweisposes_cli.recognition.corpus import Corpus

    config = load_config()
    (columns, _), seconds = cpu_timed(lambda: cross_validate(Corpus.of(clips, config), config))
    correct = columns["action"] == columns["predicted"]
    predict = Roweisposes().fit(clips, clips.action).predict
    return Result(
        correct.tolist(), columns["confidence"].tolist(), seconds, *_latency(predict, clips)
    )


def _peer(name: str, clips: Any) -> Result:
    from peers import PEERS, every_joint, series

    from roweisposes_cli.recognition.splits import make_split

    settings, correct, model = every_joint(clips), [], PEERS[name]()

    def all_folds() -> None:
        inputs = series(clips, settings)
        for train, test in make_split(clips, "loso", 0).folds:
            model.fit(inputs[train], clips.action[train])
            correct.extend((model.predict(inputs[test]) == clips.action[test]).tolist())

    _, seconds = cpu_timed(all_folds)
    return Result(
        correct, [], seconds, *_latency(lambda some: model.predict(series(some, settings)), clips)
    )


def _latency(predict: Callable[[Any], Any], clips: Any) -> tuple[float, float]:
    many = clips[:: -(-len(clips) // 128)]
    singles = list(many[::4])
    together = min(cpu_timed(lambda: predict(many))[1] for _ in range(3))
    alone = min(cpu_timed(lambda: list(map(predict, singles)))[1] for _ in range(3))
    return 1000 * together / len(many), 1000 * alone / len(singles)


def _confidence(sets: list[str], results: list[Result]) -> None:
    import numpy as np

    from roweisposes_cli.evaluation.metrics import calibration

    pairs = [(np.array(each.confidence), np.array(each.correct)) for each in results]
    pairs.append(tuple(map(np.concatenate, zip(*pairs, strict=True))))
    scores = [calibration(*pair) for pair in pairs]
    rows = [
        ["expected calibration error", *(score["ece"] for score in scores)],
        ["Brier score", *(score["brier"] for score in scores)],
        ["Brier score of the best constant", *(correct.var() for _, correct in pairs)],
    ]
    table(["confidence", *sets, "together"], rows, 3)
