"""Recordings in any supported format as `Clips`. Each format is imported when it is needed."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.in_memory import from_arrays
from roweisposes_cli.readers.load import read_source
from roweisposes_cli.readers.options import as_typed, checked
from roweisposes_cli.readers.pose_labels import read_pose_labels

__all__ = ["from_arrays", "load_clips", "load_like", "read_pose_labels"]

AnyPath = str | PathLike[str]


def load_clips(source: AnyPath, *, pose_labels: AnyPath | None = None, **options: Any) -> Clips:
    """Read a file, a folder or a clips.npz.

    The options are the command line's: format, pattern, manifest, untrimmed, skeleton, joint
    (a mapping from their names to ours), up, mirrored, units, fps, image_size, body and
    skip_bad.
    """
    clips = load_like(source, {}, **options)
    if pose_labels is None:
        return clips
    return replace(clips, pose_labels=read_pose_labels(pose_labels, clips))


def load_like(source: AnyPath, remembered: Mapping[str, Any], **options: Any) -> Clips:
    """Read a source the way a model's training data was read, except where `options` differ."""
    if not isinstance(source, str | PathLike):
        raise UserError(
            f"The source is one file or one folder, not a {type(source).__name__}. "
            "To read several files, name their folder."
        )
    path, given = Path(source), checked(options)
    if path.suffix.lower() != ".npz" or path.is_dir():
        return read_source(path, given, remembered)
    if given:
        raise UserError(
            f"{path} has been read already, so {as_typed(given)} would do nothing. "
            "Leave that out, or name the original recordings."
        )
    return Clips.load(path)
