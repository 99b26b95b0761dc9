"""The table of formats: who reads each, which files belong to it, and which options it takes."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.readers.options import Options, flag
from roweisposes_cli.readers.recording import Recording

_ALWAYS = frozenset({"format", "untrimmed", "skip_bad"})
_OWN_FILES = _ALWAYS | {"pattern", "manifest", "joint", "up", "mirrored", "units"}
_KEYPOINTS = _OWN_FILES | {"skeleton", "fps", "image_size", "body"}
_TABLES = r".*\.(csv|tsv|txt|parquet)"


@dataclass(frozen=True)
class Format:
    module: str
    files: str  # a regular expression for the names of its files in a folder
    example: str
    options: frozenset[str] = _ALWAYS

    @property
    def read(self) -> Callable[[Path, Options], list[Recording]]:
        return import_module(f"roweisposes_cli.readers.{self.module}").read  # type: ignore[no-any-return]


FORMATS = {
    "table": Format("formats.table", _TABLES, "*.csv, *.tsv, *.txt or *.parquet", _KEYPOINTS),
    "mediapipe": Format("formats.table", _TABLES, "*.csv, *.tsv, *.txt or *.parquet", _KEYPOINTS),
    "bvh": Format("formats.bvh", r".*\.bvh", "*.bvh", _OWN_FILES),
    "trc": Format("formats.trc", r".*\.trc", "*.trc", _OWN_FILES),
    "ntu": Format(
        "formats.ntu", r".*\.skeleton", "*.skeleton", _ALWAYS | {"pattern", "manifest", "body"}
    ),
    "npy": Format("formats.npy", r".*\.npy", "*.npy", _KEYPOINTS),
    "authors-utkinect": Format("public.authors", r"UTKinect\.mat", "UTKinect.mat"),
    "authors-tst": Format("public.authors", r"TST\.mat", "TST.mat"),
    "authors-ucfkinect": Format("public.authors", r"UCFKinect\.mat", "UCFKinect.mat"),
    "utkinect": Format("public.utkinect", r"joints_s\d+_e\d+\.txt", "joints_s01_e01.txt"),
    "tst": Format(
        "public.tst",
        r"FileskeletonSkSpace\.csv",
        "FileskeletonSkSpace.csv",
        _ALWAYS | {"pattern", "manifest"},
    ),
    "msr-action3d": Format(
        "public.msr_action3d", r"a\d+_s\d+_e\d+_skeleton3D\.txt", "a01_s01_e01_skeleton3D.txt"
    ),
    "utd-mhad": Format("public.utd_mhad", r"a\d+_s\d+_t\d+_skeleton\.mat", "a1_s1_t1_skeleton.mat"),
    "florence3d": Format(
        "public.florence3d",
        r".*WorldCoordinates\.txt",
        "Florence_dataset_WorldCoordinates.txt",
        _ALWAYS | {"fps"},
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise UserError(f"There is no format called {name}. {suggestion(name, FORMATS)}")
    return FORMATS[name]


def refuse_unused(name: str, given: dict[str, Any]) -> None:
    if unused := [flag(option) for option in given if option not in format_named(name).options]:
        raise UserError(f"The {name} format has no use for {', '.join(unused)}. Leave that out.")
