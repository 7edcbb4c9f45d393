"""Changes on the plan: old outlines dashed, new ones solid, with arrows, fills and glyphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whatmoved.picture import shapes
from whatmoved.picture.canvas import Canvas
from whatmoved.picture.shapes import Path
from whatmoved.picture.style import INK, LOOKS, PAPER, Glyph
from whatmoved.picture.view import View
from whatmoved.scene import Scene
from whatmoved.schemas import Change, ChangeKind

LEAST_MOVE_M = 0.05  # less is a turn on the spot
LEAST_TURN_DEG = 10

# In pixels.
INK_SPACING = 6
_OUTLINE_WIDTH = 2.7
_ARROW_WIDTH = 3
_SHORTEST_ARROW = 22
_HATCH_SPACING = 9
_GLYPH_RADII = (3.5, 11)
_TURN_RADII = (17, 30)
_TURN_SWEEP_DEG = 150  # a symbol: the list gives the angle


@dataclass(frozen=True, eq=False)
class Mark:
    """One change, on the page."""

    kind: ChangeKind
    old: Path | None = None  # (4,) corners
    new: Path | None = None
    arrows: Sequence[Path] = ()
    number: int = 0

    @property
    def outlines(self) -> list[Path]:
        """The latest known place comes last."""
        return [outline for outline in (self.old, self.new) if outline is not None]

    @cached_property
    def ink(self) -> Path:
        """Points along everything that is drawn, for numbers and names to keep clear of."""
        lines = [*map(shapes.closed, self.outlines), *self.arrows]
        middle = shapes.path(self.outlines[-1].mean())
        return np.concatenate([middle, *(shapes.sampled(line, INK_SPACING) for line in lines)])


def marks_of(changes: Sequence[Change], scene: Scene, view: View) -> list[Mark]:
    objects = {item.id: item for item in scene.objects}
    marks = []
    for number, change in enumerate(changes, 1):
        item = objects.get(change.id)
        if item is None or not (item.before or item.after):
            continue
        old, new = (view.outline(box) if box else None for box in (item.before, item.after))
        arrows = []
        if change.kind == "moved" and old is not None and new is not None:
            arrows = _arrows(old, new, change.rotation_deg or 0, view)
        marks.append(Mark(change.kind, old, new, arrows, number))
    return marks


def turn_arrow(center: complex, radius: float, side: complex, rotation_deg: float) -> Path:
    sweep_deg = -np.sign(rotation_deg) * _TURN_SWEEP_DEG  # the page's y points down
    return shapes.arc(center, radius, float(np.angle(side, deg=True)) - sweep_deg / 2, sweep_deg, count=14)


def _arrows(old: Path, new: Path, rotation_deg: float, view: View) -> list[Path]:
    start, end = complex(old.mean()), complex(new.mean())
    side = -1j
    arrows = []
    if abs(end - start) >= LEAST_MOVE_M * view.pixels_per_m:
        side = shapes.unit(end - start)
        tip = end
        if _shorter_side(new) < _SHORTEST_ARROW:  # the head would hide it
            tip -= side * (_shorter_side(new) / 2 + _OUTLINE_WIDTH)
        arrows.append(shapes.path(tip - side * max(((tip - start) / side).real, _SHORTEST_ARROW), tip))
    if abs(rotation_deg) >= LEAST_TURN_DEG:
        radius = min(0.34 * _shorter_side(new), _TURN_RADII[1])
        if radius < _TURN_RADII[0]:  # no room inside, so go round it
            radius = float(np.clip(abs(new[0] - end) + 8, *_TURN_RADII))
        arrows.append(turn_arrow(end, radius, side, rotation_deg))
    return arrows


def draw_marks(canvas: Canvas, marks: Sequence[Mark]) -> None:
    """Layer by layer and from large to small, so that a table does not cover the cup on it."""
    marks = sorted(marks, key=lambda mark: -_area(mark.outlines[-1]))
    for mark in marks:
        _draw_fill(canvas, mark)
    for mark in marks:
        _draw_outlines(canvas, mark)
    for mark in marks:
        look = LOOKS[mark.kind]
        if look.glyph:
            _draw_glyph(canvas, look.glyph, mark.outlines[-1])
        for arrow in mark.arrows:
            canvas.arrow(arrow, look.color, _ARROW_WIDTH, halo=True)


def _draw_fill(canvas: Canvas, mark: Mark) -> None:
    look, outline = LOOKS[mark.kind], mark.outlines[-1]
    if mark.kind == "moved" and mark.new is None:  # the legend's old outline
        return
    lines = [line for angle in look.hatching_deg for line in shapes.hatching(outline, angle, _HATCH_SPACING)]
    canvas.fill(outline, PAPER, 0.45)
    canvas.fill(outline, look.color, 0.3 if mark.kind == "moved" else 0.14, lines)


def _draw_outlines(canvas: Canvas, mark: Mark) -> None:
    color = LOOKS[mark.kind].color
    if mark.kind == "unseen":
        canvas.stroke(shapes.dashes(mark.outlines[-1], 7, 0), color, _OUTLINE_WIDTH + 1, halo=True)
        return
    if mark.old is not None:
        canvas.stroke(shapes.dashes(mark.old, 13, 0.45), color, _OUTLINE_WIDTH - 0.4, halo=True)
    if mark.new is not None:
        canvas.stroke([shapes.closed(mark.new)], color, _OUTLINE_WIDTH, halo=True)


def _draw_glyph(canvas: Canvas, glyph: Glyph, outline: Path) -> None:
    center = complex(outline.mean())
    radius = float(np.clip(0.27 * _shorter_side(outline), *_GLYPH_RADII))
    plus = [shapes.path(-1, 1), shapes.path(-1j, 1j)]
    across = np.linspace(-1, 1, 13)
    hook = np.append(shapes.arc(-0.5j, 0.55, 180, 235, count=10), [0.15j, 0.35j])
    lines = {
        "plus": plus,
        "cross": [line * 1.1 * shapes.heading(45) for line in plus],
        "wave": [1.15 * across + 0.4j * np.sin(np.pi * across)],
        "question": [hook, shapes.path(1j, 1j)],
    }[glyph]
    canvas.stroke([center + radius * line for line in lines], INK, 1.2 + 0.15 * radius, halo=True)


def _shorter_side(outline: Path) -> float:
    return float(np.abs(np.diff(outline)).min())


def _area(outline: Path) -> float:
    return float(np.abs(np.diff(outline[:3])).prod())
