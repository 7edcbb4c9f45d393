"""A uniform grid over points, for finding neighbours from Python and from inside other kernels."""

import math
from typing import NamedTuple

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.compiled import inner, kernel

_MOST_CELLS = 12_000_000  # 48 MB of offsets; a larger space gets larger cells


class Grid(NamedTuple):
    """Points sorted by cell, z fastest, so that a run of cells in one column is one slice."""

    points: Floats  # (N, 3) float32
    rows: Ints  # (N,) int32: each sorted point's row in the array that the grid was built from
    starts: Ints  # (cells + 1,) int32: where each cell's points begin
    corner: tuple[float, float, float]
    shape: tuple[int, int, int]
    cells_per_m: float


def build_grid(points: Floats, cell_m: float) -> Grid:
    points = np.ascontiguousarray(points, np.float32)
    low, high = bounds(points)
    spans = (high - low).tolist()
    cell_m = max(cell_m, (math.prod(span + cell_m for span in spans) / _MOST_CELLS) ** (1 / 3))
    nx, ny, nz = (int(span / cell_m) + 2 for span in spans)
    corner = (float(low[0]), float(low[1]), float(low[2]))
    starts = np.zeros(nx * ny * nz + 1, np.int32)
    grid = Grid(
        np.empty_like(points), np.empty(len(points), np.int32), starts, corner, (nx, ny, nz), 1 / cell_m
    )
    _fill(grid, points)
    return grid


def bounds(points: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest (3,) corner of (N, 3) points."""
    if not len(points):
        return np.zeros(3), np.zeros(3)
    corners = _bounds(np.ascontiguousarray(points, np.float32))
    return corners[0], corners[1]


def nearest(grid: Grid, queries: Floats, radius_m: float) -> tuple[Ints, Floats]:
    """For (N, 3) queries, the row of the nearest point within the radius, or -1, and its distance."""
    return _nearest(grid, np.ascontiguousarray(queries, np.float32), float(radius_m))


@kernel
def _bounds(points: Floats) -> Floats:
    corners = np.empty((2, 3))
    for k in range(3):
        low = high = points[0, k]
        for i in range(len(points)):
            low, high = min(low, points[i, k]), max(high, points[i, k])
        corners[0, k], corners[1, k] = low, high
    return corners


@kernel
def _fill(grid: Grid, points: Floats) -> None:
    starts = grid.starts
    cells = np.empty(len(points), np.int32)
    for i in range(len(points)):
        cell = 0
        for k in range(3):
            cell = cell * grid.shape[k] + int((points[i, k] - grid.corner[k]) * grid.cells_per_m)
        cells[i] = cell
        starts[cell] += 1
    total = 0
    for cell in range(len(starts)):
        total += starts[cell]
        starts[cell] = total
    for i in range(len(points) - 1, -1, -1):
        starts[cells[i]] -= 1
        slot = starts[cells[i]]
        grid.rows[slot] = i
        for k in range(3):
            grid.points[slot, k] = points[i, k]


@inner
def cell_range(value: float, radius: float, corner: float, cells_per_m: float, count: int) -> tuple[int, int]:
    """The cells along one axis that lie within the radius, as a half-open range that may be empty."""
    first = min(max((value - radius - corner) * cells_per_m, 0.0), count)
    last = min(max((value + radius - corner) * cells_per_m + 1, 0.0), count)
    return int(first), int(last)


@inner
def gather(grid: Grid, x: float, y: float, z: float, radius: float, slots: Ints) -> int:
    """Write the grid slots of the points within the radius into `slots`, and return how many."""
    points, starts = grid.points, grid.starts
    x0, x1 = cell_range(x, radius, grid.corner[0], grid.cells_per_m, grid.shape[0])
    y0, y1 = cell_range(y, radius, grid.corner[1], grid.cells_per_m, grid.shape[1])
    z0, z1 = cell_range(z, radius, grid.corner[2], grid.cells_per_m, grid.shape[2])
    count, last = 0, len(slots) - 1
    for ix in range(x0, x1):
        for iy in range(y0, y1):
            column = (ix * grid.shape[1] + iy) * grid.shape[2]
            for slot in range(np.uint32(starts[column + z0]), np.uint32(starts[column + z1])):
                squared = (points[slot, 0] - x) ** 2 + (points[slot, 1] - y) ** 2 + (points[slot, 2] - z) ** 2
                slots[count] = slot  # written always and kept sometimes: a branch here mispredicts
                count = min(count + (squared <= radius * radius), last)
    return count


@inner
def closest(grid: Grid, x: float, y: float, z: float, radius: float) -> tuple[int, float]:
    """The row of the nearest point within the radius, or -1, and its squared distance."""
    points, starts = grid.points, grid.starts
    reach = min(radius, 0.5 / grid.cells_per_m)  # most queries end within the eight nearest cells
    while True:
        x0, x1 = cell_range(x, reach, grid.corner[0], grid.cells_per_m, grid.shape[0])
        y0, y1 = cell_range(y, reach, grid.corner[1], grid.cells_per_m, grid.shape[1])
        z0, z1 = cell_range(z, reach, grid.corner[2], grid.cells_per_m, grid.shape[2])
        found, best = np.int64(-1), reach * reach
        for ix in range(x0, x1):
            for iy in range(y0, y1):
                column = (ix * grid.shape[1] + iy) * grid.shape[2]
                for slot in range(np.uint32(starts[column + z0]), np.uint32(starts[column + z1])):
                    squared = (points[slot, 0] - x) ** 2 + (points[slot, 1] - y) ** 2
                    squared += (points[slot, 2] - z) ** 2
                    if squared < best:
                        found, best = np.int64(slot), squared
        if found >= 0:
            return grid.rows[found], best
        if reach >= radius:
            return -1, np.inf
        reach = min(radius, reach * 2.5)


@kernel
def _nearest(grid: Grid, queries: Floats, radius: float) -> tuple[Ints, Floats]:
    rows = np.empty(len(queries), np.int32)
    distances = np.empty(len(queries), np.float32)
    for i in range(len(queries)):
        rows[i], squared = closest(grid, queries[i, 0], queries[i, 1], queries[i, 2], radius)
        distances[i] = np.sqrt(squared)
    return rows, distances
