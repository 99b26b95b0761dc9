"""From ingested clips to `Features`: chosen joints, repaired and aligned, frame for frame."""

from typing import NamedTuple

import numpy as np

from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.arrays import Bools, Floats, blocks, centroids, norms, shifted
from roweisposes_cli.core.errors import UserError, counted, listing, log
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.data.missing import is_whole, missing_readings
from roweisposes_cli.data.reach import too_far
from roweisposes_cli.data.skeleton import Skeleton
from roweisposes_cli.preprocess import align, people, proportions
from roweisposes_cli.preprocess.features import Features
from roweisposes_cli.preprocess.repair import interpolate_gaps, place_hidden
from roweisposes_cli.preprocess.rig import Rig


class Repairs(NamedTuple):
    untracked_frames: int
    missing_readings: int  # in the other frames
    unseen_joints: int  # joints that one clip never shows, summed over clips

    def report(self) -> None:
        if self.untracked_frames or self.missing_readings:
            log.info(
                f"Repaired {counted(self.untracked_frames, 'untracked frame')} and "
                f"{counted(self.missing_readings, 'missing joint reading')}."
            )
        if self.unseen_joints:
            log.info(
                f"In {counted(self.unseen_joints, 'case')} a clip never shows a joint, which is "
                "then taken to be at rest; `roweisposes inspect` lists missing joints."
            )


def seen_joints(clips: Clips) -> tuple[str, ...]:
    """One person's joints that have any reading at all. An empty column is as good as none."""
    joints, everyone = clips.skeleton.joints, clips.skeleton.by_person(clips.frames)
    if is_whole(everyone[0, 0]):
        return joints
    seen: Bools = np.zeros(len(joints), dtype=bool)
    for block in blocks(len(everyone), 256):
        seen |= ~missing_readings(everyone[block], joints).all(axis=(0, 1))
        if seen.all():
            break
    if not seen.any():
        raise UserError(f"Nobody is tracked in any frame of {listing(clips.name)}.")
    return tuple(joint for joint, shown in zip(joints, seen, strict=True) if shown)


def preprocess(
    clips: Clips, settings: Preprocess, rig: Rig | None = None
) -> tuple[Features, Repairs]:
    """The features of each clip, by a model's `rig` or a new one. No clip affects another's."""
    present, for_training = seen_joints(clips), rig is None
    if rig is None:
        pair = settings.align != "frame" and people.act_together(clips)
        rig = Rig.choose(Skeleton(present, 2 if pair else 1), settings)
        if settings.align != "causal":  # a stream cannot judge a clip as a whole
            rig = rig._replace(width=proportions.usual_width(clips))
    else:
        clips = proportions.narrowed(clips, rig.width)
    clips.skeleton.require(rig.required)
    if clips.skeleton.people > rig.people:
        used = "most active one" if rig.people == 1 else "closest two"
        log.info(f"Of the people who stay in a clip, the {used} can be used. --body picks one.")
    frames = np.empty((len(clips.frames), len(rig.skeleton.names), 3), np.float32)
    path = np.zeros((len(frames), 3), np.float32)
    tracked = np.ones(len(frames), dtype=bool)
    done, tally = 0, np.zeros(3, dtype=int)
    for block in clips.in_blocks(4000):
        points = _selected(block, present, rig)
        if settings.plausible and settings.align != "causal":
            for person in points.swapaxes(0, 1):
                person[too_far(person, block.offsets)] = np.nan
        rows, gaps = slice(done, done + len(points)), np.isnan(points[..., 0])
        if gaps.any():
            untracked = gaps.all(axis=(1, 2))
            tracked[rows] = ~untracked
            tally[:2] += untracked.sum(), gaps[~untracked].sum()
        if settings.align == "causal":
            # Repair and alignment happen frame by frame, in the very code that `stream` runs.
            frames[rows] = points[:, :, : len(rig.joints)].reshape(len(points), -1, 3)
        else:
            tally[2] += _repair(block, points, rig, for_training) if gaps.any() else 0
            frames[rows], path[rows] = _aligned(block, points, rig, settings)
        done = rows.stop
    return Features.of(clips, rig, frames, path, tracked), Repairs(*tally.tolist())


