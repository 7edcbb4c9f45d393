"""Where the points of one visit come down in the other, after a motion."""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.changes.evidence import CLEAR_M, SURELY_EMPTY, Side
from whatmoved.compiled import kernel
from whatmoved.geometry.grid import Grid, gather
from whatmoved.geometry.transforms import move, turn
from whatmoved.scene import Surface

_MISS, _GRAZE, _UNLIKE, _HIT = range(4)


@dataclass(frozen=True, eq=False)
class Landing:
    match: Ints  # (M,) the point that each lands on; meaningful where it hits
    hits: Mask  # (M,) on a surface that looks like them
    clashes: Mask  # (M,) in space seen empty, or squarely on something of another colour


def land(side: Side, other: Side, rows: Ints, motion: Floats) -> Landing:
    points = move(motion, side.at(rows))
    normals = turn(motion, side.normals.take(rows, axis=0))
    match, outcome = _land(
        points,
        normals,
        side.tints.take(rows, axis=0),
        other.room.cloud.grid,
        other.normals,
        other.tints,
        side.tolerance_m,
    )
    missed = outcome == _MISS
    clashes = (outcome == _UNLIKE) & other.movable[match]
    clashes[missed] = other.room.sight.emptiness(points[missed]) > SURELY_EMPTY
    hits = (outcome == _HIT) & (other.room.surface[match] == Surface.CONTENTS) & ~other.claimed[match]
    return Landing(match, hits, clashes)


@kernel
def _land(
    points: Floats,
    normals: Floats,
    tints: Floats,
    grid: Grid,
    their_normals: Floats,
    their_tints: Floats,
    near: float,
) -> tuple[Ints, Ints]:
    match = np.zeros(len(points), np.int32)
    outcome = np.zeros(len(points), np.int32)
    slots = np.empty(256, np.int32)
    for i in range(len(points)):
        best, closest, akin = np.inf, np.inf, False
        for n in range(gather(grid, points[i, 0], points[i, 1], points[i, 2], CLEAR_M - 0.005, slots)):
            j = grid.rows[slots[n]]
            gap = discord = facing = 0.0
            for k in range(3):
                gap += (grid.points[slots[n], k] - points[i, k]) ** 2
                discord += (their_tints[j, k] - tints[i, k]) ** 2
                facing += their_normals[j, k] * normals[i, k]
            akin = akin or discord < 2
            if gap < near * near and discord < 1 and abs(facing) > 0.3 and gap < best:
                best, match[i], outcome[i] = gap, j, _HIT
            elif outcome[i] != _HIT and gap < closest:
                closest, match[i], outcome[i] = gap, j, _GRAZE
        if not akin and closest < 0.4 * near * near:
            outcome[i] = _UNLIKE
    return match, outcome
