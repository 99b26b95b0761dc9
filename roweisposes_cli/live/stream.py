"""Frames in, events out."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.live.checks import StartCheck
from roweisposes_cli.live.clock import SteadyClock, Timed
from roweisposes_cli.live.frames import FrameReader
from roweisposes_cli.models.loop.spotter import Spotted, Spotter
from roweisposes_cli.preprocess.causal import LOST_SECONDS, Tracker
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.recognition.following import follower_of
from roweisposes_cli.recognition.recognizer import Recognizer

# An action is reported as under way once it has got this far, with this share of its ticks nearest
# to its own poses. It is cancelled when it has been off the best path for this many seconds.
PARTIAL_PROGRESS = 0.4
PARTIAL_SUPPORT = 0.34
PARTIAL_PATIENCE = 0.5
# A set ends at a pause of so many seconds, or of two repetitions if that is longer.
SET_PAUSE = 5.0
MOST_AT_ONE_TIME = 90  # frames; a coarse clock repeats itself less often

SPOT_COLUMNS = ("clip", "action", "group", "start", "end", "confidence", "emitted", "count")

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

    >>> from roweisposes_cli import Roweisposes
    >>> from roweisposes_cli.data import synthetic
    >>> clips = synthetic.generate(subjects=3, trials=1)
    >>> model = Roweisposes("live").fit(clips, clips.action).recognizer_
    >>> new = synthetic.generate_untrimmed(["bow", "kick"], subjects=1, repeats=1)
    >>> stream = Stream(model, joints=new.joints)
    >>> events = [event for frame in new.frames for event in stream.push(frame)] + stream.finish()
    >>> [(event["type"], event["action"]) for event in events]
    [('final', 'kick'), ('final', 'bow')]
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
        follower, settings = follower_of(self._recognizer), self._recognizer.config.spot
        max_delay = settings.max_delay if max_delay is None else max_delay
        min_confidence = settings.min_confidence if min_confidence is None else min_confidence
        least = (follower.recipe.ahead + 1) / follower.recipe.rate
        if not max_delay >= least - 1e-9:
            raise UserError(f"The delay cannot be under {least:g} s: the model looks so far ahead.")
        if not (0 <= min_confidence <= 1 and fps > 0):
            raise UserError("min_confidence lies between 0 and 1, and fps above 0.")
        self._follower = follower.with_settings(max_delay=max_delay, min_confidence=min_confidence)
        self._actions: list[str] = self._recognizer.actions.tolist()
        self._partial, self._fps = partial, fps
        self._reader = FrameReader(self._recognizer.origin, skeleton, joints)
        self.joints = self._reader.joints
        # How the frames got their axes, for advice on turned ones; None if they have been checked.
        self.read_by: Convention | None = self._reader.convention
        self._start()

    def _start(self) -> None:
        origin, joints = self._recognizer.origin, self._reader.own_joints
        self._reader.forget_people()
        self._clock, self._check = SteadyClock(), StartCheck(self._recognizer, joints)
        flat = origin.coordinates == "2d"
        self._tracker = Tracker(joints, origin.rig, self._follower.recipe.rate, flat=flat)
        self._began: float | None = None
        self._spotter: Spotter | None = None
        self._open: tuple[Event, float] | None = None  # a partial event, and when it last held
        self._last_final: Event | None = None
        self._frames, self._same_time, self._ids, self._now = 0, 0, 0, 0.0
        self._was_lost = self._is_unfamiliar = False

    def push(self, frame: ArrayLike | None, time: float | None = None) -> list[Event]:
        """Take (joints, 3) or (people, joints, 3) positions, and return the events they settle.

        Give NaN for a joint that was not seen, and None if nobody was. `time` is in seconds, and
        events are on the same clock.
        """
        poses = self._reader.poses(frame)
        if time is not None and not math.isfinite(time):
            raise UserError(f"A frame's time must be a number of seconds, not {time}.")
        timed = self._clock.push(self._frames / self._fps if time is None else float(time), poses)
        self._frames += 1
        return self._stuck_or_not(timed) + self._take_all(timed)

    def finish(self) -> list[Event]:
        """The input has ended: settle whatever is open. The stream is then as new."""
        try:
            events = self._take_all(self._clock.release())
            return events + ([] if self._check.is_done else self._checked()) + self._settle_all()
        finally:
            self._start()

    def notice(self, kind: str, since: float | None = None) -> Event:
        """An event that is about the input, and no action."""
        return self._event(kind, Spotted(-1, self._now if since is None else since, self._now, 0))

    def _stuck_or_not(self, timed: list[Timed]) -> list[Event]:
        """Frames that all bear one time show no movement, and that must not pass for rest."""
        was_stuck = self._same_time > MOST_AT_ONE_TIME
        self._same_time = 0 if timed and timed[-1][0] != self._now else self._same_time + 1
        if was_stuck == (self._same_time > MOST_AT_ONE_TIME):
            return []
        if not was_stuck:
            log.warning(f"The time has stuck at {self._now:g} s, so no action can be found.")
        return [self.notice("resumed" if was_stuck else "stalled")]

    def _take_all(self, timed: list[Timed]) -> list[Event]:
        if timed:
            self._now = timed[-1][0]
        return [event for time, poses in timed for event in self._take(time, poses)]

    def _take(self, time: float, poses: Floats) -> list[Event]:
        people, events = self._reader.followed(time, poses), []
        if not self._check.is_done and self._check.push(time, people[0]):
            events += self._checked()
        self._began = time if self._began is None else self._began
        last_seen = self._tracker.seen_at if self._spotter else self._began
        lost, found, ticks = self._tracker.push(time, people)
        # A covered camera must not pass for a quiet room.
        never_found = not (self._spotter or self._was_lost) and time - last_seen > LOST_SECONDS
        if lost or never_found:
            events += self._settle_all()
            events.append(self._event("lost", Spotted(-1, last_seen, time, 0)))
            self._was_lost = True
        if found:
            self._spotter = Spotter(self._follower, time)
            if self._was_lost:
                events.append(self._event("found", Spotted(-1, time, time, 0)))
        if self._spotter and ticks:
            events += self._finals(self._spotter.push(np.array(ticks)))
            if self._spotter.is_familiar is self._is_unfamiliar:
                events.append(self._familiarity_changed())
            if self._partial:
                events += self._partials(self._spotter)
        return events

    def _checked(self) -> list[Event]:
        is_turned = self._check.looks_turned(self.read_by, self._follower.model.starts)
        return [self.notice("turned", self._began)] if is_turned else []

    def _familiarity_changed(self) -> Event:
        self._is_unfamiliar = not self._is_unfamiliar
        return self.notice("unfamiliar" if self._is_unfamiliar else "familiar")

    def _settle_all(self) -> list[Event]:
        spotter, self._spotter = self._spotter, None
        return self._finals(spotter.finish()) + self._cancel() if spotter else []

    def _finals(self, settled: list[Spotted]) -> list[Event]:
        events = []
        for spotted in settled:
            number = None
            if self._open and self._continues(spotted):
                number, self._open = self._open[0]["id"], None
            self._last_final = self._event("final", spotted, number)
            events.append(dict(self._last_final))
        return events

    def _partials(self, spotter: Spotter) -> list[Event]:
        current = spotter.under_way(PARTIAL_PROGRESS)
        if self._open:
            if any(map(self._continues, filter(None, [current, *spotter.pending()]))):
                self._open = (self._open[0], self._now)
            return self._cancel() if self._now - self._open[1] > PARTIAL_PATIENCE else []
        if current and current.confidence >= PARTIAL_SUPPORT:
            self._open = (self._event("partial", current), self._now)
            return [dict(self._open[0])]
        return []

    def _continues(self, spotted: Spotted) -> bool:
        partial = self._open[0] if self._open else {}
        return (
            self._actions[spotted.action] == partial.get("action")
            and spotted.start <= partial["end"]
            and spotted.end >= partial["start"]
        )

    def _cancel(self) -> list[Event]:
        opened, self._open = self._open, None
        return [opened[0] | {"type": "cancelled", "emitted": round(self._now, 6)}] if opened else []

    def _count(self, spotted: Spotted) -> int:
        """A repetition's number in its set, which another action or a long pause ends."""
        last = self._last_final
        if not last or last["action"] != self._actions[spotted.action]:
            return 1
        longest_pause = max(SET_PAUSE, 2 * (last["end"] - last["start"]))
        return int(last["count"]) + 1 if spotted.start - last["end"] <= longest_pause else 1

    def _event(self, kind: str, spotted: Spotted, number: int | None = None) -> Event:
        action = self._actions[spotted.action] if spotted.action >= 0 else None
        # A stall depends on our clock, and must not change the other events' numbers.
        is_numbered = kind not in ("stalled", "resumed")
        self._ids += is_numbered and number is None
        return {
            "type": kind,
            "id": number or self._ids if is_numbered else None,
            "action": action,
            "group": action and self._recognizer.config.group_of(action),
            "start": round(spotted.start, 6),
            "end": round(spotted.end, 6),
            "confidence": round(spotted.confidence, 4) if action else None,
            "emitted": round(self._now, 6),
            "count": self._count(spotted) if action else None,
        }


def check_spottable(recognizer: Recognizer, clips: Clips) -> None:
    follower_of(recognizer)
    recognizer.check_coordinates(clips.coordinates)


def spot(recognizer: Recognizer, clips: Clips, **options: float | None) -> list[Event]:
    """The final events of each recording, exactly as `Stream` would give them."""
    check_spottable(recognizer, clips)
    return [event for clip in clips for event in spot_one(recognizer, clip, **options)]


def spot_one(recognizer: Recognizer, clip: Clips, **options: Any) -> list[Event]:
    stream = Stream(recognizer, joints=clip.joints, **options)
    stream.read_by = None
    frames = zip(clip.frames, clip.times.tolist(), strict=True)
    events = [event for frame, time in frames for event in stream.push(frame, time)]
    return [
        {"clip": str(clip.name[0])} | {key: event[key] for key in SPOT_COLUMNS[1:]}
        for event in events + stream.finish()
        if event["type"] == "final"
    ]
