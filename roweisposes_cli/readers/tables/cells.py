"""What one cell of text means."""

import math
import re
import unicodedata

from roweisposes_cli.core.errors import UserError

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL")
# 1,234 and 1.234 are a fraction in one country and a whole number in the next.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+)?")


def label(cell: str) -> str:
    """A name without stray spaces, and with accents encoded the same way on every system."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def number(cell: str, column: str, decimal: str | None = None) -> float:
    """NaN if the cell is empty. `decimal` is the mark that the file is known to use."""
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if text in MISSING:
        return math.nan
    if decimal and decimal not in text and _AMBIGUOUS.fullmatch(text):
        raise UserError(
            f'{column} is "{text}", which may be a fraction or thousands. '
            "Save the table with decimal points and no thousands separators."
        )
    try:
        return float(text.replace(",", ".").replace("_", "?"))  # Python would read 1_0 as 10
    except ValueError:
        if re.fullmatch(r"[-+]?\d{1,3}(\D\d{3})+([.,]\d+)?", text):
            cure = "Save the table without thousands separators."
        else:
            cure = "Leave the cell empty if there is no value."
        raise UserError(f'{column} is "{text[:40]}", not a number. {cure}') from None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number or nothing."""
    try:
        number(cell, "")
    except UserError:
        return False
    return True


def decimal_mark(cell: str) -> str | None:
    """The decimal mark that this cell proves its file to use, if it does."""
    match = _FRACTION.fullmatch(cell.strip())
    return match[1] if match and not _AMBIGUOUS.fullmatch(match[0]) else None
