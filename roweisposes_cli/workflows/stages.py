"""Each stage as a function from files to files, and `run`, which chains them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from roweisposes_cli import poses
from roweisposes_cli.config import Choice, to_toml
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import counted, listing, log
from roweisposes_cli.core.file_kinds import CONFIG_HEADING
from roweisposes_cli.core.outputs import Outputs
from roweisposes_cli.core.provenance import provenance
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.data.anatomy import is_finger
from roweisposes_cli.data.clips import Clips, PoseLabels
from roweisposes_cli.evaluation import crossval
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.evaluation.outcomes import Evaluation
from roweisposes_cli.preprocess import Repairs
from roweisposes_cli.preprocess import preprocess as preprocess_clips
from roweisposes_cli.readers import is_stored, load_like, read_pose_labels
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import make_split
from roweisposes_cli.recognition.stage_files import Opened, open_labelled
from roweisposes_cli.report import write_report
from roweisposes_cli.report.files import remove_report, remove_stale_figures, report_outputs
from roweisposes_cli.workflows import summaries
from roweisposes_cli.workflows.summaries import Summary


def evaluation_outputs(folder: Path) -> Outputs:
    return {folder / "predictions.parquet": "predictions", folder / "metrics.json": "metrics"}


def run_outputs(folder: Path, *, report: bool) -> Outputs:
    names = ("config.toml", "clips.npz", "features.npz", "poses.parquet", "model.npz")
    stages = {folder / name: Path(name).stem for name in names}
    return stages | evaluation_outputs(folder) | (report_outputs(folder) if report else {})


def preprocess(clips_file: Path, output: Path, config: Config) -> Summary:
    opened, repairs = _preprocess(Clips.load(clips_file), output, config)
    summary = summaries.of_features(opened.corpus.features, repairs._asdict())
    return {"method": config.method} | summary


def label_poses(features: Opened, labels_file: Path | None, output: Path) -> Summary:
    _, labels = _label_poses(features, labels_file, output)
    return {"method": features.config.method} | summaries.of_poses(labels.pose)


def train(labelled: Opened, output: Path) -> Summary:
    recognizer = training.fit_all(labelled.corpus, labelled.config)
    recognizer.save(output, inputs=labelled.fingerprint)
    return {"method": labelled.config.method} | summaries.of_model(recognizer)


def evaluate(
    features_file: Path, poses_file: Path, folder: Path, choice: Choice, jobs: int
) -> Metrics:
    corpus, config, inputs = open_labelled(features_file, poses_file, choice)
    evaluation = crossval.cross_validate(corpus, config, jobs=jobs)
    files = _relative(folder, features=features_file, poses=poses_file)
    return _publish(evaluation, config, inputs, files, folder)


def evaluate_model(
    model_file: Path, sources: Sequence[Path], reading: dict[str, Any], folder: Path, choice: Choice
) -> Metrics:
    recognizer = Recognizer.load(model_file)
    fixed = tuple(section for section in Config.model_fields if section not in ("groups", "name"))
    config = choice.resolve(recognizer.config, used=fixed)
    if recognizer.origin.reading.get("untrimmed") and not all(map(is_stored, sources)):
        reading = {"untrimmed": True} | reading
    clips = load_like(sources, recognizer.origin.reading, **reading)
    evaluation = crossval.evaluate_model(replace(recognizer, config=config), clips)
    evaluation.metrics["reading"] = clips.reading
    more = {f"source_{number}": path for number, path in enumerate(sources[1:], 2)}
    files = _relative(folder, model=model_file, source=sources[0], **more)
    return _publish(evaluation, config, clips.fingerprint, files, folder)


def run(
    read: Callable[[], Clips],
    labels_file: Path | None,
    folder: Path,
    config: Config,
    jobs: int = 1,
    *,
    report: bool = True,
    note: str | None = None,
    kept: Sequence[Path] = (),
) -> Metrics:
    """The first five stages, with the files and results that they give on their own.

    The files in `kept` are inputs that already lie in `folder`, and are left as they are.
    """
    if labels_file:
        poses.check_label_use(config, given=True)
    with artifacts.filling(folder) as scratch:
        features, labels = scratch / "features.npz", scratch / "poses.parquet"
        artifacts.write_text(scratch / "config.toml", CONFIG_HEADING + to_toml(config))
        clips = read()
        clips.save(scratch / "clips.npz")
        opened, _ = _preprocess(clips, features, config)
        del clips  # large data leaves no memory to spare
        labelled = _label_poses(opened, labels_file, labels)[0]
        training.check_trainable(labelled.corpus.features, config)
        split = make_split(labelled.corpus.features, config.evaluate.split, config.seed)
        evaluation = crossval.evaluate_split(labelled.corpus, config, split, jobs)
        evaluation.metrics["note"] = note
        files = _relative(scratch, features=features, poses=labels, model=scratch / "model.npz")
        metrics = _write(evaluation, config, labelled.fingerprint, files, scratch)
        train(labelled, scratch / "model.npz")
        del opened, labelled
        if report and split.folds:
            write_report(scratch)
        for path in kept:
            (scratch / path.name).unlink()
    if report and split.folds:
        remove_stale_figures(folder)
    else:
        remove_report(folder)
    return metrics


def _preprocess(clips: Clips, output: Path, config: Config) -> tuple[Opened, Repairs]:
    features, repairs = preprocess_clips(clips, config.preprocess)
    repairs.report()
    unused = [joint for joint in clips.skeleton.joints if joint not in features.rig.needed]
    if unused and not config.preprocess.joints:
        log.info(
            f"Left out {counted(len(unused), 'joint')}: {listing(unused, 5)}. "
            "--set preprocess.joints=[all] keeps them."
            + " [body,fingers] adds only the fingers."
            * any(map(is_finger, unused))
        )
    inputs = clips.fingerprint
    fingerprint = artifacts.fingerprint(inputs, config.preprocess.model_dump())
    header = {"config": config.as_dict(), "repairs": repairs._asdict(), "inputs": inputs}
    features.write(output, **header, fingerprint=fingerprint)
    return Opened(Corpus(features), config, fingerprint), repairs


def _label_poses(
    features: Opened, labels_file: Path | None, output: Path
) -> tuple[Opened, PoseLabels]:
    corpus, config, inputs = features
    labels = corpus.features.pose_labels if config.poses.method == "file" else None
    poses.check_label_use(config, given=bool(labels_file or labels))
    if labels_file:
        labels = read_pose_labels(labels_file, corpus.features)
    elif labels is None:
        if config.poses.method == "phases":
            training.check_labelled(corpus.features, config)
        with one_blas_thread():
            labels = poses.label_all(corpus.description(config), config)
    labelled = features.with_labels(labels)
    header = {"config": config.as_dict(), "method": config.poses.method, "inputs": inputs}
    columns = labels._asdict() | {"clip": corpus.features.name[labels.clip]}
    artifacts.save_table(output, "poses", columns, header | {"fingerprint": labelled.fingerprint})
    return labelled, labels


def _publish(
    evaluation: Evaluation, config: Config, inputs: str, files: dict[str, str], folder: Path
) -> Metrics:
    with artifacts.filling(folder) as scratch:
        metrics = _write(evaluation, config, inputs, files, scratch)
    remove_report(folder)
    return metrics


def _write(
    evaluation: Evaluation,
    config: Config,
    inputs: str,
    files: dict[str, str],
    folder: Path,
) -> Metrics:
    header = {"config": config.as_dict(), "inputs": inputs}
    stamp = {"kind": "metrics", "format_version": artifacts.FORMAT_VERSION, "files": files}
    metrics = evaluation.metrics | stamp | header | provenance()
    artifacts.save_table(
        folder / "predictions.parquet", "predictions", evaluation.predictions, header
    )
    artifacts.write_json(folder / "metrics.json", metrics)
    return metrics


def _relative(folder: Path, **files: Path) -> dict[str, str]:
    return {role: artifacts.relative_path(path, folder) for role, path in files.items()}
