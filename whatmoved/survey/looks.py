"""What things look like: their colours, their shape and the way they face."""

import math

from whatmoved import wording
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.scene import Scene
from whatmoved.survey.backrests import front_of
from whatmoved.survey.entry import Entry
from whatmoved.survey.outlines import shape_of
from whatmoved.survey.plan import upright

_DAB_M = 0.06  # colours are averaged over cubes this large, or noise would give dark grey a hue
_MOST_POINTS = 4000


def with_looks(entry: Entry, scene: Scene) -> Entry:
    entry = entry if scene.colors_differ else entry.updated(colors=_colors(entry))
    box = entry.box_in(scene)
    if entry.item.role != "object" or box is None:
        return entry
    points = entry.points
    front_deg = front_of(points, upright(box)) if scene.has_floor else None
    if front_deg is not None:
        turn_deg = 0.0 if entry.visit is scene.after else entry.item.rotation_deg or 0.0
        front_deg = round(math.remainder(front_deg + turn_deg, 360), 1) + 0.0
    return entry.updated(shape=shape_of(points, upright(box)), front_deg=front_deg)


def _colors(entry: Entry) -> tuple[str, ...]:
    visit, rows = entry.visit, entry.rows[spread(len(entry.rows), _MOST_POINTS)]
    if visit.colors is None:
        return ()
    return wording.color_names(voxelize(visit.points[rows], _DAB_M).mean(visit.colors[rows]))
