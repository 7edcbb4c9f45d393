"""Undoing the slow bend that a handheld scanner's tracking adds to a scan."""

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.compiled import inner, kernel
from whatmoved.geometry.grid import bounds, nearest
from whatmoved.geometry.transforms import move, turn
from whatmoved.geometry.voxels import spread
from whatmoved.prepare import Room

_NODE_GAP_M = 1.0  # wider than a chair, so that bending cannot hide its move
_MOST_NODES = 10  # along each side
_SAMPLES = 6000
_RADII_M = (0.08, 0.06, 0.05)
_STIFFNESS = 6.0  # in points: how many it takes to pull two neighbouring nodes apart
_ANCHOR = 0.3  # in points: the pull back towards no bend
_SWEEPS = 40


def find_bend(before: Room, after: Room, transform: Floats, stretch: Floats) -> Floats:
    """(N, 3) smooth shifts that lay the transformed before cloud on the after cloud.

    On top of a (4, 4) `stretch`, they are interpolated between the nodes of a level grid, and fitted to
    surfaces that already agree.
    """
    moved = move(stretch @ transform, before.cloud.points)
    rows = before.sight.rows[spread(len(before.sight.rows), _SAMPLES)]
    points, normals = moved[rows], turn(transform, before.cloud.normals[rows])
    low, high = bounds(moved)
    gap = max(_NODE_GAP_M, float((high - low)[:2].max()) / _MOST_NODES)
    nodes = np.zeros((int((high[0] - low[0]) / gap) + 2, int((high[1] - low[1]) / gap) + 2, 3))
    for radius in _RADII_M:
        shifts = _interpolate(nodes, low, gap, points)
        match, _ = nearest(after.cloud.grid, points + shifts, radius)
        across = after.cloud.normals[match]
        offsets = np.einsum("ij,ij->i", after.cloud.points[match] - points, across)
        left = offsets - np.einsum("ij,ij->i", shifts, across)
        usable = (match >= 0) & (np.abs(np.einsum("ij,ij->i", normals, across)) > 0.9)
        _relax(nodes, low, gap, points, across, offsets, usable / (1 + (3 * left / radius) ** 2) ** 2)
    return _interpolate(nodes, low, gap, moved) + (moved - move(transform, before.cloud.points))


@inner
def _corner(low: Floats, gap: float, x: float, y: float, corner: int) -> tuple[int, int, float]:
    """One of the four nodes around a point, and its bilinear weight."""
    u, v = (x - low[0]) / gap, (y - low[1]) / gap
    a, b = int(u) + corner // 2, int(v) + corner % 2
    return a, b, (1 - abs(u - a)) * (1 - abs(v - b))


@kernel
def _interpolate(nodes: Floats, low: Floats, gap: float, points: Floats) -> Floats:
    shifts = np.zeros((len(points), 3), np.float32)
    for i in range(len(points)):
        for corner in range(4):
            a, b, weight = _corner(low, gap, points[i, 0], points[i, 1], corner)
            for k in range(3):
                shifts[i, k] += weight * nodes[a, b, k]
    return shifts


@kernel
def _relax(
    nodes: Floats, low: Floats, gap: float, points: Floats, normals: Floats, offsets: Floats, weights: Floats
) -> None:
    """Each node fits the points around it while staying near its neighbours, by Gauss-Seidel sweeps."""
    systems = np.zeros((nodes.shape[0], nodes.shape[1], 3, 4))
    for i in range(len(points)):
        for corner in range(4):
            a, b, weight = _corner(low, gap, points[i, 0], points[i, 1], corner)
            for k in range(3):
                scale = weight * weights[i] * normals[i, k]
                systems[a, b, k, 3] += scale * offsets[i]
                for c in range(3):
                    systems[a, b, k, c] += scale * normals[i, c]
    for _ in range(_SWEEPS):
        for a in range(nodes.shape[0]):
            for b in range(nodes.shape[1]):
                for k in range(3):
                    wanted, held = systems[a, b, k, 3], systems[a, b, k, k] + _ANCHOR
                    for c in range(3):
                        wanted -= systems[a, b, k, c] * nodes[a, b, c] * (c != k)
                    for u, v in ((a - 1, b), (a + 1, b), (a, b - 1), (a, b + 1)):
                        if 0 <= u < nodes.shape[0] and 0 <= v < nodes.shape[1]:
                            wanted += _STIFFNESS * nodes[u, v, k]
                            held += _STIFFNESS
                    nodes[a, b, k] = wanted / held
