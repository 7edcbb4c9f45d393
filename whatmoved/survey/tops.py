"""Lifting small things off the table, desk or cabinet that they stand on."""

import math

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.clusters import clusters
from whatmoved.geometry.color import lengths
from whatmoved.survey.lumps import SLIM_M, Lump
from whatmoved.survey.plan import flattened
from whatmoved.survey.pool import POINT_M2, UNLIKE

_LEVEL = 0.95
_LEAST_TOP_M2 = 0.08  # what shows of a bedside table round a lamp
_SHORTEST_TOP_M = 0.41  # a bedside table; anything shorter is a pot or a stool
_FOOT_CONTRAST = 1.5 * UNLIKE  # more than noise gives any one point
_LOWEST_TOP_M = 0.2  # anything lower is a plinth
_SKIN_M = 0.028  # of the top itself: noise, and the two visits' disagreement
_APART_M = 0.045  # on the plan
_LEAST_POINTS = 12
_LEAST_HEIGHT_M = 0.05  # anything lower may be a pattern on the top
_OWN_RELIEF_M = 0.14  # something lower, in the top's own colour, is a cushion or a moulding
_OVERHANG_M = 0.04
_ON_THE_TOP = 0.75  # share of a thing that lies over the top
_RIM_M = 0.09  # the thickness of a backrest
_APPLIANCE_M = 0.35  # a taller thing on the rim, in the same colour, is more of a bookshelf
_PARTLY = 0.3  # share of a headboard, with the pillows against it, that is on the rim
_SEAT_M = 0.7  # a shorter top may be a chair's seat
_HEADBOARD_M = 0.8  # a longer thing may be a headboard or a sofa's back
_WHOLE_SIDE = 0.75  # share of the top's side that a backrest, an arm or a headboard runs along


def lift_things(lump: Lump, has_floor: bool) -> list[Lump]:
    """The lump without what stands on its flat tops, and then each of those things."""
    patches, things = lump.pool.patches, []
    counts = patches.counts(lump.rows)
    level = (np.abs(patches.normals[:, 2]) > _LEVEL) & (counts * POINT_M2 > _LEAST_TOP_M2)
    tops = np.flatnonzero(level & ((patches.centers[:, 2] > _LOWEST_TOP_M) | (not has_floor)))
    for patch in tops[np.argsort(-counts[tops], kind="stable")]:
        top = Lump(lump.pool, lump.rows[patches.of_point[lump.rows] == patch])
        if top.area_m2 > _LEAST_TOP_M2 and (found := _things_on(top, lump)):
            things += found
            lump = Lump(lump.pool, np.setdiff1d(lump.rows, np.concatenate([each.rows for each in found])))
    return [lump, *things]


def _things_on(top: Lump, lump: Lump) -> list[Lump]:
    level_m = float(np.median(top.points[:, 2]))
    rise_m, outline = lump.points[:, 2] - level_m, UprightBox.around(top.points)
    if np.count_nonzero(rise_m > _SKIN_M) < _LEAST_POINTS or max(outline.size[:2]) < _SHORTEST_TOP_M:
        return []
    # The flat foot of a laptop or a lamp shows only by its colour.
    foot = (rise_m > 0) & (lengths(lump.pool.tints[lump.rows] - top.tint) > _FOOT_CONTRAST)
    above = lump.rows[(rise_m > _SKIN_M) | foot]
    things = (Lump(lump.pool, rows, level_m) for rows in _columns(lump, above))
    return [thing for thing in things if _stands_on(thing, top, outline, level_m)]


def _columns(lump: Lump, rows: Ints) -> list[Ints]:
    """Groups that touch when seen from above, so that a shade stays with its foot."""
    plan = flattened(lump.pool.points[rows])
    return [rows[group] for group in clusters(plan, _APART_M, _LEAST_POINTS)]


def _stands_on(thing: Lump, top: Lump, outline: UprightBox, level_m: float) -> bool:
    height_m = float(np.percentile(thing.points[:, 2], 90)) - level_m
    alike = math.dist(thing.tint, top.tint) < UNLIKE
    if height_m < (_OWN_RELIEF_M if alike else _LEAST_HEIGHT_M):
        return False
    if outline.holds(thing.points, _OVERHANG_M, math.inf).mean() < _ON_THE_TOP:
        return False
    if thing.footprint_m2 > _WHOLE_SIDE * outline.size[0] * outline.size[1]:
        return False
    # A backrest, an arm or a headboard rises from the rim, along a whole side or in the top's own colour.
    at_rim = float(np.mean(outline.outside(thing.points)[:, :2].max(axis=1) > -_RIM_M))
    spans = thing.length_m > _WHOLE_SIDE * min(outline.size[:2])
    is_seat_or_bed = top.length_m < _SEAT_M or thing.length_m > _HEADBOARD_M
    is_panel = thing.width_m < SLIM_M or height_m > _APPLIANCE_M
    if spans and is_seat_or_bed and at_rim > _PARTLY:
        return False
    return not (alike and at_rim > _ON_THE_TOP and (is_seat_or_bed or is_panel))
