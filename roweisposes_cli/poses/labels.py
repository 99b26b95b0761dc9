"""What every way of labelling poses gives."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.core.arrays import Ints, Texts
from roweisposes_cli.subspace.scatter import Scatter


class Labelled(NamedTuple):
    """Rows of a description, with the pose of each."""

    rows: Ints
    poses: Ints  # places in `names`
    names: Texts
    actions: Texts  # those that the clips show, in order of appearance
    scatter: Scatter


def numbered(labels: Texts) -> tuple[Texts, Ints]:
    """The distinct labels in order of appearance, and each label's place among them."""
    names, first, place = np.unique(labels, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return names[order], np.argsort(order)[place]
