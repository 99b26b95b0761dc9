"""Tell from a file's content whether roweisposes wrote it, and as which kind of output.

To add a kind, give its columns in `_TABLES`, or a pattern for its first bytes in `_MARKS`.
"""

import csv
import json
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from roweisposes_cli.core import artifacts

CONFIG_HEADING = "# The config of this run. The next run into this folder replaces it.\n"
OVERLAY_MARK = "roweisposes overlay"  # the name of an overlay's video track

_HEAD_BYTES = 4096
# The kind of table that has these columns, in this order.
_TABLES = {
    "answers": "clip,predicted,confidence,runner_up,runner_up_confidence,familiarity"
    "(,guessed)?(,reason)?(,repetitions,spans)?",
    "events": "clip,action,group,start,end,confidence,emitted(,count)?",
    "template": "number,group,clip,frame,pose,action,subject",
    "table": "dataset,(method,r1,r2,published,replica,ours,replica_guesses"
    "|table,row,column,published,ours),authors_data",
}
_OUR_PAGE = rb'\s*<!doctype html>.*<meta name="generator" content="roweisposes">'
# The kind of file that starts so. The first that fits counts.
_MARKS = {
    "timeline": _OUR_PAGE + rb".*<title>Spotted actions",
    "report": _OUR_PAGE,
    "overlay": rb"....ftyp.*" + OVERLAY_MARK.encode(),
}
# The files beside a config that record what it said when it was written.
_CONFIG_RECORDS = ("metrics.json", "model.npz", "sweep.json", "sweeps/*/sweep.json")
_VERSION1_TABLES = r"(This data is not the authors'.*\s+)*(## )?(Roweisposes|Body states), Table I"
_VERSION1_INK = (0x1F, 0x29, 0x33)


def kind_of(path: Path) -> str | None:
    """Such as "model", "answers" or "edited template". None if the file is not ours, or damaged."""
    if not path.is_file():
        return None
    with suppress(OSError, ValueError, RecursionError, csv.Error):
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head.startswith((b"PK\x03\x04", b"PAR1")):
            return str(artifacts.load_header(path)["kind"])
        for kind, mark in _MARKS.items():
            if re.match(mark, head, re.DOTALL):
                return kind
        if read_kind := _BY_SUFFIX.get(path.suffix.lower()):
            return read_kind(path)
    return None


def picture_metadata(kind: str) -> dict[str, str]:
    """What to store in a PNG, PDF or SVG file so that `kind_of` knows it."""
    return {"Creator": f"roweisposes {kind}"}


def sealed(text: str, suffix: str) -> str:
    """Markdown or LaTeX with a last comment line, by which `kind_of` tells if it was edited."""
    seal = f"roweisposes checksum {artifacts.fingerprint(text)}"
    return text + (f"<!-- {seal} -->\n" if suffix == ".md" else f"% {seal}\n")


def _of_columns(columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> str | None:
    heading = ",".join(columns)
    for kind, pattern in _TABLES.items():
        if ours := re.match(pattern, heading):
            begun = kind == "template" and any(row["pose"] for row in rows)
            return f"edited {kind}" if begun or ours.end() < len(heading) else kind
    return None


def _of_text_table(path: Path) -> str | None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        return _of_columns(rows.fieldnames or (), rows)


def _of_json(path: Path) -> str | None:
    match json.loads(path.read_bytes()):
        case {"kind": "metrics" | "sweep" as kind, "format_version": _}:
            return str(kind)
        case [dict(first), *_]:
            return _of_columns(first, ())
        case []:
            return "events"
    return None


def _of_config(path: Path) -> str | None:
    import tomli_w

    text = path.read_text(encoding="utf-8")
    for record in (found for name in _CONFIG_RECORDS for found in path.parent.glob(name)):
        if kind_of(record) in ("metrics", "model", "sweep"):
            read = artifacts.read_json if record.suffix == ".json" else artifacts.load_header
            if text.removeprefix(CONFIG_HEADING) == tomli_w.dumps(read(record).get("config", {})):
                return "config"
    return "edited config" if text.startswith(CONFIG_HEADING) else None


def _of_document(path: Path) -> str | None:
    text = path.read_text(encoding="utf-8")
    if "roweisposes checksum" in text:
        body = text.rstrip().rpartition("\n")[0] + "\n"
        return "table" if text == sealed(body, path.suffix) else "edited table"
    return "table" if re.match(_VERSION1_TABLES, text) else None


def _of_picture(path: Path) -> str | None:
    content = path.read_bytes()
    if named := re.search(rb"roweisposes (figure|plot|sheet)", content):
        return named[1].decode()
    # Version 0.1.0 stored no kind, so its pictures are known by their ink and their names.
    if b"Matplotlib" not in content or not _has_version1_ink(path, content):
        return None
    if path.parent.name == "figures":
        return "figure"
    return "sheet" if path.name.startswith("sheet-") else "plot"


def _has_version1_ink(path: Path, content: bytes) -> bool:
    if content.startswith(b"\x89PNG"):
        from PIL import Image

        with Image.open(path) as image:
            # It drew at 160 dots an inch, or at fewer to keep to 12 million pixels.
            dots = round(image.info.get("dpi", [0])[0])
            if dots != 160 and not 11.9e6 < image.width * image.height < 12.1e6:
                return False
            colours = image.convert("RGB").getcolors(1 << 16) or []
        return any(colour == _VERSION1_INK for _, colour in colours)
    if page := re.search(rb"\nstream\n(x.*?)endstream", content, re.DOTALL):
        with suppress(zlib.error):
            drawing = zlib.decompressobj().decompress(page[1], 1 << 24)
            return b"0.1215686275 0.1607843137 0.2" in b" ".join(drawing.split())
    return b"#%02x%02x%02x" % _VERSION1_INK in content


_BY_SUFFIX = {
    ".json": _of_json,
    ".toml": _of_config,
    **dict.fromkeys((".md", ".tex"), _of_document),
    **dict.fromkeys((".csv", ".tsv"), _of_text_table),
    **dict.fromkeys((".png", ".pdf", ".svg"), _of_picture),
}
