"""Which parts of a floor plan a scan covers at all.

Rays between two scanned sides of a room also cross any part in the middle that was skipped or cropped out.
Nothing was scanned under such a part, and that tells it from empty space.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from whatmoved.arrays import Floats, Mask
from whatmoved.geometry.grid import bounds

_CELL_M = 0.1
_REACH = 2  # cells: a hole as small as the shadow of a chair does not count
_LEAST_SHARE = 0.19  # of the cells in reach; a wall alone is enough


@dataclass(frozen=True, eq=False)
class Coverage:
    corner: Floats  # (2,)
    covered: Mask  # (X, Y), with a rim that is not

    @classmethod
    def of(cls, points: Floats) -> Self:
        low, high = (corner[:2] for corner in bounds(points))
        rim_m = (_REACH + 1) * _CELL_M
        corner, side = (low - rim_m).astype(np.float32), 2 * _REACH + 1
        counts = np.zeros(((high + rim_m - corner) / _CELL_M).astype(int) + 2, np.int64)
        counts[*((points[:, :2] - corner) / _CELL_M).astype(int).T] = 1
        counts = np.pad(counts, _REACH)
        for axis in (0, 1):
            counts = sliding_window_view(counts, side, axis).sum(axis=-1)
        return cls(corner, counts >= _LEAST_SHARE * side**2)

    def holds(self, points: Floats) -> Mask:
        """(N,) whether anything was scanned near the plumb line through each of (N, 3) points."""
        x, y = (((points[:, k] - self.corner[k]) / _CELL_M).astype(np.int64) for k in (0, 1))
        held: Mask = self.covered.ravel()[np.ravel_multi_index((x, y), self.covered.shape, mode="clip")]
        return held
