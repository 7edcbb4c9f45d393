"""Colours and symbols. Kinds of change differ in outline, fill, glyph and badge as well as in colour."""

from dataclasses import dataclass
from typing import Literal

from whatmoved.schemas import ChangeKind

Color = tuple[int, int, int]
Glyph = Literal["plus", "cross", "wave", "question"]

PAPER: Color = (255, 255, 255)
INK: Color = (28, 30, 34)
QUIET_INK: Color = (96, 100, 108)
RULE: Color = (222, 224, 228)

# The plan's grey levels.
FLOOR_GREY = 236
LOW_GREY = 210
TALL_GREY = 160
WALL_GREY = 78


@dataclass(frozen=True)
class Look:
    word: str
    color: Color  # from Okabe and Ito's palette for colour-blind readers
    number_color: Color
    badge_corners: int  # of the regular polygon behind its number
    badge_turn_deg: float = 0
    glyph: Glyph | None = None
    hatching_deg: tuple[float, ...] = ()


LOOKS: dict[ChangeKind, Look] = {
    "moved": Look("Moved", (0, 114, 178), PAPER, badge_corners=32),
    "added": Look("Added", (0, 158, 115), PAPER, 4, 45, glyph="plus", hatching_deg=(0, 90)),
    "removed": Look("Removed", (213, 94, 0), PAPER, 4, 0, glyph="cross", hatching_deg=(45,)),
    "altered": Look("Altered", (204, 121, 167), INK, 6, 0, glyph="wave", hatching_deg=(0,)),
    "unseen": Look("Unverified", (230, 159, 0), INK, 5, -90, glyph="question"),
}
