"""Text in any script as pictures. Matplotlib shapes it, and falls back from font to font."""

import io
from collections.abc import Iterable
from functools import lru_cache

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FaceFlags
from PIL import Image

from roweisposes_cli.core.errors import listing, log
from roweisposes_cli.video import from_the_extra

with from_the_extra():
    from anyascii import anyascii

FAMILY = "DejaVu Sans"  # It ships with matplotlib.
LINE_HEIGHT = 1.5  # in units of the font's size
MOST_LETTERS = 60


class Lettering:
    """Finds installed fonts for some names. A name that none can show is put in Latin letters."""

    def __init__(self, names: Iterable[str]) -> None:
        self.shown = {name: _one_line(name) for name in names}
        missing = set("".join(self.shown.values()))
        missing -= _letters_in(findfont(FAMILY), missing)
        self._families = [FAMILY]
        fonts = findSystemFonts() if missing else []
        # Matplotlib lists the fonts only once, and would miss any that were installed since.
        for path in sorted(fonts, key=lambda path: ("Regular" not in path, path)):
            if missing and (letters := _letters_in(path, missing)):
                fontManager.addfont(path)
                self._families.append(get_font(path).family_name)
                missing -= letters
        if unshown := [name for name, line in self.shown.items() if missing.intersection(line)]:
            log.warning(f"No installed font shows {listing(unshown)}, so Latin letters stand in.")
            self.shown |= {name: _one_line(anyascii(name)) or "?" for name in unshown}

    def mask(self, text: str, size: int, room: int) -> Image.Image:
        """One line as a mask of `LINE_HEIGHT * size` pixels, narrowed to `room` if it is wider."""
        mask = _drawn(text, size, tuple(self._families))
        return mask.resize((max(1, room), mask.height)) if mask.width > room else mask


def _one_line(name: str) -> str:
    """The middle of a long name goes, as names often differ at the end."""
    # The joiners are not printable, but Persian and the Indic scripts are spelled with them.
    kept = (letter if letter.isprintable() or letter in "\u200c\u200d" else " " for letter in name)
    line, half = "".join(kept), MOST_LETTERS // 2
    return line if len(line) <= MOST_LETTERS else f"{line[:half]}…{line[-half:]}"


def _letters_in(path: str, letters: set[str]) -> set[str]:
    try:
        font = get_font(path)
    except (OSError, RuntimeError):
        return set()
    # Colour fonts cannot be drawn as masks, and a Last Resort font has a box for every letter.
    outlines = FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags
    if not outlines or "LastResort" in font.family_name.replace(" ", ""):
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}


@lru_cache(maxsize=256)
def _drawn(text: str, size: int, families: tuple[str, ...]) -> Image.Image:
    height = round(LINE_HEIGHT * size)
    # At 72 dots an inch, a point is a pixel.
    figure = Figure((2 * size * (len(text) + 1) / 72, height / 72))
    figure.text(0, 0.27, text, size=size, family=list(families), parse_math=False, usetex=False)
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=72, transparent=True)
    mask = Image.open(drawn).getchannel("A")
    _, _, right, _ = mask.getbbox() or (0, 0, 1, 0)
    return mask.crop((0, 0, right, mask.height))
