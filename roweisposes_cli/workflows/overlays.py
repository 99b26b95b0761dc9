"""A command's answers, drawn on the video that they are about."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.readers.formats.video import recording_of
from roweisposes_cli.readers.people import is_seen
from roweisposes_cli.video import is_video
from roweisposes_cli.video.extraction import extract
from roweisposes_cli.video.landmarks import Landmarks
from roweisposes_cli.video.overlay import Caption, check_target, write_overlay

Row = Mapping[str, Any]


class Overlay:
    """Make it before any slow work, as it checks the names. Draw the clips of `sources` later."""

    def __init__(self, target: Path, sources: Sequence[Path]) -> None:
        self._target, self._video = target, sources[0]
        if len(sources) > 1 or self._video.is_dir() or not is_video(self._video):
            raise UserError("--overlay draws on a video, so name one video file as the source.")
        check_target(target, self._video)

    def draw_answers(self, clips: Clips, answers: Sequence[Row]) -> None:
        """answers: those of `predict`, one for each clip."""
        captions = []
        for clip, start, answer in zip(clips, self._starts(clips), answers, strict=True):
            action, end = answer["predicted"], start + clip.times[-1]
            if action is None:
                captions.append(Caption(f"none of these: {answer['reason']}", None, start, end))
                continue
            # The action is named from the start, and the count rises as each repetition begins.
            begins = [start + first for first, _ in answer["spans"]]
            for count, since in enumerate([start, *begins]):
                shown = count if begins else None
                captions.append(Caption(action, answer["confidence"], since, end, shown))
        self._write(captions)

    def draw_events(self, events: Sequence[Row]) -> None:
        """events: those of `spot`."""
        names = ("action", "confidence", "start", "end", "count")
        captions = [Caption(*(event[name] for name in names)) for event in events]
        self._write(captions, timeline=True)

    def draw_labels(self, clips: Clips) -> None:
        if clips.spans is None:
            starts = self._starts(clips)
            spans = zip(clips.action, starts, starts + clips.durations, strict=True)
        else:
            spans = zip(clips.spans.action, clips.spans.start, clips.spans.end, strict=True)
        captions = [Caption(str(action), None, *times) for action, *times in spans if action]
        self._write(captions, timeline=clips.spans is not None or len(clips) > 1)

    @cached_property
    def _landmarks(self) -> Landmarks:
        return extract(self._video)

    def _starts(self, clips: Clips) -> Floats:
        """(n_clips,) seconds of the video. A manifest's cuts are found by their first pose."""
        whole, starts = recording_of(self._landmarks), []
        poses = np.nan_to_num(whole.frames[:, 0])
        for clip in clips:
            first = is_seen(clip.frames).argmax()
            place = (poses == np.nan_to_num(clip.frames[first])).all(axis=(1, 2)).argmax()
            starts.append(whole.times[place] - clip.times[first])
        return np.array(starts)

    def _write(self, captions: list[Caption], *, timeline: bool = False) -> None:
        write_overlay(self._target, self._video, self._landmarks, captions, timeline=timeline)
        log.info(f"Drew {self._target}.")
