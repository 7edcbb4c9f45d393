"""Whole objects behind pieces that are only their ends.

A sofa pushed along its wall keeps its seat and back in their planes, so only one end seems to have gone and
only the other to have come. Matching those two ends would report a move of the sofa's whole length.
"""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.traits import Traits
from whatmoved.geometry.grid import build_grid, nearest
from whatmoved.geometry.voxels import spread

_LEAST_GONE = 15
_LEAST_VACATED = 8  # points of a face, at the piece, that show the face to end somewhere else now
_AT_THE_PIECE_M = 0.06
_LEAST_STAYING = 40  # points that only seem to stay, in both scans' faces


@dataclass(frozen=True, eq=False)
class Body:
    """Pieces of one visit, and the whole of each flat face that runs into them."""

    rows: Ints
    faces: frozenset[int]


def overlapping_bodies(
    before: Side, after: Side, old: list[Traits], new: list[Traits]
) -> list[tuple[Body, Body]]:
    """Each body of the before scan with the body of the after scan that fills part of the same planes."""
    later = _bodies(after, new)
    return [(a, b) for a in _bodies(before, old) for b in later if _overlap(before, a, after, b)]


def _bodies(side: Side, pieces: list[Traits]) -> list[Body]:
    rows = side.contents_rows[~side.claimed[side.contents_rows]]
    face = side.room.patches.of_point[rows]
    vacated = rows[side.vacated[rows] & (face >= 0)]
    bodies: list[Body] = []
    for piece in (piece for piece in pieces if piece.gone >= _LEAST_GONE):
        near = vacated[piece.box.holds(side.at(vacated), _AT_THE_PIECE_M)]
        faces = np.flatnonzero(side.room.patches.counts(near) >= _LEAST_VACATED)
        body = Body(np.union1d(piece.rows, rows[np.isin(face, faces)]), frozenset(faces.tolist()))
        for other in [other for other in bodies if other.faces & body.faces]:
            bodies.remove(other)
            body = Body(np.union1d(body.rows, other.rows), body.faces | other.faces)
        bodies.append(body)
    return [body for body in bodies if np.count_nonzero(side.stays[body.rows]) >= _LEAST_STAYING]


def _overlap(before: Side, old: Body, after: Side, new: Body) -> bool:
    staying = old.rows[before.stays[old.rows] & (before.contrast[old.rows] < 1)]
    if len(staying) < _LEAST_STAYING:
        return False
    sample = staying[spread(len(staying), 200)]
    match, _ = nearest(build_grid(after.at(new.rows), 0.1), before.at(sample), before.tolerance_m)
    return bool(np.mean(match >= 0) > 0.3)
