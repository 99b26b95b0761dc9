"""Frames in, events out."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.layouts import native_names
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.features.causal import AHEAD
from roweisposes_cli.live.clock import SteadyClock, Timed
from roweisposes_cli.live.spotter import Spotted, Spotter
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.preprocess import seen_joints
from roweisposes_cli.preprocess.causal import LOST_SECONDS, RATE, Tracker
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.in_memory import for_arrays
from roweisposes_cli.readers.options import Options, checked
from roweisposes_cli.recognition.recognizer import Recognizer

# An action is reported as under way once it has got this far, and cancelled when it has been
# off the best path for this many seconds.
PARTIAL_PROGRESS = 0.4
PARTIAL_PATIENCE = 0.5
LEAST_DELAY = (AHEAD + 1) / RATE

SPOT_COLUMNS = ("clip", "action", "group", "start", "end", "confidence", "emitted")

Event = dict[str, Any]


class Stream:
    """Recognise actions as they happen.

    model: a model.npz that was trained with the `live` preset.
    skeleton: a layout's name or a list of names, for frames as that tracker gives them, in the
        axes that the model's training data was read in.
    joints: our own names instead, for frames that are right-handed with y up. With neither,
        frames hold the model's joints, which the attribute `joints` lists.
    partial: also report each action while it is under way.
    max_delay, min_confidence: these replace the model's `spot` settings.
    fps: the rate of frames that come without a time.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Recognizer,
        skeleton: str | Sequence[str] | None = None,
        *,
        joints: Sequence[str] | None = None,
        partial: bool = False,
        max_delay: float | None = None,
        min_confidence: float | None = None,
        fps: float = 30.0,
    ) -> None:
        self._recognizer = model if isinstance(model, Recognizer) else Recognizer.load(Path(model))
        self._model = loop_of(self._recognizer)
        settings, wanted = self._recognizer.config.spot, self._recognizer.origin.rig.joints
        self._convention = None
        if skeleton is not None:
            theirs = native_names(skeleton) if isinstance(skeleton, str) else skeleton
            dims = 2 if self._recognizer.origin.coordinates == "2d" else 3
            axes = Options(**checked(for_arrays(self._recognizer.origin.reading)))
            self._convention = Convention.of(theirs, axes, dims=dims)
            joints = self._convention.joints
        self.joints = wanted if joints is None else tuple(map(str, joints))
        self._tracker = Tracker(self.joints, wanted)
        self._max_delay = settings.max_delay if max_delay is None else max_delay
        self._min_confidence = settings.min_confidence if min_confidence is None else min_confidence
        if not self._max_delay >= LEAST_DELAY - 1e-9:
            raise UserError(
                f"The delay cannot be under {LEAST_DELAY:g} s: the model looks that far ahead."
            )
        if not (0 <= self._min_confidence <= 1 and fps > 0):
            raise UserError("min_confidence lies between 0 and 1, and fps above 0.")
        self._partial, self._fps, self._clock = partial, fps, SteadyClock()
        self._began: float | None = None
        self._spotter: Spotter | None = None
        self._open: tuple[Event, float] | None = None  # a partial event, and when it last held
        self._frames, self._ids, self._now, self._was_lost = 0, 0, 0.0, False

    def push(self, frame: ArrayLike | None, time: float | None = None) -> list[Event]:
        """Take (joints, 3) positions, and return the events they settle.

        Give NaN for a joint that was not seen, and None if nobody was. `time` is in seconds, and
        events are on the same clock.
        """
        shape = (len(self.joints), 3)
        positions = np.full(shape, np.nan) if frame is None else np.array(frame, dtype=float)
        if self._convention and positions.shape in (shape, (shape[0], 2)):
            positions = self._convention.apply(positions[None])[0].astype(float)
        if positions.shape != shape:
            raise UserError(f"A frame must have the shape {shape}, not {positions.shape}.")
        if time is not None and not math.isfinite(time):
            raise UserError(f"A frame's time must be a number of seconds, not {time}.")
        timed = self._clock.push(
            self._frames / self._fps if time is None else float(time), positions
        )
        self._frames += 1
        return self._take_all(timed)

    def finish(self) -> list[Event]:
        """The input has ended: settle whatever is open."""
        events = self._take_all(self._clock.release()) + self._settle_all()
        self._tracker = Tracker(self.joints, self._recognizer.origin.rig.joints)
        self._clock, self._began = SteadyClock(), None
        return events

    def _take_all(self, timed: list[Timed]) -> list[Event]:
        if timed:
            self._now = timed[-1][0]
        return [event for time, positions in timed for event in self._take(time, positions)]

    def _take(self, time: float, positions: Floats) -> list[Event]:
        self._began = time if self._began is None else self._began
        last_seen = self._tracker.seen_at if self._spotter else self._began
        lost, found, ticks = self._tracker.push(time, positions)
        # A covered camera must not pass for a quiet room.
        never_found = not (self._spotter or self._was_lost) and time - last_seen > LOST_SECONDS
        events: list[Event] = []
        if lost or never_found:
            events += self._settle_all()
            events.append(self._event("lost", Spotted("", last_seen, time, 0)))
            self._was_lost = True
        if found:
            self._spotter = Spotter(self._recognizer, self._model, time, self._max_delay)
            if self._was_lost:
                events.append(self._event("found", Spotted("", time, time, 0)))
        if self._spotter:
            for body in ticks:
                events += self._finals(self._spotter.push(body))
            if self._partial and ticks:
                events += self._partials(self._spotter)
        return events

    def _settle_all(self) -> list[Event]:
        spotter, self._spotter = self._spotter, None
        return self._finals(spotter.finish()) + self._cancel() if spotter else []

    def _finals(self, settled: list[Spotted]) -> list[Event]:
        events = []
        for spotted in settled:
            if spotted.confidence >= self._min_confidence:
                number = None
                if self._open and self._continues(spotted):
                    number, self._open = self._open[0]["id"], None
                events.append(self._event("final", spotted, number))
        return events

    def _partials(self, spotter: Spotter) -> list[Event]:
        current = spotter.under_way(PARTIAL_PROGRESS)
        if self._open:
            if any(map(self._continues, filter(None, [current, *spotter.pending()]))):
                self._open = (self._open[0], self._now)
            return self._cancel() if self._now - self._open[1] > PARTIAL_PATIENCE else []
        if current and current.confidence >= self._min_confidence:
            self._open = (self._event("partial", current), self._now)
            return [dict(self._open[0])]
        return []

    def _continues(self, spotted: Spotted) -> bool:
        partial = self._open[0] if self._open else {}
        return (
            spotted.action == partial.get("action")
            and spotted.start <= partial["end"]
            and spotted.end >= partial["start"]
        )

    def _cancel(self) -> list[Event]:
        opened, self._open = self._open, None
        return [opened[0] | {"type": "cancelled", "emitted": round(self._now, 6)}] if opened else []

    def _event(self, kind: str, spotted: Spotted, number: int | None = None) -> Event:
        self._ids += number is None
        return {
            "type": kind,
            "id": number or self._ids,
            "action": spotted.action or None,
            "group": self._recognizer.config.group_of(spotted.action),
            "start": round(spotted.start, 6),
            "end": round(spotted.end, 6),
            "confidence": round(spotted.confidence, 4) if spotted.action else None,
            "emitted": round(self._now, 6),
        }


