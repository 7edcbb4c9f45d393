"""Upright boxes and a person, seen from above."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whatmoved.arrays import Complexes, Floats
from whatmoved.dialogue import Side
from whatmoved.schemas import Box, Location

BEARINGS_DEG = {
    "front": 0, "front left": 45, "left": 90, "back left": 135,
    "back": 180, "back right": -135, "right": -90, "front right": -45,
}  # fmt: skip
_SIDES: tuple[Side, ...] = ("front", "right", "back", "left")


@dataclass(frozen=True)
class Solid:
    center: complex
    axis: complex  # a unit vector along `width`
    width: float
    depth: float
    bottom: float
    top: float

    @classmethod
    def of(cls, box: Box) -> Self:
        (x, y, z), (width, depth, height) = box.center, box.size
        axis = turn_by(box.yaw_deg)
        return cls(complex(x, y), axis, width, depth, z - height / 2, z + height / 2)

    @classmethod
    def point(cls, center: complex) -> Self:
        return cls(center, 1, 0, 0, 0, 0)

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def length(self) -> float:
        return max(self.width, self.depth)

    @property
    def lengthwise(self) -> complex:
        return self.axis if self.width > self.depth else 1j * self.axis

    @property
    def breadth(self) -> float:
        return min(self.width, self.depth)

    @property
    def area(self) -> float:
        return self.width * self.depth

    @property
    def extent(self) -> float:
        return max(self.length, self.height)

    @property
    def bulk(self) -> float:
        """The side of a cube of its volume, taking a flat thing to be a hand thick."""
        return math.cbrt(math.prod(max(each, 0.1) for each in (self.width, self.depth, self.height)))

    @cached_property
    def corners(self) -> tuple[complex, ...]:
        half = complex(self.width, self.depth) / 2
        return tuple(
            self.center + self.axis * each for each in (half, -half.conjugate(), -half, half.conjugate())
        )

    def standing_at(self, center: complex) -> Self:
        return replace(self, center=center, bottom=0.0, top=self.height)

    def beyond(self, point: complex) -> float:
        """How far a point lies outside the footprint; negative within."""
        local = (point - self.center) / self.axis
        x, y = abs(local.real) - self.width / 2, abs(local.imag) - self.depth / 2
        return math.hypot(max(x, 0), max(y, 0)) + min(max(x, y), 0)

    def nearest_to(self, point: complex) -> complex:
        """The point of the footprint that is nearest."""
        local, half = (point - self.center) / self.axis, complex(self.width, self.depth) / 2
        x, y = min(max(local.real, -half.real), half.real), min(max(local.imag, -half.imag), half.imag)
        return self.center + complex(x, y) * self.axis

    def distances(self, points: Complexes) -> Floats:
        """How far each point lies outside the footprint; zero within."""
        local = (points - self.center) * self.axis.conjugate()
        x, y = np.abs(local.real) - self.width / 2, np.abs(local.imag) - self.depth / 2
        outside: Floats = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2)
        return outside

    def overlap(self, other: "Solid") -> float:
        """How far one footprint must shift to come free of the other; not positive when they are apart."""
        apart = other.center - self.center
        return min(
            self._reach(axis) + other._reach(axis) - abs((apart / axis).real)
            for axis in (self.axis, 1j * self.axis, other.axis, 1j * other.axis)
        )

    def gap(self, other: "Solid") -> float:
        """Between the footprints."""
        if self.overlap(other) >= 0:
            return 0.0
        return min(*map(self.beyond, other.corners), *map(other.beyond, self.corners))

    def _reach(self, direction: complex) -> float:
        local = direction / self.axis
        return (abs(local.real) * self.width + abs(local.imag) * self.depth) / 2


@dataclass(frozen=True)
class Pose:
    position: complex
    facing: complex  # a unit vector

    def sees(self, point: complex) -> complex:
        """Metres ahead + i metres to the left."""
        return (point - self.position) / self.facing

    def turned(self, degrees: float) -> Self:
        return replace(self, facing=self.facing * turn_by(degrees))

    def hour(self, point: complex) -> int:
        return hour_of(self.sees(point))

    def locate(self, solid: Solid) -> Location:
        return Location(
            clock=self.hour(solid.center),
            distance_m=round(abs(solid.center - self.position), 2),
            nearest_m=round(max(solid.beyond(self.position), 0), 2),
        )


def turn_by(degrees: float) -> complex:
    """The unit vector at that angle, anticlockwise; multiplying by it turns."""
    return cmath.rect(1, math.radians(degrees))


def unit(vector: complex) -> complex:
    return vector / abs(vector) if abs(vector) > 1e-9 else 1 + 0j


def hour_of(direction: complex) -> int:
    """The clock hour of a direction that is given as ahead + i left."""
    return round(-math.degrees(cmath.phase(direction)) / 30) % 12 or 12


def side_of(hour: int) -> Side:
    return _SIDES[(hour + 1) % 12 // 3]
