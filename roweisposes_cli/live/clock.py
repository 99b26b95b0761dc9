"""A stream's timestamps, freed of single wild ones and of resets."""

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import log
from roweisposes_cli.preprocess.causal import LOST_SECONDS

Timed = tuple[float, Floats]


class SteadyClock:
    """Holds back a frame whose time jumps, until the next frame shows whether the jump is real."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._held: Timed | None = None
        self._shift = 0.0

    def push(self, time: float, frame: Floats) -> list[Timed]:
        """The frames that can now be trusted, in order."""
        if self._held and self._is_near(time):
            log.warning(f"The frame at {self._held[0]:g} s is skipped: its neighbours disagree.")
            self._held = None
        trusted = self.release()
        if not self._is_near(time):
            self._held = (time, frame)
            return trusted
        self._last = time
        return [*trusted, (time + self._shift, frame)]

    def release(self) -> list[Timed]:
        """The held frame, if there is one, taken at its word."""
        if self._held is None or self._last is None:
            return []
        (time, frame), self._held = self._held, None
        if time < self._last:
            log.warning(f"The time went back from {self._last:g} to {time:g} s; events count on.")
            self._shift += self._last - time
        self._last = time
        return [(time + self._shift, frame)]

    def _is_near(self, time: float) -> bool:
        return self._last is None or abs(time - self._last) <= LOST_SECONDS
