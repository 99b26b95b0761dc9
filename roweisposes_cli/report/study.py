"""How a recogniser sees a sample of clips: what the pictures of a model are drawn from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, owners
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition.recognizer import Recognizer
from roweisposes_cli.report.sampling import evenly
from roweisposes_cli.report.sticks import Sticks

MOST_FRAMES = 6000


class Frames(NamedTuple):
    """Ingested frames, each with the number of its pose or symbol."""

    clip: Ints
    frame: Ints
    label: Ints


class Study:
    def __init__(self, recognizer: Recognizer, sample: Features) -> None:
        self.recognizer = recognizer
        self.config = recognizer.config
        self.features = recognizer.singles(sample)
        self.description = recognizer.features.describe(self.features)

    @cached_property
    def sticks(self) -> Sticks:
        return Sticks.of(self.features)

    @cached_property
    def decoded(self) -> Frames:
        """The frames that the HMM of each clip's own action reads, with their symbols."""
        parts = [np.empty((3, 0), dtype=int)]
        for clip in np.flatnonzero(np.isin(self.features.action, self.recognizer.actions)):
            action = self.features.action[clip]
            frames, symbols, _ = self.recognizer.decode(self.description, int(clip), action)
            parts.append(np.array([np.full(len(frames), clip), frames, symbols]))
        return Frames(*np.concatenate(parts, axis=1))

    @cached_property
    def posed(self) -> Frames:
        """Frames with their poses: as labelled, as decoded, or else the nearest."""
        poses, labels = self.recognizer.poses, self.features.pose_labels
        if labels and self.config.poses.method == "file":
            place = {pose: number for number, pose in enumerate(poses)}
            frames = Frames(labels.clip, labels.frame, np.array([place[p] for p in labels.pose]))
        elif self.config.states_are_poses:
            frames = self.decoded
        else:
            description, space = self.description, self.recognizer.space
            rows = evenly(len(description.frame), MOST_FRAMES)
            nearest = space.squared_distances(space.embed(self.description.values[rows])).argmin(
                axis=1
            )
            frames = Frames(owners(description.offsets)[rows], description.frame[rows], nearest)
        return frames

    @cached_property
    def embedded(self) -> tuple[Frames, Floats]:
        """Some of the posed frames, and where they lie in the subspace."""
        count = len(self.posed.clip)
        chosen = np.sort(np.random.default_rng(0).permutation(count)[:MOST_FRAMES])
        frames = Frames(*(column[chosen] for column in self.posed))
        rows = self.description.rows_at(frames.clip, frames.frame)
        return frames, self.recognizer.space.embed(self.description.values[rows])

    @property
    def symbols(self) -> list[str]:
        """The names of what `decode` gives."""
        if self.config.states_are_poses or not self.config.sequence.words:
            return list(self.recognizer.poses)
        return [f"word {number + 1}" for number in range(self.config.sequence.words)]

    @cached_property
    def pose_portraits(self) -> Floats:
        return self._portraits(self.posed, len(self.recognizer.poses))

    @cached_property
    def symbol_portraits(self) -> Floats:
        if self.symbols == list(self.recognizer.poses):
            return self.pose_portraits
        return self._portraits(self.decoded, len(self.symbols))

    def joints(self, frames: Frames) -> Floats:
        rows: Ints = self.features.offsets[frames.clip] + frames.frame
        return self.features.frames[rows]

    def _portraits(self, frames: Frames, count: int) -> Floats:
        """A typical skeleton for each label; NaN where the sample has none."""
        joints = self.joints(frames)
        portraits = np.full((count, *joints.shape[1:]), np.nan)
        for label in np.unique(frames.label):
            portraits[label] = _typical(joints[frames.label == label])
        return portraits


def _typical(joints: Floats) -> Floats:
    """The mean of the third nearest to the most central frame.

    A plain mean of people who lie on their left and on their right would be nobody's pose.
    """
    bodies = joints.reshape(len(joints), -1)
    central = bodies[np.abs(bodies - np.median(bodies, axis=0)).sum(axis=1).argmin()]
    nearest = np.argsort(np.linalg.norm(bodies - central, axis=1))[: len(joints) // 3 + 1]
    typical: Floats = joints[nearest].mean(axis=0)
    return typical
