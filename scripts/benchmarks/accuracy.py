"""The default beside its peers on the same folds: accuracy, CPU time and peak memory."""

from collections.abc import Callable
from statistics import fmean, median
from typing import Any, NamedTuple

from harness import (
    SET_ASIDE,
    SETS,
    cpu_timed,
    in_fresh_process,
    load,
    peak_megabytes,
    present_sets,
    table,
)

OURS, ROCKET = "roweisposes", "MiniRocket + ridge"
CONTENDERS = (OURS, ROCKET, "RBF SVM")


class Result(NamedTuple):
    clips: int  # tested
    accuracy: float
    ece: float
    fit_seconds: float  # of the first fold: one fit and its predictions, from ingested clips
    all_seconds: float  # of all folds
    batch_ms: float  # to predict a clip among many
    single_ms: float  # to predict a clip on its own


def main() -> None:
    if not (sets := present_sets()):
        return
    runs = {name: in_fresh_process("accuracy.contend", name, sets) for name in CONTENDERS}
    results = {name: dict(zip(sets, own, strict=True)) for name, (own, _) in runs.items()}
    _accuracy(results)
    _speed(results[OURS], results[ROCKET])
    table(["", "peak MB"], [[name, round(peak)] for name, (_, peak) in runs.items()])


def _accuracy(results: dict[str, dict[str, Result]]) -> None:
    ours = results[OURS]
    percents = {name: [100 * own[name].accuracy for own in results.values()] for name in ours}
    table(
        ["accuracy, %", "clips tested", *results, "our calibration error"],
        [
            [name, f"{ours[name].clips:,}", *percents[name], f"{ours[name].ece:.3f}"]
            for name in ours
        ],
    )
    harder = [name for name, (source, _) in SETS.items() if source.startswith("harder")]
    groups = {
        "all": list(SETS),
        "the first five": [name for name in SETS if name not in harder],
        "the seven harder": harder,
        "the nine tuned on": [name for name in SETS if name not in SET_ASIDE],
        "the three set aside": SET_ASIDE,
    }
    errors = {name: [100 - each for each in (*row, max(row[1:]))] for name, row in percents.items()}
    table(
        ["mean error, %", *results, "the best peer on each"],
        [
            [group, *map(fmean, zip(*(errors[name] for name in names), strict=True))]
            for group, names in groups.items()
            if set(names) <= set(ours)
        ],
    )


def _speed(ours: dict[str, Result], theirs: dict[str, Result]) -> None:
    titles = ["one fit, s", "all folds, s", "a clip among many, ms", "a clip alone, ms"]
    pairs = {name: list(zip(ours[name][-4:], theirs[name][-4:], strict=True)) for name in ours}
    rows = [[name, *(f"{a:.2f} / {b:.2f}" for a, b in own)] for name, own in pairs.items()]
    columns = list(zip(*pairs.values(), strict=True))
    rows.append(["mean ratio", *(fmean(a / b for a, b in column) for column in columns)])
    rows.append(["median ratio", *(median(a / b for a, b in column) for column in columns)])
    totals = ([sum(side) for side in zip(*column, strict=True)] for column in columns)
    rows.append(["ratio of the totals", *(a / b for a, b in totals)])
    table(["CPU time, ours / MiniRocket's", *titles], rows, 2)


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
    (_, metrics), seconds = cpu_timed(lambda: cross_validate(Corpus.of(clips, config), config))
    once, *latency = _one_fit(lambda train: Roweisposes().fit(train, train.action).predict, clips)
    return Result(metrics["clips"], metrics["accuracy"], metrics["ece"], once, seconds, *latency)


def _peer(name: str, clips: Any) -> Result:
    from peers import PEERS, every_joint, series

    settings, correct = every_joint(clips), []

    def all_folds() -> None:
        inputs = series(clips, settings)
        for train, test in _folds(clips):
            model = PEERS[name]().fit(inputs[train], clips.action[train])
            correct.extend((model.predict(inputs[test]) == clips.action[test]).tolist())

    def fit(train: Any) -> Callable[[Any], Any]:
        model = PEERS[name]().fit(series(train, settings), train.action)
        return lambda some: model.predict(series(some, settings))

    _, seconds = cpu_timed(all_folds)
    once, *latency = _one_fit(fit, clips)
    return Result(len(correct), fmean(correct), 0, once, seconds, *latency)


def _folds(clips: Any) -> list[Any]:
    from roweisposes_cli.recognition.splits import make_split

    return make_split(clips, "auto", 0).folds


def _one_fit(fit: Callable[[Any], Callable[[Any], Any]], clips: Any) -> list[float]:
    """Seconds to fit and predict the first fold, then milliseconds a clip, together and alone."""
    train, test = (clips[side] for side in _folds(clips)[0])
    rounds = []
    for _ in range(2):
        predict, seconds = cpu_timed(lambda: fit(train))
        rounds.append(seconds + cpu_timed(lambda: predict(test))[1])  # noqa: B023
    many = clips[:: -(-len(clips) // 128)]
    singles = list(many[::4])
    together = min(cpu_timed(lambda: predict(many))[1] for _ in range(3))
    alone = min(cpu_timed(lambda: list(map(predict, singles)))[1] for _ in range(3))
    return [min(rounds), 1000 * together / len(many), 1000 * alone / len(singles)]
