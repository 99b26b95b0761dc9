"""Frames in, events out."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import UserError
from roweisposes_cli.features.causal import AHEAD
from roweisposes_cli.live.spotter import Spotted, Spotter
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.preprocess import seen_joints
from roweisposes_cli.preprocess.causal import RATE, Tracker
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.layouts import native_names
from roweisposes_cli.readers.options import Options
from roweisposes_cli.recognizer import Recognizer
from roweisposes_cli.skeleton import require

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
    skeleton: a layout's name or a list of names, for frames as that tracker gives them.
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
            self._convention = Convention.of(theirs, Options(), dims=dims)
        self.joints = self._convention.joints if self._convention else tuple(joints or wanted)
        self._tracker = Tracker(self.joints, wanted)
        self._max_delay = settings.max_delay if max_delay is None else max_delay
        self._min_confidence = settings.min_confidence if min_confidence is None else min_confidence
        if not self._max_delay >= LEAST_DELAY - 1e-9:
            raise UserError(
                f"The delay cannot be under {LEAST_DELAY:g} s: the model looks that far ahead."
            )
        self._partial, self._fps = partial, fps
        self._spotter: Spotter | None = None
        self._open: tuple[Event, float] | None = None  # a partial event, and when it last held
        self._frames, self._ids, self._now, self._was_lost = 0, 0, 0.0, False

    def push(self, frame: ArrayLike | None, time: float | None = None) -> list[Event]:
        """Take (joints, 3) positions, and return the events they settle.

        Give NaN for a joint that was not seen, and None if nobody was. `time` is in seconds.
        """
        shape = (len(self.joints), 3)
        positions = np.full(shape, np.nan) if frame is None else np.asarray(frame, dtype=float)
        if self._convention and positions.shape in (shape, (shape[0], 2)):
            positions = self._convention.apply(positions[None])[0].astype(float)
        if positions.shape != shape:
            raise UserError(f"A frame must have the shape {shape}, not {positions.shape}.")
        if time is not None and not math.isfinite(time):
            raise UserError(f"A frame's time must be a number of seconds, not {time}.")
        self._now = self._frames / self._fps if time is None else float(time)
        self._frames += 1
        last_seen = self._tracker.seen_at
        lost, found, ticks = self._tracker.push(self._now, positions)
        events: list[Event] = []
        if lost:
            events += self._settle_all()
            events.append(self._event("lost", Spotted("", last_seen, self._now, 0)))
            self._was_lost = True
        if found:
            self._spotter = Spotter(self._recognizer, self._model, self._now, self._max_delay)
            if self._was_lost:
                events.append(self._event("found", Spotted("", self._now, self._now, 0)))
        if self._spotter:
            for body in ticks:
                events += self._finals(self._spotter.push(body))
            if self._partial and ticks:
                events += self._partials(self._spotter)
        return events

    def finish(self) -> list[Event]:
        """The input has ended: settle whatever is open."""
        self._tracker = Tracker(self.joints, self._recognizer.origin.rig.joints)
        return self._settle_all()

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
    require(recognizer.origin.rig.joints, seen_joints(clips))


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
