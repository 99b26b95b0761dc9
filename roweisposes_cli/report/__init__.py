"""Figures, and the HTML page that shows them. matplotlib loads only once something is drawn."""

from pathlib import Path

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.core.resources import one_blas_thread
from roweisposes_cli.report.files import FIGURES, PAGE, remove_stale_figures


def write_report(folder: Path, note: str | None = None) -> Path:
    """Write the page of a run, an evaluation or a sweep, with any `note` at its top."""
    from roweisposes_cli.report.evaluation import evaluation_page
    from roweisposes_cli.report.sweep import sweep_page

    makers = {folder / "metrics.json": evaluation_page, folder / "sweep.json": sweep_page}
    results = [path for path in makers if path.is_file()]
    if not results:
        raise UserError(
            f"{folder} has no metrics.json or sweep.json. Name a folder that run or evaluate "
            "wrote, or that of a finished sweep."
        )
    latest = max(results, key=lambda path: path.stat().st_mtime)
    result = artifacts.read_json(latest)
    if not isinstance(result, dict) or result.get("kind") != latest.stem:
        raise UserError(f"roweisposes did not write {latest}.")
    with one_blas_thread():
        page = makers[latest](folder, result)
    if note := note or result.get("note"):
        page = page._replace(warnings=[note, *page.warnings])
    with artifacts.filling(folder) as scratch:
        artifacts.write_text(scratch / PAGE, page.as_html(scratch / FIGURES))
    remove_stale_figures(folder)
    return folder / PAGE
