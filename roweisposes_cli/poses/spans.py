"""Poses for live recognition: phases inside the labelled spans, and background between them."""

from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Floats, Ints, Texts, blocks, ranges
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import Clips, Spans, rows_for
from roweisposes_cli.features.causal import TEMPOS
from roweisposes_cli.features.description import Description
from roweisposes_cli.poses import cycles
from roweisposes_cli.poses.keyposes import cluster
from roweisposes_cli.poses.labels import numbered
from roweisposes_cli.poses.phases import Cut, equal_phases
from roweisposes_cli.preprocess.causal import RATE
from roweisposes_cli.subspace.distances import squared_euclidean

# This many rows just before and just after an action are poses of their own, which sharpens
# where it starts and ends.
MARGIN = 6
MOST_CLUSTERED = 4000
# An event is right if its `overlap` with a span of its action is at least this.
LEAST_OVERLAP = 0.5


class Performances(NamedTuple):
    """Spans as runs of a description's rows: all at one tempo, then all at the next.

    They may overlap.
    """

    action: Texts
    tempo: Ints  # a place in `TEMPOS`
    clip: Ints
    starts: Ints
    lengths: Ints
    peaks: Floats  # the greatest movement in each

    @property
    def chain(self) -> Ints:
        """Each action at each tempo has a chain: `tempo * n_actions + action`."""
        actions, action = numbered(self.action)
        return self.tempo * len(actions) + action


def spans_of(clips: Clips) -> Spans:
    """A trimmed clip is one span from end to end."""
    return clips.spans or Spans(
        np.arange(len(clips)), clips.action, 0 * clips.durations, clips.durations
    )


def overlap(
    start: Floats | float,
    end: Floats | float,
    other_start: Floats | float,
    other_end: Floats | float,
) -> Floats:
    """Intersection over union; below 0 for intervals that lie apart, and 1 for one instant."""
    union = np.maximum(end, other_end) - np.minimum(start, other_start)
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    return np.asarray((shared + (union == 0)) / (union + (union == 0)))


def repetitions(clips: Clips, chosen: Ints, config: Config) -> Spans:
    """The labelled spans of the `chosen` clips or, in trimmed ones, each repetition."""
    if clips.spans:
        found = rows_for(clips.spans, chosen)
    else:
        found = cycles.repetitions(clips[chosen], config.preprocess)
    return found._replace(clip=chosen[found.clip])


def cut(description: Description, clips: Ints, config: Config) -> Cut:
    """The clips' spans in phases of equal length, and the rest as background."""
    acted = performances(description, clips, config)
    suffixes = np.array(["", *(f" (at {each.stretch:g} times its length)" for each in TEMPOS[1:])])
    chains = np.char.add(acted.action, suffixes[acted.tempo])
    phases = equal_phases(ranges(acted.starts, acted.lengths), acted.lengths, chains, config)
    idle_rows, idle_names = _background(description, clips, acted._replace(action=chains), config)
    names, idle = np.unique(idle_names, return_inverse=True)
    return Cut(
        np.append(phases.rows, idle_rows),
        np.append(phases.poses, len(phases.names) + idle),
        np.append(phases.names, names),
        numbered(acted.action)[0],
        acted.lengths,
    )


def performances(description: Description, train: Ints, config: Config) -> Performances:
    """The training clips' spans in which someone was tracked, with a row or more for each phase."""
    key = ("performances", train.tobytes(), config.poses.phases)
    return description.memo.get(key, lambda: _performances(description, train, config))


def _performances(description: Description, train: Ints, config: Config) -> Performances:
    assert description.ticks
    seconds, movement, tempos, _ = description.ticks
    least, found = config.poses.phases, []
    for clip, action, start, end in zip(
        *repetitions(description.clips, train, config), strict=True
    ):
        offset, stop = description.offsets[clip : clip + 2]
        bounds = offset + np.searchsorted(tempos[offset:stop], range(len(TEMPOS) + 1))
        for tempo, (low, high) in enumerate(pairwise(bounds)):
            outside = np.maximum(start - seconds[low:high], seconds[low:high] - end)
            if not tempo and np.nanmin(outside) > 0.5 / RATE + 1e-6:
                break
            if high - low < least:
                raise UserError("A recording is too short for so many phases. Lower poses.phases.")
            inside = np.flatnonzero(outside <= max(0.5 / RATE + 1e-6, np.nanmin(outside)))
            length = max(inside[-1] - inside[0] + 1, least)
            first = min(low + inside[0], high - length)
            found.append(
                (action, tempo, clip, first, length, movement[first : first + length].max())
            )
    if not found:
        raise UserError(
            "No labelled span shows a person in the training recordings "
            f"{listing(description.clips.name[train])}. Label spans in the recordings of at least "
            "two subjects."
        )
    return Performances(*map(np.array, zip(*sorted(found, key=itemgetter(1)), strict=True)))


def _background(
    description: Description, train: Ints, acted: Performances, config: Config
) -> tuple[Ints, Texts]:
    """The training rows outside every span, and the name of each one's pose."""
    rows, _ = description.rows_of(train)
    rows, values = np.setdiff1d(rows, ranges(acted.starts, acted.lengths)), description.values
    sample = values[rows[:: -(-len(rows) // MOST_CLUSTERED)]]
    _, centres = cluster(sample, config.spot.background, config.seed, restarts=1)
    parts = (values[rows[block]] for block in blocks(len(rows), MOST_CLUSTERED))
    nearest = np.concatenate([squared_euclidean(part, centres).argmin(axis=1) for part in parts])
    names = np.array([f"(background {number + 1})" for number in nearest], dtype=object)
    for action, start, length in zip(acted.action, acted.starts, acted.lengths, strict=True):
        for side, first in (("before", start - MARGIN), ("after", start + length)):
            names[slice(*np.searchsorted(rows, [first, first + MARGIN]))] = f"({side} {action})"
    return rows, names.astype(str)
