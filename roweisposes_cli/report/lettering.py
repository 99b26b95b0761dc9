"""Measure and shorten text without a renderer, so that figures need no layout pass."""

from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

_FAMILY = "DejaVu Sans"  # it ships with matplotlib
_FALLBACKS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
_WIDEST_LETTER = 1.2  # in units of the font's size


@cache
def font(size: float, *, bold: bool = False) -> FontProperties:
    installed = [family for family in _FALLBACKS if family in fontManager.get_font_names()]
    return FontProperties(
        family=[_FAMILY, *installed], size=size, weight="bold" if bold else "normal"
    )


def width_of(text: str, size: float, *, bold: bool = False) -> float:
    return size * sum(_letter_width(letter, bold) for letter in text)


def fitted(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """One line, at most `room` wide. The middle goes first, as names often differ at the end."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    shown, kept = text, min(len(text), 200)
    while width_of(shown, size, bold=bold) > room:
        kept -= 1
        if kept < 3:
            return ""
        shown = f"{text[: kept - kept // 3]}…{text[-(kept // 3) :]}"
    return shown


def legible(text: str, room: float, size: float) -> bool:
    """Whether a figure is sure to show all of a text."""
    return fitted(text, room, size) == text and all(map(_in_the_font, text))


def _in_the_font(letter: str) -> bool:
    return bool(get_font(findfont(font(100))).get_char_index(ord(letter)))


@cache
def _letter_width(letter: str, bold: bool) -> float:
    if not _in_the_font(letter):
        return _WIDEST_LETTER
    large = font(100, bold=bold)

    def measured(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, large, ismath=False)[0]

    # Between two bars, a letter takes up its side bearings too.
    return (measured(f"|{letter}|") - measured("||")) / 100
