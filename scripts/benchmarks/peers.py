"""The lightweight classifiers that the default is measured against."""

from typing import Any

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from roweisposes_cli import Clips
from roweisposes_cli.config import load_config, with_settings
from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.features.sampling import Sampling
from roweisposes_cli.preprocess import preprocess

FRAMES = 32


def every_joint(clips: Clips) -> Preprocess:
    settings = {"preprocess.joints": ["all"], "preprocess.plausible": False}
    return with_settings(load_config(), settings).preprocess


def series(clips: Clips, settings: Preprocess) -> Floats:
    """(clips, channels, 32): joints from the root, and its path; facing and size removed."""
    features, _ = preprocess(clips, settings)
    parts = [Sampling(FRAMES)(block) for block in features.in_blocks(5000)]
    first = 1 if features.rig.root else 0  # the root is always at the origin
    moving = np.concatenate(
        [
            np.concatenate([joints[:, :, first:], path[:, :, None]], axis=2)
            for joints, path, *_ in parts
        ]
    )
    return np.ascontiguousarray(moving.reshape(len(clips), FRAMES, -1).transpose(0, 2, 1))


def minirocket() -> Any:
    from aeon.transformations.collection.convolution_based import MiniRocket

    ridge = RidgeClassifierCV(alphas=np.logspace(-3, 3, 10))
    return make_pipeline(MiniRocket(random_state=0), StandardScaler(with_mean=False), ridge)


def svm() -> Any:
    return make_pipeline(FunctionTransformer(lambda x: x.reshape(len(x), -1)), SVC(C=10))


PEERS = {"MiniRocket + ridge": minirocket, "RBF SVM": svm}
