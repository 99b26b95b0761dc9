"""model.npz: nested named tuples of arrays and numbers, as arrays under dotted names."""

from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_type_hints

from roweisposes_cli.core.artifacts import Arrays


def located(path: Path) -> Path:
    """A model's file, given that or the folder of the run that made it."""
    return path / "model.npz" if (path / "model.npz").is_file() else path


def flattened(name: str, part: Any) -> Iterator[tuple[str, Any]]:
    """The entries that hold a part. One that is None has none."""
    if hasattr(part, "_fields"):
        for field, value in part._asdict().items():
            yield from flattened(f"{name}.{field}", value)
    elif part is not None:
        yield name, part


def rebuilt(name: str, kind: Any, arrays: Arrays) -> Any:
    """The part of type `kind` that `flattened` stored under `name`."""
    if NoneType in get_args(kind):
        if not any(entry == name or entry.startswith(f"{name}.") for entry in arrays):
            return None
        kind = get_args(kind)[0]
    if not hasattr(kind, "_fields"):
        return arrays[name] if arrays[name].ndim else arrays[name].item()
    types = get_type_hints(kind)
    return kind(*(rebuilt(f"{name}.{field}", types[field], arrays) for field in kind._fields))
