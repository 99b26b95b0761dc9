"""What a page is made of, and how it becomes one HTML file."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from roweisposes_cli.core.tabulate import Cells
from roweisposes_cli.report.canvas import Canvas
from roweisposes_cli.report.files import FigureName


class Figure(NamedTuple):
    name: FigureName
    title: str
    caption: str
    canvas: Canvas
    suffix: str = ""  # tells apart the data sets of a sweep


class Table(NamedTuple):
    title: str
    caption: str
    cells: Cells  # the first row is the heading
    left: int = 1  # so many columns hold text, and the others numbers


class Listing(NamedTuple):
    title: str
    text: str


Block = Figure | Table | Listing | str


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Tile(NamedTuple):
    label: str
    value: str
    detail: str = ""


class Page(NamedTuple):
    title: str
    lead: Sequence[str]
    warnings: Sequence[str]
    tiles: Sequence[Tile]
    sections: Sequence[Section]

    def as_html(self, figures: Path, *, linked: bool = True) -> str:
        """The page with its pictures inside. They are saved in `figures` on the way."""

        def saved(figure: Figure) -> dict[str, Any]:
            figures.mkdir(exist_ok=True)
            png = figures / f"{figure.name}{figure.suffix}.png"
            figure.canvas.save(png, *([png.with_suffix(".pdf")] if linked else []))
            data = base64.b64encode(png.read_bytes()).decode()
            return {"stem": png.stem, "data": data, "points": figure.canvas.size[0]}

        templates = Environment(
            loader=PackageLoader(__package__, ""),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return templates.get_template("page.html").render(page=self, saved=saved, linked=linked)
