"""What each scan says about every point of the other."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.changes.finding import Sighting
from whatmoved.compiled import in_parallel
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.color import exposure_shift, lengths, tints
from whatmoved.geometry.grid import nearest
from whatmoved.prepare import Room
from whatmoved.scene import Surface

UNLIKE = 2.5  # tints this far apart are different colours in any light
EMPTY = 0.5  # emptiness from which a space counts as looked through
SURELY_EMPTY = 0.7
CLEAR_M = 0.06  # nearer than this to the other scan may be the far side of a board, seen only once
_REACH_M = 0.08  # gaps are measured up to here
_FIXED_STAYS = 0.3  # a flat patch is fixed when this much of it stayed ...
_FIXED_VACATED = 0.04  # ... and no more than this of it left


@dataclass(frozen=True, eq=False)
class Side:
    """One visit's N points, measured against the other visit."""

    room: Room
    tints: Floats  # (N, 3) scaled so that colours less than 1 apart are alike; zero without real colour
    contrast: Floats  # (N,) in the same scale, to the nearest point of the other scan; zero if none is near
    gaps: Floats  # (N,) metres to the other scan; infinite beyond a few centimetres
    stays: Mask  # (N,) the other scan has a surface here too
    emptiness: Floats  # (N,) of the points that do not stay: how surely the other scan saw through them
    movable: Mask  # (N,) neither structure nor on a flat surface that is plainly where it was
    claimed: Mask  # (N,) already part of a finding
    tolerance_m: float

    @property
    def points(self) -> Floats:
        return self.room.cloud.points

    @property
    def normals(self) -> Floats:
        return self.room.cloud.normals

    @cached_property
    def vacated(self) -> Mask:
        return self.emptiness > EMPTY

    @cached_property
    def gone(self) -> Mask:
        return (self.emptiness > SURELY_EMPTY) & (self.gaps > CLEAR_M)

    @cached_property
    def movable_rows(self) -> Ints:
        return np.flatnonzero(self.movable)

    @cached_property
    def movable_points(self) -> Floats:
        return self.at(self.movable_rows)

    @cached_property
    def contents_rows(self) -> Ints:
        return np.flatnonzero(self.room.surface == Surface.CONTENTS)

    @cached_property
    def contents_points(self) -> Floats:
        return self.at(self.contents_rows)

    def without(self, sightings: Iterable[Sighting | None]) -> Self:
        """This side once findings have claimed some of its points."""
        claimed = self.claimed.copy()
        for sighting in filter(None, sightings):
            claimed[sighting.rows] = True
        return replace(self, claimed=claimed, movable=self.movable & ~claimed)

    def loosened(self, parts: Iterable[Ints]) -> Self:
        """This side with some rows taken as movable, though they lie on faces that seem fixed."""
        movable = self.movable.copy()
        for rows in parts:
            movable[rows] = True
        return replace(self, movable=movable)

    def colorless(self) -> Self:
        return replace(self, tints=np.zeros_like(self.tints))

    def sighting(self, rows: Ints) -> Sighting:
        return Sighting(rows, UprightBox.around(self.at(rows)))

    def at(self, rows: Ints) -> Floats:
        return self.points.take(rows, axis=0)


def weigh(before: Room, after: Room) -> tuple[Side, Side]:
    tolerance_m = min(0.021 + 1.2 * max(before.cloud.noise_m, after.cloud.noise_m), 0.05)
    (first, onward), (second, back) = in_parallel(
        lambda rooms: _weigh_one(*rooms, tolerance_m), [(before, after), (after, before)]
    )
    _fill_colors(first, second, onward, back)
    return first, second


def _weigh_one(room: Room, other: Room, tolerance_m: float) -> tuple[Side, Ints]:
    cloud, count = room.cloud, len(room.cloud)
    contents = room.surface == Surface.CONTENTS
    rows = np.flatnonzero(contents)
    points = cloud.points.take(rows, axis=0)
    found, gap = nearest(other.cloud.grid, points, _REACH_M)
    # Where the other scan is sparse, lying in its surface between its points is staying too.
    across = np.einsum(
        "ij,ij->i", other.cloud.points.take(found, axis=0) - points, other.cloud.normals.take(found, axis=0)
    )
    between = (gap < 1.2 * other.cloud.spacing[found]) & (np.abs(across) < 0.5 * tolerance_m)
    gaps, stays, match = np.zeros(count, np.float32), np.ones(count, bool), np.full(count, -1, np.int32)
    gaps[rows], stays[rows], match[rows] = gap, (gap < tolerance_m) | between, found
    emptiness = np.zeros(count, np.float32)
    emptiness[~stays] = other.sight.emptiness(cloud.points[~stays])
    patches = room.patches
    fixed = (1 - patches.share(~stays) > _FIXED_STAYS) & (patches.share(emptiness > EMPTY) < _FIXED_VACATED)
    movable = contents & ~patches.points_of(fixed)
    colorless, unclaimed = np.zeros((count, 3), np.float32), np.zeros(count, bool)
    return Side(
        room, colorless, np.zeros(count, np.float32), gaps, stays, emptiness, movable, unclaimed, tolerance_m
    ), match


def _fill_colors(before: Side, after: Side, match: Ints, back: Ints) -> None:
    """Learn from the furniture that stayed how alike its colours are in the two scans, if at all."""
    first, second = before.room.cloud.colors, after.room.cloud.colors
    if first is None or second is None:
        return
    rows = np.flatnonzero(before.stays & (match >= 0))[::8]
    old, new = tints(first[rows]), tints(second[match[rows]])
    if (shift := exposure_shift(old, new)) is None:
        return
    alike = max(0.18, 3 * float(np.median(lengths(new - old - shift))))
    before.tints[:], after.tints[:] = (tints(first) + shift) / alike, tints(second) / alike
    for side, other, found in ((before, after, match), (after, before, back)):
        rows = np.flatnonzero(found >= 0)
        side.contrast[rows] = lengths(side.tints.take(rows, axis=0) - other.tints.take(found[rows], axis=0))
