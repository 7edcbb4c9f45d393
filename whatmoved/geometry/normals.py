"""The plane through each point's neighbourhood."""

import math

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.compiled import inner, kernel
from whatmoved.geometry.grid import Grid, gather

_ENOUGH = 8  # neighbours for a stable plane; with fewer, the radius grows
_GROWTH = 1.6
_TRIES = 3
_FLAT_M = 0.009  # scatter under which a plane is plain enough to lend to the points beside it
_LENDING_M = 0.045


def fit_normals(grid: Grid, radius_m: float) -> tuple[Floats, Floats, Floats]:
    """For each point, in the grid's sorted order: a (3,) unit normal of either sign, the scatter of its
    neighbours about their plane, and the typical distance between points there. Both are in metres."""
    return _fit(grid, radius_m)


@kernel
def _fit(grid: Grid, first_radius: float) -> tuple[Floats, Floats, Floats]:
    points = grid.points
    normals = np.empty_like(points)
    scatter = np.empty(len(points), np.float32)
    spacing = np.empty(len(points), np.float32)
    slots = np.empty(256, np.int32)
    lender = -1
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        if (
            lender >= 0
            and (x - points[lender, 0]) ** 2 + (y - points[lender, 1]) ** 2 + (z - points[lender, 2]) ** 2
            < _LENDING_M**2
        ):
            for k in range(3):
                normals[i, k] = normals[lender, k]
            scatter[i], spacing[i] = scatter[lender], spacing[lender]
            continue
        radius, count = first_radius / _GROWTH, 0
        for _ in range(_TRIES):
            radius *= _GROWTH
            count = gather(grid, x, y, z, radius, slots)
            if count >= _ENOUGH:
                break
        sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
        for k in range(count):
            slot = np.uint32(slots[k])
            dx, dy, dz = points[slot, 0] - x, points[slot, 1] - y, points[slot, 2] - z
            sx, sy, sz = sx + dx, sy + dy, sz + dz
            xx, xy, xz = xx + dx * dx, xy + dx * dy, xz + dx * dz
            yy, yz, zz = yy + dy * dy, yz + dy * dz, zz + dz * dz
        w = 1 / count
        normals[i, 0], normals[i, 1], normals[i, 2], least = _least_axis(
            xx - sx * sx * w, xy - sx * sy * w, xz - sx * sz * w,
            yy - sy * sy * w, yz - sy * sz * w, zz - sz * sz * w,
        )  # fmt: skip
        scatter[i] = math.sqrt(max(least * w, 0.0)) if count > 4 else radius
        spacing[i] = radius * math.sqrt(math.pi * w)
        lender = i if scatter[i] < _FLAT_M and count >= 2 * _ENOUGH - 4 else -1
    return normals, scatter, spacing


@inner
def _least_axis(
    xx: float, xy: float, xz: float, yy: float, yz: float, zz: float
) -> tuple[float, float, float, float]:
    """The eigenvector and eigenvalue of least variance of a symmetric 3x3 matrix."""
    trace = xx + yy + zz
    minors = xx * yy - xy * xy + xx * zz - xz * xz + yy * zz - yz * yz
    determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    if minors <= 1e-9 * trace * trace:  # a point or a line
        return 0.0, 0.0, 1.0, 0.0
    least = 0.0
    for _ in range(3):  # Newton's method climbs from zero to the smallest root
        value = ((trace - least) * least - minors) * least + determinant
        least += value / max((3 * least - 2 * trace) * least + minors, 1e-30)
    xx, yy, zz = xx - least, yy - least, zz - least
    cx, cy, cz = yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy
    if cx >= cy and cx >= cz:  # every column of the adjugate is along the axis; take the longest
        x, y, z = cx, xz * yz - xy * zz, xy * yz - xz * yy
    elif cy >= cz:
        x, y, z = xz * yz - xy * zz, cy, xy * xz - yz * xx
    else:
        x, y, z = xy * yz - xz * yy, xy * xz - yz * xx, cz
    length = math.sqrt(x * x + y * y + z * z)
    if length < 1e-30:
        return 0.0, 0.0, 1.0, least
    return x / length, y / length, z / length, least
