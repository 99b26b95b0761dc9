"""Viterbi over the looped HMM, a tick at a time, with no trellis to keep."""

from dataclasses import dataclass

import numpy as np

from roweisposes_cli.arrays import Floats, Ints, ranges
from roweisposes_cli.sequence.decode import Chains, moves

BACKGROUND = 0
# At the end of input, an action that has got this far counts as done.
ENOUGH_PROGRESS = 0.5


@dataclass
class Visit:
    """A path's pass through one action's chain, in ticks."""

    action: int
    first: int
    last: int
    support: float  # the ticks at which the nearest pose spoke for the action
    before: "Visit | None"

    @property
    def confidence(self) -> float:
        return self.support / (self.last - self.first + 1)


class Tokens:
    """The best path into each state, of which only its visits to actions are remembered.

    State 0 is the background, which scores as the best of its poses. The actions' chains follow.
    """

    def __init__(
        self, states: Ints, phases: int, n_poses: int, entry_cost: float, kin: Floats
    ) -> None:
        """kin: (n_actions, n_actions), 1 where a pose of the one speaks for the other."""
        self._idle, self._entry_cost = len(states) * phases, entry_cost
        within, size = ranges(np.zeros_like(states), states), np.repeat(states, states)
        self._action = np.append(0, np.repeat(np.arange(len(states)), states))
        self._progress = np.append(0, within / size)
        self._pose = np.append(self._idle, self._action[1:] * phases + within * phases // size)
        self._lasts = np.cumsum(states)
        self._firsts = self._lasts - states + 1
        self._own = np.arange(len(self._pose))
        self._previous = np.where(np.isin(self._own, self._firsts), BACKGROUND, self._own - 1)
        self._votes = np.zeros((n_poses, len(self._pose)))
        self._votes[: self._idle] = np.repeat(kin, phases, axis=0)[:, self._action]
        self._free = Chains(*np.zeros((4, len(self._pose))))

        self.tick, self._best = -1, BACKGROUND
        self._scores: Floats = np.where(self._own == BACKGROUND, 0, -np.inf)
        self._first = np.zeros(len(self._pose), dtype=int)
        self._support = np.zeros(len(self._pose))
        self._visits = np.full(len(self._pose), None)

    def step(self, closeness: Floats) -> None:
        """Take one tick's closeness to each pose."""
        self._leave(self._lasts)
        self.tick += 1
        self._first[BACKGROUND], self._support[BACKGROUND] = self.tick, 0
        stayed, advanced = moves(self._free, self._scores)
        advanced[self._firsts] = stayed[BACKGROUND] - self._entry_cost
        source = np.where(advanced > stayed, self._previous, self._own)
        self._first, self._visits = self._first[source], self._visits[source]
        self._support = self._support[source] + self._votes[closeness.argmax()]
        closeness[self._idle] = max(closeness[self._idle :].tolist())
        # Counted from the background's, so that scores stay small through hours of nothing.
        self._scores = np.maximum(stayed, advanced) + (
            closeness[self._pose] - closeness[self._idle]
        )
        self._best = int(self._scores.argmax())

    def end(self) -> None:
        self._leave(np.union1d(np.flatnonzero(self._progress >= ENOUGH_PROGRESS), self._lasts))
        self._best = BACKGROUND

    @property
    def latest(self) -> Visit | None:
        """The last finished visit on the best path; earlier ones hang from it."""
        visit: Visit | None = self._visits[self._best]
        return visit

    def under_way(self, least_progress: float) -> Visit | None:
        """The visit that the best path is in, if it has got that far."""
        inside = self._best != BACKGROUND and self._progress[self._best] >= least_progress
        return self._visit(self._best) if inside else None

    def _leave(self, exits: Ints) -> None:
        state = exits[self._scores[exits].argmax()]
        if self._scores[state] > self._scores[BACKGROUND]:
            self._scores[BACKGROUND], self._visits[BACKGROUND] = (
                self._scores[state],
                self._visit(state),
            )

    def _visit(self, state: int) -> Visit:
        action, first, support = self._action[state], self._first[state], self._support[state]
        return Visit(int(action), int(first), self.tick, float(support), self._visits[state])
