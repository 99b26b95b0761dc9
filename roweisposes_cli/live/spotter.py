"""From one sighting of a person, tick by tick, to the actions that are settled."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Floats
from roweisposes_cli.features.causal import AHEAD, Describer
from roweisposes_cli.live.tokens import Tokens, Visit
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.preprocess.causal import RATE
from roweisposes_cli.recognizer import Recognizer


class Spotted(NamedTuple):
    action: str
    start: float
    end: float
    confidence: float


class Spotter:
    def __init__(
        self, recognizer: Recognizer, model: LoopModel, found_at: float, max_delay: float
    ) -> None:
        config, origin = recognizer.config, recognizer.origin
        self._actions, self._lift, self._model = recognizer.actions.tolist(), recognizer.lift, model
        self._describer = Describer(origin.rig.joints, flat=origin.coordinates == "2d")
        # Within a group, as among falls, it matters little which member a pose belongs to.
        families = [config.group_of(action) or (action,) for action in self._actions]
        kin = np.array([[one == other for other in families] for one in families], dtype=float)
        self._tokens = Tokens(
            model.states, config.poses.phases, len(model.biases), config.spot.entry_cost, kin
        )
        self._found_at, self._seen_until = found_at, -1
        self._lag = int(min(max_delay * RATE, 1e9) + 1e-6) - AHEAD
        self._settled_until = -1

    def push(self, body: Floats) -> list[Spotted]:
        self._seen_until += 1
        return self._step(body)

    def finish(self) -> list[Spotted]:
        """Settle everything, as if the person now stood still."""
        settled = [spotted for _ in range(AHEAD) for spotted in self._step(self._body)]
        self._tokens.end()
        return settled + self._settle(self._tokens.tick)

    def under_way(self, least_progress: float) -> Spotted | None:
        visit = self._tokens.under_way(least_progress)
        return self._spotted(visit) if visit and self._is_new(visit) else None

    def pending(self) -> list[Spotted]:
        """What is finished on the best path, but not yet settled."""
        return list(map(self._spotted, self._new_visits()))

    def _step(self, body: Floats) -> list[Spotted]:
        self._body = body
        lifted = self._lift(self._describer.push(body))
        self._tokens.step(lifted @ self._model.weights + self._model.biases)
        return self._settle(self._tokens.tick - self._lag)

    def _settle(self, until: int) -> list[Spotted]:
        settled = [visit for visit in self._new_visits() if visit.last <= until]
        for visit in settled:
            self._settled_until = visit.last
        return list(map(self._spotted, settled))

    def _new_visits(self) -> list[Visit]:
        visits, visit = [], self._tokens.latest
        while visit and self._is_new(visit):
            visits.append(visit)
            visit = visit.before
        if visit:
            visit.before = None  # forgetting the settled past keeps memory flat
        return visits[::-1]

    def _is_new(self, visit: Visit) -> bool:
        """The best path may change its mind on a settled stretch, but that has been reported."""
        return (visit.first + visit.last) / 2 > self._settled_until

    def _spotted(self, visit: Visit) -> Spotted:
        ticks = (min(max(tick - AHEAD, 0), self._seen_until) for tick in (visit.first, visit.last))
        start, end = (self._found_at + tick / RATE for tick in ticks)
        return Spotted(self._actions[visit.action], start, end, visit.confidence)
