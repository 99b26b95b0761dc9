"""Poses for live recognition: phases inside the labelled spans, and background between them."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.arrays import Ints, Texts, ranges
from roweisposes_cli.clips import Clips, Spans
from roweisposes_cli.errors import UserError, listing
from roweisposes_cli.features import Vectors
from roweisposes_cli.poses.keyposes import cluster
from roweisposes_cli.preprocess.causal import RATE
from roweisposes_cli.settings import Config
from roweisposes_cli.subspace.distances import squared_euclidean

# This many ticks just before and just after an action are poses of their own, which sharpens
# where it starts and ends.
MARGIN = 4
MOST_CLUSTERED = 4000


class Performances(NamedTuple):
    """Spans as runs of a description's rows. They may overlap."""

    action: Texts
    starts: Ints
    lengths: Ints


def spans_of(clips: Clips) -> Spans:
    """A trimmed clip is one span from end to end."""
    return clips.spans or Spans(
        np.arange(len(clips)), clips.action, 0 * clips.durations, clips.durations
    )


def performances(clips: Clips, vectors: Vectors, train: Ints, least: int) -> Performances:
    """The training clips' spans in which someone was tracked, each of `least` rows or more."""
    spans, (_, offsets, _, seconds), found = spans_of(clips), vectors.description, []
    for clip, action, start, end in zip(
        *(column[np.isin(spans.clip, train)] for column in spans), strict=True
    ):
        own = seconds[offsets[clip] : offsets[clip + 1]]
        inside = np.flatnonzero(
            np.abs(own - (start + end) / 2) <= (end - start + 1 / RATE) / 2 + 1e-6
        )
        if len(inside):
            length = min(max(inside[-1] - inside[0] + 1, least), len(own))
            found.append((action, offsets[clip] + min(inside[0], len(own) - length), length))
    if not found:
        raise UserError(
            f"No labelled span shows a person in the training recordings {listing(clips.name[train])}. "
            "Label spans in the recordings of at least two subjects."
        )
    if min(length for _, _, length in found) < least:
        raise UserError("A recording is too short for that many phases. Lower poses.phases.")
    return Performances(*map(np.array, zip(*found, strict=True)))


def background(
    vectors: Vectors, train: Ints, acted: Performances, config: Config
) -> tuple[Ints, Texts]:
    """The training rows outside every span, and the name of each one's pose."""
    rows, _ = vectors.description.rows_of(train)
    rows = np.setdiff1d(rows, ranges(acted.starts, acted.lengths))
    values = vectors.description.values
    sample = values[rows[:: -(-len(rows) // MOST_CLUSTERED)]]
    _, centres = cluster(sample, config.spot.background, config.seed, restarts=1)
    nearest = squared_euclidean(values[rows], centres).argmin(axis=1)
    names = np.array(
        [f"(background {number + 1})" for number in range(len(centres))], dtype=object
    )[nearest]
    for action, start, length in zip(*acted, strict=True):
        for side, first in (("before", start - MARGIN), ("after", start + length)):
            names[slice(*np.searchsorted(rows, [first, first + MARGIN]))] = f"({side} {action})"
    return rows, names.astype(str)
