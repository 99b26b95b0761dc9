"""Finding the header of a CSV or Parquet file, and reading columns by their place."""

import csv
import io
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.artifacts import refuse_if_huge
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.files import lines
from roweisposes_cli.readers.limits import check_frames
from roweisposes_cli.readers.sheets.cells import MISSING, decimal_mark, label, number
from roweisposes_cli.readers.sheets.text_column import TextColumn

DELIMITERS = ",;\t| "
MAX_TITLE_LINES = 50
SAMPLE_ROWS = 20
BLOCK_BYTES = 4 << 20
_CODED = pa.dictionary(pa.int32(), pa.string())
UNKNOWN_MARK = "?"  # no number has it, so both 1.234 and 1,234 count as ambiguous

# Whether a line's cells start the table.
Starts = Callable[[list[str]], bool]


def split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise UserError(f"this is not a line of CSV: {error}.") from error


def split_header(line: str, starts: Starts | None = None) -> tuple[str, list[str]] | None:
    """The delimiter and cells of a line that starts a table. Spaces are the last resort."""
    ways = [(mark, split(line, mark)) for mark in DELIMITERS if mark in line]
    ways = [(mark, cells) for mark, cells in ways if starts is None or starts(cells)]
    return max(ways, key=lambda way: (way[0] != " ", len(way[1])), default=None)


