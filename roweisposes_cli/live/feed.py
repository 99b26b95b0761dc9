"""Run a stream on frames as they arrive, and notice by our own clock when they stop."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic

from numpy.typing import ArrayLike

from roweisposes_cli.core.errors import log
from roweisposes_cli.live.stream import Event, Stream

STALL_SECONDS = 3.0

Frames = Iterable[tuple[float | None, ArrayLike | None]]


def events_of_frames(
    stream: Stream, frames: Frames, on_stall: Callable[[Event], object] | None = None
) -> Iterator[Event]:
    """The events of (time, frame) pairs, as `Stream.push` takes them. Ctrl-C ends the input.

    While the frames keep us waiting nothing can be yielded, so a `stalled` event goes to
    `on_stall`, from another thread. A `resumed` event is yielded when they go on.
    """

    def stalled() -> None:
        if on_stall:
            on_stall(stream.notice("stalled"))

    with Watchdog(stalled) as watchdog, suppress(KeyboardInterrupt):
        for time, frame in watchdog.watching(frames):
            if watchdog.has_barked:
                yield stream.notice("resumed")
            yield from stream.push(frame, time)
    yield from stream.finish()


class Watchdog:
    """Warns, and calls `bark`, once in each wait for input that lasts `STALL_SECONDS`."""

    def __init__(self, bark: Callable[[], object] = lambda: None) -> None:
        self._bark, self._lock, self._stop = bark, threading.Lock(), threading.Event()
        self._waiting_since: float | None = None
        self.has_barked = False  # in the latest wait

    def __enter__(self) -> "Watchdog":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stop.set()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        self.has_barked, self._waiting_since = False, monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._waiting_since = None

    def watching(self, frames: Frames) -> Frames:
        remaining = iter(frames)
        while True:
            with self.waiting():
                timed = next(remaining, None)
            if timed is None:
                return
            yield timed

    def _watch(self) -> None:
        while not self._stop.wait(STALL_SECONDS / 10):
            with self._lock, suppress(BrokenPipeError):
                since = self._waiting_since
                if since and not self.has_barked and monotonic() - since >= STALL_SECONDS:
                    self.has_barked = True
                    log.warning(f"No frame has arrived for {STALL_SECONDS:g} s. Still waiting.")
                    self._bark()
