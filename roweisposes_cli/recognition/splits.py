"""Folds: which clips train and which test."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Ints, Texts, in_order
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data.clips import Clips

CLIP_FOLDS = 5


class Fold(NamedTuple):
    train: Ints
    test: Ints


class Split(NamedTuple):
    folds: list[Fold]
    protocol: str


def make_split(clips: Clips, how: str | int | tuple[str, ...], seed: int) -> Split:
    """The folds that `evaluate.split` names. With fewer than two subjects, folds of clips."""
    subject = clips.subject
    subjects = in_order(subject)
    if "" in subjects and len(subjects) > 1:
        raise UserError(
            f"These clips have no subject, while others do: {listing(clips.name[subject == ''])}. "
            "Give every clip a subject, so that nobody is on both sides of a split."
        )
    by_subject = len(subjects) > 1
    if isinstance(how, tuple):
        number, protocol = _named(subject, how), f"test subjects {listing(how)}"
    elif by_subject and isinstance(how, int):
        if how > len(subjects):
            raise UserError(f"evaluate.split asks for {how} folds of {len(subjects)} subjects.")
        number, protocol = _deal(subject, how, seed), f"{how} folds of subjects"
    elif by_subject:
        place = {name: index for index, name in enumerate(subjects)}
        number, protocol = np.array([place[name] for name in subject]), "leave one subject out"
    else:
        count = how if isinstance(how, int) else CLIP_FOLDS
        number = _stratify(clips.action, count, seed)
        protocol = "stratified folds of clips, which is optimistic for new people"
    _refuse_twins(clips, number)
    return Split(_folds(np.arange(len(clips)), number), protocol)


def inner_folds(clips: Clips, train: Ints, count: int, seed: int) -> list[Fold]:
    """Folds within `train`: by subject if there are several, else by clip."""
    subject = clips.subject[train]
    if len(set(subject)) > 1:
        return _folds(train, _deal(subject, count, seed))
    return _folds(train, _stratify(clips.action[train], count, seed))


def _folds(among: Ints, number: Ints) -> list[Fold]:
    """One fold for each number from 0. Clips with a negative number always train."""
    folds = (Fold(among[number != n], among[number == n]) for n in np.unique(number[number >= 0]))
    return [fold for fold in folds if len(fold.train)]


def _named(subject: Texts, tested: tuple[str, ...]) -> Ints:
    if unknown := [name for name in tested if name not in subject]:
        known = listing(filter(None, in_order(subject)), 20) or "not known"
        raise UserError(f"evaluate.split names {listing(unknown)}, but the subjects are {known}.")
    if np.isin(subject, tested).all():
        raise UserError("evaluate.split names every subject, which leaves nobody to train on.")
    return np.where(np.isin(subject, tested), 0, -1)


def _deal(subject: Texts, count: int, seed: int) -> Ints:
    names, place = np.unique(subject, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[place] % count


def _stratify(action: Texts, count: int, seed: int) -> Ints:
    """Deal each action's clips round the folds. An action's only clip cannot be tested."""
    _, place, sizes = np.unique(action, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(action)), place))
    return np.where(sizes[place] > 1, np.argsort(order) % count, -1)


def _refuse_twins(clips: Clips, number: Ints) -> None:
    _, first, twin = np.unique(clips.digest, return_index=True, return_inverse=True)
    parted = np.flatnonzero(number != number[first][twin])
    if len(parted):
        pairs = (f"{clips.name[first[twin[clip]]]} = {clips.name[clip]}" for clip in parted)
        raise UserError(
            f"Identical clips would be on both sides of a split: {listing(pairs)}. "
            "That inflates the score. Remove the copies."
        )
