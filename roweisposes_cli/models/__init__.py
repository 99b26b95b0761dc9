"""The ways from a pose subspace to a score for each action."""

from typing import NamedTuple

from roweisposes_cli.core.arrays import Bools, Floats


class Scores(NamedTuple):
    by_action: Floats  # (n_clips, n_actions): log-likelihoods, up to a constant for each clip
    familiarity: Floats  # (n_clips,): low for an action that the model has not seen
    guessed: Bools  # (n_clips,): only ever with `sequence.guess`
