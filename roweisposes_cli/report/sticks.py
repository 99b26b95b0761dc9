"""Skeletons as stick figures."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess import PATH
from roweisposes_cli.report.canvas import Canvas, Size, grid
from roweisposes_cli.report.colours import BLUE, FAINT, GREY, INK, RED

# Degrees that the viewer has walked from a body's front towards its right. An aligned body has
# its right shoulder towards +x, and so faces -z.
FRONT, OBLIQUE, SIDE = 0, -35, 90
SIDES = "Left limbs are blue and right limbs orange."
_COLOURS = {"left": BLUE, "right": RED}
_PADDING = 4


class Sticks(NamedTuple):
    """Draws frames of one skeleton."""

    joints: tuple[str, ...]
    flat: bool
    facing: float = 0  # radians from +x towards +z at which the right shoulder lies

    @classmethod
    def of(cls, clips: Clips) -> Self:
        return cls(clips.joints, clips.coordinates == "2d")

    @property
    def views(self) -> tuple[int, ...]:
        """The views that together show a pose in full."""
        return (FRONT,) if self.flat else (FRONT, SIDE)

    @property
    def views_in_words(self) -> str:
        return "as filmed" if self.flat else "from the front and from its right"

    def draw(
        self,
        canvas: Canvas,
        frames: Floats,
        corners: Floats,
        cell: Size,
        view: ArrayLike = OBLIQUE,
        behind: Floats | None = None,
    ) -> None:
        """Each of (n, n_joints, 3) frames on the floor of its cell, all to one scale.

        With `behind`, that frame is drawn in grey in every cell, and the others keep their
        places relative to it.
        """
        names, points = self._seen(
            frames if behind is None else np.vstack([frames, [behind]]), view
        )
        low, high = np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)
        if behind is not None:
            low, high = low.min(axis=0, keepdims=True), high.max(axis=0, keepdims=True)
        foot = np.column_stack([(low[:, 0] + high[:, 0]) / 2, high[:, 1]])
        points = (points - foot[:, None]) * _scales(high - low, cell)[:, None, None]
        floors = corners[:, None] + (cell[0] / 2, cell[1] - _PADDING / 2)
        if behind is not None:
            canvas.lines((points[-1] + floors)[:, list(Skeleton(tuple(names)).bones)], FAINT, 2.4)
        _draw_bodies(canvas, names, points[: len(frames)] + floors, cell[1])

    def draw_in_full(
        self, canvas: Canvas, frames: Floats, corners: Floats, cell: Size, *, stacked: bool = False
    ) -> None:
        """Each frame in every one of `views`, in cells side by side or `stacked`."""
        count = len(self.views)
        cells = (grid(count, 1 if stacked else count, cell)[:, None] + corners).reshape(-1, 2)
        views = np.repeat(self.views, len(frames))[:, None]
        self.draw(canvas, np.tile(frames, (count, 1, 1)), cells, cell, views)

    def _seen(self, frames: Floats, view: ArrayLike) -> tuple[list[str], Floats]:
        """The joints to draw, and where they lie in the picture."""
        others = (joint for joint in self.joints if joint not in (*anatomy.JOINTS, PATH))
        names = [*Skeleton(self.joints).available, *others]
        x, y, z = np.moveaxis(Skeleton(self.joints).select(frames, names), -1, 0)
        turn = np.radians(np.asarray(view, float)) + self.facing
        # Whoever faces us has their right on our left; a flat picture is like that already.
        across = x if self.flat else -x * np.cos(turn) - z * np.sin(turn)
        return names, np.stack([across, -y], axis=-1)


def _scales(extents: Floats, cell: Size) -> Floats:
    """One scale for nearly all; the few wild frames shrink alone rather than shrink the rest."""
    needs = np.nan_to_num(extents / (np.array(cell) - 2 * _PADDING)).max(axis=1)
    typical = np.median(needs[needs > 0]) if needs.any() else 1
    usual = needs[needs <= 1.5 * typical].max(initial=typical)
    scales: Floats = 1 / np.maximum(needs, usual)
    return scales


def _draw_bodies(canvas: Canvas, names: list[str], points: Floats, height: float) -> None:
    bones = Skeleton(tuple(names)).bones
    for bone in bones:
        colour = _COLOURS.get(names[bone[1]].partition("_")[0], INK)
        canvas.lines(points[:, bone], colour, 1.3)
    tied = {joint for bone in bones for joint in bone}
    canvas.dots(points[:, [joint not in tied for joint in range(len(names))]], GREY, 1.8)
    if "head" in names:
        canvas.dots(points[:, names.index("head")], INK, height / 13)
