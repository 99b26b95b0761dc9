"""The papers' action models: nearest pose, windowing, and a discrete HMM for each action."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, offsets_of, owners, ranges
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.features.description import Description
from roweisposes_cli.models.base import Decoded, Scores, Training
from roweisposes_cli.poses import keyposes
from roweisposes_cli.poses.labels import numbered
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.sequence.decode import Chains, best_paths, log_likelihoods
from roweisposes_cli.sequence.trajectories import trajectory_histograms
from roweisposes_cli.sequence.windowing import kept_frames
from roweisposes_cli.subspace.distances import squared_euclidean
from roweisposes_cli.subspace.space import PoseSpace


class Sequences(NamedTuple):
    """The symbols of several clips, end to end."""

    symbols: Ints
    rows: Ints  # of the description
    offsets: Ints

    def of(self, chosen: Bools, *, pad: bool) -> tuple[Ints, Ints]:
        """Symbols and offsets of some clips; with `pad`, each as long as the longest."""
        starts, lengths = self.offsets[:-1][chosen], np.diff(self.offsets)[chosen]
        if not pad:
            return self.symbols[ranges(starts, lengths)], offsets_of(lengths)
        within = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        padded = self.symbols[starts[:, None] + within]
        return padded.ravel(), np.arange(len(starts) + 1) * lengths.max()


class Alphabet(NamedTuple):
    """Turns frames into symbols."""

    words: Floats | None  # (n_words, n_dims); None if the poses themselves are the symbols
    threshold: float  # of windowing

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self:
        description, clips, (labelled_rows, poses, *_), space = training
        embedded, words = space.embed(description.values[labelled_rows]), None
        own = space.distances(embedded)[np.arange(len(poses)), poses]
        if config.sequence.words:
            rows, _ = description.rows_of(clips, config.sequence.step)
            embedded = space.embed(description.values[rows])
            _, words = keyposes.cluster(embedded, config.sequence.words, config.seed, restarts=3)
        return cls(words, float(np.mean(np.bincount(poses, own) / np.bincount(poses))))

    def symbols(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Sequences:
        """The nearest pose or word of each frame that stepping and windowing keep."""
        rows, offsets = description.rows_of(clips, config.sequence.step)
        embedded, window = space.embed(description.values[rows]), config.window
        distances = space.distances(embedded)
        nearest = distances if self.words is None else squared_euclidean(embedded, self.words)
        kept = np.ones(len(rows), dtype=bool)
        if window.length:
            threshold = self.threshold
            widening = window.widening * (abs(threshold) or 1 if window.relative else 1)
            most = window.give_up or np.inf
            kept = kept_frames(distances.min(1), offsets, threshold, window.length, widening, most)
        lengths = np.bincount(owners(offsets)[kept], minlength=len(clips))
        return Sequences(nearest.argmin(axis=1)[kept], rows[kept], offsets_of(lengths))


class SymbolModel(NamedTuple):
    """HMMs of fewer states than the largest are padded with states that cannot be reached."""

    alphabet: Alphabet
    chains: Chains  # each (n_hmms, n_states)
    emissions: Floats  # (n_symbols, n_hmms, n_states), log-probabilities
    trained: Bools  # (n_hmms,); only `sequence.guess` leaves one untrained
    hmm_of: Ints  # (n_actions,)
    trajectories: Floats | None  # (n_actions, n_bins), mean histograms; None if no HMM is shared

    @classmethod
    def fit(cls, training: Training, config: Config) -> Self:
        from roweisposes_cli.sequence.baum_welch import baum_welch, initial_hmm

        description, clips, labelled, space = training
        actions, action = numbered(description.clips.action[clips])
        alphabet = Alphabet.fit(training, config)
        sequences = alphabet.symbols(space, description, clips, config)
        n_symbols = len(labelled.names if alphabet.words is None else alphabet.words)
        settings = config.sequence
        leader = {member: group[0] for group in settings.shared for member in group}
        leaders = [leader.get(name, name) for name in actions.tolist()]
        names = list(dict.fromkeys(leaders))
        hmm_of = np.array([names.index(name) for name in leaders])
        states = [_states_of(name, settings.states) for name in names]
        start, stay, advance = np.zeros((3, len(names), max(states)))
        emissions = np.zeros((n_symbols, *start.shape))
        trained = ~np.isin(np.arange(len(names)), hmm_of[action[np.diff(sequences.offsets) == 0]])
        for place in np.flatnonzero(trained).tolist():
            count, rng = states[place], np.random.default_rng([config.seed, place])
            symbols, offsets = sequences.of(hmm_of[action] == place, pad=settings.pad)
            hmm = baum_welch(initial_hmm(count, n_symbols, rng), symbols, offsets, settings.rounds)
            floored = hmm.emissions.T + settings.floor
            emissions[:, place, :count] = floored / floored.sum(axis=0)
            start[place, :count], stay[place, :count] = hmm.start, np.diag(hmm.transitions)
            advance[place, : count - 1] = np.diag(hmm.transitions, k=1)
        trajectories = None
        if settings.shared:
            each = _histograms(description.clips[clips])
            trajectories = np.array([each[action == own].mean(0) for own in range(len(actions))])
        with np.errstate(divide="ignore"):
            chains = Chains(np.log(start), np.log(stay), np.log(advance), np.zeros_like(start))
            return cls(alphabet, chains, np.log(emissions), trained, hmm_of, trajectories)

    def scores(
        self, space: PoseSpace, description: Description, clips: Ints, config: Config
    ) -> Scores:
        sequences, features = (
            self.alphabet.symbols(space, description, clips, config),
            description.clips[clips],
        )
        lengths = np.diff(sequences.offsets)
        has_symbols = lengths > 0
        scores = np.zeros((len(clips), len(self.trained)))
        if has_symbols.any():
            padded = sequences.of(has_symbols, pad=True)[0].reshape(has_symbols.sum(), -1)
            forward = config.sequence.scoring == "forward"
            emissions = self.emissions[padded]
            scores[has_symbols] = log_likelihoods(
                self.chains, emissions, lengths[has_symbols], forward=forward
            )
        blank = ~has_symbols[:, None] | ~self.trained
        impossible = np.isneginf(scores).all(axis=1)
        if impossible.any() and not config.sequence.guess:
            raise UserError(
                f"No action's HMM can produce the poses of {features.name[impossible][0]}. "
                "Set sequence.floor above 0."
            )
        scores[impossible] = 0
        for clip in np.flatnonzero(blank.any(axis=1)):
            # The authors' code draws from [0, 1) here, which beats any log-likelihood.
            rng = np.random.default_rng([config.seed, int(features.digest[clip], 16)])
            scores[clip, blank[clip]] = rng.random(blank[clip].sum())
        per_symbol = scores.max(axis=1) / np.maximum(lengths, 1)
        guessed = np.asarray(blank.any(axis=1) | impossible)
        return Scores(self._by_action(scores, features), per_symbol, guessed)

    def decode(
        self, space: PoseSpace, description: Description, clip: int, action: int, config: Config
    ) -> Decoded:
        symbols, rows, _ = self.alphabet.symbols(space, description, np.array([clip]), config)
        hmm, states = self.hmm_of[action], symbols
        if len(symbols):  # windowing can empty a clip
            states = best_paths(self.chains.pick(hmm), self.emissions[symbols, hmm])
        return Decoded(rows, symbols, states)

    def _by_action(self, scores: Floats, clips: Features) -> Floats:
        scores = scores[:, self.hmm_of]
        if self.trajectories is not None:
            apart = squared_euclidean(_histograms(clips), self.trajectories)
            for hmm in range(len(self.trained)):
                members = np.flatnonzero(self.hmm_of == hmm)
                nearest = members[apart[:, members].argmin(axis=1)]
                scores[
                    (self.hmm_of == hmm) & (np.arange(len(self.hmm_of)) != nearest[:, None])
                ] = -np.inf
        return scores


def _histograms(clips: Features) -> Floats:
    return trajectory_histograms(clips.path, clips.offsets)


def _states_of(action: str, states: int | dict[str, int]) -> int:
    if isinstance(states, int):
        return states
    if action not in states:
        raise UserError(f"sequence.states has no entry for {action}. Add one, or set one number.")
    return states[action]
