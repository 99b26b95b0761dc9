"""A table in any container: text, Parquet or a workbook."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from roweisposes_cli.core.artifacts import refuse_if_huge
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.readers.sheets.columns import other_columns, places_of
from roweisposes_cli.readers.sheets.sheet import (
    MAX_TITLE_LINES,
    ParquetSheet,
    Sheet,
    Starts,
    TextSheet,
    as_csv,
    split_header,
)


def open_sheet(path: Path, starts: Starts) -> Sheet:
    ending = path.suffix.lower()
    if ending in (".xls", ".ods", ".numbers"):
        raise UserError(f"{ending} spreadsheets are not read. Save it as .xlsx or CSV.")
    if ending == ".parquet":
        return ParquetSheet(path)
    return TextSheet(path, starts, _workbook_table(path, starts) if ending == ".xlsx" else None)


def read_records(
    path: Path, spellings: Mapping[str, Sequence[str]], required: Collection[str]
) -> tuple[Sheet, dict[int, dict[str, str]]]:
    """Each row that is not blank, by its number. A column that is absent reads as empty.

    Columns that `spellings` does not list go by their own names.
    """
    sheet = open_sheet(path, lambda cells: places_of(cells, spellings).keys() >= set(required))
    places = places_of(sheet.header, spellings)
    if missing := [name for name in required if name not in places]:
        raise UserError(
            f"there is no column called {missing[0]}; the first line has {listing(sheet.header)}. "
            f"The header must name {listing(required)}."
        )
    places = other_columns(sheet.header, places.values()) | places
    _, columns = sheet.read([], list(places.values()))
    cells_by_column = (column.cells() for column in columns)
    return sheet, {
        row: dict.fromkeys(spellings, "") | dict(zip(places, cells, strict=True))
        for row, cells in enumerate(zip(*cells_by_column, strict=True))
        if any(cells)
    }


def _workbook_table(path: Path, starts: Starts) -> str:
    """As CSV: the sheet that holds the table or, if none does, the longest."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with ZipFile(path) as archive:
            refuse_if_huge(path, sum(entry.file_size for entry in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            )
            texts = {sheet.name: as_csv(sheet.to_python(skip_empty_area=False)) for sheet in sheets}
    except (BadZipFile, CalamineError) as error:
        raise UserError(f"it cannot be opened as a workbook ({error}). Save it again.") from error
    tables = [
        name
        for name, text in texts.items()
        if any(split_header(line, starts) for line in text.split("\n", MAX_TITLE_LINES)[:-1])
    ]
    if len(tables) > 1:
        raise UserError(
            f"several of its sheets hold a table: {listing(tables)}. Save each as a file of "
            "its own, or join them and add a column that tells them apart."
        )
    return texts[tables[0]] if tables else max(texts.values(), key=len, default="")
