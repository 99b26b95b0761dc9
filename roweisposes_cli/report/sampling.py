"""Bounded samples, so that a picture of 57,000 clips costs what one of 500 does."""

from typing import TypeVar

import numpy as np
import pandas as pd

from roweisposes_cli.core.arrays import Bools, Floats, Ints
from roweisposes_cli.data.clips import Clips

_Clips = TypeVar("_Clips", bound=Clips)


def spread(clips: Clips, among: Ints, most: int, kinds: Ints | None = None) -> Ints:
    """At most `most` sorted places in `among`, dealt evenly to any kinds, actions and subjects."""
    rows = pd.DataFrame({"action": clips.action[among], "subject": clips.subject[among]})
    rows = rows.assign(kind=0 if kinds is None else kinds).sample(frac=1, random_state=0)
    keys = ["kind", "action", "subject"]
    while keys:
        rows = rows.iloc[np.argsort(rows.groupby(keys).cumcount().to_numpy(), kind="stable")]
        keys.pop()
    return np.asarray(np.sort(rows.index[:most]))


def sample_of(clips: _Clips, most: int, among: Ints | None = None) -> _Clips:
    """About `most` clips. Every labelled pose keeps a clip, however rare it is."""
    among = np.arange(len(clips)) if among is None else among
    chosen = among[spread(clips, among, most)]
    if labels := clips.pose_labels:
        own = np.flatnonzero(np.isin(labels.clip, among))
        poses = pd.DataFrame({"pose": labels.pose[own]}).sample(frac=1, random_state=0)
        chosen = np.union1d(chosen, labels.clip[own[poses.groupby("pose").head(most // 20).index]])
    return clips[chosen]


def evenly(count: int, most: int) -> Ints:
    """At most `most` places in `range(count)`, evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def well_tracked(frames: Floats) -> Bools:
    """False for aligned frames that scaling by a mistracked spine has blown up."""
    reach = np.abs(frames).max(axis=(1, 2))
    usual: Bools = reach <= 2 * np.median(reach)
    return usual
