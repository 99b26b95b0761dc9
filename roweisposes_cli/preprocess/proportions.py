"""Image fractions from a portrait video, brought to the proportions of a model's training clips.

Fractions stretch a body sideways by the picture's height over its width. Turning away or bending
toward the camera can make a body look narrow, but never much wider than it is. So only clips that
are too wide are corrected, and none is ever widened.
"""

from dataclasses import replace

import numpy as np

from roweisposes_cli.core.arrays import Floats, owners
from roweisposes_cli.core.errors import counted, listing, log
from roweisposes_cli.data.anatomy import SHOULDERS, SIDES
from roweisposes_cli.data.clips import LARGEST_FRACTION, Clips

# Rough lengths, with the torso first.
_LENGTHS = {
    ("hip_center", "shoulder_center"): 1.0,
    SHOULDERS: 0.7,
    **{
        (f"{side}_{upper}", f"{side}_{lower}"): length
        for side in SIDES
        for upper, lower, length in (
            ("shoulder", "elbow", 0.55),
            ("elbow", "wrist", 0.55),
            ("hip", "knee", 0.85),
            ("knee", "ankle", 0.85),
        )
    },
}
# How much wider a portrait picture's fractions are than a landscape one's, at 4:3 and at 16:9.
STRETCHES = np.array([4 / 3, 16 / 9]) ** 2
TOO_WIDE = 1.9  # times the usual width
WIDEST_IN_LANDSCAPE = 0.85  # more is rare in a landscape picture's fractions
FEWEST_FRAMES = 3


def usual_width(clips: Clips) -> float | None:
    """The median width of training clips, or as much more that none of them is too wide."""
    every = widths(clips)
    known = every[np.isfinite(every)]
    return float(max(np.median(known), 1.01 * known.max() / TOO_WIDE)) if len(known) else None


def narrowed(clips: Clips, usual: float | None) -> Clips:
    """The clips, with those of a portrait video narrowed to about the `usual` width."""
    if not usual:
        return clips
    reach = np.fmax.reduceat(np.abs(clips.frames[..., 0]), clips.offsets[:-1])
    in_fractions = np.fmax.reduce(reach, axis=1) < LARGEST_FRACTION
    width = widths(clips) if in_fractions.any() else np.zeros(len(clips))
    is_portrait = in_fractions & (width > max(TOO_WIDE * usual, WIDEST_IN_LANDSCAPE))
    if not is_portrait.any():
        return clips
    log.info(
        f"By the body's proportions, {counted(int(is_portrait.sum()), 'clip')} came from portrait "
        f"video, and got the model's proportions: {listing(clips.name[is_portrait])}."
    )
    frames = clips.frames.copy()
    for clip in np.flatnonzero(is_portrait).tolist():
        stretch = STRETCHES[np.abs(np.log(STRETCHES * usual / width[clip])).argmin()]
        frames[clips.rows(clip), :, ::2] /= stretch  # MediaPipe's z has the scale of its x
    return replace(clips, frames=frames)


def widths(clips: Clips) -> Floats:
    """(n_clips,): how far bones reach sideways, over how far they reach up and down.

    That is about 0.85 in true proportions. It is NaN for a clip that is no picture, or hardly
    shows an upright torso.
    """
    bones = [bone for bone in _LENGTHS if all(map(clips.skeleton.sources, bone))]
    if clips.coordinates not in ("image", "2d") or bones[:1] != [*_LENGTHS][:1]:
        return np.full(len(clips), np.nan)
    return np.concatenate([_widths(block, bones) for block in clips.in_blocks(4000)])


def _widths(clips: Clips, bones: list[tuple[str, str]]) -> Floats:
    skeleton, (starts, ends) = clips.skeleton, zip(*bones, strict=True)
    body = skeleton.by_person(clips.frames)[:, 0]
    extents = np.abs(skeleton.select(body, ends) - skeleton.select(body, starts)).T[:2]
    upright = extents[1, 0] > extents[0, 0]
    lengths = np.array([[_LENGTHS[bone]] for bone in bones])
    reaches = np.fmax.reduce(extents[..., upright] / lengths, axis=1)
    clip = owners(clips.offsets)[upright]
    counts, result = np.bincount(clip, minlength=len(clips)), np.full(len(clips), np.nan)
    enough = counts >= FEWEST_FRAMES
    # The ninth decile of each clip's upright frames.
    places = (counts.cumsum() - counts + np.round(0.9 * (counts - 1)).astype(int))[enough]
    sideways, upward = (reach[np.lexsort((reach, clip))][places] for reach in reaches)
    result[enough] = sideways / upward
    return result
