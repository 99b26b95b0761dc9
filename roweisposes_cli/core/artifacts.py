"""Atomic, versioned .npz and .parquet files. This module knows no stage."""

import hashlib
import json
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from roweisposes_cli import __version__
from roweisposes_cli.core.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2
HEADER_KEY = "roweisposes"
MAX_UNPACKED_BYTES = 64 << 30
# Coordinates barely compress, so a file that swells more than this is not one of ours.
MAX_EXPANSION = 100
HARMLESS_BYTES = 256 << 20

Header = dict[str, Any]
Arrays = dict[str, Any]


def fingerprint(*parts: Any) -> str:
    """A short hash of arrays and JSON values."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind != "U":
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(json.dumps(part, sort_keys=True, default=np.ndarray.tolist).encode())
    return digest.hexdigest()[:20]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block completes."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        shown = Path(*(part for part in path.parts if not part.endswith(".part")))
        raise UserError(f"{shown} could not be written: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block completes."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder to write in.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    scratch = folder / f".{uuid.uuid4().hex}.part"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        files = (path for path in scratch.rglob("*") if path.is_file())
        # A config is known to be ours by the results beside it, so those move first.
        for path in sorted(files, key=lambda path: (path.suffix == ".toml", path)):
            target = folder / path.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for path in created:
            with suppress(OSError):  # it is not empty
                path.rmdir()


def relative_path(path: Path, folder: Path) -> str:
    """How a result in `folder` names one of its inputs, so that the two can move together."""
    try:
        return os.path.relpath(path.resolve(), folder.resolve())
    except ValueError:  # on Windows, no relative path leads to another drive
        return str(path.resolve())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    with _reading(path):
        return json.loads(path.read_bytes())


def save_arrays(path: Path, kind: str, arrays: Mapping[str, Any], header: Header) -> None:
    entries: Arrays = {**arrays, HEADER_KEY: np.array(_stamp(kind, header))}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **entries)


def save_table(path: Path, kind: str, columns: Mapping[str, Any], header: Header) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    stamped = pa.table(columns).replace_schema_metadata({HEADER_KEY: _stamp(kind, header)})
    with replacing(path) as scratch:
        pq.write_table(stamped, scratch, write_page_checksum=True)
    del stamped
    pa.default_memory_pool().release_unused()  # Arrow would keep a large table's memory


def is_artifact(path: Path) -> bool:
    """Any .npz file has to be ours, but a .parquet file may be a user's table."""
    if path.suffix.lower() != ".parquet":
        return path.suffix.lower() == ".npz"
    import pyarrow.parquet as pq

    with _reading(path):
        return HEADER_KEY.encode() in (pq.read_metadata(path).metadata or {})


def load_header(path: Path, kind: str | None = None) -> Header:
    """What an artifact says of itself. With `kind`, any other kind is an error."""
    with _reading(path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                refuse_if_huge(path, sum(entry.file_size for entry in archive.infolist()))
            with np.load(path, allow_pickle=False) as archive:
                header: Header = json.loads(str(archive[HEADER_KEY]))
        else:
            import pyarrow.parquet as pq

            layout = pq.read_metadata(path)
            refuse_if_huge(path, layout.num_rows * layout.num_columns)
            header = json.loads(layout.metadata[HEADER_KEY.encode()])
        if header["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{path} was written by roweisposes {header['version']}, in a newer format than "
                f"{__version__} reads. Upgrade roweisposes."
            )
        if kind is not None and header["kind"] != kind:
            raise UserError(f"{path} is a {header['kind']} file, but a {kind} file belongs here.")
    return header


@contextmanager
def open_arrays(path: Path, kind: str) -> Iterator[tuple[Arrays, Header]]:
    """Yield an .npz artifact. An entry that the block finds missing or wrong is file damage."""
    header = load_header(path, kind)
    with _reading(path), np.load(path, allow_pickle=False) as archive:
        yield {name: archive[name] for name in archive.files if name != HEADER_KEY}, header


def load_table(path: Path, kind: str) -> tuple["pd.DataFrame", Header]:
    import pyarrow.parquet as pq

    header = load_header(path, kind)
    with _reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read().to_pandas(), header


def refuse_if_huge(path: Path, unpacked_bytes: int) -> None:
    """Stop before unpacking a file that claims to hold far more than it plausibly can."""
    plausible = max(HARMLESS_BYTES, MAX_EXPANSION * path.stat().st_size)
    if unpacked_bytes > min(plausible, MAX_UNPACKED_BYTES):
        raise UserError(
            f"{path} claims to unpack to {unpacked_bytes / 2**30:,.1f} GiB. The limit is "
            f"{MAX_EXPANSION} times the file's size, and {MAX_UNPACKED_BYTES >> 30} GiB in all."
        )


def _stamp(kind: str, header: Header) -> str:
    stamp = {"kind": kind, "format_version": FORMAT_VERSION, "version": __version__}
    return json.dumps(header | stamp)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise UserError(f"{path} is {'a folder, not a file' if path.is_dir() else 'missing'}.")
    try:
        yield
    except (UserError, PermissionError):
        raise
    except MemoryError as error:
        raise UserError(f"{path} claims to hold more than fits in memory.") from error
    except (
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise UserError(
            f"{path} is damaged, or is not a file that roweisposes wrote. Are the arguments in "
            "order? Recordings go through `ingest` first, and a damaged file must be made again."
        ) from error
