"""Pictures of an object's points, each drawn as a small disc that blends with its neighbours."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from whatmoved.arrays import Bytes, Floats

_NEIGHBOURS = 10  # enough for a plane, and few enough to keep an edge
_SPACING_M = 0.025  # of a Visit's points, where the scan is dense
_RADIUS = 1.15  # of a disc, in spacings: the least that leaves no pinholes in a scattered surface
_SAME_SURFACE_M = 0.03  # discs this close in depth are blended, and further ones are hidden
_FILL = 0.8  # the share of the picture that the object spans
_PLAIN = 170  # the grey of an object without colour
_LIGHT = np.array([-0.35, 0.75, 0.55])  # right, up and towards the camera


@dataclass(frozen=True, eq=False)
class Surfels:
    points: Floats  # (N, 3) centred
    normals: Floats  # (N, 3) of either sign
    colors: Floats  # (N, 3) from 0 to 255
    radius_m: float

    @classmethod
    def of(cls, points: Floats, colors: Bytes | None) -> Self:
        points = points.astype(np.float64) - points.mean(axis=0)
        gaps, near = KDTree(points).query(points, _NEIGHBOURS)
        around = points[near]
        middle = around.mean(axis=1)
        around -= middle[:, None]
        normals = np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1][:, :, 0]
        flattened = points - normals * np.sum((points - middle) * normals, axis=1, keepdims=True)
        paint = np.full(points.shape, _PLAIN, float) if colors is None else colors.astype(float)
        spacing = float(np.clip(np.median(np.asarray(gaps)[:, 3]), _SPACING_M, 3 * _SPACING_M))
        return cls(flattened, normals, paint, _RADIUS * spacing)


def camera_axes(azimuth_rad: float, elevation_rad: float) -> Floats:
    """(3, 3) rows: right, up, and towards a camera that stands in that direction."""
    flat = math.cos(elevation_rad)
    towards = np.array([flat * math.cos(azimuth_rad), flat * math.sin(azimuth_rad), math.sin(elevation_rad)])
    right = np.array([-math.sin(azimuth_rad), math.cos(azimuth_rad), 0])
    return np.array([right, np.cross(towards, right), towards])


def render(surfels: Surfels, axes: Floats, size: int) -> Bytes:
    """(size, size, 3) the object on white."""
    points, normals = surfels.points @ axes.T, surfels.normals @ axes.T
    normals *= np.where(normals[:, 2:] < 0, -1, 1)
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    span = (float(np.max(high - low)) + 2 * surfels.radius_m) / _FILL
    side = min(size, math.ceil(4 * span / surfels.radius_m))
    pixel = span / side
    at = (points[:, :2] - (low + high) / 2) / pixel + (side - 1) / 2
    reach = math.ceil(surfels.radius_m / pixel)
    window = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    x, y = (np.rint(at[:, k : k + 1]).astype(int) + window[k] for k in range(2))
    dx, dy = (x - at[:, :1]) * pixel, (y - at[:, 1:]) * pixel
    dz = -(dx * normals[:, :1] + dy * normals[:, 1:2]) / np.maximum(normals[:, 2:], 0.35)
    apart = (dx**2 + dy**2 + dz**2) / surfels.radius_m**2
    inside = (apart < 1) & (x >= 0) & (x < side) & (y >= 0) & (y < side)
    owner, slot, depth = (
        np.nonzero(inside)[0],
        ((side - 1 - y) * side + x)[inside],
        (points[:, 2:] + dz)[inside],
    )
    front = np.full(side * side, -np.inf)
    np.maximum.at(front, slot, depth)
    weight = np.exp(-3 * apart[inside]) * (depth > front[slot] - _SAME_SURFACE_M)
    lit = surfels.colors * (0.55 + 0.5 * np.clip(normals @ _LIGHT, 0, 1))[:, None]
    total = np.bincount(slot, weight, side * side)
    image = np.stack([np.bincount(slot, weight * lit[owner, k], side * side) for k in range(3)], axis=1)
    image = (image / np.maximum(total, 1e-9)[:, None]).reshape(side, side, 3)
    cover = np.clip(ndimage.gaussian_filter((total > 0).reshape(side, side) * 1.0, 1) * 3 - 1.5, 0, 1)
    cover = (cover * (total > 0).reshape(side, side))[:, :, None]
    pixels = np.clip(image * cover + 255 * (1 - cover), 0, 255).astype(np.uint8)
    return np.asarray(Image.fromarray(pixels).resize((size, size), Image.Resampling.BICUBIC))
