"""How to read the plan: the scale bar, the after scan's axes and the legend."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from whatmoved.picture import shapes
from whatmoved.picture.canvas import Canvas, Rect
from whatmoved.picture.landmarks import draw_figure
from whatmoved.picture.lettering import text_width
from whatmoved.picture.marks import Mark, draw_marks, turn_arrow
from whatmoved.picture.style import (
    FLOOR_GREY,
    INK,
    LOOKS,
    LOW_GREY,
    PAPER,
    QUIET_INK,
    RULE,
    TALL_GREY,
    WALL_GREY,
)
from whatmoved.picture.view import View, level_axes
from whatmoved.scene import Scene
from whatmoved.schemas import ChangeKind

_Entry = tuple[str, Callable[[Canvas, complex], None]]  # words, and what draws their symbol round a point

# In pixels.
_TEXT_SIZE = 16
_LONGEST_BAR = 260
_AXIS_LENGTH = 26
_SYMBOL_WIDTH, _SYMBOL_HEIGHT = 39, 26
_ENTRY_GAP = 26
_ROW_HEIGHT = 38


def draw_scale_bar(canvas: Canvas, view: View, area: Rect) -> None:
    longest_m = _LONGEST_BAR / view.pixels_per_m
    decade = 10 ** np.floor(np.log10(longest_m))
    steps = max(step for step in (1, 2, 5) if step == 1 or step * decade <= longest_m)
    width = round(steps * decade * view.pixels_per_m)
    parts = 5 if steps == 5 else 4
    y = round(area.center.imag)
    canvas.block(Rect(area.left, y - 4, width, 8), INK)
    for part in range(1, parts, 2):
        start, end = round(width * part / parts), round(width * (part + 1) / parts)
        canvas.block(Rect(area.left + start, y - 3, end - start - 1, 6), PAPER)
    canvas.text(complex(area.left + width + 10, y), f"{steps * decade:g} m", _TEXT_SIZE + 1)


def draw_axes(canvas: Canvas, scene: Scene, view: View, area: Rect) -> None:
    """The two level axes of the after scan, in which the report gives positions."""
    axes = {name: view.direction(axis) for name, axis in level_axes(scene).items()}
    middle = complex(area.right - 2 * _AXIS_LENGTH, area.center.imag)
    origin = middle - 0.5 * _AXIS_LENGTH * sum(axes.values())
    for name, direction in axes.items():
        canvas.arrow(shapes.path(origin, origin + _AXIS_LENGTH * direction), QUIET_INK, 1.4)
        canvas.text(origin + (_AXIS_LENGTH + 9) * direction - 1j, name, _TEXT_SIZE, QUIET_INK, "center")
    canvas.text(middle - 2 * _AXIS_LENGTH, "Axes of the latest scan", _TEXT_SIZE - 1, QUIET_INK, "right")


def draw_legend(
    canvas: Canvas, marks: Sequence[Mark], area: Rect, *, has_floor: bool, has_person: bool
) -> None:
    """A row for the kinds of change that occur, and a row for the plan."""
    kinds = {mark.kind for mark in marks}
    changes: list[_Entry] = []
    if kinds & {"moved", "altered"}:
        changes += [
            ("Before", partial(_box, "moved", old=True)),
            ("After", partial(_box, "moved", old=False)),
        ]
    if "moved" in kinds:
        changes += [("Moved", _move), ("Turned", _turn)]
    changes += [
        (look.word, partial(_box, kind, old=kind == "removed"))
        for kind, look in LOOKS.items()
        if kind in kinds - {"moved"}
    ]
    plan: list[_Entry] = [
        ("Floor" if has_floor else "Scanned", partial(_swatch, [FLOOR_GREY])),
        (
            "Furniture, low to tall" if has_floor else "Surfaces, low to high",
            partial(_swatch, np.linspace(LOW_GREY, TALL_GREY, 3).astype(int).tolist()),
        ),
        ("Wall", partial(_swatch, [WALL_GREY])),
        ("Not scanned", partial(_swatch, [PAPER[0]])),
    ]
    if has_person:
        plan.append(("You, and the way you face", _person))
    canvas.block(Rect(area.left, area.top, area.width, 1), RULE)
    for row, entries in enumerate(filter(None, [changes, plan])):
        at = complex(area.left, area.top + _ROW_HEIGHT * (row + 0.85))
        for words, draw_symbol in entries:
            draw_symbol(canvas, at + _SYMBOL_WIDTH / 2)
            canvas.text(at + _SYMBOL_WIDTH + 10, words, _TEXT_SIZE)
            at += round(_SYMBOL_WIDTH + 10 + text_width(words, _TEXT_SIZE) + _ENTRY_GAP)


def _box(kind: ChangeKind, canvas: Canvas, center: complex, old: bool) -> None:
    outline = shapes.rectangle(center, _SYMBOL_WIDTH, _SYMBOL_HEIGHT)
    draw_marks(canvas, [Mark(kind, old=outline) if old else Mark(kind, new=outline)])


def _move(canvas: Canvas, center: complex) -> None:
    canvas.arrow(center + shapes.path(-0.5, 0.5) * _SYMBOL_WIDTH, LOOKS["moved"].color, 3)


def _turn(canvas: Canvas, center: complex) -> None:
    canvas.arrow(turn_arrow(center + 10j, 18, -1j, -90), LOOKS["moved"].color, 2.6)


def _person(canvas: Canvas, center: complex) -> None:
    draw_figure(canvas, center - 12, 1, gaze=32)


def _swatch(greys: Sequence[int], canvas: Canvas, center: complex) -> None:
    left, top = round(center.real - _SYMBOL_WIDTH / 2), round(center.imag - 10)
    canvas.block(Rect(left - 1, top - 1, _SYMBOL_WIDTH + 2, 22), (LOW_GREY,) * 3)
    step = _SYMBOL_WIDTH // len(greys)
    for index, grey in enumerate(greys):
        canvas.block(Rect(left + index * step, top, step, 20), (grey, grey, grey))
