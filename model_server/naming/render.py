"""A picture of an object on white, by blending the nearest of its discs at each pixel."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from model_server.naming.surfels import Surfels
from whatmoved.arrays import Bytes, Floats, Mask

_RADIUS = 1.25  # of a disc, in spacings: the least that leaves no pinholes in a scattered surface
_PIXELS_A_RADIUS = 4  # more would show nothing new
_SAME_SURFACE_M = 0.045  # discs this close in depth are blended, and further ones are hidden
_LEAST_FACING = 0.35  # the cosine below which a disc is drawn tipped towards the camera, so that it shows
_OUTLINE_BLUR_M = 0.018  # about the size of the bumps that the discs leave in an outline
_OUTLINE_LEVEL = 0.62  # above a half, to take back what the discs add around an object
_FLAT_RIM_M = 0.02  # a hole whose rim is this close to a plane is a gap in the scan
# The model takes a sharp picture of a coarse scan for a lump of clay, and a blurred one for the object.
_BLUR_M = 0.018
_LEAST_BLUR = 0.015  # as a share of the picture's side
_FILL = 0.8  # the share of the picture that the object spans
_LIGHT = np.array([-0.45, 0.7, 0.55])  # right, up and towards the camera
_AMBIENT, _DIRECT, _SHEEN = 0.55, 0.5, 25  # the sheen, in grey levels, shows the shape of black things


def camera_axes(azimuth_rad: float, elevation_rad: float) -> Floats:
    """(3, 3) rows: right, up, and towards a camera that stands in that direction."""
    flat = math.cos(elevation_rad)
    towards = np.array([flat * math.cos(azimuth_rad), flat * math.sin(azimuth_rad), math.sin(elevation_rad)])
    right = np.array([-math.sin(azimuth_rad), math.cos(azimuth_rad), 0])
    return np.array([right, np.cross(towards, right), towards])


def render(surfels: Surfels, axes: Floats, size: int) -> Bytes:
    """(size, size, 3) the object as a distant camera with those axes sees it."""
    points, normals = surfels.points @ axes.T, surfels.normals @ axes.T
    normals *= np.where(normals[:, 2:] < 0, -1, 1)
    light = np.clip(normals @ _LIGHT, 0, 1)[:, None]
    colors = surfels.colors * (_AMBIENT + _DIRECT * light) + _SHEEN * light**2
    radii = _RADIUS * surfels.spacing_m

    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    span_m = (float(np.max(high - low)) + 2 * radii.min()) / _FILL
    side = min(size, math.ceil(_PIXELS_A_RADIUS * span_m / radii.min()))
    pixel_m = span_m / side
    points[:, :2] += (span_m - pixel_m - low - high) / 2
    image, depth = _splat(points, normals, colors, radii, side, pixel_m)

    drawn = np.isfinite(depth)
    image = image[tuple(ndimage.distance_transform_edt(~drawn, return_distances=False, return_indices=True))]
    cover = ndimage.gaussian_filter((drawn | _gaps(depth)).astype(float), _OUTLINE_BLUR_M / pixel_m)
    image[cover < _OUTLINE_LEVEL] = 255
    blur = max(_BLUR_M / pixel_m, _LEAST_BLUR * side)
    pixels = ndimage.gaussian_filter(image.clip(0, 255), blur, axes=(0, 1)).round().astype(np.uint8)
    return np.asarray(Image.fromarray(pixels[::-1]).resize((size, size), Image.Resampling.BICUBIC))


def _splat(
    points: Floats, normals: Floats, colors: Floats, radii: Floats, side: int, pixel_m: float
) -> tuple[Floats, Floats]:
    """(side, side, 3) colours and (side, side) depths, which are minus infinity where nothing is drawn."""
    reach = np.ceil(radii / pixel_m).astype(int)
    counts = (2 * reach + 1) ** 2
    disc = np.repeat(np.arange(len(points)), counts)
    row, column = np.divmod(np.arange(len(disc)) - (np.cumsum(counts) - counts)[disc], 2 * reach[disc] + 1)
    corner = np.rint(points[:, :2] / pixel_m).astype(int) - reach[:, None]
    x, y = corner[disc, 0] + column, corner[disc, 1] + row
    dx, dy = x * pixel_m - points[disc, 0], y * pixel_m - points[disc, 1]
    dz = -(dx * normals[disc, 0] + dy * normals[disc, 1]) / np.maximum(normals[disc, 2], _LEAST_FACING)
    out = (dx**2 + dy**2 + dz**2) / radii[disc] ** 2
    inside = (out < 1) & (x >= 0) & (x < side) & (y >= 0) & (y < side)
    disc, slot, depth = disc[inside], (y * side + x)[inside], (points[disc, 2] + dz)[inside]

    front = np.full(side * side, -np.inf)
    np.maximum.at(front, slot, depth)
    weight = np.exp(-4 * out[inside]) * (depth > front[slot] - _SAME_SURFACE_M)
    weight /= np.bincount(slot, weight)[slot]
    image = np.stack([np.bincount(slot, weight * colors[disc, k], side * side) for k in range(3)], axis=1)
    return image.reshape(side, side, 3).astype(float, copy=False), front.reshape(side, side)


def _gaps(depth: Floats) -> Mask:
    """Holes in a flat surface, such as where something stood on a table. Holes between legs are kept."""
    drawn = np.isfinite(depth)
    holes, count = ndimage.label(ndimage.binary_fill_holes(drawn) & ~drawn)
    rims = np.where(drawn, ndimage.maximum_filter(holes, 3), 0)
    is_gap = np.zeros(count + 1, bool)
    for hole, (y, x) in ndimage.value_indices(rims, ignore_value=0).items():
        places = np.column_stack([x, y, np.ones(len(x))])
        plane = np.linalg.lstsq(places, depth[y, x])[0]
        is_gap[hole] = np.median(np.abs(places @ plane - depth[y, x])) < _FLAT_RIM_M
    return np.asarray(is_gap[holes])
