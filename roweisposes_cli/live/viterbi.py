"""Viterbi over the looped HMM, a tick at a time, with no trellis to keep."""

from dataclasses import dataclass

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, ranges
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.sequence.decode import Chains, moves

BACKGROUND = 0
# At the end of input, an action that has got this far counts as done.
ENOUGH_PROGRESS = 0.5
# What a tick inside an action costs at least while the body is still. A still body may look much
# like an action's first or last phase, and would otherwise gather evidence without end.
STILL_COST = 1.0
# Movement is remembered for about a second, which bridges pauses inside an action.
MOVEMENT_KEPT = 0.93


@dataclass
class Visit:
    """A path's pass through one action's chain, in ticks."""

    action: int
    first: int
    last: int
    support: float  # the ticks at which the nearest pose was one of the action's
    before: "Visit | None"

    @property
    def middle(self) -> float:
        return (self.first + self.last) / 2

    @property
    def confidence(self) -> float:
        return self.support / (self.last - self.first + 1)


class OnlineViterbi:
    """The best path into each state, of which only its visits to actions are remembered.

    State 0 is the background, which scores as the best of its poses. The actions' chains follow.
    """

    def __init__(self, model: LoopModel, phases: int, entry_cost: float) -> None:
        states, self._phases, self._entry_cost = model.states, phases, entry_cost
        self._first_idle_pose = len(states) * phases
        within, size = ranges(np.zeros_like(states), states), np.repeat(states, states)
        self._action = np.append(-1, np.repeat(np.arange(len(states)), states))
        self._progress = np.append(0, within / size)
        self._phase = np.append(-1, within * phases // size)
        self._pose = np.append(self._first_idle_pose, (self._action * phases + self._phase)[1:])
        self._stillness = np.pad(np.repeat(model.stillness, states), (1, 0))
        self._lasts = np.cumsum(states)
        self._firsts = self._lasts - states + 1
        self._own = np.arange(len(self._pose))
        self._previous = np.where(np.isin(self._own, self._firsts), BACKGROUND, self._own - 1)
        self._free = Chains(*np.zeros((4, len(self._pose))))

        self.tick, self._best, self._movement = -1, BACKGROUND, 0.0
        self.lingered = 0  # the ticks for which the best path has been in a last phase
        self._scores: Floats = np.where(self._own == BACKGROUND, 0, -np.inf)
        self._first = np.zeros(len(self._pose), dtype=int)
        self._support = np.zeros(len(self._pose))
        self._visits = np.full(len(self._pose), None)

    def step(self, closeness: Floats, movement: float) -> None:
        """Take one tick's closeness to each pose, and how much the body moves."""
        self._leave(self._lasts)
        self.tick += 1
        self._first[BACKGROUND], self._support[BACKGROUND] = self.tick, 0
        stayed, advanced = moves(self._free, self._scores)
        advanced[self._firsts] = stayed[BACKGROUND] - self._entry_cost
        source = np.where(advanced > stayed, self._previous, self._own)
        self._first, self._visits = self._first[source], self._visits[source]
        nearest_action = int(closeness.argmax()) // self._phases
        self._support = self._support[source] + (self._action == nearest_action)
        self._scores = np.maximum(stayed, advanced) + self._evidence(closeness, movement)
        self._best = int(self._scores.argmax())
        self.lingered = self.lingered + 1 if self._phase[self._best] == self._phases - 1 else 0

    def end(self) -> None:
        self._leave(np.union1d(np.flatnonzero(self._progress >= ENOUGH_PROGRESS), self._lasts))
        self._best = BACKGROUND

    @property
    def latest(self) -> Visit | None:
        """The last finished visit on the best path; earlier ones hang from it."""
        visit: Visit | None = self._visits[self._best]
        return visit

    def under_way(self, least_progress: float = 0) -> Visit | None:
        """The visit that the best path is in, if it has got that far."""
        inside = self._best != BACKGROUND and self._progress[self._best] >= least_progress
        return self._visit(self._best) if inside else None

    def _evidence(self, closeness: Floats, movement: float) -> Floats:
        """For each state against the background, so scores stay small through hours of nothing."""
        background = max(closeness[self._first_idle_pose :].tolist())
        evidence: Floats = closeness[self._pose] - background
        evidence[BACKGROUND] = 0
        self._movement = max(movement, MOVEMENT_KEPT * self._movement)
        np.minimum(evidence, -STILL_COST, out=evidence, where=self._stillness > self._movement)
        return evidence

    def _leave(self, exits: Ints) -> None:
        state = exits[self._scores[exits].argmax()]
        if self._scores[state] > self._scores[BACKGROUND]:
            self._scores[BACKGROUND] = self._scores[state]
            self._visits[BACKGROUND] = self._visit(state)

    def _visit(self, state: int) -> Visit:
        action, first, support = self._action[state], self._first[state], self._support[state]
        return Visit(int(action), int(first), self.tick, float(support), self._visits[state])
