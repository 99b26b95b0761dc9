"""The options in force, from those given and those that a model remembers."""

from collections.abc import Mapping
from typing import Any

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.formats import format_named
from roweisposes_cli.readers.options import Options, as_typed, flag

_NOT_INHERITED = ("manifest", "skip_bad", "untrimmed", "body")


def settle(given: dict[str, Any], remembered: Mapping[str, Any], by_extension: str) -> Options:
    """Given options win. A change of format drops those that described the old one."""
    old = remembered.get("format", "table")
    # Tables and public data sets share their extensions, so there the model knows better.
    is_open = by_extension == "table" and not format_named(old).is_detected
    is_open |= (old, by_extension) == ("mediapipe", "json")  # its landmarks come in either
    name = given.get("format", old if is_open else by_extension)
    if unused := [flag(option) for option in given if option not in format_named(name).options]:
        raise UserError(f"The {name} format has no use for {', '.join(unused)}. Leave that out.")
    reused = {
        option: value
        for option, value in remembered.items()
        if option not in (*given, *_NOT_INHERITED)
        and option in format_named(name).options
        and (name == old or option == "pattern")
    }
    if reused:
        log.info(f"Reading as the model's training data was read: {as_typed(reused)}")
    return Options(**reused | given | {"format": name}, inherited=frozenset(reused))
