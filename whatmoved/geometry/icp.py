"""Iterative closest point: sliding points onto a surface from a close first guess."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.compiled import inner, kernel
from whatmoved.geometry.grid import Grid, build_grid, closest

# Which of the turns about x, y and z, and the shifts along them, may change.
FREE = (True,) * 6
UPRIGHT = (False, False, True, True, True, True)
SLIDING = (False, False, False, True, True, True)


class Target(NamedTuple):
    """A surface to slide points onto."""

    grid: Grid
    points: Floats  # (N, 3) float32
    normals: Floats  # (N, 3) float32

    @classmethod
    def of(cls, points: Floats, normals: Floats, rows: Ints, cell_m: float) -> Self:
        points = points.take(rows, axis=0)
        return cls(build_grid(points, cell_m), points, normals.take(rows, axis=0))


def icp(
    points: Floats,
    normals: Floats,
    target: Target,
    start: Floats,
    radii_m: Sequence[float],
    freedom: Sequence[bool] = FREE,
    pull: float = 0.0,
) -> Floats:
    """Refine a (4, 4) transform of (N, 3) points, one step for each search radius.

    Distances count across the surface. `pull` is the weight of distances along it, which stops a small flat
    object from sliding freely but biases scans that overlap only in part.
    """
    return _icp(
        points, normals, target, np.array(start, float), np.array(radii_m, float), np.array(freedom), pull
    )


@kernel
def _icp(
    points: Floats, normals: Floats, target: Target, pose: Floats, radii: Floats, free: Floats, pull: float
) -> Floats:
    p, n, row, pivot = np.empty(3), np.empty(3), np.empty(7), np.empty(3)
    query = np.empty(3, np.float32)  # the grid's own precision, in which the search is faster
    system = np.empty((6, 7))
    for radius in radii:
        for k in range(3):
            pivot[k] = pose[k, 3]
            for c in range(3):
                pivot[k] += pose[k, c] * points[len(points) // 2, c]
        system.fill(0.0)
        for i in range(len(points)):
            for k in range(3):
                p[k], n[k] = pose[k, 3], 0.0
                for c in range(3):
                    p[k] += pose[k, c] * points[i, c]
                    n[k] += pose[k, c] * normals[i, c]
                query[k] = p[k]
            j, _ = closest(target.grid, query[0], query[1], query[2], radius)
            if j < 0:
                continue
            facing = across = 0.0
            for k in range(3):
                facing += n[k] * target.normals[j, k]
                across += (target.points[j, k] - p[k]) * target.normals[j, k]
            weight = (0.05 + facing**4) / (1 + (3 * across / radius) ** 2) ** 2
            for axis in range(4 if pull else 1):  # the normal, then x, y and z
                row[6] = 0.0
                for k in range(3):
                    row[3 + k] = target.normals[j, k] if axis == 0 else 1.0 * (k == axis - 1)
                    row[6] += (target.points[j, k] - p[k]) * row[3 + k]
                for k in range(3):
                    a, b = (k + 1) % 3, (k + 2) % 3
                    row[k] = (p[a] - pivot[a]) * row[3 + b] - (p[b] - pivot[b]) * row[3 + a]
                scale = weight if axis == 0 else weight * pull
                for a in range(6):
                    for b in range(7):
                        system[a, b] += scale * row[a] * row[b]
        _step(system, free, pivot, pose)
    return pose


@inner
def _step(system: Floats, free: Floats, pivot: Floats, pose: Floats) -> None:
    """Solve the (6, 7) normal equations by elimination, and apply the small motion to `pose`."""
    for a in range(6):
        system[a, a] += 1e-3 if free[a] else 1e15
    for a in range(6):
        for b in range(6):
            if b != a:
                factor = system[b, a] / system[a, a]
                for c in range(7):
                    system[b, c] -= factor * system[a, c]
    for k in range(3):
        pose[k, 3] -= pivot[k]
    for k in range(3):
        angle, a, b = system[k, 6] / system[k, k], (k + 1) % 3, (k + 2) % 3
        cos, sin = math.cos(angle), math.sin(angle)
        for c in range(4):
            pose[a, c], pose[b, c] = cos * pose[a, c] - sin * pose[b, c], sin * pose[a, c] + cos * pose[b, c]
    for k in range(3):
        pose[k, 3] += pivot[k] + system[3 + k, 6] / system[3 + k, 3 + k]
