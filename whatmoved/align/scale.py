"""Measuring a small difference in size between two scans, as photogrammetry and visual tracking leave."""

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.geometry.grid import nearest
from whatmoved.geometry.transforms import move, rigid, turn
from whatmoved.geometry.voxels import spread
from whatmoved.prepare import Room

_SAMPLES = 1500
_RADII_M = (0.2, 0.15, 0.1, 0.06)
_LEAST_SCALE_ERROR = 0.007  # below this, straightening drift is enough
_EXACT_M = 0.025
_LEAST_GAIN = 1.1  # in points that fit exactly


def find_stretch(before: Room, after: Room, transform: Floats) -> Floats:
    """The (4, 4) scaling and shift that the transformed before room still needs; most often none."""
    rows = before.sight.rows[spread(len(before.sight.rows), _SAMPLES)]
    points, normals = move(transform, before.cloud.points[rows]), turn(transform, before.cloud.normals[rows])
    stretch = np.eye(4)
    for radius_m in _RADII_M:
        moved = move(stretch, points)
        offsets, across = _offsets(moved, normals, after, radius_m)
        weights = np.isfinite(offsets) / (1 + (2 * np.nan_to_num(offsets) / radius_m) ** 2)
        slopes = np.column_stack([across, np.einsum("ij,ij->i", moved, across)]) * weights[:, None]
        *shift, growth = np.linalg.solve(
            slopes.T @ slopes + np.eye(4), slopes.T @ (np.nan_to_num(offsets) * weights)
        )
        stretch = rigid(np.eye(3) * (1 + growth), shift) @ stretch
        if abs(stretch[0, 0] - 1) < _LEAST_SCALE_ERROR / 2:
            return np.eye(4)
    plain, stretched = (
        np.count_nonzero(np.abs(_offsets(each, normals, after, _RADII_M[-1])[0]) < _EXACT_M)
        for each in (points, move(stretch, points))
    )
    is_real = abs(stretch[0, 0] - 1) > _LEAST_SCALE_ERROR and stretched > _LEAST_GAIN * plain
    return stretch if is_real else np.eye(4)


def _offsets(points: Floats, normals: Floats, room: Room, radius_m: float) -> tuple[Floats, Floats]:
    """How far each point is from a parallel surface of the room, or NaN; and that surface's (N, 3) normal."""
    match, _ = nearest(room.cloud.grid, points, radius_m)
    across = room.cloud.normals[match].astype(float)
    parallel = (match >= 0) & (np.abs(np.einsum("ij,ij->i", normals, across)) > 0.9)
    return np.where(
        parallel, np.einsum("ij,ij->i", room.cloud.points[match] - points, across), np.nan
    ), across
