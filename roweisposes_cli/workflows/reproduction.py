"""Published and reproduced figures side by side: for a terminal, Markdown, LaTeX and CSV."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core import artifacts, tabulate
from roweisposes_cli.core.file_kinds import sealed

NOTE_WIDTH = 100

Row = dict[str, Any]
Columns = dict[str, list[str]]  # by name


class Table(NamedTuple):
    title: str
    labels: list[str]  # of the rows
    groups: dict[str, Columns]  # by the heading that spans them

    def as_text(self) -> str:
        blocks = (_under(heading, group) for heading, group in self.groups.items())
        lines = zip(["", "", *self.labels], *blocks, strict=True)
        return f"{self.title}\n\n{tabulate.as_text(list(lines))}"

    def as_markdown(self) -> str:
        # Markdown has one line of headings only.
        names = [f"{heading} {name}" for heading, group in self.groups.items() for name in group]
        return f"## {self.title}\n\n{tabulate.as_markdown([['', *names], *self._body])}"

    def as_latex(self) -> str:
        names = [name for group in self.groups.values() for name in group]
        headings = "".join(
            rf" & \multicolumn{{{len(group)}}}{{c}}{{{tabulate.latex_text(heading)}}}"
            for heading, group in self.groups.items()
        )
        opening, rule, rest = tabulate.as_latex([["", *names], *self._body]).split("\n", 2)
        return "\n".join(
            [tabulate.latex_text(self.title), "", opening, rule, rf"{headings} \\", rest]
        )

    @property
    def _body(self) -> list[tuple[str, ...]]:
        columns = (column for group in self.groups.values() for column in group.values())
        return list(zip(self.labels, *columns, strict=True))


class Reproduction(NamedTuple):
    warnings: list[str]  # shown before the tables
    tables: list[Table]
    notes: list[str]
    rows: list[Row]  # the same figures as fractions
    others: Sequence[Row] = ()  # those of methods that were only published

    def as_text(self) -> str:
        notes = "\n".join(map(_wrapped, self.notes))
        return "\n\n".join([*map(_wrapped, self.warnings), *map(Table.as_text, self.tables), notes])

    def write(self, folder: Path, name: str) -> None:
        markdown = self._document(Table.as_markdown, str)
        latex = self._document(Table.as_latex, tabulate.latex_text)
        blank = dict.fromkeys(self.rows[0])
        rows = [blank | row for row in (*self.others, *self.rows)]
        with artifacts.filling(folder) as scratch:
            artifacts.write_text(scratch / f"{name}.md", sealed(markdown + "\n\n", ".md"))
            artifacts.write_text(scratch / f"{name}.tex", sealed(latex + "\n", ".tex"))
            tabulate.write_rows(scratch / f"{name}.csv", "table", list(blank), rows)

    def _document(self, table: Callable[[Table], str], text: Callable[[str], str]) -> str:
        parts = (*map(text, self.warnings), *map(table, self.tables), *map(text, self.notes))
        return "\n\n".join(parts)


def percentages(rows: Sequence[Row], side: str) -> list[str]:
    return ["not run" if row[side] is None else f"{100 * row[side]:.2f}" for row in rows]


def _under(heading: str, columns: Columns) -> list[str]:
    """The lines of some columns, all of one width, below a heading that spans them."""
    lines = tabulate.as_text([list(columns), *zip(*columns.values(), strict=True)], left=0)
    width = lines.index("\n")
    return [f" {heading} ".center(width, "-"), *(line.ljust(width) for line in lines.split("\n"))]


def _wrapped(note: str) -> str:
    return textwrap.fill(note, NOTE_WIDTH, break_on_hyphens=False)
