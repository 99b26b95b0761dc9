"""`Features`: clips whose joints are chosen, repaired and aligned."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Bools, Floats
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.preprocess.rig import Rig


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Features(Clips):
    """Frame for frame as the ingested clips, with `frames` counted from the root."""

    rig: Rig
    path: Floats  # (n_frames, 3): where the root is
    tracked: Bools | None = None  # (n_frames,): whether anyone was seen; None if not known

    _per_frame: ClassVar[tuple[str, ...]] = ("frames", "times", "path", "tracked")

    @classmethod
    def of(
        cls, clips: Clips, rig: Rig, frames: Floats, path: Floats, tracked: Bools | None = None
    ) -> Self:
        changes: dict[str, Any] = {
            "frames": frames,
            "joints": rig.skeleton.names,
            "confidence": None,
        }
        return cls(**_fields_of(clips) | changes, rig=rig, path=path, tracked=tracked)

    def mirrored(self) -> Self:
        """The same performances with left and right exchanged."""
        flip = np.array([-1, 1, 1], np.float32)
        frames = self.frames.take(self.rig.skeleton.mirror, axis=1)
        return replace(self, frames=frames * flip, path=self.path * flip)

    def write(self, path: Path, **header: Any) -> None:
        """Write features.npz, in which the root's path is the last joint."""
        frames = np.concatenate([self.frames, self.path[:, None]], axis=1)
        joined = replace(
            Clips(**_fields_of(self)), frames=frames, joints=(*self.joints, "root_path")
        )
        joined.save(path, "features", force=True, rig=self.rig._asdict(), **header)

    @classmethod
    def read(cls, path: Path) -> Self:
        joined = Clips.load(path, "features")
        rig = Rig.from_header(artifacts.load_header(path))
        return cls.of(joined, rig, joined.frames[:, :-1].copy(), joined.frames[:, -1].copy())


def _fields_of(clips: Clips) -> dict[str, Any]:
    return {field.name: getattr(clips, field.name) for field in fields(Clips)}
