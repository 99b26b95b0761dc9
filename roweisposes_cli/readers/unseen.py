"""What trackers write for a joint that they did not really see."""

from collections.abc import Sequence

import numpy as np

from roweisposes_cli.core.arrays import Bools, Floats
from roweisposes_cli.data.anatomy import HIPS, SHOULDERS
from roweisposes_cli.data.layouts import HANDS

LOWEST_SCORE = 0.05
# MediaPipe carries limbs on past the picture's edge. Those are guesses, unless it is this sure.
MARGIN, SURE = 0.02, 0.5
# A joint that is at the origin in this share of the poses may be what the data is centred on.
CENTRED_SHARE = 0.4
_UNSCORED = frozenset(HANDS)


def given_scores(scores: Floats, joints: Sequence[str]) -> Floats | None:
    """(poses, joints) scores, with NaN for the zeros that only fill an unused field.

    MediaPipe leaves the visibility at 0 for hands and faces, and in some versions throughout.
    """
    scores = scores.astype(np.float32)
    if (zero := scores == 0).any():
        is_unused = ~(scores > 0).any(axis=1, keepdims=True)
        is_extra = np.array([joint in _UNSCORED or "face" in joint for joint in joints]) & ~(
            scores > 0
        ).any(axis=0)
        scores[zero & (is_unused | is_extra)] = np.nan
    return None if np.isnan(scores).all() else scores


def placeholders(points: Floats) -> Bools:
    """(poses, joints): the (0, 0) and (-1, -1) among (poses, joints, 2 or 3) points."""
    x, y = points[..., 0], points[..., 1]
    marked: Bools = (x == y) & ((x == 0) | (x == -1))
    if not marked.any():
        return marked
    if points.shape[2] == 3:
        marked &= (points[..., 2] == 0) | (points[..., 2] == x)
    # In a picture the origin is a corner, and all else lies to one side of it.
    if points.shape[2] == 3 or ((x < 0) | (y < 0))[~marked].any():
        zero, tracked = marked & (x == 0), np.asarray((~marked & np.isfinite(x)).any(axis=1))
        is_centre = zero[tracked].sum(axis=0) >= CENTRED_SHARE * tracked.sum()
        marked &= ~(zero & is_centre & tracked[:, None])
    return marked


def outside_picture(points: Floats, scores: Floats | None, joints: Sequence[str]) -> Bools:
    """(poses, joints): MediaPipe's guesses beyond the edge, if the points are image fractions."""
    x, y = points[..., 0], points[..., 1]
    beyond = np.maximum(np.abs(x - 0.5), np.abs(y - 0.5)) - 0.5
    if not set(SHOULDERS) <= set(joints):
        return np.zeros(x.shape, dtype=bool)
    # Pixels, metres and centred data never have both shoulders between 0 and 1.
    in_fractions = (beyond[:, [joints.index(joint) for joint in SHOULDERS]] < 0).all(axis=1)
    # World landmarks do when someone falls to the right, but then the hips straddle the origin.
    if set(HIPS) <= set(joints):
        hips = points[:, [joints.index(joint) for joint in HIPS], :2]
        in_fractions &= ~(np.abs(hips.mean(axis=1)).max(axis=1) < MARGIN)
    guessed: Bools = (beyond > MARGIN) & in_fractions[:, None]
    return guessed if scores is None else guessed & ~(scores >= SURE)
