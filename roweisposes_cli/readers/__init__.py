"""Recordings in any supported format as `Clips`. Each format is imported when it is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.choice import usual_format
from roweisposes_cli.readers.in_memory import from_arrays
from roweisposes_cli.readers.join import join
from roweisposes_cli.readers.load import read_sources
from roweisposes_cli.readers.options import as_typed, checked
from roweisposes_cli.readers.pose_labels import read_pose_labels
from roweisposes_cli.readers.sources import all_files

__all__ = ["from_arrays", "is_stored", "load_clips", "load_like", "read_pose_labels"]

AnyPath = str | PathLike[str]
Sources = AnyPath | Sequence[AnyPath]


def load_clips(source: Sources, *, pose_labels: AnyPath | None = None, **options: Any) -> Clips:
    """Read a file, a folder or a clips.npz, or a list of them.

    The options are the command line's: format, pattern, manifest, untrimmed, skeleton, joint
    (a mapping from their names to ours), up, mirrored, units, fps, image_size, dims,
    yx, body and skip_bad.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = "time,a_x,a_y,a_z,b_x,b_y,b_z\\n0,1,2,3,4,5,6\\n0.1,1,2,3,4,5,7"
    ...     _ = Path(folder, "pinch_anna.csv").write_text(table)
    ...     clips = load_clips(folder, pattern="{action}_{subject}.csv")
    >>> clips.action.tolist(), clips.joints, clips.frames.shape
    (['pinch'], ('a', 'b'), (2, 2, 3))
    """
    clips = load_like(source, {}, **options)
    if pose_labels is None:
        return clips
    return replace(clips, pose_labels=read_pose_labels(pose_labels, clips))


def load_like(source: Sources, remembered: Mapping[str, Any], **options: Any) -> Clips:
    """Read sources the way a model's training data was read, except where `options` differ.

    Without a model, recordings are read like the first clips.npz among the sources.
    """
    listed: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not listed or not all(isinstance(each, str | PathLike) for each in listed):
        raise UserError("The source is a path, or a list of one or more paths.")
    paths, given = list(dict.fromkeys(map(Path, listed))), checked(options)
    stored = {path: Clips.load(path) for path in paths if is_stored(path)}
    if given and len(stored) == len(paths):
        raise UserError(
            f"{paths[0]} has been read already, so {as_typed(given)} would do nothing. "
            "Leave that out, or name the original recordings."
        )
    if first := next(iter(stored.values()), None):
        remembered = remembered or first.reading
        given |= {} if first.spans is None else {"untrimmed": True}

    manifest = Path(given["manifest"]).resolve() if "manifest" in given else None
    by_format: dict[str, dict[Path, list[Path]]] = {}
    for path in (path for path in paths if path not in stored):
        files = [each for each in all_files(path) if not manifest or each.resolve() != manifest]
        kind = usual_format(files) if len(paths) > 1 else ""
        by_format.setdefault(kind, {})[path] = files
    parts = stored | {
        next(iter(found)): read_sources(found, given, remembered) for found in by_format.values()
    }
    return join({path.as_posix(): parts[path] for path in paths if path in parts})


def is_stored(path: Path) -> bool:
    """Whether a source is a clips.npz, which takes no reading options."""
    return path.suffix.lower() == ".npz" and not path.is_dir()
