"""What tells a real object from a gap in coverage, a noisy wall or the far side of something that stayed."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.finding import Sighting
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.color import lengths
from whatmoved.geometry.grid import build_grid, nearest

_TOUCHING_M = 0.05
_SHEET_M = 0.012
_SPARSE_M = 0.045
_TABLE_TOP_M2 = 0.5  # larger than a seat
UNDERFOOT_M = 0.15  # legs and bases are often hidden, so a support may lie this far below what was seen


@dataclass(frozen=True, eq=False)
class Traits:
    """Measurements of some points of one visit that the other visit does not repeat."""

    sighting: Sighting
    emptiness: float  # mean, from 0 to 1
    gone: int  # points well clear of the other scan, in space that it surely saw empty
    thickness_m: float  # standard deviation across their best plane
    attached: float  # share that touches something of the same colour that stayed, other than a support
    contacts: Ints  # the rows of what they touch
    supported: bool  # they stand on the floor or on a level surface that stayed
    base: float  # the height of that surface, when it is plainly a table top or the like; else zero
    spacing_m: float

    @property
    def rows(self) -> Ints:
        return self.sighting.rows

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def is_stick(self) -> bool:
        """As a leg or a rail is, which one scan often catches and the other misses."""
        _, width, length = sorted(self.box.size)
        return bool(width < 0.13 and length > max(0.2, 2.7 * width))

    @property
    def is_sparse(self) -> bool:
        """Stray returns, or the far end of a laser scan."""
        return self.spacing_m > _SPARSE_M

    @property
    def is_sheet(self) -> bool:
        """One flat surface, which a hole in the other scan explains as well as a change does."""
        return self.thickness_m < _SHEET_M

    @property
    def gone_share(self) -> float:
        return self.gone / self.count

    @property
    def box(self) -> UprightBox:
        return self.sighting.box


def measure(side: Side, rows: Ints, own: Ints | None = None) -> Traits:
    """The traits of `rows`. Points in `own` belong to the same object, so touching them is no attachment."""
    points = side.at(rows)
    box = UprightBox.around(points)
    near = side.contents_rows[box.holds(side.contents_points, UNDERFOOT_M)]
    near = near[side.stays[near] & ~side.claimed[near]]
    if own is not None:
        near = near[~np.isin(near, own, kind="table")]
    bottom = np.partition(points[:, 2], len(rows) // 20)[len(rows) // 20]  # ignoring a few stray points
    heights = side.points[near, 2]
    beside = near[(heights > bottom + 0.02) & (side.contrast[near] < 2)]
    match, _ = nearest(build_grid(side.at(beside), 0.1), points, _TOUCHING_M)
    touched = beside[match[match >= 0]]
    contacts = touched[lengths(side.tints[rows[match >= 0]] - side.tints[touched]) < 1]
    below = near[
        (heights < bottom + 0.02)
        & (np.abs(side.normals[near, 2]) > 0.7)
        & (side.room.patches.of_point[near] >= 0)
    ]
    on_floor = side.room.has_floor and box.bottom < UNDERFOOT_M
    below = below[box.holds(side.at(below), 0.06, UNDERFOOT_M)]
    tops = below[side.room.patches.areas_m2[side.room.patches.of_point[below]] > _TABLE_TOP_M2]
    centred = (points - points.mean(axis=0)).astype(float)
    return Traits(
        sighting=Sighting(rows, box),
        emptiness=float(side.emptiness[rows].mean()),
        gone=int(np.count_nonzero(side.gone[rows])),
        thickness_m=math.sqrt(max(np.linalg.eigvalsh(centred.T @ centred / len(rows))[0], 0)),
        attached=len(contacts) / len(rows),
        contacts=np.unique(contacts),
        supported=on_floor or len(below) >= 8,
        base=float(np.median(side.points[tops, 2])) if len(tops) >= 8 and not on_floor else 0.0,
        spacing_m=float(np.median(side.room.cloud.spacing[rows])),
    )
