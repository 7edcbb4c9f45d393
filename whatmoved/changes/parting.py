"""Parting things that appeared or went side by side, so close that their points run together."""

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.changes.evidence import UNLIKE, Side
from whatmoved.geometry.color import lengths
from whatmoved.geometry.grid import build_grid, nearest

_LEAST_POINTS = 25
_SIDE_BY_SIDE = 0.9  # share of each part on its own side of an upright plane
_MOST_CONTACT = 0.5
_LEAST_HEIGHT_M = 0.04
_SAME_BASE_M = 0.05


def part(side: Side, rows: Ints) -> list[Ints]:
    """Split where two colours stand side by side on one support, barely touching and sharing no flat face."""
    if len(rows) < 2 * _LEAST_POINTS:
        return [rows]
    first = _two_colors(side.tints[rows])
    if first is None or not _stand_apart(side, rows[first], rows[~first]):
        return [rows]
    return part(side, rows[first]) + part(side, rows[~first])


def _two_colors(tints: Floats) -> Mask | None:
    centred = tints - tints.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    first: Mask = along > 0
    for _ in range(4):  # two-means
        if min(first.sum(), (~first).sum()) < _LEAST_POINTS:
            return None
        first = along > (along[first].mean() + along[~first].mean()) / 2
    apart = lengths((tints[first].mean(axis=0) - tints[~first].mean(axis=0))[None])[0]
    return first if apart > UNLIKE and min(first.sum(), (~first).sum()) >= _LEAST_POINTS else None


def _stand_apart(side: Side, first: Ints, second: Ints) -> bool:
    small, large = sorted((side.at(first), side.at(second)), key=len)
    if abs(small[:, 2].min() - large[:, 2].min()) > _SAME_BASE_M:
        return False
    if min(np.ptp(small[:, 2]), np.ptp(large[:, 2])) < _LEAST_HEIGHT_M:
        return False
    across = np.median(large[:, :2], axis=0) - np.median(small[:, :2], axis=0)
    lower, upper = (
        np.quantile(p[:, :2] @ across, q) for p, q in ((small, _SIDE_BY_SIDE), (large, 1 - _SIDE_BY_SIDE))
    )
    patches = side.room.patches.of_point
    shared = np.intersect1d(patches[first], patches[second])
    contact = np.mean(nearest(build_grid(large, 0.1), small, 0.035)[0] >= 0)
    return bool(lower < upper and contact < _MOST_CONTACT and not (shared >= 0).any())
