"""A recogniser as the follower of a stream, and the calibration of its events' confidence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from roweisposes_cli.core.arrays import blocks
from roweisposes_cli.features.causal import TICKS_AT_ONCE
from roweisposes_cli.models import live_parts
from roweisposes_cli.models.loop.spotter import Follower, Spotted, Spotter
from roweisposes_cli.poses.spans import LEAST_OVERLAP, overlap, spans_of
from roweisposes_cli.preprocess.causal import sightings
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.recognition.recognizer import Recognizer

ENOUGH_EVENTS = 60
LEAST_KEPT = 0.1  # less likely events would only hide better readings of their stretch
# The shifts that are tried, and how far from 0 one is expected to lie before any event is seen.
_SHIFTS, SHIFT_SPREAD = np.linspace(-3, 3, 121), 0.5


def follower_of(recognizer: Recognizer) -> Follower:
    """Refuses a model that is not a live one."""
    config, origin = recognizer.config, recognizer.origin
    recipe, model = live_parts(recognizer.features, recognizer.model, config)
    return Follower(recipe, model, origin.rig, origin.coordinates, config)


def calibrated(
    recognizer: Recognizer, held_out: Iterable[tuple[Recognizer, Features]]
) -> Recognizer:
    """Shift the log-odds of events to suit those that inner models find in new recordings."""
    odds: list[float] = []
    right: list[bool] = []
    for inner, clips in held_out:
        for clip in clips:
            spans = spans_of(clip)
            for event in _events(follower_of(inner).with_settings(min_confidence=LEAST_KEPT), clip):
                own = spans.action == inner.actions[event.action]
                shares = overlap(spans.start[own], spans.end[own], event.start, event.end)
                odds.append(np.log(event.confidence) - np.log1p(-event.confidence))
                right.append(bool((shares >= LEAST_OVERLAP).any()))
        if len(right) >= ENOUGH_EVENTS:
            break
    signed = np.where(right, 1, -1) * (_SHIFTS[:, None] + odds)
    costs = np.logaddexp(0, -signed).sum(axis=1) + np.square(_SHIFTS / SHIFT_SPREAD) / 2
    model = follower_of(recognizer).model
    assert model.judge
    weights = model.judge.odds.copy()
    weights[0] += _SHIFTS[costs.argmin()]
    return replace(recognizer, model=model._replace(judge=model.judge._replace(odds=weights)))


def _events(follower: Follower, clip: Features) -> Iterator[Spotted]:
    for found_at, ticks in sightings(clip, follower.recipe.rate):
        spotter = Spotter(follower, found_at)
        for block in blocks(len(ticks), TICKS_AT_ONCE):
            yield from spotter.push(ticks[block])
        yield from spotter.finish()
