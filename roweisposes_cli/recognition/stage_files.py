"""Open features.npz and poses.parquet, and refuse those that do not belong together."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roweisposes_cli.config import Choice, stored_config
from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import PoseLabels
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition.corpus import Corpus


class Opened(NamedTuple):
    """A stage's input, the config to use on it, and the input's fingerprint."""

    corpus: Corpus
    config: Config
    fingerprint: str

    def with_labels(self, labels: PoseLabels) -> "Opened":
        """The next stage's input."""
        fingerprint = artifacts.fingerprint(
            self.fingerprint, self.config.poses.model_dump(), *labels
        )
        # Labels of any other kind were learned from all subjects, so each fit makes its own.
        if self.config.poses.method != "file":
            return self._replace(fingerprint=fingerprint)
        corpus = Corpus(replace(self.corpus.features, pose_labels=labels))
        return Opened(corpus, self.config, fingerprint)


def open_features(features_file: Path, choice: Choice) -> Opened:
    header = artifacts.load_header(features_file, "features")
    config = choice.resolve(stored_config(header), used=("preprocess",))
    return Opened(Corpus(Features.read(features_file)), config, header["fingerprint"])


def open_labelled(features_file: Path, poses_file: Path, choice: Choice) -> Opened:
    made_from = artifacts.load_header(features_file, "features")["fingerprint"]
    header = artifacts.load_header(poses_file, "poses")
    if header["inputs"] != made_from:
        raise UserError(
            f"{poses_file} was made from other features than {features_file}. "
            f"Run `roweisposes label-poses {features_file}` again."
        )
    config = choice.resolve(stored_config(header), used=("preprocess", "poses"))
    corpus = Corpus(Features.read(features_file))
    if config.poses.method != "file":
        return Opened(corpus, config, header["fingerprint"])
    table, _ = artifacts.load_table(poses_file, "poses")
    place = {name: index for index, name in enumerate(corpus.features.name.tolist())}
    clip = np.array([place.get(name, -1) for name in table["clip"]], dtype=int)
    labels = PoseLabels(clip, table["frame"].to_numpy(), table["pose"].to_numpy(dtype=str))
    labelled = Opened(corpus, config, made_from).with_labels(labels)
    if labelled.fingerprint != header["fingerprint"]:
        raise UserError(
            f"{poses_file} has been edited. Give changed labels to `roweisposes label-poses "
            "--pose-labels`, which checks them."
        )
    return labelled
