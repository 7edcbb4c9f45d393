"""The floor, walls and ceiling of a simulated room. The floor is at z = 0, with a corner at the origin."""

from dataclasses import dataclass

import numpy as np

from datagen.footprint import Footprint
from datagen.objects.design import WHITE, random_color
from datagen.shapes import Color, Mesh, block
from whatmoved.arrays import Floats

_SLAB_M = 0.1


@dataclass(frozen=True)
class Shell:
    width_m: float
    depth_m: float
    height_m: float
    floor_color: Color
    wall_color: Color
    notch_m: tuple[float, float] | None = None  # cut from the far corner, which makes the plan an L
    has_ceiling: bool = False

    @property
    def corners(self) -> Floats:  # (4 or 6, 2) anticlockwise
        w, d = self.width_m, self.depth_m
        if self.notch_m is None:
            return np.array([(0, 0), (w, 0), (w, d), (0, d)])
        x, y = w - self.notch_m[0], d - self.notch_m[1]
        return np.array([(0, 0), (w, 0), (w, y), (x, y), (x, d), (0, d)])

    @property
    def walls(self) -> list[tuple[Floats, float, float]]:
        """Each wall's (2,) start, length and direction in degrees. The room lies to its left."""
        runs = np.roll(self.corners, -1, axis=0) - self.corners
        return [
            (start, float(np.hypot(x, y)), float(np.degrees(np.arctan2(y, x))))
            for start, (x, y) in zip(self.corners, runs, strict=True)
        ]

    def holds(self, footprint: Footprint, margin_m: float = 0) -> bool:
        extent = np.array([self.width_m, self.depth_m])
        if (footprint.corners < margin_m).any() or (footprint.corners > extent - margin_m).any():
            return False
        if self.notch_m is None:
            return True
        notch = np.array(self.notch_m)
        return footprint.gap_to(Footprint(extent - notch / 2, notch)) >= margin_m

    def surfaces(self) -> list[tuple[str, Mesh]]:
        """The labelled slabs that enclose the room."""
        slab, x, y = (self.width_m, self.depth_m, _SLAB_M), self.width_m / 2, self.depth_m / 2
        surfaces = [("floor", block(slab, self.floor_color, (x, y, -_SLAB_M)))]
        for start, length, yaw_deg in self.walls:
            wall = block((length, _SLAB_M, self.height_m), self.wall_color, (length / 2, -_SLAB_M / 2, 0))
            surfaces.append(("wall", wall.turned("z", yaw_deg).shifted(*start)))
        if self.has_ceiling:
            surfaces.append(("ceiling", block(slab, WHITE, (x, y, self.height_m))))
        return surfaces


def random_shell(
    rng: np.random.Generator, side_m: tuple[float, float], *, l_shaped: bool = False, ceiling: bool = False
) -> Shell:
    width, depth = rng.uniform(*side_m, 2)
    return Shell(
        width,
        depth,
        height_m=rng.uniform(2.4, 2.8),
        floor_color=random_color(rng, saturation=(0.15, 0.55), value=(0.3, 0.6)),
        wall_color=random_color(rng, saturation=(0.05, 0.28), value=(0.65, 0.88)),
        notch_m=(width * rng.uniform(0.25, 0.42), depth * rng.uniform(0.25, 0.42)) if l_shaped else None,
        has_ceiling=ceiling,
    )
