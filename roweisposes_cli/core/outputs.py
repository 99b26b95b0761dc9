"""Which files a command may replace or remove. It asks here before it starts its work."""

from collections.abc import Iterable
from pathlib import Path

from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.core.file_kinds import kind_of

Outputs = dict[Path, str]  # the kind of file that is to be written at each path
Input = Path | str | None  # a file or a folder of recordings; what does not exist is ignored

# No such file is read from a folder of recordings.
_NEVER_RECORDINGS = (".npz", ".toml", ".html", ".htm", ".png", ".pdf", ".svg", ".md", ".tex")
# What to say of a file of no known kind, by the kind that was to replace it.
_UNKNOWN = {
    "config": "not as roweisposes wrote it",
    "landmarks": "it may be a recording, or hold your labels",  # so even ours is kept
}


def claim(outputs: Outputs, inputs: Iterable[Input] = (), *, force: bool = False) -> None:
    """Refuse to go on if an output would replace an input or, without `force`, another kind."""
    read = [Path(path) for path in inputs if path]
    in_the_way = []
    for path, kind in outputs.items():
        if file := next((above for above in path.parents if above.is_file()), None):
            raise UserError(f"{file} is a file. Name a folder to write in.")
        if not path.exists():
            continue
        if not path.is_file():
            what = "a folder" if path.is_dir() else "a pipe or a device"
            raise UserError(f"{path} is {what}. Name a file to write.")
        found = kind_of(path)
        _keep_inputs(path, read, ours=found is not None)
        if found != kind and path.stat().st_size:
            in_the_way.append(f"{path} ({_described(found, kind)})")
    if in_the_way and not force:
        raise UserError(
            f"This would replace {listing(in_the_way)}. Write somewhere else, or add --force "
            "(force=True in Python)."
        )


def remove_own(outputs: Outputs) -> None:
    """Remove those of these files that are of the kind given, and leave any other."""
    for path, kind in outputs.items():
        if kind_of(path) == kind:
            path.unlink()


def same_file(path: Path, other: Input) -> bool:
    return bool(other and path.exists() and Path(other).exists() and path.samefile(other))


def _keep_inputs(output: Path, inputs: list[Path], *, ours: bool) -> None:
    may_be_recording = not ours and output.suffix.lower() not in _NEVER_RECORDINGS
    for path in inputs:
        if same_file(output, path):
            raise UserError(f"{output} is also an input, and would be lost. Write somewhere else.")
        places = (output.resolve(), output.parent.resolve() / output.name)  # it may be a link
        if may_be_recording and any(path.resolve() in place.parents for place in places):
            raise UserError(
                f"{output} lies among the recordings in {path}, and would be lost. "
                "Write outside that folder."
            )


def _described(found: str | None, wanted: str) -> str:
    if found is None:
        return _UNKNOWN.get(wanted, "not ours, or damaged")
    return "edited" if found == f"edited {wanted}" else f"{found}, not {wanted}"
