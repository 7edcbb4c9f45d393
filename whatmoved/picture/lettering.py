"""Text in Pillow's built-in font, which is the same on every machine but has little beyond ASCII."""

import unicodedata
from functools import cache, lru_cache

from PIL import ImageFont

WORD_GAP = 0.3  # of the text's size; the font's own spaces let words run together
_LONGEST_TEXT = 120  # more than any line has room for
_NOT_A_LETTER = "\uffff"
_PLAIN_SPELLINGS = str.maketrans({
    "ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L",
    "đ": "d", "Đ": "D", "ð": "d", "þ": "th", "\u0131": "i", "\u2013": "-", "\u2014": "-", "\u00d7": "x",
})  # fmt: skip


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def text_width(text: str, size: int) -> float:
    words = text.split()
    return sum(font(size).getlength(word) for word in words) + WORD_GAP * size * (len(words) - 1)


def shortened(text: str, size: int, width: float) -> str:
    """The text, cut to that width and ended with dots if it is wider."""
    if text_width(text, size) <= width:
        return text
    text = text[: int(len(text) * width / text_width(text, size))]
    while text and text_width(f"{text}...", size) > width:
        text = text[:-1]
    return f"{text.rstrip()}..."


def drawable(label: str) -> str | None:
    """The label without the accents and symbols that the font lacks, or None if its letters are missing."""
    plain = unicodedata.normalize("NFKD", " ".join(label[:_LONGEST_TEXT].split())).translate(_PLAIN_SPELLINGS)
    if any(letter.isalnum() and not _has_glyph(letter) for letter in plain):
        return None
    return " ".join("".join(filter(_has_glyph, plain)).split()) or None


@lru_cache(maxsize=1024)
def _has_glyph(letter: str) -> bool:
    if letter.isascii() or not letter.isprintable():
        return letter.isprintable()
    return not unicodedata.combining(letter) and _bitmap(letter) != _bitmap(_NOT_A_LETTER)


def _bitmap(letter: str) -> bytes:
    return bytes(font(16).getmask(letter))
