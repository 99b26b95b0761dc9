"""How the package talks to its user: one error type, and a log for notes."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("roweisposes")


class UserError(ValueError):
    """A mistake that the user can mend. The message names the place, the cause and the cure."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names joined by commas, cut short so that a message stays readable."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word or, failing that, lists them."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from {listing(choices, 20)}."


def counted(number: int, noun: str) -> str:
    """'1 clip', '2,048 clips'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
