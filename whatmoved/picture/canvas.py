"""A page to draw smooth shapes on.

Pillow does not smooth edges, so each shape is drawn enlarged on a mask of its own size and then reduced.
That costs far less than enlarging the whole page.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from whatmoved.picture.lettering import WORD_GAP, font, text_width
from whatmoved.picture.shapes import Path, along, length, path, unit
from whatmoved.picture.style import INK, PAPER, Color

Align = Literal["left", "center", "right"]

_SHARE_TO_THE_LEFT = {"left": 0, "center": 0.5, "right": 1}
_SUPERSAMPLING = 3
_PNG_EFFORT = 2  # of 9; more takes twice the time to save a tenth of the bytes
_BOLD_STROKE = 0.02  # of the text's size
_HALO = 1.5  # pixels of paper on each side of a line, to lift it off the plan


@dataclass(frozen=True)
class Rect:
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def center(self) -> complex:
        return complex(self.left + self.width / 2, self.top + self.height / 2)

    def clamp(self, points: Path, inset: float) -> Path:
        x = points.real.clip(self.left + inset, self.right - inset)
        return np.asarray(x + 1j * points.imag.clip(self.top + inset, self.bottom - inset))


class _Mask:
    """An enlarged mask that covers some points, with a margin."""

    def __init__(self, points: Path, margin: float) -> None:
        self.corner = int(points.real.min() - margin) - 1, int(points.imag.min() - margin) - 1
        width = int(points.real.max() + margin) + 2 - self.corner[0]
        height = int(points.imag.max() + margin) + 2 - self.corner[1]
        self.image = Image.new("L", (width * _SUPERSAMPLING, height * _SUPERSAMPLING))
        self.pen = ImageDraw.Draw(self.image)

    def place(self, points: Path) -> list[tuple[float, float]]:
        enlarged = (points - complex(*self.corner)) * _SUPERSAMPLING
        return [(point.real, point.imag) for point in enlarged.tolist()]

    def stroke(self, lines: Sequence[Path], width: float, level: int) -> None:
        pixels = round(width * _SUPERSAMPLING)
        for line in lines:
            points = self.place(line)
            self.pen.line(points, level, pixels)
            for x, y in points:  # round ends and joints
                self.pen.circle((x, y), (pixels - 1) / 2, level)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._page = Image.new("RGB", (width, height), PAPER)
        self._pen = ImageDraw.Draw(self._page)

    def paste(self, image: Image.Image, area: Rect) -> None:
        self._page.paste(image, (area.left, area.top))

    def block(self, area: Rect, color: Color) -> None:
        self._page.paste(color, (area.left, area.top, area.right, area.bottom))

    def fill(self, outline: Path, color: Color, opacity: float = 1, hatching: Sequence[Path] = ()) -> None:
        """Fill a convex outline; the lines of `hatching` within it get more of the colour."""
        mask = _Mask(outline, 0)
        mask.pen.polygon(mask.place(outline), round(255 * opacity))
        if hatching:
            lines = _Mask(outline, 0)
            lines.stroke(hatching, 1.3, 255)
            lines.image.paste(0, mask=mask.image.point(lambda level: 0 if level else 255))
            mask.image.paste(170, mask=lines.image)
        self._print(mask, color)

    def stroke(self, lines: Sequence[Path], color: Color, width: float, halo: bool = False) -> None:
        if halo:
            self.stroke(lines, PAPER, width + 2 * _HALO)
        mask = _Mask(np.concatenate(lines), width)
        mask.stroke(lines, width, 255)
        self._print(mask, color)

    def arrow(self, line: Path, color: Color, width: float, halo: bool = False) -> None:
        """A line with a head at its last point."""
        head_length = min(4 + 3.6 * width, 0.7 * length(line))
        reach = length(line) - head_length
        neck, tip = along(line, [reach])[0], line[-1]
        barb = 0.45j * head_length * unit(tip - neck)
        head = path(tip, neck + barb, neck - barb)
        shaft = along(line, np.linspace(0, reach, len(line)))
        if halo:
            self.stroke([shaft], PAPER, width + 2 * _HALO)
            self.stroke([np.append(head, tip)], PAPER, 2 * _HALO)
        self.stroke([shaft], color, width)
        self.fill(head, color)

    def text(
        self, at: complex, text: str, size: int, color: Color = INK, align: Align = "left", bold: bool = False
    ) -> None:
        """One line, with `at` half way up it."""
        x = at.real - _SHARE_TO_THE_LEFT[align] * text_width(text, size)
        stroke = _BOLD_STROKE * size if bold else 0
        for word in text.split():
            self._pen.text((round(x), round(at.imag)), word, color, font(size), "lm", stroke_width=stroke)
            x += text_width(word, size) + WORD_GAP * size

    def to_png(self) -> bytes:
        buffer = io.BytesIO()
        self._page.save(buffer, "PNG", compress_level=_PNG_EFFORT)
        return buffer.getvalue()

    def _print(self, mask: _Mask, color: Color) -> None:
        self._page.paste(color, mask.corner, mask.image.reduce(_SUPERSAMPLING))
