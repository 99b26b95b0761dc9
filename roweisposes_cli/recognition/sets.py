"""Sets of repetitions: train on their pieces, and name a set by its pieces' scores."""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, offsets_of, owners
from roweisposes_cli.features import FeatureKind
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.confidence import Evidence
from roweisposes_cli.models.soft import PERFECT_SCORE
from roweisposes_cli.models.summary import regression, summaries
from roweisposes_cli.poses import cycles
from roweisposes_cli.poses.candidates import Cut, Traces
from roweisposes_cli.poses.counter import Counter
from roweisposes_cli.poses.labels import numbered
from roweisposes_cli.poses.shapes import Tracing, from_rest
from roweisposes_cli.preprocess.features import Features

SEVERAL_ACTIONS = "it holds several actions in turn; try `spot`"

# Two actions differ only in their counts if their templates are this alike, and single
# repetitions of them are told apart less often than this.
TWIN_LIKENESS, TWIN_ACCURACY = 0.8, 0.8

Scorer = Callable[[Description, Ints], Evidence]


class Reading(NamedTuple):
    """What a recogniser makes of clips, some of which may be sets."""

    evidence: Evidence  # for a set, the mean over its whole repetitions
    spans: list[Floats]  # for each clip, (n_repetitions, 2): starts and ends in seconds
    mixtures: dict[int, Evidence]  # of the pieces of each clip that holds several actions


class _Pieces(NamedTuple):
    """One way to cut a clip, as the recogniser sees it."""

    cut: Cut
    spans: Floats  # (n_repetitions, 2)
    evidence: Evidence  # of the whole repetitions

    @classmethod
    def of(cls, features: Features, clip: int, cut: Cut, kind: FeatureKind, score: Scorer) -> Self:
        first, last = cut.frames.T
        pieces = kind.describe(features.pieces(np.full(len(first), clip), first, last + 1))
        delays = features.times[features.offsets[clip] + first, None]
        spans = delays + _described_seconds(pieces, np.arange(len(first)))
        return cls(cut, spans, score(pieces, cut.whole))

    @property
    def familiarity(self) -> float:
        return float(self.evidence.familiarity.mean())


class Sets(NamedTuple):
    """What a model knows of repetitions."""

    counter: Counter
    trained_on_sets: bool
    usual_counts: Floats  # (n_actions,): the median in a training clip
    twins: Bools  # (n_actions, n_actions): those that differ in nothing but that count
    # A cut with a smaller lead stands only if its pieces are more familiar than the whole clip.
    sure_lead: float = 0.35
    # One performance with a weak score may have begun midway. It is then read as from rest, if
    # that makes it this much more familiar.
    weak_score: float = 0.45 * PERFECT_SCORE
    rephasing_margin: float = 1.0
    miscount_cost: float = PERFECT_SCORE / 2  # to a twin whose usual count is not the nearest
    # A set holds several actions if this share of its pieces each rule out the set's best action
    # by so many points of score.
    dissenting_share: float = 0.15
    dissent: float = 0.4 * PERFECT_SCORE
    mixed_head_start: float = 0.5  # in familiarity

    @classmethod
    def learn(
        cls, kind: FeatureKind, description: Description, train: Ints, config: Config
    ) -> tuple[Self | None, Description, Ints]:
        """Also the single repetitions to train on, as a description and their places in it."""
        if not config.counts_sets:
            return None, description, train
        counter, cuts = cycles.learn(_traces(description, Tracing()), train)
        _, action = numbered(description.clips.action[train])
        counts, twins = np.ones(len(train)), np.zeros((len(counter.sizes),) * 2, dtype=bool)
        if not cuts:
            return cls(counter, False, np.ones(len(twins)), twins), description, train
        bounds = [np.array([[0, length - 1]]) for length in description.clips.lengths[train]]
        for place, cut in cuts.items():
            bounds[place], counts[place] = cut.frames[cut.whole], len(cut.frames)
        source = owners(offsets_of(list(map(len, bounds))))
        pieces = _described(kind, description, train[source], np.concatenate(bounds))
        low, usual, high = np.transpose(
            [np.quantile(counts[action == own], [0.2, 0.5, 0.8]) for own in range(len(twins))]
        )
        steady, likeness = high - low <= 0.5 * usual, counter.likeness(counter.templates[0])
        for one, other in permutations(np.flatnonzero(steady), 2):
            if high[one] < low[other] and likeness[one, other] > TWIN_LIKENESS:
                pair = np.flatnonzero(np.isin(action[source], (one, other)))
                twins[[one, other], [other, one]] = not _told_apart(pieces, pair, source[pair])
        return cls(counter, True, usual, twins), pieces, np.arange(len(source))

    def read(
        self, kind: FeatureKind, score: Scorer, description: Description, clips: Ints
    ) -> Reading:
        """`score` takes each clip of a description for one performance."""
        evidence, spans, mixtures = read_whole(score, description, clips)
        features = description.clips
        for place, cuts in self.counter.cuts(_traces(description, self.counter.tracing), clips):
            options = [_Pieces.of(features, clips[place], cut, kind, score) for cut in cuts]
            best = max(options, key=self._merit)
            if best.cut.lead > self.sure_lead or best.familiarity > evidence.familiarity[place]:
                spans[place] = best.spans
                for column, values in zip(evidence, best.evidence, strict=True):
                    column[place] = values.mean(axis=0)
                if self._disagree(best.evidence.by_action):
                    mixtures[place] = best.evidence
        counts = np.array(list(map(len, spans)))
        weak = np.flatnonzero((counts == 1) & (evidence.by_action.max(axis=1) < self.weak_score))
        if len(weak):
            again = score(kind.describe(from_rest(features[clips[weak]])), np.arange(len(weak)))
            better = again.familiarity > evidence.familiarity[weak] + self.rephasing_margin
            for column, values in zip(evidence, again, strict=True):
                column[weak[better]] = values[better]
        if self.twins.any():
            self._choose_among_twins(evidence.by_action, counts)
        return Reading(evidence, spans, mixtures)

    def _merit(self, pieces: _Pieces) -> float:
        """A cut into several actions must be borne out by the scores, and then has a head start,
        since a cut into one action can look as familiar just by leaving the others out."""
        if not pieces.cut.mixed:
            return pieces.familiarity
        borne_out = self._disagree(pieces.evidence.by_action)
        return pieces.familiarity + self.mixed_head_start if borne_out else -np.inf

    def _disagree(self, by_piece: Floats) -> bool:
        best = by_piece.mean(axis=0).argmax()
        own = np.append(np.flatnonzero(self.twins[best]), best)
        against = by_piece.max(axis=1) - by_piece[:, own].max(axis=1) > self.dissent
        return bool(against.mean() >= self.dissenting_share)

    def _choose_among_twins(self, by_action: Floats, counts: Ints) -> None:
        for scores, count in zip(by_action, counts, strict=True):
            group = np.append(np.flatnonzero(self.twins[scores.argmax()]), scores.argmax())
            misses, top = np.abs(self.usual_counts[group] - count), scores.max()
            nearest = group[misses == misses.min()]
            scores[nearest] += top - scores[nearest].max()
            scores[group[misses > misses.min()]] = top - self.miscount_cost


