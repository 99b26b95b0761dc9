"""Each action's HMM, with a picture of what each state expects."""

from typing import cast

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.tabulate import percent
from roweisposes_cli.models.symbols import SymbolModel
from roweisposes_cli.report.canvas import Canvas, grid
from roweisposes_cli.report.colours import BLUE, FAINT, GREY, TINT
from roweisposes_cli.report.study import Study
from roweisposes_cli.sequence.decode import Chains

_WIDTH, _GAP = 790, 24
_PHASE = (46, 64)
_STATE = (114, 60)


def phase_chains(study: Study) -> Canvas:
    """Soft emissions: the states are the phases, and only the time spent in each varies."""
    canvas, actions = Canvas(), study.recognizer.actions
    portraits, cell = study.pose_portraits, study.sticks.widened(_PHASE)
    count = len(portraits) // len(actions)
    spent = np.bincount(study.decoded.label, minlength=len(portraits)).reshape(-1, count)
    width = count * cell[0]
    starts = _blocks(len(actions), width, cell[1] + 30)
    for action, frames, (x, y) in zip(actions, spent, starts, strict=True):
        canvas.text(x, y - 8, action, bold=True, room=width)
        canvas.box(x, y + cell[1] + 2, width, 3, TINT)
        for phase, share in enumerate(frames / frames.max(initial=1)):
            length = share * (cell[0] - 6)
            left = x + (phase + 0.5) * cell[0] - length / 2
            canvas.box(left, y + cell[1] + 2, length, 3, GREY)
    corners = (starts[:, None] + grid(count, count, cell)).reshape(-1, 2)
    study.sticks.draw(canvas, portraits, corners, cell)
    return canvas


def symbol_chains(study: Study) -> Canvas:
    """Discrete HMMs: each state with its transitions and its likeliest symbols."""
    model = cast(SymbolModel, study.recognizer.model)
    canvas, emissions = Canvas(), np.exp(model.emissions)
    width = emissions.shape[2] * _STATE[0]
    drawn, corners = [], []
    for hmm, (x, y) in enumerate(_blocks(len(model.trained), width, _STATE[1] + 76)):
        name = ", ".join(study.recognizer.actions[model.hmm_of == hmm])
        canvas.text(x, y - 8, name, bold=True, room=width)
        if not model.trained[hmm]:
            canvas.text(x, y + 8, "not trained: its scores are guesses", colour=GREY, room=width)
        # States that only pad a short chain emit nothing.
        for state in np.flatnonzero(emissions[:, hmm].any(axis=0)):
            left, shares = x + state * _STATE[0], emissions[:, hmm, state]
            _draw_state(canvas, left, y + 2, model.chains.pick(hmm), int(state))
            likeliest = np.argsort(-shares)[:2]
            drawn.append(likeliest[0])
            corners.append((left, y + 26))
            for line, symbol in enumerate(likeliest[shares[likeliest] >= 0.05]):
                text = f"{study.symbols[symbol]} {percent(shares[symbol], 0)}"
                below = left + _STATE[0] / 2, y + _STATE[1] + 33 + 9 * line
                canvas.text(*below, text, "center", size=7, room=_STATE[0] - 4)
    if drawn:
        portraits = study.symbol_portraits[drawn]
        study.sticks.draw(canvas, portraits, np.array(corners), _STATE)
    return canvas


def _draw_state(canvas: Canvas, x: float, y: float, chain: Chains, state: int) -> None:
    canvas.box(x + 18, y, _STATE[0] - 36, 22, TINT, FAINT)
    for line, (verb, chances) in enumerate({"starts": chain.start, "stays": chain.stay}.items()):
        text = f"{verb} {percent(np.exp(chances[state]), 0)}"
        canvas.text(x + _STATE[0] / 2, y + 6.5 + 9 * line, text, "center", size=7)
    if state:
        canvas.lines([(x - 18, y + 11), (x + 15, y + 11)], BLUE)
        canvas.dots((x + 15, y + 11), BLUE, 5, ">")


def _blocks(count: int, width: float, height: float) -> Floats:
    return grid(count, max(1, int((_WIDTH + _GAP) // (width + _GAP))), (width + _GAP, height))
