"""A comparison as a picture: the room from above, with every change marked, numbered and listed."""

from whatmoved.picture.canvas import Canvas, Rect
from whatmoved.picture.key import draw_axes, draw_legend, draw_scale_bar
from whatmoved.picture.landmarks import draw_landmarks, draw_person
from whatmoved.picture.marks import draw_marks, marks_of
from whatmoved.picture.numbering import draw_numbers
from whatmoved.picture.panel import LONGEST_LIST, draw_heading, draw_list, list_height
from whatmoved.picture.plan import draw_plan, shown_points
from whatmoved.picture.view import fit_view, person_in_room
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison

__all__ = ["draw_picture"]

# The page, in pixels.
_MARGIN = 40
_HEADING_HEIGHT = 116
_MAP_WIDTH = 1000
_MAP_HEIGHTS = (560, 900)  # the least and the most that the room's shape may ask for
_LIST_WIDTH = 400
_SCALE_HEIGHT = 76
_LEGEND_HEIGHTS = (66, 104)  # without and with a row for changes


def draw_picture(comparison: Comparison, scene: Scene) -> bytes:
    """A PNG of the after visit from above. Numbers follow `comparison.changes`, then `unverified`."""
    listed = [*comparison.changes, *comparison.unverified]
    shown = shown_points(scene)
    person = person_in_room(comparison.situation, scene)
    least_height = max(_MAP_HEIGHTS[0], list_height(listed) - _SCALE_HEIGHT)
    area = Rect(_MARGIN, _HEADING_HEIGHT, _MAP_WIDTH, max(least_height, _MAP_HEIGHTS[1]))
    view = fit_view(scene, shown, person, area, least_height)
    area = view.area
    width = area.right + _MARGIN + (_LIST_WIDTH + _MARGIN if listed else 0)
    legend = Rect(_MARGIN, area.bottom + _SCALE_HEIGHT, width - 2 * _MARGIN, _LEGEND_HEIGHTS[bool(listed)])
    canvas = Canvas(width, legend.bottom)

    marks = marks_of(listed, scene, view)
    draw_plan(canvas, scene.after, shown, view)
    draw_marks(canvas, marks)
    taken = [mark.ink for mark in marks]
    if person is not None:
        taken.append(draw_person(canvas, person, view))
    taken += draw_numbers(canvas, marks[:LONGEST_LIST], taken, area)
    draw_landmarks(canvas, scene, view, taken)

    draw_heading(canvas, comparison, scene, Rect(_MARGIN, 0, width - 2 * _MARGIN, _HEADING_HEIGHT))
    side = Rect(area.right + _MARGIN, area.top, _LIST_WIDTH, area.height + _SCALE_HEIGHT)
    draw_list(canvas, listed, scene, side)
    strip = Rect(_MARGIN, area.bottom, area.width, _SCALE_HEIGHT)
    draw_scale_bar(canvas, view, strip)
    draw_axes(canvas, scene, view, strip)
    draw_legend(canvas, marks, legend, has_floor=scene.has_floor, has_person=person is not None)
    return canvas.to_png()
