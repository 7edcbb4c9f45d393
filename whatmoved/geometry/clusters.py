"""Groups of points that touch."""

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.compiled import kernel
from whatmoved.geometry.grid import Grid, build_grid, gather


def clusters(points: Floats, gap_m: float, least: int = 1) -> list[Ints]:
    """The rows of each group of `least` or more (N, 3) points with no gap over `gap_m`, largest first."""
    order, ends = _flood(build_grid(points, max(gap_m, 0.1)), float(gap_m))
    starts = np.append(0, ends[:-1])[: len(ends)]
    sizes = ends - starts
    ranked = np.argsort(-sizes, kind="stable")
    return [np.sort(order[starts[k] : ends[k]]) for k in ranked[sizes[ranked] >= least]]


@kernel
def _flood(grid: Grid, gap: float) -> tuple[Ints, Ints]:
    points = grid.points
    reached = np.zeros(len(points), np.bool_)
    queue = np.empty(len(points), np.int32)
    ends = np.empty(len(points), np.int32)
    slots = np.empty(1024, np.int32)
    head = tail = groups = 0
    for seed in range(len(points)):
        if reached[seed]:
            continue
        queue[tail], reached[seed] = seed, True
        tail += 1
        while head < tail:
            i = queue[head]
            queue[head] = grid.rows[i]
            head += 1
            for k in range(gather(grid, points[i, 0], points[i, 1], points[i, 2], gap, slots)):
                if not reached[slots[k]]:
                    queue[tail], reached[slots[k]] = slots[k], True
                    tail += 1
        ends[groups] = tail
        groups += 1
    return queue, ends[:groups]
