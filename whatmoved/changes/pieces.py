"""Connected lumps of points that the other scan does not repeat."""

from collections.abc import Sequence

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.traits import Traits, measure
from whatmoved.geometry.clusters import clusters

GAP_M = 0.07  # bridges the holes in a chair leg, but not the space between two things on a desk
BULKY_POINTS = 80  # a piece that was not seen to be empty must be this large to matter
_LEAST_POINTS = 8
_LEAST_VACATED = 6
_FRAGMENT_GAP_M = 0.16
_POLE_M = 1.2  # a lamp's thin pole may be missed along this much of its height


def find_pieces(side: Side) -> list[Traits]:
    """The pieces worth a look, with the strongest evidence first."""
    return _join(side, _measured(side, np.flatnonzero(side.movable & ~side.stays)))


def what_is_left(side: Side, pieces: Sequence[Traits]) -> list[Traits]:
    """The pieces once findings have claimed some points. Those that no claim touches are kept as is."""
    left = []
    for piece in pieces:
        if side.claimed[piece.rows].any() or side.claimed[piece.contacts].any():
            left += _measured(side, piece.rows[~side.claimed[piece.rows]])
        else:
            left.append(piece)
    return _join(side, left)


def _measured(side: Side, rows: Ints) -> list[Traits]:
    groups = (rows[group] for group in clusters(side.at(rows), GAP_M, _LEAST_POINTS))
    return [
        measure(side, group)
        for group in groups
        if len(group) >= BULKY_POINTS or np.count_nonzero(side.vacated[group]) >= _LEAST_VACATED
    ]


def _join(side: Side, pieces: list[Traits]) -> list[Traits]:
    """Join the fragments of thin, holed objects: a back without its seat, a shade without its pole."""
    free = [piece for piece in pieces if piece.emptiness > 0.6 and piece.attached < 0.25]
    joined = [piece for piece in pieces if piece not in free]
    free.sort(key=lambda piece: -piece.count)
    while free:
        piece = free.pop(0)
        while part := next((other for other in free if _one_object(side, piece, other)), None):
            free.remove(part)
            piece = measure(side, np.union1d(piece.rows, part.rows))
        joined.append(piece)
    return sorted(joined, key=lambda piece: -piece.gone)


def _one_object(side: Side, large: Traits, small: Traits) -> bool:
    lower, upper = sorted((large, small), key=lambda piece: piece.box.bottom)
    if upper.supported and upper.box.bottom > lower.box.top:  # something that stayed lies between them
        return False
    if large.box.holds(small.box.center[None], 0.03)[0]:
        return True
    if not upper.supported and any(
        a.box.holds(b.box.center[None], 0.1, _POLE_M)[0] for a, b in ((large, small), (small, large))
    ):
        return True
    is_fragment = not small.supported or not large.supported or small.is_stick
    return is_fragment and bool(large.box.holds(side.at(small.rows), _FRAGMENT_GAP_M).mean() > 0.3)
