"""Poses for live recognition: phases inside the labelled spans, and background between them."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, Texts, ranges
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import Clips, Spans
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses.keyposes import cluster
from roweisposes_cli.poses.phases import Cut, equal_phases
from roweisposes_cli.preprocess.causal import RATE
from roweisposes_cli.subspace.distances import squared_euclidean

# This many ticks just before and just after an action are poses of their own, which sharpens
# where it starts and ends.
MARGIN = 6
MOST_CLUSTERED = 4000


class Performances(NamedTuple):
    """Spans as runs of a description's rows. They may overlap."""

    action: Texts
    starts: Ints
    lengths: Ints
    peaks: Floats  # the greatest movement in each


def spans_of(clips: Clips) -> Spans:
    """A trimmed clip is one span from end to end."""
    return clips.spans or Spans(
        np.arange(len(clips)), clips.action, 0 * clips.durations, clips.durations
    )


def cut(description: Description, clips: Ints, config: Config) -> Cut:
    """The clips' spans in phases of equal length, and the rest as background."""
    acted = performances(description, clips, config.poses.phases)
    phases = equal_phases(ranges(acted.starts, acted.lengths), acted.lengths, acted.action, config)
    idle_rows, idle_names = background(description, clips, acted, config)
    names, idle = np.unique(idle_names, return_inverse=True)
    return Cut(
        np.append(phases.rows, idle_rows),
        np.append(phases.poses, len(phases.names) + idle),
        np.append(phases.names, names),
        phases.actions,
        acted.lengths,
    )


def performances(description: Description, train: Ints, least: int) -> Performances:
    """The training clips' spans in which someone was tracked, each of `least` rows or more."""
    clips, found = description.clips, []
    spans = spans_of(clips)
    assert description.ticks
    for place in np.flatnonzero(np.isin(spans.clip, train)):
        clip, action, start, end = (column[place] for column in spans)
        offset, stop = description.offsets[clip : clip + 2]
        seconds, half_tick = description.ticks.seconds[offset:stop], 0.5 / RATE + 1e-6
        inside = np.flatnonzero((seconds >= start - half_tick) & (seconds <= end + half_tick))
        if not len(inside):
            continue
        if len(seconds) < least:
            raise UserError("A recording is too short for that many phases. Lower poses.phases.")
        length = max(inside[-1] - inside[0] + 1, least)
        first = min(offset + inside[0], stop - length)
        peak = description.ticks.movement[first : first + length].max()
        found.append((action, first, length, peak))
    if not found:
        raise UserError(
            "No labelled span shows a person in the training recordings "
            f"{listing(clips.name[train])}. Label spans in the recordings of at least two subjects."
        )
    return Performances(*map(np.array, zip(*found, strict=True)))


def background(
    description: Description, train: Ints, acted: Performances, config: Config
) -> tuple[Ints, Texts]:
    """The training rows outside every span, and the name of each one's pose."""
    rows, _ = description.rows_of(train)
    rows = np.setdiff1d(rows, ranges(acted.starts, acted.lengths))
    values = description.values
    sample = values[rows[:: -(-len(rows) // MOST_CLUSTERED)]]
    _, centres = cluster(sample, config.spot.background, config.seed, restarts=1)
    nearest = squared_euclidean(values[rows], centres).argmin(axis=1)
    names = np.array([f"(background {number + 1})" for number in nearest], dtype=object)
    for action, start, length, _ in zip(*acted, strict=True):
        for side, first in (("before", start - MARGIN), ("after", start + length)):
            names[slice(*np.searchsorted(rows, [first, first + MARGIN]))] = f"({side} {action})"
    return rows, names.astype(str)