def read_whole(score: Scorer, description: Description, clips: Ints) -> Reading:
    """Each clip as one performance."""
    spans = _described_seconds(description, clips)[:, None]
    return Reading(score(description, clips), list(spans), {})


def _traces(description: Description, tracing: Tracing) -> Traces:
    return description.memo.get(tracing, partial(Traces, description.clips, tracing))


def _described_seconds(description: Description, clips: Ints) -> Floats:
    """(len(clips), 2): when each clip's description starts and ends, which skips still ends."""
    rows = np.column_stack([description.offsets[clips], description.offsets[clips + 1] - 1])
    features = description.clips
    return np.asarray(features.times[features.offsets[clips, None] + description.frame[rows]])


def _described(kind: FeatureKind, wholes: Description, clip: Ints, bounds: Ints) -> Description:
    """Pieces between (n, 2) frames. Those that are whole clips are not described again."""
    pieces = wholes.clips.pieces(clip, bounds[:, 0], bounds[:, 1] + 1)
    rows, offsets = wholes.rows_of(clip)
    description = Description(pieces, wholes.values[rows], offsets, wholes.frame[rows])
    if len(cut := np.flatnonzero(pieces.lengths < wholes.clips.lengths[clip])):
        fresh, rows = kind.describe(pieces[cut]), description.rows_of(cut)[0]
        description.values[rows], description.frame[rows] = fresh.values, fresh.frame
    return description


def _told_apart(pieces: Description, pair: Ints, source: Ints) -> bool:
    """Whether the pieces of two actions in half of their clips name those in the other half."""
    _, action = numbered(pieces.clips.action[pair])
    half = np.empty(len(pair), dtype=bool)
    for own in (action == 0, action == 1):
        half[own] = np.unique(source[own], return_inverse=True)[1] % 2
        if not half[own].any():
            return False
    right = np.empty(len(pair), dtype=bool)
    for test in (half, ~half):
        trained = pair[~test]
        named = regression(pieces, trained)(summaries(pieces)[pair[test]]).argmax(axis=1)
        right[test] = (
            numbered(pieces.clips.action[trained])[0][named] == pieces.clips.action[pair[test]]
        )
    return bool(np.mean([right[action == own].mean() for own in (0, 1)]) >= TWIN_ACCURACY)
