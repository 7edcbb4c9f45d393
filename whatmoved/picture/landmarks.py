"""What helps a reader find their way on the plan: the person, and the names of things that stayed put."""

from collections.abc import Sequence

import numpy as np

from whatmoved.picture import shapes
from whatmoved.picture.canvas import Canvas
from whatmoved.picture.lettering import drawable, text_width
from whatmoved.picture.shapes import Path
from whatmoved.picture.style import INK, PAPER
from whatmoved.picture.view import Person, View
from whatmoved.scene import Scene

# In pixels.
_GAZE_LENGTH = 42
_NAME_SIZE = 14
_NAME_COLOR = (64, 66, 72)
_STRUCTURE = ("wall", "floor", "ceiling")  # the legend explains these


def draw_figure(canvas: Canvas, center: complex, facing: complex, gaze: float = _GAZE_LENGTH) -> None:
    """A head with a field of view."""
    if facing:
        field = shapes.arc(center, gaze, float(np.angle(facing, deg=True)) - 32, 64)
        canvas.fill(np.append(field, center), INK, 0.16)
        canvas.arrow(shapes.path(center, center + 0.86 * gaze * facing), INK, 2)
    for radius, color in ((0.26, PAPER), (0.21, INK), (0.08, PAPER)):
        canvas.fill(shapes.polygon(center, radius * gaze), color)


def draw_person(canvas: Canvas, person: Person, view: View) -> Path:
    """Someone who stands beyond the plan is shown at its edge. Returns the points that the drawing takes."""
    true_place = view.to_page(shapes.path(person.position))
    center = complex(view.area.clamp(true_place, _GAZE_LENGTH)[0])
    facing = view.direction(person.facing)
    draw_figure(canvas, center, facing)
    words = "You" if center == true_place[0] else "You (off the plan)"
    half_width = text_width(words, 16) / 2 + 4
    spot = center + (24j if facing.imag <= 0 else -24j)
    spot = complex(np.clip(spot.real, view.area.left + half_width, view.area.right - half_width), spot.imag)
    tag = shapes.rectangle(spot, 2 * half_width, 20)
    canvas.fill(tag, PAPER, 0.8)
    canvas.text(spot, words, 16, align="center", bold=True)
    gaze = shapes.polygon(center + 0.6 * _GAZE_LENGTH * facing, 0.4 * _GAZE_LENGTH, 12)
    return np.concatenate([shapes.sampled(shapes.closed(tag), 8), shapes.polygon(center, 9, 12), gaze])


def draw_landmarks(canvas: Canvas, scene: Scene, view: View, taken: Sequence[Path]) -> None:
    """Name the unchanged objects that have room for it, the largest first."""
    ink = np.concatenate([shapes.path(), *taken])
    named = [
        (item.after, name)
        for item in scene.objects
        if item.kind == "unchanged" and item.after and (name := drawable(item.label or ""))
    ]
    for box, name in sorted(named, key=lambda pair: -pair[0].size[0] * pair[0].size[1]):
        outline, width = view.outline(box), text_width(name, _NAME_SIZE)
        center = complex(outline.mean())
        tag = shapes.rectangle(center, width + 8, _NAME_SIZE + 8)
        fits = width <= np.ptp(outline.real) and np.ptp(outline.imag) > _NAME_SIZE
        clear = (view.area.clamp(tag, 0) == tag).all() and not shapes.inside(tag[None], ink).any()
        if fits and clear and name.lower() not in _STRUCTURE:
            canvas.text(center, name, _NAME_SIZE, _NAME_COLOR, "center")
            ink = np.append(ink, shapes.sampled(shapes.closed(tag), 8))
