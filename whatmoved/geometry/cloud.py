"""The working form of a scan: evenly thinned points, in metres, with normals."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whatmoved.arrays import Bytes, Floats, Ints
from whatmoved.geometry.grid import Grid, build_grid
from whatmoved.geometry.normals import fit_normals
from whatmoved.geometry.transforms import move, turn
from whatmoved.geometry.voxels import voxelize

VOXEL_M = 0.025  # fine enough for a mug, coarse enough to average a phone's depth noise
_CELL_M = 0.06
_NORMAL_RADIUS_M = 0.055


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats  # (N, 3) float32
    normals: Floats  # (N, 3) float32 unit vectors of either sign
    scatter: Floats  # (N,) metres by which the neighbours stray from a plane
    spacing: Floats  # (N,) metres between neighbours
    colors: Floats | None  # (N, 3) float32, 0 to 255
    instance_ids: Ints | None  # (N,)
    grid: Grid

    @classmethod
    def from_points(cls, points: Floats, colors: Bytes | None, instance_ids: Ints | None) -> Self:
        voxels = voxelize(points, VOXEL_M)
        grid = build_grid(voxels.mean(points), _CELL_M)
        order = grid.index  # kept as the cloud's own order, so that neighbours are near in memory too
        return cls(
            grid.points,
            *fit_normals(grid, _NORMAL_RADIUS_M),
            colors=None if colors is None else voxels.mean(colors).take(order, axis=0),
            instance_ids=None if instance_ids is None else instance_ids[voxels.first[order]],
            grid=grid._replace(index=np.arange(len(order), dtype=np.int32)),
        )

    def __len__(self) -> int:
        return len(self.points)

    def moved(self, transform: Floats, bend: Floats | None = None) -> Self:
        """The cloud after a rigid transform and then, optionally, a small (N, 3) shift of each point."""
        points = move(transform, self.points)
        if bend is not None:
            points += bend
        return replace(
            self, points=points, normals=turn(transform, self.normals), grid=build_grid(points, _CELL_M)
        )

    @property
    def noise_m(self) -> float:
        """How far a point typically lies from the true surface."""
        return float(np.median(self.scatter[::16]))
