"""The table of formats: who reads each, which files belong to it, and which options it takes.

A format is a module whose `read(path, options)` gives a list of `Recording`s, and a row here. One
that may have a file for each frame also has `holds_one_frame` and `read_series`.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.video import SUFFIXES

_ALWAYS = frozenset({"format", "untrimmed", "skip_bad"})
_LABELLED = _ALWAYS | {"pattern", "manifest"}
_OWN_FILES = _LABELLED | {"joint", "up", "mirrored", "units"}
_MARKERS = _OWN_FILES | {"body"}
_KEYPOINTS = _MARKERS | {"skeleton", "fps", "image_size", "dims", "yx"}
_TABLES = r".*\.(csv|tsv|txt|parquet|xlsx)", "*.csv, *.tsv, *.txt, *.parquet or *.xlsx"
_VICON_START = (
    rb'(?im)^\W{0,4}(Trajectories|Devices|Joints|Model Outputs|Segments)[\s,;"]+\d+[\s,;".]'
)
_YOLO_START = rb"\A\d+( [01](\.\d+)?| \S+e-\d+){55,80}( \d+)?\s*(\n|\Z)"
# A field that lists poses, a coordinate, or many numbers in a row.
_JSON_START = (
    rb'(?i)(people|bodies|instances|key_?points|landmarks|joints)"\s*:\s*[\[{n]|[\W_]x_?\d*"\s*:'
    rb"|(\d[\s,\[\]]+-?[\d.e-]{0,30}){10}|\A\s*\[\]"
)


@dataclass(frozen=True)
class Format:
    module: str
    files: str  # a regular expression for the names of its files in a folder
    example: str
    options: frozenset[str] = _ALWAYS
    is_detected: bool = False  # whether its files are known without --format
    content: bytes = b""  # what they hold early on, where other files have the same ending

    @property
    def reader(self) -> ModuleType:
        return import_module(f"roweisposes_cli.readers.{self.module}")

    def fits_name(self, path: Path) -> bool:
        return bool(re.fullmatch(self.files, path.name, re.IGNORECASE))

    def fits(self, path: Path) -> bool:
        if not self.fits_name(path):
            return False
        if not self.content:
            return True
        with suppress(OSError), path.open("rb") as file:
            return bool(re.search(self.content, file.read(16_384)))
        return False


def _detected(name: str, endings: str, options: frozenset[str], content: bytes = b"") -> Format:
    example = f"*.{endings.partition('|')[0]}"
    return Format(f"formats.{name}", rf".*\.({endings})", example, options, True, content)


# Where two detected formats fit a file, the later one has it.
FORMATS = {
    "table": Format("formats.table", *_TABLES, _KEYPOINTS, is_detected=True),
    "mediapipe": Format("formats.table", *_TABLES, _KEYPOINTS),
    "bvh": _detected("bvh", "bvh", _OWN_FILES),
    "trc": _detected("trc", "trc", _MARKERS),
    "ntu": _detected("ntu", "skeleton", _LABELLED | {"body"}),
    "npy": _detected("npy", "npy", _KEYPOINTS),
    "c3d": _detected("c3d", "c3d", _MARKERS),
    "vicon": _detected("vicon", "csv|tsv|txt", _MARKERS, _VICON_START),
    "motive": _detected("motive", "csv", _MARKERS, rb"\A\W{0,4}Format Version\W"),
    "yolo": _detected("yolo", "txt", _KEYPOINTS - {"dims", "yx"}, _YOLO_START),
    "json": _detected("json_frames", "json|jsonl", _KEYPOINTS, _JSON_START),
    "video": _detected("video", "|".join(ending[1:] for ending in SUFFIXES), _LABELLED),
    "authors-utkinect": Format("public.authors", r"UTKinect\.mat", "UTKinect.mat"),
    "authors-tst": Format("public.authors", r"TST\.mat", "TST.mat"),
    "authors-ucfkinect": Format("public.authors", r"UCFKinect\.mat", "UCFKinect.mat"),
    "utkinect": Format("public.utkinect", r"joints_s\d+_e\d+\.txt", "joints_s01_e01.txt"),
    "tst": Format("public.tst", r"FileskeletonSkSpace\.csv", "FileskeletonSkSpace.csv", _LABELLED),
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


def format_of(path: Path) -> str | None:
    """The format that a file's name and first bytes show, if any."""
    detected = (name for name, form in reversed(FORMATS.items()) if form.is_detected)
    return next((name for name in detected if FORMATS[name].fits(path)), None)
