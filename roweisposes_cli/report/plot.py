"""`inspect --plot`: a few frames of some clips, to see whether a file was read right."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, suggestion
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.report.canvas import Canvas, grid
from roweisposes_cli.report.colours import GREY
from roweisposes_cli.report.sampling import evenly, spread
from roweisposes_cli.report.sticks import Sticks, tracked

MOST_CLIPS = 24
_ENDINGS = ("png", "pdf", "svg")
_USUAL_CLIPS, _FRAMES = 3, 8
_CELL = (78, 96)


def plot_clips(clips: Clips, names: Sequence[str], path: Path) -> None:
    """Draw the named clips or, with no names, a few of different actions."""
    ending = path.suffix.lower().removeprefix(".")
    if ending not in _ENDINGS:
        raise UserError(f"{path} must end in .png, .pdf or .svg.")
    canvas, top, sticks = Canvas(), 34.0, Sticks.of(clips)
    canvas.text(0, 0, f"{sticks.key} {sticks.if_read_right}".strip(), colour=GREY)
    for clip in _chosen(clips, names):
        top = _draw_clip(canvas, sticks.facing(clips[clip]), clips[clip], top)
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


def _draw_clip(canvas: Canvas, sticks: Sticks, clip: Clips, top: float) -> float:
    """Returns where the next clip may start."""
    shown, cell = evenly(len(clip.frames), _FRAMES), sticks.widened(_CELL)
    frames = tracked(clip, shown)
    facts = [clip.name[0], clip.action[0], clip.subject[0] and f"subject {clip.subject[0]}"]
    canvas.text(0, top - 8, "  ·  ".join(filter(None, facts)), size=9, bold=True, room=620)
    corners = grid(len(shown), _FRAMES, cell, top)
    sticks.draw_in_full(canvas, frames, corners, cell, stacked=True)
    for row, view in enumerate(sticks.views.values()):
        canvas.text(-4, top + (row + 0.5) * cell[1], view, "right", colour=GREY)
    bottom = top + len(sticks.views) * cell[1]
    for number, frame, x in zip(shown, frames, corners[:, 0] + cell[0] / 2, strict=True):
        text = f"frame {number}, {clip.times[number]:.1f} s"
        canvas.text(x, bottom + 7, text, "center", size=7, colour=GREY, room=cell[0])
        if np.isnan(frame).all():
            canvas.text(x, top + cell[1] / 2, "not tracked", "center", colour=GREY)
    return bottom + 40
