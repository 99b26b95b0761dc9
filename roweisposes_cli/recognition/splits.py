"""Folds: which clips train and which test."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Ints, Texts, in_order
from roweisposes_cli.core.errors import UserError, listing, suggestion
from roweisposes_cli.data.aliases import key
from roweisposes_cli.data.clips import Clips

CLIP_FOLDS = 5
# Leaving each subject out costs a fit for each. With more than so many, they are put in groups.
MOST_SUBJECTS_LEFT_OUT, SUBJECT_GROUPS = 20, 10
# The label in which a data set lists the folds that test each clip.
OWN_FOLDS = "tested_in"


class Fold(NamedTuple):
    train: Ints
    test: Ints


class Split(NamedTuple):
    folds: list[Fold]
    protocol: str


def make_split(clips: Clips, how: str | int | tuple[str, ...], seed: int) -> Split:
    """The folds that `evaluate.split` names. With fewer than two subjects, folds of clips."""
    if how == "auto" and OWN_FOLDS in clips.labels:
        how = OWN_FOLDS
    by_label = isinstance(how, str) and how not in ("auto", "loso")
    split = _by_label(clips, str(how)) if by_label else _by_subject(clips, how, seed)
    _, twin = np.unique(clips.digest, return_inverse=True)
    if twin.max() + 1 < len(clips):
        for fold in split.folds:
            _refuse_twins(clips, twin, fold)
    return split


def groups_of(clips: Clips, seed: int) -> Ints:
    """(n_clips,): a number for each subject or, of many, each group; without subjects, clips.

    The default's folds and the inner folds are made of whole groups, so they can share work.
    """
    names, subject = np.unique(clips.subject, return_inverse=True)
    if len(names) < 2:
        return _stratify(clips.action, CLIP_FOLDS, seed)
    return subject if len(names) <= MOST_SUBJECTS_LEFT_OUT else _deal(subject, SUBJECT_GROUPS, seed)


def inner_folds(clips: Clips, train: Ints, count: int, seed: int) -> list[Fold]:
    """Folds within `train`: by subject if there are several, else by clip."""
    groups = groups_of(clips, seed)[train]
    if len(np.unique(groups)) > 1:
        return _folds(train, np.where(groups < 0, -1, _deal(groups, count, seed)))
    return _folds(train, _stratify(clips.action[train], count, seed))


def _by_subject(clips: Clips, how: str | int | tuple[str, ...], seed: int) -> Split:
    subject = clips.subject
    subjects = in_order(subject)
    if "" in subjects and len(subjects) > 1:
        raise UserError(
            f"These clips have no subject, while others do: {listing(clips.name[subject == ''])}. "
            "Give every clip a subject, so that nobody is on both sides of a split."
        )
    if isinstance(how, tuple):
        number, protocol = _named(subject, how), f"test subjects {listing(how)}"
    elif len(subjects) == 1:
        number = _stratify(clips.action, how if isinstance(how, int) else CLIP_FOLDS, seed)
        protocol = "stratified folds of clips, which is optimistic for new people"
    elif isinstance(how, int):
        if how > len(subjects):
            raise UserError(f"evaluate.split asks for {how} folds of {len(subjects)} subjects.")
        number, protocol = _deal(subject, how, seed), f"{how} folds of subjects"
    elif how == "auto" and len(subjects) > MOST_SUBJECTS_LEFT_OUT:
        number = groups_of(clips, seed)
        protocol = f"{len(subjects):,} subjects grouped into {SUBJECT_GROUPS} folds"
    else:
        place = {name: index for index, name in enumerate(subjects)}
        number, protocol = np.array([place[name] for name in subject]), "leave one subject out"
    return Split(_folds(np.arange(len(clips)), number), protocol)


def _by_label(clips: Clips, how: str) -> Split:
    """`view` leaves each view out in turn, and `view=3` tests on that one."""
    column, _, wanted = map(str.strip, how.partition("="))
    columns = {"subject": clips.subject, "trial": clips.trial, **clips.labels}
    column = next((name for name in columns if key(name) == key(column)), column)
    if column not in columns:
        raise UserError(
            f"evaluate.split is {how}, but the clips have no label {column}. "
            f"{suggestion(column, ['auto', 'loso', *columns])} A list of test subjects goes in "
            "brackets, as in [anna]."
        )
    # Only a data set's own folds may test a clip several times; other values may hold spaces.
    tested = [cell.split() if column == OWN_FOLDS else [cell] for cell in columns[column].tolist()]
    values = sorted({value for own in tested for value in own if value}, key=lambda v: (len(v), v))
    if wanted and wanted not in values:
        raise UserError(f"evaluate.split is {how}, but {column} is only ever {listing(values)}.")
    tests = [np.array([v in own for own in tested]) for v in ([wanted] if wanted else values)]
    if not tests or any(test.all() for test in tests):
        raise UserError(f"{column} is the same for every clip, so evaluate.split cannot use it.")
    folds = [Fold(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
    protocol = f"test on {column} {wanted}" if wanted else f"the folds that {column} gives"
    subject = clips.subject
    if any(
        set(subject[train].tolist()) & set(subject[test].tolist()) - {""} for train, test in folds
    ):
        protocol += ", with the same people on both sides"
    return Split(folds, protocol)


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


def _deal(labels: Texts | Ints, count: int, seed: int) -> Ints:
    names, place = np.unique(labels, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[place] % count


def _stratify(action: Texts, count: int, seed: int) -> Ints:
    """Deal each action's clips round the folds. An action's only clip cannot be tested."""
    _, place, sizes = np.unique(action, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(action)), place))
    return np.where(sizes[place] > 1, np.argsort(order) % count, -1)


def _refuse_twins(clips: Clips, twin: Ints, fold: Fold) -> None:
    trained = dict(zip(twin[fold.train].tolist(), clips.name[fold.train], strict=True))
    parted = (clip for clip in fold.test if twin[clip] in trained)
    if pairs := [f"{trained[twin[clip]]} = {clips.name[clip]}" for clip in parted]:
        raise UserError(
            f"Identical clips would be on both sides of a split: {listing(pairs)}. "
            "That inflates the score. Remove the copies."
        )
