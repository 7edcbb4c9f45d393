"""Rectangles on the floor plan."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whatmoved.arrays import Floats


def heading(yaw_deg: float) -> Floats:  # (2,)
    """The unit vector `yaw_deg` anticlockwise from +X."""
    return np.array([np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))])


@dataclass(frozen=True, eq=False)
class Footprint:
    center: Floats  # (2,)
    size: Floats  # (2,)
    yaw_deg: float = 0.0

    @cached_property
    def axes(self) -> Floats:  # (2, 2) its own X and Y, as rows
        x, y = heading(self.yaw_deg)
        return np.array([[x, y], [-y, x]])

    @cached_property
    def corners(self) -> Floats:  # (4, 2)
        signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        return np.asarray(self.center + (signs * self.size / 2) @ self.axes)

    def outside_by(self, points: Floats) -> Floats:
        """How far each of (N, 2) points lies beyond the nearest side; negative inside."""
        return np.asarray((np.abs((points - self.center) @ self.axes.T) - self.size / 2).max(axis=-1))

    def gap_to(self, other: "Footprint") -> float:
        """The widest gap along a separating axis; negative where the two overlap."""
        axes = np.concatenate([self.axes, other.axes])
        reach = np.abs(axes @ axes.T) @ np.concatenate([self.size, other.size]) / 2
        return float((np.abs(axes @ (other.center - self.center)) - reach).max())
