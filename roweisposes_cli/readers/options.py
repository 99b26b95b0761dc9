"""The options that say how to read a source, checked once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from os import fspath
from typing import Any

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.aliases import as_ours
from roweisposes_cli.data.layouts import layout

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
METRES = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
DEFAULT_FPS = 30.0
MIN_FPS, MAX_FPS = 0.01, 100_000
_IDLE_BECAUSE = {
    "fps": "the recordings have times of their own",
    "skeleton": "the recordings name their joints",
    "dims": "the recordings say which values are coordinates",
}


@dataclass(frozen=True)
class Options:
    format: str = "table"
    pattern: str | None = None
    manifest: str | None = None
    untrimmed: bool = False
    skeleton: str | None = None
    joint: Mapping[str, str] = field(default_factory=dict)
    up: str | None = None
    mirrored: bool | None = None
    units: str | None = None
    fps: float | None = None
    image_size: list[int] | None = None
    body: str | None = None
    dims: int | None = None
    yx: bool = False
    skip_bad: bool = False
    # Options taken over from a model. They need not apply to the source at hand.
    inherited: frozenset[str] = frozenset()
    used: set[str] = field(default_factory=set, compare=False)  # see `use`

    def use(self, name: str) -> Any:
        """An option that only some files need. It is an error if none of a source's does."""
        self.used.add(name)
        return getattr(self, name)

    def rate(self) -> float:
        """Frames a second, for a file that does not say."""
        return float(self.use("fps") or DEFAULT_FPS)

    @property
    def idle(self) -> list[str]:
        """The options that are set, but that no file has asked for by `use`."""
        return [name for name in _IDLE_BECAUSE if getattr(self, name) and name not in self.used]

    def refuse_idle(self) -> None:
        for name in filter(self.gives, self.idle):
            raise UserError(f"{flag(name)} would do nothing: {_IDLE_BECAUSE[name]}. Leave it out.")

    def gives(self, name: str) -> bool:
        """Whether the user gave this option for the source at hand."""
        return bool(getattr(self, name)) and name not in self.inherited


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, each in its one JSON form."""
    known = [option.name for option in fields(Options) if option.name not in ("inherited", "used")]
    given = {}
    for name, value in options.items():
        if name not in known:
            raise UserError(f"{name} is not a reading option. {suggestion(name, known)}")
        if value is None or value == {} or (name in ("untrimmed", "skip_bad", "yx") and not value):
            continue
        try:
            given[name] = _FORMS.get(name, bool)(value)
        except UserError:
            raise
        except (TypeError, ValueError) as error:
            raise UserError(f"{flag(name)} cannot be {value!r}: {error}.") from error
    return given


def checked_rate(rate: float) -> float:
    """The frame rate that a file states."""
    if not MIN_FPS <= rate <= MAX_FPS:
        raise UserError(f"its frame rate is {str(rate)[:20]}. Export it again with the true rate.")
    return rate


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_typed(options: Mapping[str, Any]) -> str:
    """Options as they are typed on the command line."""
    words = []
    for name, value in options.items():
        if name == "joint":
            words += [f"--joint {theirs}={ours}" for theirs, ours in value.items()]
        elif isinstance(value, bool):
            words.append(flag(name if value else f"no-{name}"))
        else:
            words.append(
                f"{flag(name)} {'x'.join(map(str, value)) if name == 'image_size' else value}"
            )
    return " ".join(words)


def _one_of(choices: Any, value: str) -> str:
    word = str(value).strip().lower().removeprefix("+")
    if word not in choices:
        raise ValueError(f"choose from {', '.join(choices)}")
    return word


def _skeleton(name: str) -> str:
    layout(name)
    return name


def _renames(pairs: Mapping[str, str]) -> dict[str, str]:
    return {str(theirs): as_ours(str(ours)) for theirs, ours in dict(pairs).items()}


def _fps(value: float) -> float:
    if not MIN_FPS <= float(value) <= MAX_FPS:
        raise ValueError(f"give frames a second, from {MIN_FPS} to {MAX_FPS:,}")
    return float(value)


def _image_size(value: Any) -> list[int]:
    sides = re.split(r"[xX,\u00d7]", value) if isinstance(value, str) else value
    if len(sides) != 2 or not all(str(side).strip().isdecimal() and int(side) for side in sides):
        raise ValueError("give the width and height in pixels, as in 1280x720")
    return [int(side) for side in sides]


_FORMS: dict[str, Any] = {
    "format": lambda name: str(name).lower(),
    "pattern": str,
    "body": lambda name: str(name).strip(),
    "manifest": fspath,
    "skeleton": _skeleton,
    "joint": _renames,
    "up": lambda axis: _one_of(UP_AXES, axis),
    "units": lambda unit: _one_of(METRES, unit),
    "fps": _fps,
    "dims": lambda count: int(_one_of(("2", "3"), count)),
    "image_size": _image_size,
}