def loop_of(recognizer: Recognizer) -> LoopModel:
    if not isinstance(recognizer.model, LoopModel):
        raise UserError(
            f"This model ({recognizer.config.name}) names whole clips, and cannot find actions in "
            "time. Train one that can: roweisposes run SOURCE -c live -o DIR"
        )
    return recognizer.model


def check_spottable(recognizer: Recognizer, clips: Clips) -> None:
    loop_of(recognizer)
    recognizer.check_coordinates(clips.coordinates)
    Skeleton(seen_joints(clips)).require(recognizer.origin.rig.joints)


def spot(recognizer: Recognizer, clips: Clips, **options: float | None) -> list[Event]:
    """The final events of each recording, exactly as `Stream` would give them."""
    check_spottable(recognizer, clips)
    return [event for clip in clips for event in spot_one(recognizer, clip, **options)]


def spot_one(recognizer: Recognizer, clip: Clips, **options: Any) -> list[Event]:
    stream = Stream(recognizer, joints=clip.joints, **options)
    events = [
        event
        for pair in zip(clip.frames, clip.times.tolist(), strict=True)
        for event in stream.push(*pair)
    ]
    return [
        {"clip": str(clip.name[0])} | {key: event[key] for key in SPOT_COLUMNS[1:]}
        for event in events + stream.finish()
        if event["type"] == "final"
    ]
