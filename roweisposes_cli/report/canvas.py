"""A drawing in points, with y downwards, that grows to hold whatever is put on it.

Axes and their layout take most of matplotlib's time, so a canvas has none: it is one collection
of boxes, one of lines, the dots and the texts.
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from matplotlib import rc_context
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.file_kinds import picture_metadata
from roweisposes_cli.report import lettering
from roweisposes_cli.report.colours import INK, WHITE

NAME_ROOM = 170  # the widest that a name beside a row gets
_MARGIN = 6
_DPI = 160
_MOST_PIXELS = 12e6
_BEFORE_ANCHOR = {"left": 0, "center": 0.5, "right": 1}
# Whatever the user's matplotlibrc says, nothing here is to be laid out again.
_STYLE: Any = {"savefig.bbox": None, "figure.autolayout": False}

Size = tuple[float, float]  # width and height


class Canvas:
    def __init__(self) -> None:
        self._boxes: list[tuple[list[tuple[float, float]], str, str]] = []
        self._lines: dict[tuple[str, float], list[Floats]] = defaultdict(list)
        self._dots: dict[tuple[str, float, str, float, str], list[Floats]] = defaultdict(list)
        self._texts: list[Text] = []
        self._reached: list[Sequence[float]] = []

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, edge: str = "none"
    ) -> None:
        corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        self._boxes.append((corners, fill, edge))
        self._reached += corners[::2]

    def lines(self, points: ArrayLike, colour: str, width: float = 0.8) -> None:
        """One line through (n, 2) points, or many through (..., n, 2). NaN leaves a gap."""
        lines = np.asarray(points, dtype=float)
        gaps = np.full((*lines.shape[:-2], 1, 2), np.nan)
        self._lines[colour, width].append(self._held(np.concatenate([lines, gaps], axis=-2)))

    def dots(
        self,
        points: ArrayLike,
        colour: str,
        size: float,
        marker: str = "o",
        *,
        alpha: float = 1,
        edge: str = "none",
    ) -> None:
        self._dots[colour, size, marker, alpha, edge].append(self._held(points))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Literal["left", "center", "right"] = "left",
        *,
        size: float = 8,
        colour: str = INK,
        bold: bool = False,
        room: float = np.inf,
        degrees: float = 0,
    ) -> float:
        """One line, centred on `y` and shortened to fit in `room`. Returns its width."""
        text = lettering.fitted(text, room, size, bold=bold)
        width, turn = lettering.width_of(text, size, bold=bold), np.radians(degrees)
        for share in (-_BEFORE_ANCHOR[align], 1 - _BEFORE_ANCHOR[align]):
            end = x + share * width * np.cos(turn), y - share * width * np.sin(turn)
            self._reached += [(end[0] + pad, end[1] + pad) for pad in (-size / 2, size / 2)]
        self._texts.append(
            Text(
                x,
                y,
                text,
                color=colour,
                fontproperties=lettering.font(size, bold=bold),
                horizontalalignment=align,
                verticalalignment="center_baseline",
                rotation=degrees,
                rotation_mode="anchor",
                parse_math=False,
                usetex=False,
            )
        )
        return width

    @property
    def size(self) -> Floats:
        """Width and height."""
        size: Floats = np.ptp(self._reached, axis=0) + 2 * _MARGIN
        return size

    def save(self, *paths: Path, kind: str = "figure", ending: str | None = None) -> None:
        """Draw once, and write files in the formats that their endings, or `ending`, name."""
        dpi = min(_DPI, 72 * np.sqrt(_MOST_PIXELS / self.size.prod()))
        with warnings.catch_warnings(), rc_context(_STYLE):
            # A letter that no font has is drawn as a box, and the page spells its name out.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = self._figure()
            for path in paths:
                figure.savefig(
                    path, format=ending, dpi=dpi, facecolor=WHITE, metadata=picture_metadata(kind)
                )

    def _held(self, points: ArrayLike) -> Floats:
        flat = np.asarray(points, dtype=float).reshape(-1, 2)
        seen = flat[np.isfinite(flat).all(axis=1)]
        if len(seen):
            self._reached += [seen.min(axis=0).tolist(), seen.max(axis=0).tolist()]
        return flat

    def _figure(self) -> Figure:
        (width, height), (left, top) = self.size, np.min(self._reached, axis=0) - _MARGIN
        figure = Figure((width / 72, height / 72))
        to_inches = Affine2D().translate(-left, -top - height).scale(1 / 72, -1 / 72)
        boxes = PolyCollection(
            [corners for corners, _, _ in self._boxes],
            facecolors=[fill for _, fill, _ in self._boxes],
            edgecolors=[edge for _, _, edge in self._boxes],
            linewidths=0.8,
        )
        lines = LineCollection(
            [np.concatenate(points) for points in self._lines.values()],
            colors=[colour for colour, _ in self._lines],
            linewidths=[thickness for _, thickness in self._lines],
            capstyle="round",
        )
        dots = [
            Line2D(
                *np.concatenate(points).T,
                linestyle="none",
                color=colour,
                alpha=alpha,
                marker=marker,
                markersize=size,
                markeredgecolor=edge,
                markeredgewidth=0.6,
            )
            for (colour, size, marker, alpha, edge), points in self._dots.items()
        ]
        for order, artist in enumerate([boxes, lines, *dots, *self._texts]):
            artist.set_transform(to_inches + figure.dpi_scale_trans)
            artist.set_zorder(order)
            figure.add_artist(artist)
        return figure


def grid(count: int, columns: int, cell: Size, top: float = 0) -> Floats:
    """The top left corners of `count` cells, in reading order."""
    row, column = np.divmod(np.arange(count), columns)
    return np.column_stack([column * float(cell[0]), top + row * float(cell[1])])
