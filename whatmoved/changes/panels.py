"""Moves in which only an upright panel is seen to change: a chair's back, a laptop's lid, a door.

A chair turned on the spot leaves its seat where it was, so its back alone seems to have moved, and by far too
much. The seat is recovered by asking which nearby faces the same motion also maps onto themselves.
"""

import math
from dataclasses import replace

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.growth import Grown
from whatmoved.changes.landing import land
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.transforms import about_z, inverse, move, rigid, yaw_of

_THICKEST_M = 0.2
_TOUCHING_M = 0.08
_HINGE_M = 0.3
_LOWEST_DOOR_M = 0.55


def is_panel(box: UprightBox) -> bool:
    thickness, width = sorted(box.size[:2])
    return bool(thickness < _THICKEST_M and width > 2 * thickness)


def with_carried_faces(before: Side, after: Side, grown: Grown) -> Grown:
    """The panel, together with any face of about its size that touches it and moved with it."""
    old = _carried(before, after, grown.box, grown.motion)
    new = _carried(after, before, grown.box.moved(grown.motion), inverse(grown.motion))
    if not len(old) and not len(new):
        return grown
    old, new = np.union1d(grown.before.rows, old), np.union1d(grown.after.rows, new)
    return replace(
        grown,
        box=UprightBox.around(np.vstack([before.at(old), move(inverse(grown.motion), after.at(new))])),
        before=grown.before._replace(rows=old),
        after=grown.after._replace(rows=new),
    )


def flipped(grown: Grown) -> Floats:
    """The motion that puts a panel in the same new place, but back to front."""
    half_turn = about_z(math.pi)
    return grown.motion @ rigid(half_turn, grown.box.center - half_turn @ grown.box.center)


def swings(grown: Grown) -> bool:
    """Whether a panel's old and new places meet at one end, as those of a door do."""
    old, new = _ends(grown.box), _ends(grown.box.moved(grown.motion))
    opened = abs(math.remainder(yaw_of(grown.motion), math.pi)) > math.radians(20)
    return (
        opened
        and grown.box.size[2] > _LOWEST_DOOR_M
        and min(math.dist(a, b) for a in old for b in new) < _HINGE_M
    )


def _ends(box: UprightBox) -> list[Floats]:
    along = int(box.size[:2].argmax())
    half = about_z(box.yaw_rad)[:, along] * box.size[along] / 2
    return [box.center - half, box.center + half]


def _carried(side: Side, other: Side, box: UprightBox, motion: Floats) -> Ints:
    patch_of = side.room.patches.of_point
    touching = side.contents_rows[box.holds(side.contents_points, _TOUCHING_M)]
    width = box.size[:2].max()
    carried = [np.empty(0, np.int64)]
    for patch in np.unique(patch_of[touching[side.stays[touching]]]):
        if patch < 0 or side.room.patches.areas_m2[patch] > 3 * width**2:
            continue
        rows = side.contents_rows[patch_of[side.contents_rows] == patch]
        rows = rows[~side.claimed[rows]]
        if not len(rows) or box.holds(side.at(rows), 0.04).mean() > 0.6:  # the panel itself
            continue
        if UprightBox.around(side.at(rows)).size[:2].max() > 1.2 * width + 0.08:
            continue
        landing = land(side, other, rows, motion)
        if landing.hits.mean() > 0.55 and landing.clashes.mean() < 0.08:
            carried.append(rows[landing.hits])
    return np.concatenate(carried)
