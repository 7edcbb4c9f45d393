"""Connected lumps of points that the other scan does not repeat."""

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.evidence import Side
from whatmoved.geometry.clusters import clusters

GAP_M = 0.07  # bridges the holes in a chair leg, but not the space between two things on a desk
LEAST_POINTS = 8


def loose_pieces(side: Side) -> list[Ints]:
    """The rows of each piece, largest first."""
    return split(side, np.flatnonzero(side.movable & ~side.stays), LEAST_POINTS)


def split(side: Side, rows: Ints, least: int = 1) -> list[Ints]:
    return [rows[group] for group in clusters(side.at(rows), GAP_M, least)]