def without_empty_end(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0")  # a workbook keeps subject 7 as 7.0
        if isinstance(value, date | time):
            return value.isoformat()
        return "" if value is None else " ".join(str(value).split())

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()


class Sheet:
    path: Path
    header: list[str]
    decimal: str = "."
    sample: Sequence[list[str]] = ()  # the first rows

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def read(self, numbers: Sequence[int], texts: Sequence[int]) -> tuple[Floats, list[TextColumn]]:
        """Some columns as one (rows, columns) matrix, and others each as strings."""
        raise NotImplementedError


class TextSheet(Sheet):
    """A file of CSV, or the `text` that a workbook or JSON has been turned into."""

    def __init__(self, path: Path, starts: Starts, text: str | None = None) -> None:
        self.path, self._text = path, text
        self._line_word = "line" if text is None else "row"
        top = _with_flat_header(list(islice(self._lines(), MAX_TITLE_LINES)))
        found = ((number, split_header(line, starts)) for number, line in enumerate(top, 1))
        self._skip, way = next((pair for pair in found if pair[1]), (1, None))
        # With no header in sight, the first line lets the caller say what is there instead.
        first = "".join(top[:1])
        self.delimiter, cells = way or split_header(first) or (",", [first])
        self.header = [label(cell) for cell in without_empty_end(cells)]
        self._header_cells, self._width = cells, len(cells)
        above = split(top[self._skip - 2], self.delimiter) if self._skip > 1 else []
        self.line_above = [label(cell) for cell in without_empty_end(above)]
        self._survey()

    def _lines(self) -> Iterator[str]:
        return lines(self.path) if self._text is None else io.StringIO(self._text)

    def read_without_header(self) -> None:
        """Take the line that seemed to be the header for the first row."""
        self._skip -= 1
        self._header_cells = []
        self.header = [""] * len(self.header)
        self._survey()

    def _survey(self) -> None:
        self.sample = list(islice(filter(any, (row for _, row in self._records())), SAMPLE_ROWS))
        # A separator may end the header, every row, or both.
        if self.sample and len(self.sample[0]) >= len(self.header):
            filled = len(without_empty_end(self.sample[0]))
            self._width = len(self.sample[0]) if filled <= self._width else self._width
        marks = (decimal_mark(cell) for _, row in islice(self._records(), 1000) for cell in row)
        self.decimal = next(filter(None, marks), UNKNOWN_MARK if self.delimiter == ";" else ".")

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Rows and their line numbers, without blank lines and repeats of the header."""
        text: Iterator[str] = islice(self._lines(), self._skip, None)
        if self.delimiter == " ":
            text = (line.strip() for line in text)
        reader = csv.reader(text, delimiter=self.delimiter, skipinitialspace=True)
        try:
            for row in reader:
                filled = any(map(str.strip, row))
                if (filled or len(row) == self._width > 1) and row != self._header_cells:
                    yield self._skip + reader.line_num, row
        except csv.Error as error:
            raise UserError(
                f"line {self._skip + reader.line_num}: {error}. Look for an unclosed quote."
            ) from error

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        allowed = len(self._header_cells) or self._width
        for line, row in self._records():
            if len(row) != self._width or any(row[allowed:]):
                raise UserError(
                    f"line {line}: {len(row)} cells where {self._width} belong. Look for a "
                    "stray or missing separator, or a file that was cut off."
                )
            yield line, row

    def place(self, row: int) -> str:
        return f"{self._line_word} {next(islice(self._records(), row, None))[0]}"

    def read(self, numbers: Sequence[int], texts: Sequence[int]) -> tuple[Floats, list[TextColumn]]:
        if numbers:
            with suppress(pa.ArrowException):
                return _unpack(self._read_tidy(numbers, texts), len(numbers))
        return self._read_by_cell(numbers, texts)

    def _read_tidy(self, numbers: Sequence[int], texts: Sequence[int]) -> pa.Table:
        """Arrow is fast, but forgives little and does not say where it stopped."""
        spare = range(len(self._header_cells) or self._width, self._width)
        types = {str(place): pa.float64() for place in numbers}
        types |= {str(place): _CODED for place in texts}
        types |= {str(place): pa.null() for place in spare}
        data = None if self._text is None else self._text.encode()
        size = self.path.stat().st_size if data is None else len(data)
        table = pyarrow.csv.read_csv(
            self.path if data is None else pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                skip_rows=self._skip,
                column_names=[str(place) for place in range(self._width)],
                block_size=min(BLOCK_BYTES, size + 1),
                use_threads=size > BLOCK_BYTES,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=MISSING,
                decimal_point=self.decimal,
            ),
        )
        return table.select(range(len(numbers) + len(texts)))

    def _read_by_cell(
        self, numbers: Sequence[int], texts: Sequence[int]
    ) -> tuple[Floats, list[TextColumn]]:
        values, words = array("d"), []
        names = [name or f"column {place + 1}" for place, name in enumerate(self.header)]
        for line, row in self._rows():
            try:
                values.extend(number(row[place], names[place], self.decimal) for place in numbers)
            except UserError as error:
                raise UserError(f"{self._line_word} {line}: {error}") from None
            words.append([label(row[place]) for place in texts])
        columns = [TextColumn.of(row[column] for row in words) for column in range(len(texts))]
        return np.array(values).reshape(len(words), len(numbers)), columns


class ParquetSheet(Sheet):
    def __init__(self, path: Path) -> None:
        from pyarrow.parquet import ParquetFile

        try:
            with ParquetFile(path) as file:
                check_frames(file.metadata.num_rows)
                refuse_if_huge(path, 4 * file.metadata.num_rows * file.metadata.num_columns)
                self._table = file.read()
        except pa.ArrowException as error:
            raise UserError("it is cut off, or not a Parquet file. Save it again.") from error
        self.path, self.header = path, [label(name) for name in self._table.column_names]
        top = (column.to_pylist() for column in self._table.slice(0, SAMPLE_ROWS).columns)
        self.sample = [
            ["" if cell is None else str(cell) for cell in row] for row in zip(*top, strict=True)
        ]

    def read(self, numbers: Sequence[int], texts: Sequence[int]) -> tuple[Floats, list[TextColumn]]:
        columns = []
        for places, kind in ((numbers, pa.float64()), (texts, pa.string())):
            for place in places:
                try:
                    columns.append(self._table[place].cast(kind))
                except pa.ArrowException as error:
                    if kind == pa.string():  # lists, pictures and the like label nothing
                        columns.append(pa.nulls(len(self._table), kind))
                        continue
                    raise UserError(f"{self.header[place]} cannot be read: {error}.") from error
        return _unpack(pa.table(columns, names=[""] * len(columns)), len(numbers))


def _with_flat_header(top: list[str]) -> list[str]:
    """DeepLabCut names the joints on one line, their axes on the next, and perhaps whose they are
    on the one before."""
    for place, (joints, axes) in enumerate(pairwise(top), 1):
        if joints.startswith("bodyparts") and axes.startswith("coords"):
            mark, cells = split_header(axes) or (",", [])
            names = [*map("_".join, zip(split(joints, mark), cells, strict=False))]
            if (owners := top[place - 2]).startswith("individuals"):
                names = [*map(":".join, zip(split(owners, mark), names, strict=False))]
            return [*top[:place], mark.join(["frame", *names[1:]])]
    return top


def _unpack(table: pa.Table, numbers: int) -> tuple[Floats, list[TextColumn]]:
    """Arrow's columns as NumPy's, by the calls that do not import pandas."""
    matrix = np.empty((len(table), numbers))
    start = 0
    for batch in table.select(range(numbers)).to_batches(2048) if numbers else ():
        matrix[start : start + len(batch)] = batch.to_tensor(null_to_nan=True).to_numpy()
        start += len(batch)
    return matrix, [_labels(column) for column in table.columns[numbers:]]


def _labels(column: Any) -> TextColumn:
    coded = column.combine_chunks()
    if coded.type != _CODED:
        coded = coded.dictionary_encode(null_encoding="encode")
    words = [word or "" for word in coded.dictionary.to_pylist()]
    return TextColumn(np.from_dlpack(coded.indices).astype(np.int32), words).map(label)
