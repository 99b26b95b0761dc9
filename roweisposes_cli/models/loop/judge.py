"""A second look at each event that the loop proposes, as a whole clip.

The loop sees an action mixed with the memory of what went before it. A clip's own description does
not, so it is better at naming one that follows another at once. The two views together say how
likely the event is to be right.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, blocks, logistic, second_moment
from roweisposes_cli.data.clips import Clips, Coordinates
from roweisposes_cli.features.causal import TEMPOS
from roweisposes_cli.features.description import Description
from roweisposes_cli.features.motion import LinkMotion
from roweisposes_cli.models.loop.likeness import Templates
from roweisposes_cli.models.summary import summaries
from roweisposes_cli.poses.spans import Performances, overlap
from roweisposes_cli.preprocess import preprocess
from roweisposes_cli.preprocess.causal import RATE
from roweisposes_cli.preprocess.rig import Rig
from roweisposes_cli.subspace.regression import Regression

FRAMES, LIFT = 16, 400
# Training pieces: each performance, a copy whose ends are off by about this share of its length,
END_ERROR = 0.15
# and random pieces. Those that overlap a performance this much count as it, or as background.
LEAST_SAME, MOST_BACKGROUND = 0.6, 0.42
PIECES_AT_ONCE = 256


class Judge(NamedTuple):
    features: LinkMotion
    regression: Regression  # from a piece's summary to each action, and last to the background
    templates: Templates
    lengths: Floats  # (n_actions,): the usual ticks of each, as it was really done
    twins: Bools  # (n_actions, n_actions): those that differ in little but that
    # The log-odds that an event is right are the sum of these weights times its cues: 1; the
    # regression's score for the action, its lead over any other, and its score for the background;
    # the likeness to a template; the share of ticks whose nearest pose is of the action; and the
    # log of the factor by which the length is off. They were fitted to events of five data sets.
    odds: Floats = np.array([-1.5, 0.5, 2.6, -2.2, 2.7, 1.2, -1.7])
    # For so many ticks after an event, the loop's choice of action is only a bonus to its score.
    crowded_ticks: int = 5 * RATE
    proposal_bonus: float = 0.1
    twin_timing: float = 3.0  # among twins, the weight of that log against the score

    @classmethod
    def fit(
        cls, description: Description, clips: Ints, acted: Performances, shown: Ints, config: Config
    ) -> Self:
        """`shown` is the action that each chain shows. One that shows another is not used."""
        sizes = config.features.model_copy(update={"frames": FRAMES, "lift": LIFT, "bandwidth": 1})
        features = LinkMotion.draw(
            description.clips.rig, config.model_copy(update={"features": sizes})
        )
        vectors, owner = _training_pieces(features, description, clips, acted, config)
        chain, actions = acted.chain, len(shown) // len(TEMPOS)
        rows = np.flatnonzero((owner < 0) | (shown[chain] == chain % actions)[owner])
        classes = np.where(owner < 0, actions, chain[owner] % actions)[rows]
        regression = Regression.fit(vectors, rows, classes, partial(second_moment, vectors, rows))
        lengths = np.array([np.median(acted.lengths[chain == own]) for own in range(actions)])
        twins = np.eye(actions, dtype=bool)
        twins[np.arange(len(shown)) % actions, shown] = True
        templates = Templates.fit(description, clips, acted)
        return cls(features, regression, templates, lengths, twins | twins.T)

    def named(self, summary: Floats, proposed: int, ticks: int, since_last: float) -> int:
        """The action of an event of so many `ticks`, which starts so many after the last."""
        if since_last > self.crowded_ticks:
            return proposed
        merits = self.regression(summary)[:-1]
        merits[proposed] += self.proposal_bonus
        twins = np.flatnonzero(self.twins[merits.argmax()])
        mistiming = np.abs(np.log(ticks / self.lengths[twins]))
        return int(twins[(merits[twins] - self.twin_timing * mistiming).argmax()])

    def cues(self, action: int, summary: Floats, features: Floats, nearest: Ints) -> Floats:
        """From an event's `summarised` points, its ticks' features and their nearest actions."""
        scores = self.regression(summary)
        lead = scores[action] - np.delete(scores, action).max()
        likeness = self.templates.likeness(features)[action :: len(self.lengths)].max()
        shares = [1, scores[action], lead, scores[-1], likeness, np.mean(nearest == action)]
        mistiming = abs(np.log(len(features) / self.lengths[action]))
        return np.append(np.clip(shares, [0, 0, -1, 0, 0, 0], 1), mistiming)

    def confidence(self, cues: Floats) -> float:
        return float(logistic(cues @ self.odds))


def summarised(
    features: LinkMotion,
    pieces: Sequence[Floats],
    rates: Sequence[float],
    rig: Rig,
    coordinates: Coordinates,
    config: Config,
) -> Floats:
    """(n_pieces, n_statistics) of pieces of (n_ticks, n_points, 3), at so many ticks a second."""
    times = [np.arange(len(piece)) / rate for piece, rate in zip(pieces, rates, strict=True)]
    clips = Clips.from_arrays(pieces, rig.skeleton.names, times=times, coordinates=coordinates)
    settings = config.preprocess.model_copy(update={"align": "clip", "plausible": False})
    return summaries(features.describe(preprocess(clips, settings, rig.of_kept_joints())[0]))


def _training_pieces(
    features: LinkMotion, description: Description, clips: Ints, acted: Performances, config: Config
) -> tuple[Floats, Ints]:
    """The pieces' summaries, and each one's place in `acted`, or -1 for background."""
    assert description.ticks
    points, tempos, whole = description.ticks.points, description.ticks.tempo, description.clips
    pieces: list[tuple[int, ...]] = []
    owners = []
    for clip in clips:
        offset, stop = description.offsets[clip : clip + 2]
        rng = np.random.default_rng([config.seed, stop - offset])
        for tempo in range(len(TEMPOS)):
            low, high = offset + np.searchsorted(tempos[offset:stop], [tempo, tempo + 1])
            own = np.flatnonzero((acted.clip == clip) & (acted.tempo == tempo))
            bounds, owner = _pieces(acted.starts[own] - low, acted.lengths[own], high - low, rng)
            pieces += map(tuple, (low + bounds).tolist())
            owners.append(np.append(own, -1)[owner])
    # Folds have most of their pieces in common.
    known: dict[tuple[int, ...], Floats] = description.memo.get("pieces", dict)
    new = [piece for piece in pieces if piece not in known]
    for block in blocks(len(new), PIECES_AT_ONCE):
        rates = [RATE / TEMPOS[tempos[start]].stride for start, _ in new[block]]
        ticks = [points[start:stop] for start, stop in new[block]]
        vectors = summarised(features, ticks, rates, whole.rig, whole.coordinates, config)
        known.update(zip(new[block], vectors, strict=True))
    return np.array([known[piece] for piece in pieces]), np.concatenate(owners)


def _pieces(starts: Ints, lengths: Ints, rows: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """(n, 2) starts and stops among some `rows`, and which performance each shows, or -1."""
    exact = np.column_stack([starts, starts + lengths])
    shifted = exact + lengths[:, None] * rng.normal(0, END_ERROR, exact.shape)
    usual = lengths if len(lengths) else np.array([2 * RATE])
    count = 1 + int(rows / max(np.median(usual), RATE))
    sizes = rng.choice(usual, count) * np.exp(rng.uniform(-1.2, 0.3, count))
    random = rng.uniform(0, rows, (count, 1)) + np.outer(sizes, [-0.5, 0.5])
    # The stillness before the recording is background whatever else there is.
    bounds = np.vstack([exact, shifted, random, [0, 3]]).clip(0, rows).astype(int)
    bounds = bounds[(bounds[:, 1] - bounds[:, 0] >= 3) | (np.arange(len(bounds)) < len(exact))]
    shared = np.pad(overlap(*bounds.T[..., None], *exact.T), ((0, 0), (0, 1)))
    shared[range(len(exact)), range(len(exact))] = 2  # two actions may have the very same span
    most = shared.max(axis=1)
    clear = (most >= LEAST_SAME) | (most < MOST_BACKGROUND)
    return bounds[clear], np.where(most >= LEAST_SAME, shared.argmax(axis=1), -1)[clear]
