"""From one sighting of a person, tick by tick, to the actions that are settled."""

from typing import NamedTuple

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.features.causal import Describer
from roweisposes_cli.live.viterbi import OnlineViterbi, Visit
from roweisposes_cli.models import live_parts
from roweisposes_cli.recognition.recognizer import Recognizer

# An action that stays in its last phase for this share of its least duration is taken as over.
LINGERING = 0.7


class Spotted(NamedTuple):
    action: str
    start: float
    end: float
    confidence: float


class Spotter:
    def __init__(self, recognizer: Recognizer, found_at: float, max_delay: float) -> None:
        config, origin = recognizer.config, recognizer.origin
        recipe, model = live_parts(recognizer.features, recognizer.model, config)
        self._actions, self._model = recognizer.actions.tolist(), model
        self._rate, self._ahead = recipe.rate, recipe.ahead
        self._describer = Describer(recipe, flat=origin.coordinates == "2d")
        self._viterbi = OnlineViterbi(model, config.poses.phases, config.spot.entry_cost)
        self._found_at, self._seen_until = found_at, -1
        self._lag = int(min(max_delay * self._rate, 1e9) + 1e-6) - self._ahead
        self._settled = Visit(-1, -1, -1, 0, None)  # the latest that was reported

    def push(self, body: Floats) -> list[Spotted]:
        self._seen_until += 1
        return self._step(body)

    def finish(self) -> list[Spotted]:
        """Settle everything, as if the person now stood still."""
        settled = [spotted for _ in range(self._ahead) for spotted in self._step(self._body)]
        self._viterbi.end()
        return settled + self._settle(self._new_visits())

    def under_way(self, least_progress: float) -> Spotted | None:
        visit = self._viterbi.under_way(least_progress)
        return self._spotted(visit) if visit and self._is_new(visit) else None

    def pending(self) -> list[Spotted]:
        """What is finished on the best path, but not yet settled."""
        return list(map(self._spotted, self._new_visits()))

    def _step(self, body: Floats) -> list[Spotted]:
        self._body = body
        (features,), (movement,) = self._describer(body[None])
        self._viterbi.step(features @ self._model.weights + self._model.biases, float(movement))
        overdue = self._overdue()
        until = self._viterbi.tick - (0 if overdue else self._lag)
        return self._settle(
            [visit for visit in self._new_visits() if visit.last <= until] + overdue
        )

    def _overdue(self) -> list[Visit]:
        """Someone who struggles on the floor never leaves a fall's last phase, yet has fallen."""
        waited = self._viterbi.lingered - self._lag
        visit = self._viterbi.under_way() if waited > 0 else None
        if visit and waited > LINGERING * self._model.states[visit.action] and self._is_new(visit):
            return [visit]
        return []

    def _settle(self, visits: list[Visit]) -> list[Spotted]:
        if visits:
            self._settled = visits[-1]
        return list(map(self._spotted, visits))

    def _new_visits(self) -> list[Visit]:
        visits, visit = [], self._viterbi.latest
        while visit and self._is_new(visit):
            visits.append(visit)
            visit = visit.before
        if visit:
            visit.before = None  # forgetting the settled past keeps memory flat
        return visits[::-1]

    def _is_new(self, visit: Visit) -> bool:
        """The best path may change its mind on a settled stretch, but that has been reported."""
        settled = self._settled
        prolongs_it = visit.action == settled.action and visit.first <= settled.middle
        return visit.middle > settled.last and not prolongs_it

    def _spotted(self, visit: Visit) -> Spotted:
        ticks = (
            min(max(tick - self._ahead, 0), self._seen_until) for tick in (visit.first, visit.last)
        )
        start, end = (self._found_at + tick / self._rate for tick in ticks)
        return Spotted(self._actions[visit.action], start, end, visit.confidence)
