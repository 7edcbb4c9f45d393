"""Which empty space a scan looked through.

A scan has no camera poses, so stand-ins are placed where a person could have held the scanner, and the scan
is rendered from each. A ray through a point either goes on to a scanned surface, which suggests that the
point was looked through; or is blocked first, which says nothing; or ends in a gap, which suggests that
nobody looked that way.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whatmoved.arrays import Bytes, Floats, Ints
from whatmoved.compiled import kernel
from whatmoved.geometry.cloud import Cloud
from whatmoved.geometry.grid import build_grid, nearest
from whatmoved.geometry.transforms import inverse, move
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.scene import Surface

_VIEWS = 24
_EYE_HEIGHTS_M = (1.5, 1.2)
_ELBOW_ROOM_M = 0.45
_SURFEL_M = 0.05
_COLUMNS, _ROWS = 320, 112  # about one degree a pixel; rows are even in the sine of the elevation
_DEPTH_STEP_M = 0.02
_INDEX_BITS = 21  # a pixel packs 10 bits of depth above the number of the surfel that it shows
_EMPTY = 2**31 - 1
_CLEARANCE_M = 0.025  # a point must stand this far in front of a surface to have been looked through


@dataclass(frozen=True, eq=False)
class Sight:
    eyes: Floats  # (V, 3)
    images: Ints  # (V, rows, columns) int32
    rows: Ints  # (S,) a point of the cloud for each surfel
    surfels: Floats  # (S, 3) the scan, thinned
    normals: Floats  # (S, 3)
    to_own_frame: Floats  # (4, 4)

    @classmethod
    def of(cls, cloud: Cloud, surface: Bytes) -> Self:
        voxels = voxelize(cloud.points, _SURFEL_M)
        first = voxels.first[: 1 << _INDEX_BITS]
        surfels, normals = voxels.mean(cloud.points)[: len(first)], cloud.normals.take(first, axis=0)
        eyes = _place_eyes(surfels, surface[first])
        radii = np.clip(0.8 * cloud.spacing[first], 0.55 * _SURFEL_M, 0.06).astype(np.float32)
        return cls(eyes, _render(eyes, surfels, radii), first, surfels, normals, np.eye(4))

    def moved(self, transform: Floats) -> Self:
        return replace(self, to_own_frame=self.to_own_frame @ inverse(transform))

    def emptiness(self, points: Floats) -> Floats:
        """For (N, 3) points, from 0 where the scan never looked to 1 where it surely saw empty space."""
        return _emptiness(self.eyes, self.images, self.surfels, self.normals, move(self.to_own_frame, points))


def _place_eyes(surfels: Floats, surface: Bytes) -> Floats:
    """Spots spread over the open floor; with no floor, under whatever was scanned."""
    floor = surfels[surface == Surface.FLOOR]
    if len(floor):
        spots, ground = floor[spread(len(floor), 300)], 0.0
    else:
        spots = surfels[spread(len(surfels), 300)]
        low, high = np.percentile(surfels[:, 2], [2, 98])
        ground = min(low, high - 2.6) if (surface == Surface.CEILING).any() else low
    spots[:, 2] = 0
    heights = surfels[:, 2] - ground
    obstacles = surfels[(heights > 0.25) & (heights < 1.8)] * np.array([1, 1, 0], np.float32)
    _, room = nearest(build_grid(obstacles[voxelize(obstacles, 0.1).first], 0.2), spots, _ELBOW_ROOM_M)
    spots = spots[room >= np.sort(room)[-max(len(room) // 4, 1)]]
    chosen = [0]
    gaps = np.full(len(spots), np.inf)
    while len(chosen) < min(_VIEWS, len(spots)):
        gaps = np.minimum(gaps, np.linalg.norm(spots - spots[chosen[-1]], axis=1))
        chosen.append(int(gaps.argmax()))
    eyes = spots[chosen]
    eyes[:, 2] = ground + np.resize(_EYE_HEIGHTS_M, len(eyes))
    return eyes


@kernel
def _project(x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """A direction's column and row, its length, and its length seen from above."""
    flat = math.sqrt(x * x + y * y) + 1e-6
    length = math.sqrt(x * x + y * y + z * z) + 1e-5
    ratio = (abs(y) - abs(x)) / (abs(y) + abs(x) + 1e-9)
    angle = math.pi / 4 + ratio * (0.9817 - 0.1963 * ratio * ratio)  # arctangent, to half a pixel
    angle = math.copysign(math.pi / 2 - math.copysign(math.pi / 2 - angle, x), y)
    return (angle / math.tau + 0.5) * (_COLUMNS - 1e-3), (z / length + 1) / 2 * _ROWS, length, flat


@kernel
def _render(eyes: Floats, surfels: Floats, radii: Floats) -> Ints:
    images = np.full((len(eyes), _ROWS, _COLUMNS), _EMPTY, np.int32)
    for view in range(len(eyes)):
        image = images[view]
        for i in range(len(surfels)):
            column, row, length, flat = _project(
                surfels[i, 0] - eyes[view, 0], surfels[i, 1] - eyes[view, 1], surfels[i, 2] - eyes[view, 2]
            )
            if length < 0.2:
                continue
            wide = min(radii[i] / flat * (_COLUMNS / math.tau), 20.0)
            high = radii[i] * flat / (length * length) * (_ROWS / 2)
            packed = np.int32(min(int(length / _DEPTH_STEP_M), 1022) << _INDEX_BITS | i)
            left, right = np.uint32(max(column - wide, 0)), np.uint32(min(column + wide + 1, _COLUMNS))
            for r in range(np.uint32(max(row - high, 0)), np.uint32(min(row + high + 1, _ROWS))):
                for c in range(left, right):
                    image[r, c] = min(image[r, c], packed)
    return images


@kernel
def _emptiness(eyes: Floats, images: Ints, surfels: Floats, normals: Floats, points: Floats) -> Floats:
    through = np.zeros(len(points), np.float32)
    unblocked = np.zeros(len(points), np.float32)
    for view in range(len(eyes)):
        for i in range(len(points)):
            x, y, z = points[i, 0] - eyes[view, 0], points[i, 1] - eyes[view, 1], points[i, 2] - eyes[view, 2]
            column, row, length, _ = _project(x, y, z)
            packed = images[view, min(int(row), _ROWS - 1), min(max(int(column), 0), _COLUMNS - 1)]
            if packed == _EMPTY:
                unblocked[i] += 1
                continue
            beyond = ((packed >> _INDEX_BITS) + 0.5) * _DEPTH_STEP_M - length
            if -0.1 < beyond < 0.2:  # too close to call by depth: which side of the surface is the point on?
                j = packed & ((1 << _INDEX_BITS) - 1)
                point_side = eye_side = 0.0
                for k in range(3):
                    point_side += (points[i, k] - surfels[j, k]) * normals[j, k]
                    eye_side += (eyes[view, k] - surfels[j, k]) * normals[j, k]
                beyond = point_side * math.copysign(1.0, eye_side) - _CLEARANCE_M
            if beyond > 0:
                through[i] += 1
                unblocked[i] += 1
    for i in range(len(points)):
        through[i] /= unblocked[i] + 1.5  # so that one or two lucky rays are not enough
    return through
