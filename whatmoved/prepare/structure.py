"""Telling the floor, walls and ceiling from what the room contains."""

import numpy as np

from whatmoved.arrays import Bytes, Mask
from whatmoved.geometry.cloud import Cloud
from whatmoved.geometry.patches import Patches
from whatmoved.geometry.voxels import spread
from whatmoved.scene import Surface

_SKIN_M = 0.03  # points this near a floor or wall plane belong to it
_FLOOR_SAG_M = 0.08  # drift bends a floor by up to this much
_LOWEST_CEILING_M = 2.1
_WALL_HEIGHT_M = 1.5  # taller than sofas, desks and sideboards
_WALL_AREA_M2 = 1.0
_PARTITION_AREA_M2 = 5.0  # larger than any wardrobe front


def find_structure(cloud: Cloud, patches: Patches, has_floor: bool) -> Bytes:
    """(N,) the Surface of each point of a levelled cloud."""
    surface = np.zeros(len(cloud), np.uint8)
    z, level = cloud.points[:, 2], np.abs(patches.normals[:, 2]) > 0.95
    surface[_walls(cloud, patches, has_floor)] = Surface.WALL
    top = float(np.percentile(z[::16], 99))
    lowest = max(_LOWEST_CEILING_M, top - 0.6) if has_floor else top - 0.3
    surface[patches.points_of(level & (patches.centers[:, 2] > lowest) & (patches.areas_m2 > 0.3))] = (
        Surface.CEILING
    )
    if has_floor:
        on_floor = patches.points_of(level & (np.abs(patches.centers[:, 2]) < _FLOOR_SAG_M))
        surface[on_floor | (z < _SKIN_M)] = Surface.FLOOR
    return surface


def _walls(cloud: Cloud, patches: Patches, has_floor: bool) -> Mask:
    """Upright planes with nothing behind them or larger than furniture, and whatever lies in those planes."""
    walls = np.zeros(len(cloud), bool)
    x, y, z = np.ascontiguousarray(cloud.points.T)
    rows = spread(len(cloud), 20_000)
    sample, sample_patch = cloud.points[rows], patches.of_point[rows]
    upright = (np.abs(patches.normals[:, 2]) < 0.15) & (patches.areas_m2 > _WALL_AREA_M2)
    for k in np.flatnonzero(upright):
        nx, ny, nz = patches.normals[k].astype(np.float32)
        offset = np.float32(patches.normals[k] @ patches.centers[k])
        own = sample[sample_patch == k]
        if len(own) < 10:
            continue
        ahead = sample[:, 0] * nx + sample[:, 1] * ny + sample[:, 2] * nz - offset
        along, own_along = sample[:, 1] * nx - sample[:, 0] * ny, own[:, 1] * nx - own[:, 0] * ny
        beside = (along > own_along.min() + 0.1) & (along < own_along.max() - 0.1)
        behind = min(np.count_nonzero(beside & (ahead > 0.15)), np.count_nonzero(beside & (ahead < -0.15)))
        tall = not has_floor or own[:, 2].max() > _WALL_HEIGHT_M
        bounds_scan = min(np.mean(ahead > 0.15), np.mean(ahead < -0.15)) < 0.002
        if bounds_scan:
            walls |= np.abs(x * nx + y * ny + z * nz - offset) < _SKIN_M
        wide = np.ptp(own_along) > 1.5
        if bounds_scan or (
            tall and ((wide and behind < 0.01 * len(own)) or patches.areas_m2[k] > _PARTITION_AREA_M2)
        ):
            walls |= patches.of_point == k
    return walls
