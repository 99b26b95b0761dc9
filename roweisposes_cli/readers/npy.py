"""Bare arrays of (frames, joints, values), in .npy files or in memory."""

from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.data.layouts import advice
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording, steady
from roweisposes_cli.readers.tables.unnamed import dimensions, skeleton_of

VALUES_A_JOINT = (2, 3, 4, 5)  # x and y, then perhaps z, visibility and presence


def read(path: Path, options: Options) -> list[Recording]:
    try:
        # Mapped, so that a header which claims more than the file holds allocates nothing.
        array = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except (ValueError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise UserError(
            "it is cut off, or not an array of numbers. Save one with numpy.save."
        ) from error
    count = array.shape[1] if array.ndim == 3 else 0
    if not (joints := skeleton_of(options, count)):
        raise UserError(f"an array does not name its joints. {advice(count)}")
    return [from_array(array, joints, options)]


def from_array(array: Any, joints: Sequence[str], options: Options) -> Recording:
    try:
        points = np.asarray(array).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise UserError("it is not an array of real numbers.") from None
    if points.ndim == 2 and points.shape[1] in (len(joints) * size for size in VALUES_A_JOINT):
        points = points.reshape(len(points), len(joints), points.shape[1] // len(joints))
    if points.ndim != 3 or points.shape[1] != len(joints) or points.shape[2] not in VALUES_A_JOINT:
        raise UserError(
            f"its shape is {points.shape}, but this skeleton needs (frames, {len(joints)}, 3), "
            "or 2 in place of 3. Check the skeleton and the order of the axes."
        )
    dims = dimensions(points[..., :3])
    return steady(points[..., :dims], Convention.of(joints, options, dims=dims), options.fps)
