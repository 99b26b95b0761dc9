"""A column of text, held as numbers so that millions of rows compare quickly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from roweisposes_cli.core.arrays import Bools, Ints


@dataclass(frozen=True)
class TextColumn:
    codes: Ints  # each row's place in `words`
    words: list[str]  # distinct, in order of first appearance

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        places: dict[str, int] = {}
        codes = np.array([places.setdefault(cell, len(places)) for cell in cells], dtype=np.int32)
        return cls(codes, list(places))

    def __getitem__(self, row: int | np.integer) -> str:
        return self.words[int(self.codes[row])]

    def cells(self) -> list[str]:
        return [self.words[code] for code in self.codes.tolist()]

    def take(self, rows: Ints | Bools | slice) -> "TextColumn":
        return TextColumn(self.codes[rows], self.words)

    def map(self, tidy: Callable[[str], str]) -> "TextColumn":
        """With each word tidied. Words that become the same share a code."""
        tidied = self.of(map(tidy, self.words))
        return tidied.take(self.codes)

    def constant(self, clips: Iterable[Ints | slice]) -> list[str] | None:
        """The word in each clip's rows, blanks aside; None if some clip has several."""
        filled, words = np.where(self.blank, -1, self.codes), []
        for rows in clips:
            code = filled[rows].max()
            if ((filled[rows] != code) & (filled[rows] >= 0)).any():
                return None
            words.append(self.words[code] if code >= 0 else "")
        return words

    @property
    def blank(self) -> Bools:
        return np.equal(self.codes, self.words.index("") if "" in self.words else -1)

    @property
    def changes(self) -> Bools:
        """For each row but the first, whether it differs from the one before."""
        return np.not_equal(self.codes[1:], self.codes[:-1])


def changes(columns: Iterable[TextColumn], count: int) -> Bools:
    """For each of `count` rows but the first, whether any column differs from the row before."""
    changed = np.zeros(count - 1, dtype=bool)
    for column in columns:
        changed |= column.changes
    return changed


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """Each value's number in order of first appearance, and where each first appears."""
    runs = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])  # far fewer to sort than rows
    _, firsts, distinct = np.unique(values[runs], return_index=True, return_inverse=True)
    numbers = firsts.argsort().argsort()[distinct]
    return np.repeat(numbers, np.diff(runs, append=len(values))), runs[np.sort(firsts)]


def repeats(values: Ints) -> Ints:
    """How often each value has occurred before."""
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    before = np.empty_like(order)
    before[order] = np.arange(len(values)) - np.searchsorted(ranked, ranked)
    return before
