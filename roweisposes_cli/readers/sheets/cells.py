"""What one cell of text means."""

import math
import re
import unicodedata

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.aliases import key

MISSING: tuple[str, ...] = ("", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL")
MISSING += ("nan(ind)", "-nan(ind)", "1.#QNAN", "-1.#QNAN", "-1.#IND")  # NaN in Visual C++
_COUNT_NAMES = ("count", "reps", "repetitions", "nreps")
_COUNT = re.compile(r"0*([1-9][0-9]{0,8})([.,]0{1,2})?")
# 1,234 and 1.234 are a fraction in one country and a whole number in the next.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+)?")


def label(cell: str) -> str:
    """A name without stray spaces, and with accents encoded the same way on every system."""
    name = unicodedata.normalize("NFC", " ".join(cell.split()))
    # An apostrophe keeps a spreadsheet from taking such a name for a formula.
    return name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name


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


def as_label(name: str, cells: list[str]) -> dict[str, list[str]]:
    """A column with one cell for each clip, under its label's name; or nothing if it is none.

    A column named like `count` is the clips' repetitions if it holds whole numbers from 1.
    """
    if key(name) not in _COUNT_NAMES:
        return {name: cells}
    cells = ["" if cell in MISSING or cell.casefold() == "nan" else cell for cell in cells]
    counts = [whole[1] if (whole := _COUNT.fullmatch(cell)) else "" for cell in cells]
    if odd := [cell for cell, count in zip(cells, counts, strict=True) if cell and not count]:
        log.info(f'{name} is not taken for repetitions: "{odd[0][:40]}" is no whole number from 1.')
        return {}
    numbers_the_rows = len(counts) > 4 and counts == [str(row + 1) for row in range(len(counts))]
    return {} if key(name) == "count" and numbers_the_rows else {"count": counts}


def decimal_mark(cell: str) -> str | None:
    """The decimal mark that this cell proves its file to use, if it does."""
    match = _FRACTION.fullmatch(cell.strip())
    return match[1] if match and not _AMBIGUOUS.fullmatch(match[0]) else None
