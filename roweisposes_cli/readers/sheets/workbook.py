"""An Excel workbook's table, read as the CSV that it would be saved as."""

import csv
import io
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from roweisposes_cli.core.artifacts import refuse_if_huge
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.readers.sheets.sheet import MAX_TITLE_LINES, Starts, TextSheet, split_header


class WorkbookSheet(TextSheet):
    line_word = "row"

    def __init__(self, path: Path, starts: Starts) -> None:
        sheets = _sheets(path)
        tables = [
            name
            for name, text in sheets.items()
            if any(split_header(line, starts) for line in text.split("\n", MAX_TITLE_LINES)[:-1])
        ]
        if len(tables) > 1:
            raise UserError(
                f"several of its sheets hold a table: {listing(tables)}. Save each as a file of "
                "its own, or join them and add a column that tells them apart."
            )
        self._text = sheets[tables[0]] if tables else max(sheets.values(), key=len, default="")
        super().__init__(path, starts)

    def _lines(self) -> Iterator[str]:
        return io.StringIO(self._text)

    def _source(self) -> tuple[Any, int]:
        data = self._text.encode()
        return pa.BufferReader(data), len(data)


def _sheets(path: Path) -> dict[str, str]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with ZipFile(path) as archive:
            refuse_if_huge(path, sum(entry.file_size for entry in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            )
            return {sheet.name: _as_csv(sheet.to_python(skip_empty_area=False)) for sheet in sheets}
    except (BadZipFile, CalamineError) as error:
        raise UserError(f"it cannot be opened as a workbook ({error}). Save it again.") from error


def _as_csv(rows: list[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")  # a workbook keeps subject 7 as 7.0
    return value.isoformat() if isinstance(value, date | time) else " ".join(str(value).split())
