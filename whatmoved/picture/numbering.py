"""Numbered badges, each placed beside its object where it covers least, and tied to it by a line."""

from collections.abc import Sequence

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.picture import shapes
from whatmoved.picture.canvas import Canvas, Rect
from whatmoved.picture.marks import INK_SPACING, Mark
from whatmoved.picture.shapes import Path
from whatmoved.picture.style import INK, LOOKS, PAPER
from whatmoved.schemas import ChangeKind

# In pixels.
BADGE_RADIUS = 14
_CLEARANCE = BADGE_RADIUS + 8  # from a badge's centre to any line
_APART = 2 * BADGE_RADIUS + 10  # between the centres of two badges
_GAPS = np.array([27, 40, 58, 80, 110, 150, 200])  # from the object's outline to the places that are tried
_DIRECTIONS = 24

# What each fault of a place costs, as pixels of extra distance from the object.
_COST_ON_BADGE = 10_000
_COST_ON_INK = 60  # for each of its points
_COST_IN_OTHER_BOX = 45
_COST_LINE_THROUGH_BADGE = 150


def draw_badge(
    canvas: Canvas, center: complex, kind: ChangeKind, text: str, radius: float = BADGE_RADIUS
) -> None:
    look = LOOKS[kind]
    wedge = 2 * np.pi / look.badge_corners
    reach = radius * np.sqrt(wedge / np.sin(wedge))  # gives every shape the circle's area
    canvas.fill(shapes.polygon(center, reach + 2.5, look.badge_corners, look.badge_turn_deg), PAPER)
    canvas.fill(shapes.polygon(center, reach, look.badge_corners, look.badge_turn_deg), look.color)
    canvas.text(
        center, text, round(radius * (1.25 if len(text) < 2 else 1.1)), look.number_color, "center", bold=True
    )


def draw_numbers(canvas: Canvas, marks: Sequence[Mark], taken: Sequence[Path], area: Rect) -> list[Path]:
    """Returns the points that the badges and their lines now take."""
    if not marks:
        return []
    ink, badges = np.concatenate(taken), shapes.path()
    outlines = [outline for mark in marks for outline in mark.outlines]
    ties = []
    for mark in marks:
        feet, places = _candidates(mark.outlines[-1], area)
        best = _costs(feet, places, ink, badges, outlines).argmin()
        ties.append(shapes.path(feet[best], places[best]))
        badges = np.append(badges, places[best])
        ink = np.append(ink, shapes.sampled(ties[-1], INK_SPACING))
    for tie in ties:
        canvas.stroke([tie], INK, 1.3)
    for mark, center in zip(marks, badges, strict=True):
        draw_badge(canvas, center, mark.kind, str(mark.number))
    return [*ties, *(shapes.polygon(center, BADGE_RADIUS, 12) for center in badges)]


def _candidates(outline: Path, area: Rect) -> tuple[Path, Path]:
    """Points on the outline, and for each a place further out."""
    ring = shapes.closed(outline)
    feet = shapes.along(ring, np.linspace(0, shapes.length(ring), _DIRECTIONS, endpoint=False))
    outwards = (feet - outline.mean()) / np.abs(feet - outline.mean())
    places = area.clamp((feet + outwards * _GAPS[:, None]).ravel(), _CLEARANCE)
    return np.tile(feet, len(_GAPS)), places


def _costs(feet: Path, places: Path, ink: Path, badges: Path, outlines: Sequence[Path]) -> Floats:
    middle = feet.mean()
    reach = np.abs(places - middle).max() + _CLEARANCE
    nearby = ink[np.abs(ink - middle) < reach].astype(np.complex64)
    costs: Floats = np.abs(places - feet) + 1e-3 * places.imag  # of equal places, the highest
    costs += _COST_ON_INK * (np.abs(places.astype(np.complex64)[:, None] - nearby) < _CLEARANCE).sum(axis=1)
    costs += _COST_IN_OTHER_BOX * shapes.inside(np.array(outlines), places)
    offsets = badges - places[:, None]
    costs += _COST_ON_BADGE * (np.abs(offsets) < _APART).sum(axis=1)
    ties = (feet - places)[:, None] + 1e-9
    misses = np.abs(offsets - ties * (offsets / ties).real.clip(0, 1))
    costs += _COST_LINE_THROUGH_BADGE * (misses < _CLEARANCE).sum(axis=1)
    return costs