def _selected(clips: Clips, present: tuple[str, ...], rig: Rig) -> Floats:
    """(n_frames, rig.people, len(rig.needed), 3), with NaN for readings not really made."""
    joints, readings = clips.skeleton.joints, clips.skeleton.by_person(clips.frames)
    if (missing := missing_readings(readings, joints)).any():
        readings = np.where(missing[..., None], np.nan, readings)
    shown = Skeleton(tuple(joint if joint in present else "" for joint in joints))
    if absent := [joint for joint in rig.needed if not shown.sources(joint)]:
        shown = Skeleton((*shown.joints, *absent))
        readings = np.pad(
            readings, ((0, 0), (0, 0), (0, len(absent)), (0, 0)), constant_values=np.nan
        )
    return people.performers(shown.select(readings, rig.needed), clips.offsets, rig.people)


def _repair(clips: Clips, points: Floats, rig: Rig, for_training: bool) -> int:
    """Fill the gaps in place, and count the joints that a clip never shows."""
    for person in range(rig.people):
        interpolate_gaps(points[:, person], clips.times, clips.offsets)
    hidden = np.isnan(points[clips.offsets[:-1], ..., 0])
    if (empty := np.any(hidden.all(axis=2), axis=1)).any() and for_training:
        raise UserError(
            f"No frame of {listing(clips.name[empty])} shows any of {listing(rig.needed, 4)}. "
            "Remove those clips; --skip-bad leaves out any in which nobody is tracked."
        )
    for clip in np.flatnonzero(empty).tolist():  # it will get no answer, so any points will do
        points[clips.rows(clip)], hidden[clip] = np.arange(len(rig.needed))[:, None], False
    for clip, person in np.argwhere(hidden.any(axis=2)):
        place_hidden(points[clips.rows(clip), person], rig, flat=clips.coordinates == "2d")
    return int(hidden.sum())


def _aligned(clips: Clips, points: Floats, rig: Rig, settings: Preprocess) -> tuple[Floats, Floats]:
    body = _body_of(points, rig, flat=clips.coordinates == "2d")
    by_frame = settings.align == "frame"
    sizeless = ~np.logical_or.reduceat(body.size > 0, clips.offsets[:-1])
    if sizeless.any() and (settings.size or not by_frame):
        measured = " and ".join(rig.sizing[0]) if by_frame else "the points in view"
        raise UserError(
            f"In every frame of {listing(clips.name[sizeless])}, {measured} coincide, so there "
            f"is no size. Move those files away{', or set preprocess.spine' * by_frame}."
        )
    if by_frame:
        return align.by_frame(body, clips.offsets, settings.size)
    return align.by_clip(body, clips.offsets)


def _body_of(points: Floats, rig: Rig, *, flat: bool) -> align.Body:
    """Place and facing are the first person's, and size is everyone's mean."""

    needed = rig.needed

    def lines(*ends: tuple[str, str]) -> Floats:
        starts, stops = np.array([list(map(needed.index, line)) for line in ends]).T
        return np.asarray(points.take(stops, axis=2) - points.take(starts, axis=2))

    kept = points[:, :, : len(rig.joints)]
    root = kept[:, 0, 0] if rig.root else centroids(kept[:, 0])
    if rig.sizing:
        lengths = norms(lines(*rig.sizing))
    else:
        everyone = kept.reshape(-1, len(rig.joints), 3)
        lengths = rig.radius_share * norms(shifted(everyone, -centroids(everyone)))
    # A flat picture cannot be turned.
    rightward = lines(rig.facing)[:, 0, 0] if rig.facing and not flat else 0 * root
    joints, lengths = kept.reshape(len(kept), -1, 3), lengths.reshape(len(kept), -1)
    size = lengths @ np.full(lengths.shape[1], 1 / lengths.shape[1], np.float32)
    return align.Body(shifted(joints, -root), root, rightward, size)
