"""The papers' action models: nearest pose, windowing, and a discrete HMM for each action."""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.arrays import Bools, Floats, Ints, Texts, offsets_of, owners, ranges
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.features import Vectors
from roweisposes_cli.models import Scores
from roweisposes_cli.poses import keyposes
from roweisposes_cli.poses.labels import Labelled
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

    words: Floats  # (n_words, n_dims); empty if the poses themselves are the symbols
    threshold: float  # of windowing

    @classmethod
    def fit(
        cls, space: PoseSpace, vectors: Vectors, labelled: Labelled, train: Ints, config: Config
    ) -> Self:
        poses = labelled.poses
        words: Floats = np.empty(0)
        own = space.distances(space.embed(vectors[labelled.rows]))[np.arange(len(poses)), poses]
        if config.sequence.words:
            rows, _ = vectors.description.rows_of(train, config.sequence.step)
            embedded = space.embed(vectors[rows])
            _, words = keyposes.cluster(embedded, config.sequence.words, config.seed, restarts=3)
        return cls(words, float(np.mean(np.bincount(poses, own) / np.bincount(poses))))

    def spell(self, space: PoseSpace, vectors: Vectors, clips: Ints, config: Config) -> Sequences:
        rows, offsets = vectors.description.rows_of(clips, config.sequence.step)
        embedded, window = space.embed(vectors[rows]), config.window
        distances = space.distances(embedded)
        nearest = squared_euclidean(embedded, self.words) if len(self.words) else distances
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
    trajectories: Floats  # (n_actions, n_bins), mean histograms; empty if no HMM is shared

    @classmethod
    def fit(
        cls,
        alphabet: Alphabet,
        sequences: Sequences,
        n_symbols: int,
        clips: Clips,
        actions: Texts,
        action: Ints,
        config: Config,
    ) -> Self:
        """`clips` are the training clips, and `action` is each one's place in `actions`."""
        from roweisposes_cli.sequence.baum_welch import baum_welch, initial_hmm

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
        trajectories = np.empty(0)
        if settings.shared:
            each = _histograms(clips)
            trajectories = np.array([each[action == own].mean(0) for own in range(len(actions))])
        with np.errstate(divide="ignore"):
            chains = Chains(np.log(start), np.log(stay), np.log(advance), np.zeros_like(start))
            return cls(alphabet, chains, np.log(emissions), trained, hmm_of, trajectories)

    def scores(self, sequences: Sequences, clips: Clips, config: Config) -> Scores:
        lengths = np.diff(sequences.offsets)
        spoken = lengths > 0
        scores = np.zeros((len(clips), len(self.trained)))
        if spoken.any():
            padded = sequences.of(spoken, pad=True)[0].reshape(spoken.sum(), -1)
            forward = config.sequence.scoring == "forward"
            emissions = self.emissions[padded]
            scores[spoken] = log_likelihoods(
                self.chains, emissions, lengths[spoken], forward=forward
            )
        blank = ~spoken[:, None] | ~self.trained
        impossible = np.isneginf(scores).all(axis=1)
        if impossible.any() and not config.sequence.guess:
            raise UserError(
                f"No action's HMM can produce the poses of {clips.name[impossible][0]}. "
                "Set sequence.floor above 0."
            )
        scores[impossible] = 0
        for clip in np.flatnonzero(blank.any(axis=1)):
            # The authors' code draws from [0, 1) here, which beats any log-likelihood.
            rng = np.random.default_rng([config.seed, int(clips.digest[clip], 16)])
            scores[clip, blank[clip]] = rng.random(blank[clip].sum())
        per_symbol = scores.max(axis=1) / np.maximum(lengths, 1)
        guessed = np.asarray(blank.any(axis=1) | impossible)
        return Scores(self._by_action(scores, clips), per_symbol, guessed)

    def states(self, symbols: Ints, action: int) -> Ints:
        """Viterbi's states for one clip's symbols, under an action's HMM."""
        hmm = self.hmm_of[action]
        return best_paths(self.chains.pick(hmm), self.emissions[symbols, hmm])

    def _by_action(self, scores: Floats, clips: Clips) -> Floats:
        scores = scores[:, self.hmm_of]
        if len(self.trajectories):
            apart = squared_euclidean(_histograms(clips), self.trajectories)
            for hmm in range(len(self.trained)):
                members = np.flatnonzero(self.hmm_of == hmm)
                nearest = members[apart[:, members].argmin(axis=1)]
                scores[
                    (self.hmm_of == hmm) & (np.arange(len(self.hmm_of)) != nearest[:, None])
                ] = -np.inf
        return scores


def _histograms(clips: Clips) -> Floats:
    return trajectory_histograms(clips.frames[:, -1], clips.offsets)


def _states_of(action: str, states: int | dict[str, int]) -> int:
    if isinstance(states, int):
        return states
    if action not in states:
        raise UserError(f"sequence.states has no entry for {action}. Add one, or set one number.")
    return states[action]
