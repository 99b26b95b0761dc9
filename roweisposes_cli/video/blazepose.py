"""BlazePose on single pictures: a detector finds people, and a second network their landmarks.

The constants are those of the graphs `pose_detection` and `pose_landmark` in MediaPipe 0.10.21.
"""

from typing import NamedTuple, Self

import numpy as np

from roweisposes_cli.core.arrays import Floats, logistic
from roweisposes_cli.data.downloads import fetch_blazepose
from roweisposes_cli.video.crop import Crop, Points
from roweisposes_cli.video.decoding import Picture
from roweisposes_cli.video.landmarks import JOINTS
from roweisposes_cli.video.network import Network, pruned

DETECTOR_SIZE, LANDMARK_SIZE = 224, 256  # pixels of each network's square input
# The detector's anchors are the centres of three grids: (cells along a side, anchors in a cell).
ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))
SAME_FACE_OVERLAP = 0.3  # intersection over union
REFINEMENT_RADIUS = 3  # cells of a heatmap
# Landmarks, presence, heatmaps and world landmarks. The segmentation mask, output 2, is left out:
# it takes two fifths of the network's time.
_USED_OUTPUTS = (0, 1, 3, 4)
_COUNT = len(JOINTS)
_SHOULDERS = [JOINTS.index("left_shoulder"), JOINTS.index("right_shoulder")]
_MAIN_JOINTS = [
    place
    for place, joint in enumerate(JOINTS)
    if joint.endswith(("nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"))
]


class Weights(NamedTuple):
    detector: bytes
    landmarks: bytes

    @classmethod
    def load(cls) -> Self:
        detector, landmarks = fetch_blazepose()
        return cls(detector.read_bytes(), pruned(landmarks, _USED_OUTPUTS))


class Body(NamedTuple):
    """One person in one picture, in its pixels, before any smoothing."""

    image: Floats  # (33, 3)
    world: Floats  # (33, 3)
    visibility: Floats  # (33,)
    alignment: Floats  # (2, 2): the `hips` and `top` of `Crop.around`, for the next frame
    fit: float  # from 0 to 1: the mean peak of the main joints' heatmaps

    @property
    def size(self) -> float:
        """The diameter of the circle around the body."""
        return 2 * float(np.hypot(*(self.alignment[1] - self.alignment[0])))


class BlazePose:
    def __init__(self, weights: Weights) -> None:
        self._detector = Network(weights.detector, black=-1)
        self._landmarks = Network(weights.landmarks, black=0)
        self._anchors = np.concatenate([_cell_centres(n).repeat(k) for n, k in ANCHOR_GRIDS])

    def detect(self, picture: Picture) -> list[Crop]:
        """A crop for each person whose head is seen, the surest first."""
        height, width, _ = picture.shape
        whole = Crop(complex(width, height) / 2, max(width, height))
        # A black frame, one pixel wide, is repeated to fill the square.
        framed = np.pad(picture.view(np.uint32), ((1, 1), (1, 1), (0, 0))).view(np.uint8)
        square = whole._replace(centre=whole.centre + 1 + 1j).cut(framed, DETECTOR_SIZE)
        boxes, logits = self._detector(square)
        likely = np.flatnonzero(logits[:, 0] > 0)
        likely = likely[np.argsort(-logits[likely, 0])]
        # Each row: the face's centre and size, the hips, the top, and two points that are not used.
        offsets = _points(boxes[likely].reshape(-1, 6, 2)) / DETECTOR_SIZE
        places = whole.to_picture(self._anchors[likely, None] + offsets)
        scores, crops = logistic(logits[likely, 0]), []
        for group in _same_faces(places[:, 0], offsets[:, 1] * whole.side):
            hips, top = np.average(places[group, 2:4], axis=0, weights=scores[group])
            crops.append(Crop.around(hips, top))
        return crops

    def estimate(self, picture: Picture, crop: Crop) -> Body | None:
        """The body in a crop, if there is one."""
        rows, presence, heatmaps, world = self._landmarks(crop.cut(picture, LANDMARK_SIZE))
        # Each row: x, y, z, visibility and presence. The two after the joints are the alignment.
        rows = rows.reshape(-1, 5)[: _COUNT + 2]
        visibility = logistic(rows[:_COUNT, 3])
        # MediaPipe asks for presence alone, and may then follow a patch of wall for seconds.
        if presence[0] <= 0.5 or visibility[_SHOULDERS].mean() <= 0.5:
            return None
        points, peaks = _refined(_points(rows) / LANDMARK_SIZE, heatmaps)
        image = _positions(crop.to_picture(points), rows[:, 2] * crop.side / LANDMARK_SIZE)
        world = world.reshape(-1, 3)[:_COUNT]
        world = _positions(_points(world) * crop.across / crop.side, world[:, 2])
        fit = float(peaks[_MAIN_JOINTS].mean())
        return Body(image[:_COUNT], world, visibility, image[_COUNT:, :2], fit)


def _same_faces(centres: Points, sizes: Points) -> list[list[int]]:
    """Group boxes, given with the surest first, as non-maximum suppression does."""
    middle, extent = (np.column_stack([values.real, values.imag]) for values in (centres, sizes))
    low, high, area = middle - extent / 2, middle + extent / 2, extent.prod(axis=1)
    shared = (np.minimum(high, high[:, None]) - np.maximum(low, low[:, None])).clip(0).prod(axis=2)
    overlaps = shared > SAME_FACE_OVERLAP * (area + area[:, None] - shared)
    groups, left = [], list(range(len(centres)))
    while left:
        surest, *others = left
        groups.append([surest, *(box for box in others if overlaps[surest, box])])
        left = [box for box in others if not overlaps[surest, box]]
    return groups


def _refined(points: Points, heatmaps: Floats) -> tuple[Points, Floats]:
    """Points moved to their heatmaps' centres of mass nearby, and the heatmaps' peaks there.

    A point with a low peak stays where it is.
    """
    cells = len(heatmaps)
    near = np.arange(-REFINEMENT_RADIUS, REFINEMENT_RADIUS + 1)
    columns = (points.real * cells).astype(int)[:, None, None] + near
    rows = (points.imag * cells).astype(int)[:, None, None] + near[:, None]
    inside = (columns >= 0) & (columns < cells) & (rows >= 0) & (rows < cells)
    own = np.arange(len(points))[:, None, None]
    heat = inside * logistic(heatmaps[rows % cells, columns % cells, own])
    peaks = heat.max(axis=(1, 2))
    sure = inside[:, REFINEMENT_RADIUS, REFINEMENT_RADIUS] & (peaks >= 0.5)
    moments = (heat * (columns + 1j * rows)).sum(axis=(1, 2)) / cells
    return np.divide(moments, heat.sum(axis=(1, 2)), out=points.copy(), where=sure), peaks


def _cell_centres(cells: int) -> Points:
    """The centres of a grid on the unit square, row by row."""
    centres = (np.arange(cells) + 0.5) / cells
    return np.ravel(centres + 1j * centres[:, None])


def _points(rows: Floats) -> Points:
    return np.asarray(rows[..., 0] + 1j * rows[..., 1], dtype=np.complex128)


def _positions(points: Points, depths: Floats) -> Floats:
    return np.column_stack([points.real, points.imag, depths])
