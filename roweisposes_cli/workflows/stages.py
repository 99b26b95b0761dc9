"""Each stage as a function from files to files, and `run`, which chains them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roweisposes_cli import poses
from roweisposes_cli.config import Choice, stored_config, to_toml
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.file_kinds import CONFIG_HEADING
from roweisposes_cli.core.outputs import Outputs
from roweisposes_cli.core.provenance import provenance
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.data.clips import Clips, PoseLabels
from roweisposes_cli.evaluation import crossval
from roweisposes_cli.evaluation.metrics import Metrics
from roweisposes_cli.evaluation.outcomes import Evaluation
from roweisposes_cli.preprocess import preprocess as preprocess_clips
from roweisposes_cli.readers import load_like, read_pose_labels
from roweisposes_cli.recognition import training
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.recognition.splits import make_split
from roweisposes_cli.report import write_report
from roweisposes_cli.report.files import remove_report, remove_stale_figures, report_outputs
from roweisposes_cli.workflows import summaries
from roweisposes_cli.workflows.summaries import Summary


class Opened(NamedTuple):
    """A stage's input, the config to use on it, and the input's fingerprint."""

    corpus: Corpus
    config: Config
    fingerprint: str


def evaluation_outputs(folder: Path) -> Outputs:
    return {folder / "predictions.parquet": "predictions", folder / "metrics.json": "metrics"}


def run_outputs(folder: Path, *, report: bool) -> Outputs:
    names = ("config.toml", "clips.npz", "features.npz", "poses.parquet", "model.npz")
    stages = {folder / name: Path(name).stem for name in names}
    return stages | evaluation_outputs(folder) | (report_outputs(folder) if report else {})


def preprocess(clips_file: Path, output: Path, config: Config) -> Summary:
    clips = Clips.load(clips_file)
    features, rig, repairs = preprocess_clips(clips, config.preprocess)
    repairs.report()
    inputs = clips.fingerprint
    features.save(
        output,
        "features",
        force=True,  # the command has claimed it
        config=config.as_dict(),
        rig=rig,
        repairs=repairs._asdict(),
        inputs=inputs,
        fingerprint=artifacts.fingerprint(inputs, config.preprocess.model_dump()),
    )
    return {"method": config.method} | summaries.of_features(features, repairs._asdict())


def open_features(features_file: Path, choice: Choice) -> Opened:
    header = artifacts.load_header(features_file, "features")
    config = choice.resolve(stored_config(header), used=("preprocess",))
    return Opened(Corpus.load(features_file), config, header["fingerprint"])


def label_poses(features: Opened, labels_file: Path | None, output: Path) -> Summary:
    corpus, config, inputs = features
    poses.check_label_use(config, given=labels_file is not None)
    if labels_file:
        labels = read_pose_labels(labels_file, corpus.features)
    else:
        if config.poses.method == "phases":
            training.check_labelled(corpus.features, config)
        with one_blas_thread():
            labels = poses.label_all(corpus, config)
    header = {
        "config": config.as_dict(),
        "method": config.poses.method,
        "inputs": inputs,
        "fingerprint": _labels_fingerprint(inputs, config, labels),
    }
    columns = labels._asdict() | {"clip": corpus.features.name[labels.clip]}
    artifacts.save_table(output, "poses", columns, header)
    return {"method": config.method} | summaries.of_poses(labels.pose)


def open_labelled(features_file: Path, poses_file: Path, choice: Choice) -> Opened:
    made_from = artifacts.load_header(features_file, "features")["fingerprint"]
    header = artifacts.load_header(poses_file, "poses")
    if header["inputs"] != made_from:
        raise UserError(
            f"{poses_file} was made from other features than {features_file}. "
            f"Run `roweisposes label-poses {features_file}` again."
        )
    config = choice.resolve(stored_config(header), used=("preprocess", "poses"))
    corpus = Corpus.load(features_file)
    # Labels of any other kind were learned from all subjects, so each fit makes its own.
    if config.poses.method == "file":
        table, _ = artifacts.load_table(poses_file, "poses")
        place = {name: index for index, name in enumerate(corpus.features.name.tolist())}
        clip = np.array([place.get(name, -1) for name in table["clip"]], dtype=int)
        labels = PoseLabels(clip, table["frame"].to_numpy(), table["pose"].to_numpy(dtype=str))
        if _labels_fingerprint(made_from, config, labels) != header["fingerprint"]:
            raise UserError(
                f"{poses_file} has been edited. Give changed labels to `roweisposes label-poses "
                "--pose-labels`, which checks them."
            )
        corpus = Corpus(replace(corpus.features, pose_labels=labels), corpus.rig)
    return Opened(corpus, config, header["fingerprint"])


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
    model_file: Path, source: Path, reading: dict[str, Any], folder: Path, choice: Choice
) -> Metrics:
    recognizer = Recognizer.load(model_file)
    fixed = tuple(section for section in Config.model_fields if section not in ("groups", "name"))
    config = choice.resolve(recognizer.config, used=fixed)
    if recognizer.origin.reading.get("untrimmed") and not artifacts.is_artifact(source):
        reading = {"untrimmed": True} | reading
    clips = load_like(source, recognizer.origin.reading, **reading)
    evaluation = crossval.evaluate_model(replace(recognizer, config=config), clips)
    evaluation.metrics["reading"] = clips.reading
    files = _relative(folder, model=model_file, source=source)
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
    """The first five stages, each reading the files of the one before, as they do on their own.

    The files in `kept` are inputs that already lie in `folder`, and are left as they are.
    """
    poses.check_label_use(config, given=labels_file is not None)
    with artifacts.filling(folder) as scratch:
        clips, features = scratch / "clips.npz", scratch / "features.npz"
        labels = scratch / "poses.parquet"
        artifacts.write_text(scratch / "config.toml", CONFIG_HEADING + to_toml(config))
        read().save(clips)
        preprocess(clips, features, config)
        label_poses(open_features(features, Choice()), labels_file, labels)
        labelled = open_labelled(features, labels, Choice())
        training.check_trainable(labelled.corpus.features, config)
        split = make_split(labelled.corpus.features, config.evaluate.split, config.seed)
        evaluation = crossval.evaluate_split(labelled.corpus, config, split, jobs)
        evaluation.metrics["note"] = note
        files = _relative(scratch, features=features, poses=labels, model=scratch / "model.npz")
        metrics = _write(evaluation, config, labelled.fingerprint, files, scratch)
        train(labelled, scratch / "model.npz")
        del labelled
        if report and split.folds:
            write_report(scratch)
        for path in kept:
            (scratch / path.name).unlink()
    if report and split.folds:
        remove_stale_figures(folder)
    else:
        remove_report(folder)
    return metrics


def _labels_fingerprint(inputs: str, config: Config, labels: PoseLabels) -> str:
    return artifacts.fingerprint(inputs, config.poses.model_dump(), *labels)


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
