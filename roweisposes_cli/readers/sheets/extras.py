"""A table's other columns: those that label a whole clip, and those that tell clips apart."""

from collections.abc import Mapping, Sequence

import numpy as np

from roweisposes_cli.core.arrays import Ints
from roweisposes_cli.data.aliases import key
from roweisposes_cli.readers.sheets.cells import COUNT_NAMES, is_number, repetitions
from roweisposes_cli.readers.sheets.labels import Labels


def may_be_label(sample: Sequence[str]) -> bool:
    """False for a measurement, which changes from row to row and is not worth reading as text."""
    return len(set(sample)) <= max(3, len(sample) / 2) or not all(map(is_number, sample))


def clip_labels(
    columns: Mapping[str, Labels], clips: Sequence[Ints | slice]
) -> dict[str, list[str]]:
    """Each column that has at most one value in the rows of every clip, and those values."""
    labels = {}
    for name, column in columns.items():
        filled = np.where(column.blank, -1, column.codes)
        values = []
        for rows in clips:
            codes = filled[rows]
            if ((codes != codes.max()) & (codes >= 0)).any():
                break
            values.append(column.words[codes.max()] if codes.max() >= 0 else "")
        else:
            if not numbers_rows(name, values):
                checked = [checked_label(name, value) for value in values]
                labels[checked[0][0]] = [text for _, text in checked]
    return labels


def checked_label(name: str, text: str) -> tuple[str, str]:
    """A label's name and text. Repetitions, however their column is spelled, become `count`."""
    return ("count", repetitions(text, name)) if key(name) in COUNT_NAMES else (name, text)


def numbers_rows(name: str, values: list[str]) -> bool:
    """Whether a column called count runs 0, 1, ... or, for five rows or more, 1, 2, ..."""
    firsts = (0, 1) if len(values) > 4 else (0,) if len(values) > 1 else ()
    runs = ([str(first + place) for place in range(len(values))] for first in firsts)
    return key(name) == "count" and values in runs
