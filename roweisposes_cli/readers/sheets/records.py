"""Small tables of labels, as one dict for each row."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.readers.sheets.columns import other_columns, places_of
from roweisposes_cli.readers.sheets.opening import open_sheet
from roweisposes_cli.readers.sheets.sheet import Sheet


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
