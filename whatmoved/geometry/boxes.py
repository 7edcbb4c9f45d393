"""Upright boxes in a frame with z up."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whatmoved.arrays import Floats, Mask
from whatmoved.compiled import kernel
from whatmoved.geometry.grid import bounds
from whatmoved.geometry.transforms import about_z, inverse, move, move_point, rigid, yaw_of
from whatmoved.geometry.voxels import spread


@dataclass(frozen=True, eq=False)
class UprightBox:
    center: Floats  # (3,)
    size: Floats  # (3,) along x, y and z before the turn
    yaw_rad: float

    @classmethod
    def around(cls, points: Floats) -> Self:
        """The box with the smallest footprint that holds (N, 3) points."""
        yaw = _tightest_yaw(np.ascontiguousarray(points[spread(len(points), 700)], np.float32))
        low, high = bounds(move(rigid(about_z(-yaw)), points))
        return cls(about_z(yaw) @ (low + high) / 2, high - low, yaw)

    @property
    def bottom(self) -> float:
        return float(self.center[2] - self.size[2] / 2)

    @property
    def top(self) -> float:
        return float(self.center[2] + self.size[2] / 2)

    def moved(self, transform: Floats) -> Self:
        """The box after a transform that keeps z up."""
        yaw = math.remainder(self.yaw_rad + yaw_of(transform), math.tau)
        return replace(self, center=move_point(transform, self.center), yaw_rad=yaw)

    def lowered(self, depth_m: float) -> Self:
        """The box with its bottom further down, and its top where it was."""
        return replace(
            self, center=self.center - (0, 0, depth_m / 2), size=np.add(self.size, (0, 0, depth_m))
        )

    def farthest_shift(self, motion: Floats) -> float:
        """How far, at most, a transform that keeps z up carries any corner of the box."""
        swing = abs(math.sin(yaw_of(motion) / 2)) * math.hypot(*self.size[:2])
        return math.dist(move_point(motion, self.center), self.center) + swing

    def outside(self, points: Floats) -> Floats:
        """(N, 3) how far each point lies beyond the box along each of its axes; negative within."""
        local = move(inverse(rigid(about_z(self.yaw_rad), self.center)), points)
        return np.abs(local) - (self.size / 2).astype(np.float32)

    def holds(self, points: Floats, margin_m: float = 0.0, margin_z_m: float | None = None) -> Mask:
        """(N,) which points lie in the box, once it is grown by the margins."""
        reach = self.size / 2 + (margin_m, margin_m, margin_m if margin_z_m is None else margin_z_m)
        return _holds(np.ascontiguousarray(points, np.float32), self.center, reach, float(self.yaw_rad))


@kernel
def _holds(points: Floats, center: Floats, reach: Floats, yaw: float) -> Mask:
    held = np.empty(len(points), np.bool_)
    cos, sin = math.cos(yaw), math.sin(yaw)
    for i in range(len(points)):
        x, y, z = points[i, 0] - center[0], points[i, 1] - center[1], points[i, 2] - center[2]
        held[i] = (
            (abs(cos * x + sin * y) <= reach[0]) & (abs(cos * y - sin * x) <= reach[1]) & (abs(z) <= reach[2])
        )
    return held


@kernel
def _tightest_yaw(points: Floats) -> float:
    best, least = 0.0, np.inf
    for degrees in range(-44, 46):
        yaw = math.radians(degrees)
        cos, sin = math.cos(yaw), math.sin(yaw)
        u0 = v0 = np.inf
        u1 = v1 = -np.inf
        for i in range(len(points)):
            u, v = cos * points[i, 0] + sin * points[i, 1], cos * points[i, 1] - sin * points[i, 0]
            u0, u1, v0, v1 = min(u0, u), max(u1, u), min(v0, v), max(v1, v)
        area = (u1 - u0 + 0.01) * (v1 - v0 + 0.01)
        if area < least:
            best, least = yaw, area
    return best
