"""`Rig`: which points of a skeleton a config uses, and how they give place, facing and size."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from roweisposes_cli.config.settings import Preprocess
from roweisposes_cli.core.errors import UserError, listing
from roweisposes_cli.data import anatomy
from roweisposes_cli.data.aliases import is_known
from roweisposes_cli.data.skeleton import Skeleton

Line = tuple[str, str]

# Both shoulders and this many more of the main joints make a body; fewer are just points.
FEWEST_BODY_JOINTS = 3
# A few unknown points beside a body may be what matters, such as a racket. Many are a face
# mesh or an animator's helpers, and would drown the body.
MOST_EXTRA_POINTS = 8
# Without bones, size is this share of the points' mean distance from their centroid, which is
# about a mean bone length in bodies and hands alike.
RADIUS_SHARE = 0.6


class Rig(NamedTuple):
    """A model keeps the rig that it was trained on, and new clips are prepared with it."""

    joints: tuple[str, ...]  # those that are kept, of one person; a root comes first
    root: str | None  # moved to the origin; None for the centroid
    facing: Line | None  # from left to right; None keeps the camera's axes
    sizing: tuple[Line, ...]  # the size is their mean length or, with none, `radius_share`
    radius_share: float
    people: int
    rest: Mapping[str, Sequence[float]]  # where joints lie in a standing body
    width: float | None = None  # of bodies in pictures: see `proportions`

    @classmethod
    def choose(cls, skeleton: Skeleton, settings: Preprocess) -> Self:
        """The rig for one or two people with the joints of `skeleton`."""
        centres = [joint for joint in ("hip_center", "shoulder_center") if skeleton.sources(joint)]
        root = next(iter(centres), None) if settings.root == "auto" else settings.root
        joints = tuple(dict.fromkeys([*filter(None, [root]), *_kept(skeleton, settings)]))
        if len(joints) < 2:
            raise UserError(
                f"One point, {joints[0]}, has no pose. Track or keep in preprocess.joints two "
                "points or more."
            )
        lines = (line for line in (anatomy.SHOULDERS, anatomy.HIPS) if _has(skeleton, line))
        facing = next(lines, None)
        if settings.align == "frame":
            sizing = _spine(skeleton, root, settings)
        else:
            sizing = bones_among((*joints, *(facing or ())))
            sizing = sizing if 2 * len(sizing) >= len(joints) else ()
        rig = cls(joints, root, facing, sizing, RADIUS_SHARE, skeleton.people, {})
        skeleton.require(rig.needed)
        standing = anatomy.standing_body()
        return rig._replace(rest={name: standing[name] for name in rig.needed if name in standing})

    @classmethod
    def from_header(cls, header: Mapping[str, Any]) -> Self:
        """The rig of a features or model file."""
        stored = header["rig"]
        if header["format_version"] == 1:
            stored = _from_version1(stored[0], stored[1], header["config"]["preprocess"]["align"])
        facing, sizing = stored["facing"], tuple(map(tuple, stored["sizing"]))
        lines = {"facing": facing and tuple(facing), "sizing": sizing}
        return cls(**stored | lines | {"joints": tuple(stored["joints"])})

    @property
    def skeleton(self) -> Skeleton:
        """That of the preprocessed frames."""
        return Skeleton(self.joints, self.people)

    @property
    def needed(self) -> tuple[str, ...]:
        """The kept joints, then any others that give facing and size."""
        ends = (joint for line in (self.facing or (), *self.sizing) for joint in line)
        return tuple(dict.fromkeys([*self.joints, *ends]))

    def of_kept_joints(self) -> Self:
        """For frames that hold no other joints: facing and size come from those, or not at all."""
        facing = self.facing if self.facing and _has(self.skeleton, self.facing) else None
        sizing = tuple(line for line in self.sizing if _has(self.skeleton, line))
        return self._replace(facing=facing, sizing=sizing)

    @property
    def required(self) -> tuple[str, ...]:
        """Those that new clips must have a column for. A body can do without its extras."""
        if not _is_body(Skeleton(self.needed)):
            return self.needed
        return tuple(joint for joint in self.needed if joint in anatomy.MAIN_JOINTS)


def bones_among(joints: Sequence[str]) -> tuple[Line, ...]:
    skeleton = Skeleton(tuple(dict.fromkeys(joints)))
    return tuple((skeleton.joints[a], skeleton.joints[b]) for a, b in skeleton.bones)


def _kept(skeleton: Skeleton, settings: Preprocess) -> list[str]:
    body = [joint for joint in anatomy.MAIN_JOINTS if joint in skeleton.available]
    if settings.align != "frame":
        body += [joint for joint in anatomy.HANDS_AND_FEET if joint in skeleton.joints]
    groups = {
        "all": list(skeleton.joints),
        "body": body,
        "fingers": [joint for joint in skeleton.joints if anatomy.is_finger(joint)],
    }
    if settings.joints:
        for name in settings.joints:
            if name in groups and not groups[name]:
                raise UserError(f"preprocess.joints asks for the {name}, but the clips have none.")
        return [joint for name in settings.joints for joint in groups.get(name, [name])]
    if not _is_body(skeleton):
        return groups["all"]
    known = (*anatomy.PARENTS, "hip_center")
    extras = [joint for joint in skeleton.joints if joint not in known and not is_known(joint)]
    few = settings.align != "frame" and len(extras) <= MOST_EXTRA_POINTS
    return body + extras if few else body


def _is_body(skeleton: Skeleton) -> bool:
    main = set(skeleton.joints) & set(anatomy.MAIN_JOINTS)
    return _has(skeleton, anatomy.SHOULDERS) and len(main) >= 2 + FEWEST_BODY_JOINTS


def _has(skeleton: Skeleton, line: Line) -> bool:
    return set(line) <= set(skeleton.joints)


def _spine(skeleton: Skeleton, root: str | None, settings: Preprocess) -> tuple[Line, ...]:
    """The papers' measure of size."""
    if root is None or not _has(skeleton, anatomy.SHOULDERS):
        raise UserError(
            "The papers' presets turn each frame by its shoulders, and these clips have only "
            f"{listing(skeleton.joints)}. If the shoulders are among those, name them with "
            "--joint THEIRS=OURS. The default config takes any points."
        )
    usual = "right_shoulder" if root == "shoulder_center" else "shoulder_center"
    return ((root, usual if settings.spine == "auto" else settings.spine),)


def _from_version1(joints: list[str], spine: str, align: str) -> dict[str, Any]:
    """Version 1 rigs were of one body, and put a hidden joint on the joint before it."""
    bones = bones_among([*joints, *anatomy.SHOULDERS, spine])
    sizing = bones if bones and align != "frame" else ((joints[0], spine),)
    return Rig(tuple(joints), joints[0], anatomy.SHOULDERS, sizing, 0, 1, {})._asdict()
