"""Where a person can walk: an occupancy map of each visit's floor."""

import math

import numpy as np
from scipy import ndimage

from whatmoved.arrays import Bytes, Floats, Mask
from whatmoved.geometry.boxes import UprightBox
from whatmoved.inventory import FLAT_M, HEADROOM_M, Cell, FloorMap
from whatmoved.scene import Scene, Surface, Visit
from whatmoved.survey.plan import upright

_CELL_M = 0.05
_MOST_CELLS = 60_000  # a hall gets coarser cells, so that planning stays quick
_WAIST_M = 0.9
_GAP_M = 0.2  # a narrower gap between floor points is the scanner's grain, not an unscanned part
_FRINGE_M = 0.04  # stray points this near a changed object's box are its own


def floor_maps(scene: Scene) -> tuple[FloorMap | None, FloorMap | None]:
    """The maps before and after, on the same cells."""
    floor = scene.after.points[scene.after.surface == Surface.FLOOR]
    if not scene.has_floor or len(floor) < 100:
        return None, None
    yaw = UprightBox.around(floor).yaw_rad
    cos, sin = math.cos(yaw), math.sin(yaw)

    def along_walls(points: Floats) -> Floats:
        x, y = points[:, 0], points[:, 1]
        return np.column_stack([cos * x + sin * y, cos * y - sin * x])

    visits = [visit for visit in (scene.before, scene.after) if visit is not None]
    plans = [along_walls(visit.points) for visit in visits]
    low, high = np.percentile(np.vstack(plans)[::4], [0.02, 99.98], axis=0) + np.array([[-0.2], [0.2]])
    cell_m = max(_CELL_M, math.sqrt(np.prod(high - low) / _MOST_CELLS))
    shape = np.ceil((high - low) / cell_m).astype(int)
    corner = (cos * low[0] - sin * low[1], sin * low[0] + cos * low[1])
    grids = [
        _cells(scene, visit, (plan - low) / cell_m, shape, cell_m)
        for visit, plan in zip(visits, plans, strict=True)
    ]
    # Where the earlier scan did not look, what stands there now most likely stood there then.
    grids[0] = np.where((grids[0] == Cell.UNSEEN) & (grids[-1] > Cell.FREE), grids[-1], grids[0])
    maps = [FloorMap.of(cells, corner, math.degrees(yaw), cell_m) for cells in grids]
    return maps[0] if scene.before else None, maps[-1]


def _cells(scene: Scene, visit: Visit, at: Floats, shape: Floats, cell_m: float) -> Bytes:
    within = ((at >= 0) & (at < shape)).all(axis=1)

    def count(chosen: Mask) -> Floats:
        index = np.ravel_multi_index(tuple(at[chosen & within].astype(int).T), tuple(shape))
        return np.bincount(index, minlength=int(np.prod(shape))).reshape(tuple(shape)).astype(float)

    def occupied(chosen: Mask) -> Mask:
        """A lone point is noise; even a chair leg leaves several."""
        counts = count(chosen)
        solid: Mask = (counts > 0) & (ndimage.convolve(counts, np.ones((3, 3)), mode="constant") >= 3)
        return solid

    z, changed = visit.points[:, 2], _of_changed_objects(scene, visit)
    fixed = (visit.surface != Surface.FLOOR) & (visit.surface != Surface.CEILING) & ~changed
    side = max(round(_GAP_M / cell_m), 1) + 1
    seen = ndimage.binary_closing(count(visit.surface == Surface.FLOOR) > 0, np.ones((side, side), bool))
    cells = np.where(seen, Cell.FREE, Cell.UNSEEN).astype(np.uint8)
    cells[occupied(fixed & (z >= _WAIST_M) & (z < HEADROOM_M))] = Cell.OVERHEAD
    cells[occupied(fixed & (z >= FLAT_M) & (z < _WAIST_M))] = Cell.BLOCKED
    return cells


def _of_changed_objects(scene: Scene, visit: Visit) -> Mask:
    changed = np.zeros(len(visit.points), bool)
    loose = (visit.object_index < 0) & (visit.surface == Surface.CONTENTS)
    for k, each in enumerate(scene.objects):
        box = each.after if visit is scene.after else each.before
        if each.kind not in ("unchanged", "unseen") and box is not None:
            changed |= (visit.object_index == k) | (loose & upright(box).holds(visit.points, _FRINGE_M))
    return changed
