"""What no move explains: objects that came, went or changed shape, and those that only one scan covers."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.pieces import loose_pieces
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.color import lengths
from whatmoved.geometry.grid import build_grid, nearest
from whatmoved.scene import Surface

DEBUG = False


@dataclass(frozen=True, eq=False)
class Lump:
    """A piece, with what tells an object from a gap in coverage."""

    sighting: Sighting
    vacated: int
    emptiness: float
    thickness_m: float
    clear: float
    attached: float
    supported: bool
    gap_below: float


def measure(side: Side, rows: Ints) -> Lump:
    points = side.at(rows)
    box = UprightBox.around(points)
    centred = (points - points.mean(axis=0)).astype(float)
    thickness = math.sqrt(max(np.linalg.eigvalsh(centred.T @ centred / len(rows))[0], 0))
    near = side.contents_rows[box.holds(side.contents_points, 0.15)]
    near = near[side.stays[near] & ~side.claimed[near]]
    beside = near[side.points[near, 2] > box.bottom + 0.02]
    match, _ = nearest(build_grid(side.at(beside), 0.1), points, 0.05)
    alike = lengths(side.tints[rows[match >= 0]] - side.tints[beside[match[match >= 0]]]) < 1
    below = near[(side.points[near, 2] < box.bottom + 0.01) & (np.abs(side.normals[near, 2]) > 0.7)]
    below = below[box.holds(side.at(below), 0.06, 0.15)]
    supported = (side.room.has_floor and box.bottom < 0.15) or len(below) >= 5
    return Lump(
        Sighting(rows, box),
        int(side.vacated[rows].sum()),
        float(side.emptiness[rows].mean()),
        thickness,
        float(np.mean(side.gaps[rows] > 0.06)),
        int(alike.sum()) / len(rows),
        supported,
        0.0,
    )


def is_object(lump: Lump) -> bool:
    n = len(lump.sighting.rows)
    return (
        lump.vacated >= 12
        and lump.vacated > 0.35 * n
        and lump.thickness_m > 0.012
        and lump.attached < 0.15
        and lump.supported
        and lump.clear > 0.2
    )


def find_leftovers(before: Side, after: Side) -> list[Finding]:
    findings = []
    for side, kind in ((before, "removed"), (after, "added")):
        for rows in loose_pieces(side):
            if side.vacated[rows].sum() < 6:
                continue
            lump = measure(side, rows)
            if DEBUG:
                b = lump.sighting.box
                print(
                    "  lump",
                    kind,
                    b.center.round(2),
                    b.size.round(2),
                    len(rows),
                    {k: round(v, 3) for k, v in vars(lump).items() if k != "sighting"},
                    is_object(lump),
                )
            if is_object(lump):
                findings.append(
                    Finding(kind, *((lump.sighting, None) if side is before else (None, lump.sighting)), 0.9)
                )
    return findings
