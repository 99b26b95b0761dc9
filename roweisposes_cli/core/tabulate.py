"""Write tables for people and spreadsheets, with users' text kept as text."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from roweisposes_cli.core.errors import UserError

Row = Mapping[str, Any]
Cells = Sequence[Sequence[str]]

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
}


def write_rows(path: Path, kind: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
    """Write rows in the format that the file's ending names."""
    from roweisposes_cli.core import artifacts

    suffix = path.suffix.lower()
    if suffix not in (*_SEPARATORS, ".json", ".parquet"):
        raise UserError(f"{path} must end in .csv, .tsv, .json or .parquet.")
    if suffix == ".json":
        artifacts.write_json(path, rows)
    elif suffix == ".parquet":
        artifacts.save_table(
            path, kind, {name: [row[name] for row in rows] for name in columns}, {}
        )
    else:
        with (
            artifacts.replacing(path) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file, delimiter=_SEPARATORS[suffix])
            writer.writerow(map(not_a_formula, columns))
            writer.writerows([not_a_formula(row[name]) for name in columns] for row in rows)


def percent(rate: float | None, digits: int = 1) -> str:
    return "-" if rate is None else f"{100 * rate:.{digits}f} %"


def as_text(cells: Cells, left: int = 1) -> str:
    """Aligned columns for a terminal: the first `left` flush left, the others flush right."""
    shown = [[re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in shown
    )


def as_markdown(cells: Cells) -> str:
    rows = [[re.sub(r"([\\|*_`<\[])", r"\\\1", cell) for cell in row] for row in cells]
    rows.insert(1, ["---", *["--:"] * (len(rows[0]) - 1)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_latex(cells: Cells) -> str:
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in cells)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}"
    return "\n".join([opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def not_a_formula(value: Any) -> Any:
    # A spreadsheet would run such text; the apostrophe is its own mark for "this is text".
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
