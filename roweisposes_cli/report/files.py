"""The files that a report or a template may write, and so the only ones that it may remove."""

import re
from pathlib import Path
from typing import Literal, get_args

from roweisposes_cli.core.file_kinds import kind_of
from roweisposes_cli.core.outputs import Outputs, remove_own

PAGE, FIGURES, TEMPLATE = "report.html", "figures", "pose-labels.csv"

FigureName = Literal[
    "by-action",
    "by-subject",
    "by-pose",
    "confusion",
    "pose-confusion",
    "mistakes",
    "repetitions",
    "poses",
    "words",
    "hmms",
    "embedding",
    "eigenposes",
    "timeline",
    "settings",
    "roweis-map",
    "confusions",
    "embeddings",
]
_FIGURE_FILE = re.compile(rf"({'|'.join(get_args(FigureName))})(-data\d+)?\.(png|pdf)")


def report_outputs(folder: Path) -> Outputs:
    """The page, and every file that has a figure's name: which are drawn is not yet known."""
    figures = _figures(folder) or {folder / FIGURES / "any.png": "figure"}  # the folder, at least
    return {folder / PAGE: "report"} | figures


def template_outputs(folder: Path) -> Outputs:
    return {folder / TEMPLATE: "template"} | sheets_in(folder)


def sheets_in(folder: Path) -> Outputs:
    return dict.fromkeys(sorted(folder.glob("sheet-[1-9].png")), "sheet")


def remove_stale_figures(folder: Path) -> None:
    """Remove the figures of earlier reports: those that the folder's page does not link to."""
    page = (folder / PAGE).read_text(encoding="utf-8") if (folder / PAGE).is_file() else ""
    figures = _figures(folder).items()
    remove_own({path: kind for path, kind in figures if f'"{FIGURES}/{path.name}"' not in page})


def remove_report(folder: Path) -> None:
    """Remove our report of an earlier result, which would contradict the new one."""
    if kind_of(folder / PAGE) == "report":
        remove_own(report_outputs(folder))


def _figures(folder: Path) -> Outputs:
    files = sorted((folder / FIGURES).glob("*"))
    return {path: "figure" for path in files if _FIGURE_FILE.fullmatch(path.name)}
