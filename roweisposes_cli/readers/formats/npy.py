"""Bare arrays of (frames, joints, values), in .npy files or in memory."""

from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.layouts import advice, has_layout
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.people import MOST_KEPT
from roweisposes_cli.readers.recording import Recording, of_values, steady_times
from roweisposes_cli.readers.sheets.unnamed import skeleton_of

VALUES_A_JOINT = (2, 3, 4, 5)  # x and y, then perhaps z, visibility and presence


def read(path: Path, options: Options) -> list[Recording]:
    try:
        # Mapped, so that a header which claims more than the file holds allocates nothing.
        array = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except (ValueError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise UserError(
            f"it is cut off, or not an array of numbers ({error}). Save one with numpy.save."
        ) from error
    count = array.shape[-2] if array.ndim > 2 else 0
    if not (joints := skeleton_of(options, count)):
        if array.ndim < 3 or array.shape[-1] not in VALUES_A_JOINT:
            raise UserError(f"an array does not name its joints. {advice(count)}")
        if has_layout(count):
            log.info(f"The array does not name its {count} joints. {advice(count)}")
        joints = list(map(str, range(count)))
    return [from_array(array, joints, options)]


def from_array(array: Any, joints: Sequence[str], options: Options) -> Recording:
    try:
        points = np.asarray(array).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise UserError("it is not an array of real numbers.") from None
    if points.ndim == 2 and points.shape[1] in (len(joints) * size for size in VALUES_A_JOINT):
        points = points.reshape(len(points), len(joints), points.shape[1] // len(joints))
    shape = points.shape
    if points.ndim == 3 or (points.ndim == 5 and shape[1] == 1):  # MoveNet adds a batch axis
        points = points[:, None] if points.ndim == 3 else points[:, 0]
    elif points.ndim == 4 and shape[0] <= 2 and shape[1] > MOST_KEPT:  # people come first
        points = points.swapaxes(0, 1)
    if points.ndim != 4 or shape[-2] != len(joints) or shape[-1] not in VALUES_A_JOINT:
        raise UserError(
            f"its shape is {shape}, but this skeleton needs (frames, {len(joints)}, 3) or (frames, "
            f"people, {len(joints)}, 3), or 2 in place of 3. Check the skeleton and the axes."
        )
    count, people = points.shape[:2]
    times = steady_times(count, options.rate())
    values = points.reshape(count * people, *shape[-2:])
    # Trackers list people in any order, so a place on that axis only serves to pick one.
    ids = [str(place) for place in range(people)] * count if options.body else None
    return of_values(values, joints, [people] * count, times, options, ids=ids)
