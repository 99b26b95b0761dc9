"""Viterbi over the looped HMM, a tick at a time, with no trellis to keep."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Floats, Ints, ranges

BACKGROUND = 0


class Loop(NamedTuple):
    """A background state, and chains that lead from it back to it. Arrays are (n_chains,)."""

    action: Ints
    states: Ints  # a chain's length, and so its least duration in ticks
    trust: Floats  # the weight of its evidence
    stillness: Floats  # less movement than this is no evidence for it,
    movement_kept: Floats  # where this share of the greatest movement lasts from tick to tick
    entry_share: float = 1.0  # of `spot.entry_cost`
    # What a tick inside an action costs at least while the body is still. A still body may look
    # much like an action's first or last phase, and would otherwise gather evidence without end.
    still_cost: float = 1.0
    # At the end of input, an action that has got this far counts as done.
    enough_progress: float = 0.5
    # So does one that stays in its last phase for this share of its least duration.
    lingering: float = 0.7

    def patience(self, chain: int) -> float:
        """That stay, in ticks. A slow chain gets no more than its action's first one."""
        return float(self.lingering * min(self.states[chain], self.states[self.action[chain]]))


@dataclass
class Visit:
    """A path's pass through one chain, in ticks."""

    chain: int
    first: int
    last: int
    before: "Visit | None"
    is_judged: bool = False

    @property
    def middle(self) -> float:
        return (self.first + self.last) / 2


class OnlineViterbi:
    """The best path into each state, of which only its visits to chains are remembered.

    State 0 is the background, which scores as the best of its poses. The chains follow.
    """

    def __init__(self, loop: Loop, phases: int, entry_cost: float) -> None:
        states, self._loop, self._phases = loop.states, loop, phases
        self._entry_cost = loop.entry_share * entry_cost
        within, size = ranges(np.zeros_like(states), states), np.repeat(states, states)
        self._chain = np.append(-1, np.repeat(np.arange(len(states)), states))
        self._progress = np.append(0, within / size)
        self._phase = np.append(-1, within * phases // size)
        self._pose = (self._chain * phases + self._phase)[1:]
        self._lasts = np.cumsum(states)
        self._firsts = self._lasts - states + 1

        self.tick, self._best = -1, BACKGROUND
        self.lingered = 0  # the ticks for which the best path has been in a last phase
        self._movement = np.zeros(len(states))
        self._scores: Floats = np.append(0, np.full(len(self._pose), -np.inf))
        # The tick at which each state's path left the background, and what lay behind it then.
        self._entered = np.zeros(len(self._scores), dtype=int)
        self._behind: dict[int, Visit | None] = {0: None}
        self._latest: Visit | None = None  # on the background's path

    def step(self, closeness: Floats, movement: float) -> None:
        """Take one tick's (n_poses,) closeness to each pose, and how much the body moves."""
        self._leave(self._lasts)
        self.tick += 1
        self._behind[self.tick] = self._latest
        scores, entered = self._scores, self._entered
        advanced, since = scores[:-1].copy(), entered[:-1].copy()
        advanced[self._firsts - 1] = scores[BACKGROUND] - self._entry_cost
        since[self._firsts - 1] = self.tick
        np.copyto(entered[1:], since, where=advanced > scores[1:])
        np.maximum(scores[1:], advanced, out=advanced)
        np.add(advanced, self._evidence(closeness, movement).take(self._pose), out=scores[1:])
        self._best = int(scores.argmax())
        self.lingered = self.lingered + 1 if self._phase[self._best] == self._phases - 1 else 0
        if self.tick % 64 == 63:  # forgetting what no path needs keeps memory flat
            self._behind = {tick: self._behind[tick] for tick in set(entered.tolist())}

    def end(self) -> None:
        far_enough = np.flatnonzero(self._progress >= self._loop.enough_progress)
        self._leave(np.union1d(far_enough, self._lasts))
        self._best = BACKGROUND

    @property
    def latest(self) -> Visit | None:
        """The last finished visit on the best path; earlier ones hang from it."""
        return self._latest if self._best == BACKGROUND else self._behind[self._entered[self._best]]

    def under_way(self, least_progress: float = 0) -> Visit | None:
        """The visit that the best path is in, if it has got that far."""
        inside = self._best != BACKGROUND and self._progress[self._best] >= least_progress
        return self._visit(self._best) if inside else None

    def _evidence(self, closeness: Floats, movement: float) -> Floats:
        """(n_chains, n_phases), against the background, so scores stay small through idle hours."""
        loop, phases = self._loop, len(self._movement) * self._phases
        evidence: Floats = closeness[:phases].reshape(-1, self._phases) - closeness[phases:].max()
        evidence = evidence * loop.trust[:, None]
        self._movement = np.maximum(movement, loop.movement_kept * self._movement)
        is_still = loop.stillness > self._movement
        np.minimum(evidence, -loop.still_cost, out=evidence, where=is_still[:, None])
        return evidence

    def _leave(self, exits: Ints) -> None:
        state = exits[self._scores.take(exits).argmax()]
        if self._scores[state] > self._scores[BACKGROUND]:
            self._scores[BACKGROUND], self._latest = self._scores[state], self._visit(state)

    def _visit(self, state: int) -> Visit:
        first = int(self._entered[state])
        return Visit(int(self._chain[state]), first, self.tick, self._behind[first])
