"""From one sighting of a person, tick by tick, to the actions that are settled."""

from collections import deque
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.data.clips import Coordinates
from roweisposes_cli.features.causal import CausalMotion, Describer
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.models.loop.judge import summarised
from roweisposes_cli.models.loop.viterbi import OnlineViterbi, Visit
from roweisposes_cli.preprocess.rig import Rig

# Ticks are kept for this long, beside the delay and three times the longest chain.
KEPT_SECONDS = 30
# Every so many ticks, one is compared with the training data. The input is unfamiliar once most of
# the last so many comparisons say so, and familiar again once under half do.
COMPARED_EVERY, COMPARISONS, MOST, FEW = 5, 9, 8, 4


class Follower(NamedTuple):
    """What it takes to follow a stream."""

    recipe: CausalMotion
    model: LoopModel
    rig: Rig
    coordinates: Coordinates
    config: Config

    def with_settings(self, **settings: float) -> Self:
        """With other values for some keys of the config's `spot` section."""
        spot = self.config.spot.model_copy(update=settings)
        return self._replace(config=self.config.model_copy(update={"spot": spot}))


class Spotted(NamedTuple):
    action: int
    start: float  # in seconds
    end: float
    confidence: float
    cues: Floats | None = None  # see `Judge.odds`


class _Tick(NamedTuple):
    points: Floats  # of the moment that the tick judges
    features: Floats
    nearest_action: int  # -1 for the background


class Spotter:
    def __init__(self, follower: Follower, found_at: float) -> None:
        self._follower, self._found_at = follower, found_at
        self._recipe, self._model, _, coordinates, config = follower
        loop, rate = self._model.loop, self._recipe.rate
        self._describer = Describer(self._recipe, flat=coordinates == "2d")
        self._viterbi = OnlineViterbi(loop, config.poses.phases, config.spot.entry_cost)
        idle = len(self._model.biases) - len(loop.action) * config.poses.phases
        self._action_of_pose = [*loop.action.repeat(config.poses.phases).tolist(), *[-1] * idle]
        self._lag = int(min(config.spot.max_delay * rate, 1e9) + 1e-6) - self._recipe.ahead
        self._least_confidence = config.spot.min_confidence
        self._points: deque[Floats] = deque(maxlen=self._recipe.ahead + 1)
        kept = KEPT_SECONDS * rate + self._lag + 3 * int(loop.states.max())
        self._ticks: deque[_Tick] = deque(maxlen=kept)
        self._seen_until = -1
        self._reported: Visit | None = None  # the latest
        self._strange: deque[bool] = deque(maxlen=COMPARISONS)
        self._next_look = 0  # how long to let an action linger before it is judged again
        self.is_familiar: bool | None = None  # None until there has been time to tell

    def push(self, ticks: Floats) -> list[Spotted]:
        """ticks: (n_ticks, n_points, 3)."""
        self._seen_until += len(ticks)
        return self._take(ticks)

    def finish(self) -> list[Spotted]:
        """Settle everything, as if the person now stood still."""
        settled = self._take(np.array([self._points[-1]] * self._recipe.ahead))
        self._viterbi.end()
        return settled + self._settle(self._new_visits())

    def under_way(self, least_progress: float) -> Spotted | None:
        visit = self._viterbi.under_way(least_progress)
        return self._proposed(visit) if visit and self._is_new(visit) else None

    def pending(self) -> list[Spotted]:
        """What is finished on the best path, but not yet settled."""
        return list(map(self._proposed, self._new_visits()))

    def _take(self, ticks: Floats) -> list[Spotted]:
        features, movements = self._describer(ticks)
        settled = []
        for tick, movement in enumerate(movements.tolist()):
            self._points.append(ticks[tick])
            # Tick by tick, since a product with only a few rows is slower than so many with one.
            closeness = features[tick] @ self._model.weights + self._model.biases
            nearest = self._action_of_pose[closeness.argmax()]
            self._ticks.append(_Tick(self._points[0], features[tick], nearest))
            self._viterbi.step(closeness, movement)
            if self._viterbi.tick % COMPARED_EVERY == 0:
                self._compare(features[tick])
            overdue = self._overdue()
            until = self._viterbi.tick - (0 if overdue else self._lag)
            settled += self._settle([v for v in self._new_visits() if v.last <= until] + overdue)
        return settled

    def _compare(self, features: Floats) -> None:
        if self._model.habitat:
            self._strange.append(not self._model.habitat.holds(features))
            strange = sum(self._strange)
            if len(self._strange) == COMPARISONS and not FEW < strange < MOST:
                self.is_familiar = strange <= FEW

    def _overdue(self) -> list[Visit]:
        """Someone who struggles on the floor never leaves a fall's last phase, yet has fallen."""
        waited, loop = self._viterbi.lingered - self._lag, self._model.loop
        if waited <= 0:
            self._next_look = 0
        visit = self._viterbi.under_way() if waited > self._next_look else None
        if visit and waited > loop.patience(visit.chain) and self._is_new(visit):
            self._next_look = 2 * waited
            return [visit]
        return []

    def _settle(self, visits: list[Visit]) -> list[Spotted]:
        """An unlikely event settles nothing, so a better reading of that stretch can follow."""
        settled = []
        for visit in visits:
            visit.is_judged, visit.before = True, None
            if (spotted := self._judged(visit)).confidence >= self._least_confidence:
                self._reported = visit
                settled.append(spotted)
        return settled

    def _new_visits(self) -> list[Visit]:
        visits, visit = [], self._viterbi.latest
        while visit and not visit.is_judged and self._is_new(visit):
            visits.append(visit)
            visit = visit.before
        if visit:
            visit.before = None  # forgetting the settled past keeps memory flat
        return visits[::-1]

    def _is_new(self, visit: Visit) -> bool:
        """The best path may change its mind on a stretch that has been reported."""
        if not (reported := self._reported):
            return True
        action = self._model.loop.action
        prolongs_it = (
            action[visit.chain] == action[reported.chain] and visit.first <= reported.middle
        )
        return visit.middle > reported.last and not prolongs_it

    def _ticks_of(self, visit: Visit) -> list[_Tick]:
        """Those that are still kept, and at least one."""
        newest = min(self._viterbi.tick - visit.last, len(self._ticks) - 1)
        return list(islice(reversed(self._ticks), newest, self._viterbi.tick - visit.first + 1))[
            ::-1
        ]

    def _proposed(self, visit: Visit) -> Spotted:
        """By the loop alone: the confidence is the share of ticks nearest to the action."""
        action, ticks = int(self._model.loop.action[visit.chain]), self._ticks_of(visit)
        start, end = (
            self._found_at
            + min(max(tick - self._recipe.ahead, 0), self._seen_until) / self._recipe.rate
            for tick in (visit.first, visit.last)
        )
        return Spotted(
            action, start, end, sum(t.nearest_action == action for t in ticks) / len(ticks)
        )

    def _judged(self, visit: Visit) -> Spotted:
        proposed, judge = self._proposed(visit), self._model.judge
        if not judge:
            return proposed
        points, features, nearest = map(np.array, zip(*self._ticks_of(visit), strict=True))
        (summary,) = summarised(judge.features, [points], [self._recipe.rate], *self._follower[2:])
        since_last = visit.first - self._reported.last if self._reported else np.inf
        action = judge.named(summary, proposed.action, len(points), since_last)
        cues = judge.cues(action, summary, features, nearest)
        return proposed._replace(action=action, confidence=judge.confidence(cues), cues=cues)
