"""`inspect --plot`: a few frames of some clips, to see whether a file was read right."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.anatomy import SHOULDERS
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.missing import missing_readings
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.report.canvas import Canvas, grid
from roweisposes_cli.report.colours import BLUE, GREY, RED
from roweisposes_cli.report.sampling import evenly, spread
from roweisposes_cli.report.sticks import Sticks

MOST_CLIPS = 24
_ENDINGS = ("png", "pdf", "svg")
_USUAL_CLIPS, _FRAMES = 3, 8
_CELL = (78, 96)


def plot_clips(clips: Clips, names: Sequence[str], path: Path) -> None:
    """Draw the named clips or, with no names, a few of different actions."""
    ending = path.suffix.lower().removeprefix(".")
    if ending not in _ENDINGS:
        raise UserError(f"{path} must end in .png, .pdf or .svg.")
    canvas, top = Canvas(), 34.0
    canvas.text(0, 0, "left limbs", colour=BLUE, bold=True)
    canvas.text(52, 0, "right limbs", colour=RED, bold=True)
    hint = "Other joints are dots."
    if clips.coordinates != "2d":
        hint += " People should stand upright, and face to the right in the side view."
    canvas.text(114, 0, hint, colour=GREY)
    for clip in _chosen(clips, names):
        top = _draw_clip(canvas, clips[clip], top)
    with artifacts.replacing(path) as scratch:
        canvas.save(scratch, kind="plot", ending=ending)


def _chosen(clips: Clips, names: Sequence[str]) -> list[int]:
    known, wanted = clips.name.tolist(), list(dict.fromkeys(names))
    if unknown := [name for name in wanted if name not in known]:
        raise UserError(f'There is no clip called "{unknown[0]}". {suggestion(unknown[0], known)}')
    if len(wanted) > MOST_CLIPS:
        raise UserError(f"One picture holds {MOST_CLIPS} clips, not {len(wanted)}. Name fewer.")
    usual = spread(clips, np.arange(len(clips)), _USUAL_CLIPS)
    return [known.index(name) for name in wanted] or list(usual)


def _draw_clip(canvas: Canvas, clip: Clips, top: float) -> float:
    """Returns where the next clip may start."""
    shown = evenly(len(clip.frames), _FRAMES)
    missing = missing_readings(clip.frames[shown], clip.joints)
    frames = np.where(missing[..., None], np.nan, clip.frames[shown])
    facing = _facing(frames, clip.joints)
    sticks = Sticks.of(clip)._replace(facing=facing or 0)
    facts = [clip.name[0], clip.action[0], clip.subject[0] and f"subject {clip.subject[0]}"]
    canvas.text(0, top - 8, "  ·  ".join(filter(None, facts)), size=9, bold=True, room=620)
    corners = grid(len(shown), _FRAMES, _CELL, top)
    sticks.draw_in_full(canvas, frames, corners, _CELL, stacked=True)
    views = ["along z", "along x"] if facing is None else ["front", "side"]
    for row, view in enumerate(["as filmed"] if sticks.flat else views):
        canvas.text(-4, top + (row + 0.5) * _CELL[1], view, "right", colour=GREY)
    bottom = top + len(sticks.views) * _CELL[1]
    for frame, absent, x in zip(shown, missing, corners[:, 0] + _CELL[0] / 2, strict=True):
        text = f"frame {frame}, {clip.times[frame]:.1f} s"
        canvas.text(x, bottom + 7, text, "center", size=7, colour=GREY, room=_CELL[0])
        if absent.all():
            canvas.text(x, top + _CELL[1] / 2, "not tracked", "center", colour=GREY)
    return bottom + 40


def _facing(frames: Floats, joints: tuple[str, ...]) -> float | None:
    """One for the whole clip, so that a turn stays a turn. Only shoulders tell it."""
    if not set(SHOULDERS) <= set(joints):
        return None
    left, right = np.moveaxis(Skeleton(joints).select(frames, SHOULDERS), 1, 0)
    x, _, z = np.nansum(right - left, axis=0)
    return float(np.arctan2(z, x))
