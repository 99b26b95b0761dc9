"""Opening files, so that whatever goes wrong names the file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.limits import MAX_LINE_CHARACTERS, check_file

NOT_UTF8 = 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
BLANKS = ',;\t" \r\n'
_SIGNATURES = {
    rb"PK\x03\x04": "a zip archive or a workbook. Unpack it, or give it its own ending",
    rb"\x1f\x8b": "a gzip archive. Unpack it",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx or CSV",
    rb"\x89HDF": "an HDF5 file, which is not read. Export it as CSV",
    rb"\x80[\x02-\x05]": "a pickle, which could run code and is not read. Save it as CSV or .npy",
    rb"MATLAB": "a MATLAB file. Those of public data sets are read with their --format",
    rb"\x93NUMPY": "a NumPy array. Give --format npy",
    rb"PAR1": "a Parquet file. Give it the ending .parquet",
    rb"[\x01-\x08]P": "a C3D file. Give --format c3d",
    rb"Kaydara FBX": "an FBX file, which is not read. Export it as BVH",
    rb"....ftyp|RIFF....AVI|\x1aE\xdf\xa3": "a video or a picture. A video needs --format video",
    rb"\xff\xd8\xff|\x89PNG": "a picture, not keypoints",
}


@contextmanager
def blaming(path: Path, name: object = None) -> Iterator[None]:
    """Check a file that the block reads, and put its path or `name` before any complaint."""
    name = name or path
    try:
        if path.is_dir():
            raise UserError("this is a folder, not a file.")
        check_file(path)
        yield
    except UserError as error:
        joiner = "," if re.match(r"(line|row|frame) \d", str(error)) else ":"
        raise UserError(f"{name}{joiner} {error}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{name}: {_not_text(path)}") from error
    except OSError as error:
        raise UserError(f"{name}: {error.strerror or error}.") from error
    except RecursionError:
        raise UserError(f"{name}: it is nested too deeply to be keypoints.") from None
    except MemoryError as error:
        raise UserError(f"{name}: it holds, or claims to, more than fits in memory.") from error


def _not_text(path: Path) -> str:
    """What a file is that could not be read as UTF-8."""
    with path.open("rb") as file:
        start = file.read(512)
    for signature, what in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return f"this is {what}."
    is_text = b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return NOT_UTF8 if is_text else "this is a binary file of a kind that is not read."


def lines(path: Path, errors: str = "strict") -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors=errors) as file:
        for number in count(1):
            line = file.readline(MAX_LINE_CHARACTERS + 1)
            if len(line) > MAX_LINE_CHARACTERS:
                raise UserError(f"line {number}: the limit is {MAX_LINE_CHARACTERS:,} characters.")
            if not line:
                return
            yield line


def filled_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """The lines that hold more than separators, with their numbers."""
    return (pair for pair in enumerate(lines(path, errors), 1) if pair[1].strip(BLANKS))


def number_rows(path: Path, width: int, *, skip: int = 0) -> Floats:
    """The lines after the first `skip`, each of `width` numbers between spaces or commas."""
    rows = [
        numbers(line.replace(",", " ").split(), width, number)
        for number, line in filled_lines(path)
        if number > skip
    ]
    if not rows:
        raise UserError("there are no frames.")
    return np.array(rows)


def numbers(cells: list[str], width: int, line: int) -> Floats:
    if len(cells) != width:
        raise UserError(
            f"line {line}: {len(cells)} values where {width} belong. "
            "The file is cut off, or --format is wrong."
        )
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError as error:
        raise UserError(f"line {line}: {error}. Mend the line, or check --format.") from error


def matlab_array(path: Path, name: str) -> Any:
    """One numeric variable of a .mat file."""
    from scipy.io import loadmat, whosmat

    from roweisposes_cli.core.artifacts import refuse_if_huge

    try:
        shapes = {variable: shape for variable, shape, _ in whosmat(path)}
        if name not in shapes:
            raise UserError(f"it has no variable called {name}. Check the file and --format.")
        refuse_if_huge(path, int(np.prod(shapes[name], dtype=float)))
        return np.asarray(loadmat(path, variable_names=[name])[name], dtype=np.float64)
    except (UserError, PermissionError, MemoryError):
        raise
    except Exception as error:  # SciPy raises a dozen types on a damaged file
        raise UserError(
            "it is cut off, or not a MATLAB file of version 7 or earlier. Get it again."
        ) from error
