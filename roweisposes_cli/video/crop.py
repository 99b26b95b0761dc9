"""The turned square of a picture that a network looks at.

Points in the picture are complex numbers, x + iy with y down, so that one product turns and scales.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from roweisposes_cli.video.decoding import Picture

Points = NDArray[np.complexfloating[Any, Any]]
Pixels = NDArray[np.uint32]  # four 8-bit channels in each number

MARGIN = 1.25  # around a body, as in the landmark network's training
_EVEN_BYTES = np.uint32(0x00FF00FF)


class Crop(NamedTuple):
    centre: complex
    across: complex  # from its left edge to its right

    @classmethod
    def around(cls, hips: complex, top: complex) -> Self:
        """The crop in which a body is upright. `top` is above its head, on a circle around it."""
        return cls(hips, 2j * MARGIN * (top - hips))

    @property
    def side(self) -> float:
        return abs(self.across)

    def to_picture(self, points: Points) -> Points:
        """Points between 0 and 1 in the crop, as pixels of the picture."""
        return self.centre + self.across * (points - (0.5 + 0.5j))

    def cut(self, picture: Picture, size: int) -> Picture:
        """(size, size, 4), interpolated bilinearly. Beyond the picture, its edge is repeated.

        Pillow's affine transform takes twice as long, and cannot repeat the edge.
        """
        height, width, _ = picture.shape
        steps = np.arange(size) / size
        top_row, downward = self.to_picture(steps + 0j), 1j * self.across * steps[:, None]
        column, rightward = _split(top_row.real, downward.real, width)
        row, lower = _split(top_row.imag, downward.imag, height)
        pixels, corner = picture.view(np.uint32).ravel(), (row * width + column).astype(np.intp)
        above = _mix(pixels.take(corner), pixels[1:].take(corner), rightward)
        below = _mix(pixels[width:].take(corner), pixels[width + 1 :].take(corner), rightward)
        return _mix(above, below, lower)[..., None].view(np.uint8)


def _split(first: NDArray[Any], second: NDArray[Any], length: int) -> tuple[Pixels, Pixels]:
    """The coordinates `first + second`, within a picture: whole pixels, and 256ths of one."""
    fine = (256 * first).astype(np.int32) + (256 * second).astype(np.int32)
    inside = fine.clip(0, 256 * (length - 1) - 1, out=fine).view(np.uint32)
    return inside >> 8, inside & 255


def _mix(first: Pixels, second: Pixels, share: Pixels) -> Pixels:
    """`share` 256ths of the way from `first` to `second`.

    Masking every other byte leaves room for the products, so two channels are mixed at once.
    """
    rest = 256 - share
    even = (first & _EVEN_BYTES) * rest + (second & _EVEN_BYTES) * share
    odd = (first >> 8 & _EVEN_BYTES) * rest + (second >> 8 & _EVEN_BYTES) * share
    mixed: Pixels = (even >> 8 & _EVEN_BYTES) | (odd & ~_EVEN_BYTES)
    return mixed
