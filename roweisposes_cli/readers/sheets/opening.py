"""The kind of sheet that a file's ending calls for."""

from pathlib import Path

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.sheets.sheet import ParquetSheet, Sheet, Starts, TextSheet
from roweisposes_cli.readers.sheets.workbook import WorkbookSheet


def open_sheet(path: Path, starts: Starts) -> Sheet:
    ending = path.suffix.lower()
    if ending in (".xls", ".ods", ".numbers"):
        raise UserError(f"{ending} spreadsheets are not read. Save it as .xlsx or CSV.")
    if ending == ".parquet":
        return ParquetSheet(path)
    return (WorkbookSheet if ending == ".xlsx" else TextSheet)(path, starts)
