"""The floor, ceiling and walls as items."""

from dataclasses import replace

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.frame import to_box
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.inventory import Item, Role
from whatmoved.scene import Scene, Surface
from whatmoved.survey.entry import Entry
from whatmoved.survey.plan import flattened
from whatmoved.survey.walls import Wall, find_walls

_LEAST_POINTS = 400  # a quarter of a square metre
_SLAB_M = 0.02
_ON_THE_WALL_M = 0.05
_COLUMN_M = 0.12  # wide enough to catch a laser's far, sparse lines
_BAND_M, _BANDS = 0.25, 10  # the last two lie above a wardrobe
_FILLED = 0.55  # share of a column's bands; a lamp over a table fills fewer


def points_on(scene: Scene, *surfaces: Surface) -> Floats:
    """(N, 3) the points of both visits that lie on some surfaces."""
    visits = filter(None, (scene.after, scene.before))
    return np.vstack([visit.points[np.isin(visit.surface, surfaces)] for visit in visits])


def walls_of(scene: Scene) -> list[Wall]:
    """Walls too sparse or broken to have counted as planes show as columns that are taller than furniture."""
    room, contents = points_on(scene, Surface.FLOOR, Surface.CEILING), points_on(scene, Surface.CONTENTS)
    room = np.vstack([room, contents])
    column = voxelize(flattened(contents), _COLUMN_M).of_point
    filled = np.zeros((column.max(initial=0) + 1, _BANDS), bool)
    filled[column, (contents[:, 2] / _BAND_M).astype(int).clip(0, _BANDS - 1)] = scene.has_floor
    tall = filled.mean(axis=1) > _FILLED
    room_high = tall & filled[:, -2:].all(axis=1)
    points = np.vstack([points_on(scene, Surface.WALL), contents[room_high[column]]])
    return find_walls(points, contents[tall[column]], room[spread(len(room), 4000)], scene.has_floor)


def shell_entries(scene: Scene, walls: list[Wall]) -> list[Entry]:
    entries = []
    slabs: dict[Role, Surface] = {"floor": Surface.FLOOR, "ceiling": Surface.CEILING}
    for role, surface in slabs.items():
        points = points_on(scene, surface)
        if len(points) >= _LEAST_POINTS and (scene.has_floor or role != "floor"):
            level_m = -_SLAB_M / 2 if role == "floor" else float(np.median(points[:, 2])) + _SLAB_M / 2
            rows = np.flatnonzero(scene.after.surface == surface)
            entries.append(_entry(scene, role, role, _slab(points, level_m), rows))
    rows = np.flatnonzero(scene.after.surface == Surface.WALL)
    rows = rows[spread(len(rows), 20_000)]
    for k, wall in enumerate(walls, 1):
        own = rows[wall.box.holds(scene.after.points[rows], _ON_THE_WALL_M)]
        entries.append(_entry(scene, f"wall-{k}", "wall", wall.box, own))
    return entries


def _slab(points: Floats, level_m: float) -> UprightBox:
    box = UprightBox.around(points[spread(len(points), 5000)])
    return replace(box, center=np.append(box.center[:2], level_m), size=np.append(box.size[:2], _SLAB_M))


def _entry(scene: Scene, key: str, role: Role, box: UprightBox, rows: Ints) -> Entry:
    before = to_box(box) if scene.before else None
    return Entry(Item(id=key, role=role, label=role, before=before, after=to_box(box)), scene.after, rows)
