"""Colours that readers with any common colour blindness can tell apart (after Okabe and Ito)."""

from matplotlib import colormaps
from matplotlib.colors import to_hex

INK, GREY, FAINT, TINT, WHITE = "#1f2933", "#66717e", "#cfd5dc", "#f1f4f7", "#ffffff"
BLUE, SKY, AMBER, RED = "#0072b2", "#9ccfee", "#e69f00", "#d55e00"

_HUES = (BLUE, AMBER, "#009e73", RED, "#cc79a7", "#56b4e9", INK, "#882255")
_MARKERS = "os^DvPX<>"


def style_of(number: int) -> tuple[str, str]:
    """A colour and a marker. Their counts are coprime, so 72 classes all get their own pair."""
    return _HUES[number % len(_HUES)], _MARKERS[number % len(_MARKERS)]


def shade(share: float, scale: str) -> tuple[str, str]:
    """The colour of a share from 0 to 1, and the colour of text that can be read on it."""
    red, green, blue, _ = colormaps[scale](float(share))
    dark = 0.3 * red + 0.59 * green + 0.11 * blue < 0.55
    return to_hex((red, green, blue)), WHITE if dark else INK
