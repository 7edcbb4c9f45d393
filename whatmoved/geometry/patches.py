"""Flat patches of a cloud, found by growing regions from its flattest points."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.compiled import kernel
from whatmoved.geometry.cloud import VOXEL_M, Cloud
from whatmoved.geometry.grid import Grid, gather
from whatmoved.geometry.transforms import move, turn

_LEAST_POINTS = 60  # about 20 by 20 cm
_THICKNESS_M = 0.025  # either side of the plane: depth noise and a little drift
_PASSED_M = 0.032  # growing from a point this near one already grown from would find little new
_PARALLEL = math.cos(math.radians(25))


@dataclass(frozen=True, eq=False)
class Patches:
    of_point: Ints  # (N,) the patch of each point, or -1
    centers: Floats  # (P, 3)
    normals: Floats  # (P, 3) unit vectors of either sign
    sizes: Ints  # (P,) points

    @property
    def areas_m2(self) -> Floats:
        return self.sizes * VOXEL_M**2

    def counts(self, chosen: Mask | Ints) -> Ints:
        """(P,) how many of the points that an (N,) mask or some rows select lie on each patch."""
        return np.bincount(self.of_point[chosen] + 1, minlength=len(self.sizes) + 1)[1:]

    def share(self, mask: Mask) -> Floats:
        """(P,) the share of each patch's points that an (N,) mask selects."""
        return self.counts(mask) / self.sizes

    def points_of(self, chosen: Mask) -> Mask:
        """(N,) the points of the patches that a (P,) mask selects."""
        return np.append(chosen, False).take(self.of_point)

    def moved(self, transform: Floats) -> Self:
        return replace(self, centers=move(transform, self.centers), normals=turn(transform, self.normals))


def find_patches(cloud: Cloud) -> Patches:
    flat_first = np.argsort(np.minimum(cloud.scatter[::4] * 4000, 255).astype(np.uint8), kind="stable") * 4
    of_point, planes = _grow(cloud.grid, cloud.points, cloud.normals, cloud.spacing, flat_first)
    return Patches(of_point, planes[:, :3], planes[:, 3:6], planes[:, 6].astype(np.int64))


@kernel
def _grow(grid: Grid, points: Floats, normals: Floats, spacing: Floats, seeds: Ints) -> tuple[Ints, Floats]:
    of_point = np.full(len(points), -1, np.int32)
    tried = np.zeros(len(points), np.bool_)
    passed = np.zeros(len(points), np.bool_)
    planes = np.empty((len(points) // _LEAST_POINTS + 1, 7))  # centre, normal, size
    queue = np.empty(len(points), np.int32)
    slots = np.empty(256, np.int32)
    patch = 0
    for seed in seeds:
        if tried[seed] or of_point[seed] >= 0:
            continue
        queue[0], of_point[seed] = seed, patch
        head, tail, count = 0, 1, 0
        cx = cy = cz = sx = sy = sz = 0.0
        nx, ny, nz = np.float64(normals[seed, 0]), np.float64(normals[seed, 1]), np.float64(normals[seed, 2])
        while head < tail:
            i = queue[head]
            head += 1
            along = normals[i, 0] * nx + normals[i, 1] * ny + normals[i, 2] * nz
            if abs(along) < _PARALLEL:
                continue  # a point on an edge joins the patch, but the patch does not grow through it
            tried[i] = True
            count += 1
            x, y, z = points[i, 0], points[i, 1], points[i, 2]
            cx, cy, cz = cx + (x - cx) / count, cy + (y - cy) / count, cz + (z - cz) / count
            sx, sy, sz = sx + along * normals[i, 0], sy + along * normals[i, 1], sz + along * normals[i, 2]
            length = math.sqrt(sx * sx + sy * sy + sz * sz)
            nx, ny, nz = sx / length, sy / length, sz / length
            if passed[i]:
                continue
            for k in range(gather(grid, x, y, z, min(max(0.055, 2.0 * spacing[i]), 0.12), slots)):
                j = grid.rows[slots[k]]
                gap = (points[j, 0] - x) ** 2 + (points[j, 1] - y) ** 2 + (points[j, 2] - z) ** 2
                passed[j] |= gap < _PASSED_M**2
                if of_point[j] >= 0:
                    continue
                off = (points[j, 0] - cx) * nx + (points[j, 1] - cy) * ny + (points[j, 2] - cz) * nz
                if abs(off) < _THICKNESS_M:
                    queue[tail], of_point[j] = j, patch
                    tail += 1
        if count < _LEAST_POINTS:
            for k in range(tail):
                of_point[queue[k]], passed[queue[k]] = -1, False
            continue
        for k, value in enumerate((cx, cy, cz, nx, ny, nz, float(tail))):
            planes[patch, k] = value
        patch += 1
    return of_point, planes[:patch]
