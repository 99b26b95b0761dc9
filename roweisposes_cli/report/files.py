"""The files that a report may write, and so the only ones that it may remove."""

import re
from pathlib import Path
from typing import Literal, get_args

PAGE, FIGURES = "report.html", "figures"

FigureName = Literal[
    "by-action",
    "by-subject",
    "by-pose",
    "confusion",
    "pose-confusion",
    "mistakes",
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
_OURS = re.compile(rf"({'|'.join(get_args(FigureName))})(-data\d+)?\.(png|pdf)")


def remove_stale_figures(folder: Path) -> None:
    """Remove the figures of earlier reports: those that the folder's page does not link to."""
    page = (folder / PAGE).read_text(encoding="utf-8") if (folder / PAGE).is_file() else ""
    for path in (folder / FIGURES).glob("*"):
        if _OURS.fullmatch(path.name) and f'href="{FIGURES}/{path.name}"' not in page:
            path.unlink()


def remove_report(folder: Path) -> None:
    """Remove our report of an earlier result, which would contradict the new one."""
    page = folder / PAGE
    if page.is_file() and b'<meta name="generator" content="roweisposes' in page.read_bytes():
        page.unlink()
        remove_stale_figures(folder)
