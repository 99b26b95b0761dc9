"""Any skeleton, of one person or of several, as stick figures."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats, norms, unit
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.missing import missing_readings
from roweisposes_cli.data.skeleton import Pair, Skeleton
from roweisposes_cli.report import shape
from roweisposes_cli.report.canvas import Canvas, Size, grid
from roweisposes_cli.report.colours import BLUE, FAINT, GREY, INK, RED, style_of
from roweisposes_cli.report.sampling import evenly

# Degrees that the viewer has walked from a body's front towards its right.
FRONT, OBLIQUE, SIDE = 0, -35, 90
# Others are seen from nearer the front: fingers, or people, would soon hide each other.
_SLIGHTLY_OBLIQUE = -15
_SIDE_COLOURS = {"left": BLUE, "right": RED}
_PADDING = 4
# Bones are inferred from this many frames, or from fewer where they hold too many distances.
_MOST_FRAMES, _MOST_DISTANCES = 500, 5_000_000


@dataclass(frozen=True, eq=False)
class Sticks:
    """Draws frames of one skeleton, and says in words how to read the drawing."""

    skeleton: Skeleton
    flat: bool
    inferred: tuple[Pair, ...] = ()  # bones that the data suggest, as places in `drawn.joints`
    # The directions that point up and right in the front view.
    up: Floats = field(default_factory=shape.UP.copy)
    right: Floats = field(default_factory=lambda: np.array([1.0, 0.0, 0.0]))

    @classmethod
    def of(cls, clips: Clips) -> Self:
        sticks = cls(clips.skeleton, clips.coordinates == "2d")
        bodies = sticks._sample(clips)
        inferred = shape.inferred_bones(bodies, sticks.drawn.bones)
        sticks = replace(sticks, inferred=inferred)
        if sticks._has(anatomy.SHOULDERS):
            return sticks.facing(clips)
        up, right = shape.broadside(bodies, (*sticks.drawn.bones, *inferred))
        return replace(sticks, up=up, right=right)

    def facing(self, clips: Clips) -> Self:
        """With the front where the clips' shoulders mostly put it, so that a turn stays a turn."""
        if not self._has(anatomy.SHOULDERS):
            return self
        shoulders = self.drawn.select(self._sample(clips), anatomy.SHOULDERS)
        # Whoever faces us has their left on our right.
        leftward = np.nansum(shoulders[:, 0] - shoulders[:, 1], axis=0) * (1, 0, 1)
        return replace(self, right=unit(leftward)) if leftward.any() else self

    @cached_property
    def drawn(self) -> Skeleton:
        """One person's points, with the joints of a known body that follow from them."""
        return Skeleton(tuple(dict.fromkeys((*self.skeleton.available, *self.skeleton.joints))))

    @property
    def views(self) -> dict[int, str]:
        """The views that together show a pose in full, with a word or two for each."""
        if self.flat:
            return {FRONT: "as filmed"}
        if self.skeleton.people > 1:
            return {_SLIGHTLY_OBLIQUE: "side by side"}
        if self._has(anatomy.SHOULDERS):
            return {FRONT: "front", SIDE: "side"}
        return {FRONT: "broadside", SIDE: "turned 90°"}

    @property
    def views_in_words(self) -> str:
        words = {"front": "from the front", "side": "from its right"}
        return " and ".join(words.get(view, view) for view in self.views.values())

    @property
    def key(self) -> str:
        """What the colours mean, in sentences. It is empty if they mean nothing."""
        if self.skeleton.people > 1:
            sentences = ["Each person has a colour: the first is blue and the second amber."]
        else:
            sided = any(self._colour(bone) != INK for bone in self.drawn.bones)
            sentences = ["Left limbs are blue and right limbs orange."] if sided else []
        if self.inferred:
            lines = "Thin lines" if self.drawn.bones else "Lines"
            sentences.append(f"{lines} join points that keep their distance.")
        return " ".join(sentences)

    @property
    def if_read_right(self) -> str:
        """What `draw_in_full` shows if the axes were read right; empty if nothing tells."""
        if not self._has((*anatomy.SHOULDERS, *anatomy.HIPS)):
            return ""
        facing = ", and face to the right in the side view" if SIDE in self.views else ""
        return f"People should stand upright{facing}."

    def widened(self, cell: Size) -> Size:
        """A cell for one person, with room for the others."""
        return cell[0] * (1.6 if self.skeleton.people > 1 else 1), cell[1]

    def draw(
        self,
        canvas: Canvas,
        frames: Floats,
        corners: Floats,
        cell: Size,
        view: ArrayLike | None = None,
        behind: Floats | None = None,
    ) -> None:
        """Each of (n, n_joints, 3) frames on the floor of its cell, all to one scale.

        `view` is in degrees, for all frames or for each. With `behind`, that frame is drawn in
        grey in every cell, and the others keep their places relative to it.
        """
        if view is None:
            lone_body = self.skeleton.people == 1 and self._has(anatomy.SHOULDERS)
            view = OBLIQUE if lone_body else _SLIGHTLY_OBLIQUE
        people = self._people(frames if behind is None else np.vstack([frames, [behind]]))
        right = self._rightward(people if behind is None else people[-1:])
        points = self._projected(people, right, view)  # (n, people, points, 2)
        low, high = np.fmin.reduce(points, axis=(1, 2)), np.fmax.reduce(points, axis=(1, 2))
        if behind is not None:
            low, high = np.fmin.reduce(low)[None], np.fmax.reduce(high)[None]
        foot = np.column_stack([(low[:, 0] + high[:, 0]) / 2, high[:, 1]])
        points = (points - foot[:, None, None]) * _scales(high - low, cell)[:, None, None, None]
        floors = (corners + np.array([cell[0] / 2, cell[1] - _PADDING / 2]))[:, None, None]
        if behind is not None:
            for bone in (*self.drawn.bones, *self.inferred):
                canvas.lines((points[-1] + floors)[:, :, bone], FAINT, 2.4)
        for person in range(self.skeleton.people):
            own_colour = style_of(person)[0] if self.skeleton.people > 1 else None
            self._draw_person(canvas, (points[: len(frames)] + floors)[:, person], own_colour)

    def draw_in_full(
        self, canvas: Canvas, frames: Floats, corners: Floats, cell: Size, *, stacked: bool = False
    ) -> None:
        """Each frame in every one of `views`, in cells side by side or `stacked`."""
        count = len(self.views)
        cells = (grid(count, 1 if stacked else count, cell)[:, None] + corners).reshape(-1, 2)
        views = np.repeat(list(self.views), len(frames))
        self.draw(canvas, np.tile(frames, (count, 1, 1)), cells, cell, views)

    def _has(self, joints: tuple[str, ...]) -> bool:
        return set(joints) <= set(self.skeleton.joints)

    def _people(self, frames: Floats) -> Floats:
        """(n, n_joints, 3) frames as (n, people, len(drawn.joints), 3)."""
        people = self.skeleton.by_person(frames)
        return self.skeleton.select(people, self.drawn.joints)

    def _sample(self, clips: Clips) -> Floats:
        """(n, len(drawn.joints), 3): everyone in frames from all over the clips."""
        count = int(np.clip(_MOST_DISTANCES // len(clips.joints) ** 2, 10, _MOST_FRAMES))
        frames = tracked(clips, evenly(len(clips.frames), count))
        return self._people(frames).reshape(-1, len(self.drawn.joints), 3)

    def _rightward(self, people: Floats) -> Floats:
        """(n, 3): from the first person to the farthest other, so that neither hides the other."""
        centres = shape.centres(people)
        apart = np.nan_to_num(centres - centres[:, :1])
        apart -= (apart @ self.up)[..., None] * self.up
        farthest = apart[np.arange(len(apart)), norms(apart).argmax(axis=1)]
        return np.where(farthest.any(axis=1, keepdims=True), unit(farthest), self.right)

    def _projected(self, people: Floats, right: Floats, view: ArrayLike) -> Floats:
        if self.flat:
            return np.stack([people[..., 0], -people[..., 1]], axis=-1)
        turn = np.radians(np.asarray(view, float)).reshape(-1, 1)
        across = right * np.cos(turn) + np.cross(right, self.up) * np.sin(turn)
        return np.stack([(people * across[:, None, None]).sum(axis=-1), -people @ self.up], axis=-1)

    def _colour(self, bone: Pair) -> str:
        return _SIDE_COLOURS.get(self.drawn.joints[bone[1]].partition("_")[0], INK)

    def _draw_person(self, canvas: Canvas, points: Floats, colour: str | None) -> None:
        joints, bones = self.drawn.joints, self.drawn.bones
        for bone in self.inferred:
            canvas.lines(points[:, bone], colour or (GREY if bones else INK), 0.6 if bones else 1.1)
        for bone in bones:
            # Fingers are small beside a body, and would run together at a limb's width.
            small = joints[bone[1]] in anatomy.FINGERS and self._has(anatomy.SHOULDERS)
            canvas.lines(points[:, bone], colour or self._colour(bone), 0.5 if small else 1.3)
        tied = {joint for bone in bones for joint in bone}
        others = [joint not in tied for joint in range(len(joints))]
        canvas.dots(points[:, others], colour or (GREY if bones else INK), 1.8)
        extents = np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)
        sizes = extents[np.isfinite(extents[:, 0])].max(axis=1)
        if "head" in joints and bones and len(sizes):
            canvas.dots(points[:, joints.index("head")], colour or INK, np.median(sizes) / 10)


def tracked(clips: Clips, rows: ArrayLike) -> Floats:
    """Those frames, with NaN for each reading that was not really made."""
    frames = clips.frames[np.asarray(rows)]
    return np.where(missing_readings(frames, clips.joints)[..., None], np.nan, frames)


def _scales(extents: Floats, cell: Size) -> Floats:
    """One scale for nearly all; the few wild frames shrink alone rather than shrink the rest."""
    needs = np.nan_to_num(extents / (np.array(cell) - 2 * _PADDING)).max(axis=1)
    typical = np.median(needs[needs > 0]) if needs.any() else 1
    usual = needs[needs <= 1.5 * typical].max(initial=typical)
    scales: Floats = 1 / np.maximum(needs, usual)
    return scales
