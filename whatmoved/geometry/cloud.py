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
_SPARSE_M = 0.031
_WIDEST_FILL_M = 0.1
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
    source_spacing_m: float  # between the scan's own points, where it is densest; never under a voxel or so

    @classmethod
    def from_points(cls, points: Floats, colors: Bytes | None, instance_ids: Ints | None) -> Self:
        """Thin a dense scan and fill out a sparse one, so that a count of points stands for an area."""
        cloud = cls._thinned(points, colors, instance_ids)
        if cloud.source_spacing_m < _SPARSE_M:
            return cloud
        rows, spread = cloud._discs()
        filled = cls._thinned(
            spread,
            None if cloud.colors is None else cloud.colors[rows],
            None if cloud.instance_ids is None else cloud.instance_ids[rows],
        )
        return replace(filled, source_spacing_m=cloud.source_spacing_m)

    def _discs(self) -> tuple[Ints, Floats]:
        """Each point and a ring around it in its own plane, and the row that each came from."""
        reach = 0.4 * np.minimum(self.spacing, min(1.5 * self.source_spacing_m, _WIDEST_FILL_M))[:, None]
        across = np.cross(self.normals, np.eye(3)[np.abs(self.normals).argmin(axis=1)])
        across *= reach / np.linalg.norm(across, axis=1, keepdims=True)
        along = np.cross(self.normals, across)
        count = 3 if self.source_spacing_m < 2 * VOXEL_M else 7
        ring = [
            self.points + np.cos(a) * across + np.sin(a) * along for a in np.arange(count) * 2 * np.pi / count
        ]
        return np.tile(np.arange(len(self)), count + 1), np.vstack([self.points, *ring])

    @classmethod
    def _thinned(cls, points: Floats, colors: Bytes | Floats | None, instance_ids: Ints | None) -> Self:
        voxels = voxelize(points, VOXEL_M)
        grid = build_grid(voxels.mean(points), _CELL_M)
        order = grid.rows  # kept as the cloud's own order, so that neighbours are near in memory too
        normals, scatter, spacing = fit_normals(grid, _NORMAL_RADIUS_M)
        return cls(
            grid.points,
            normals,
            scatter,
            spacing,
            colors=None if colors is None else voxels.mean(colors).take(order, axis=0),
            instance_ids=None if instance_ids is None else instance_ids[voxels.first[order]],
            grid=grid._replace(rows=np.arange(len(order), dtype=np.int32)),
            source_spacing_m=float(np.percentile(spacing[::16], 20)),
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
