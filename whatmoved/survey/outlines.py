"""The shape of a thing's outline, where its points plainly show one."""

import math

import numpy as np
from scipy import ndimage

from whatmoved.arrays import Floats, Mask
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.voxels import spread
from whatmoved.inventory import Shape

_MOST_POINTS = 3000
_LEAST_POINTS = 60
_SMALLEST_M = 0.2  # below this, noise rounds a corner as much as a potter would
_THIN_M = 0.12  # a thinner thing is looked at from the front
_EVEN = 1.15  # the most that one side of a square, or one diameter of a circle, exceeds the other
_CORNER_GAP = 0.07  # share of the shorter side by which a corner may be cut off; a circle's is 0.15
_SECTORS = 16
_ROUND = 0.055  # spread of the radii over their mean; a square's is 0.11
_LAYER_M = 0.025
_BROAD = 0.65  # share of the whole's width and depth
_STRAIGHT_SIDES = 2  # the others may be hidden
_CELL_M = 0.06
_ARM_M = 0.35  # the narrowest arm of an L; two bare sides of a cupboard are narrower
_NOTCH = (0.15, 0.6)  # share of the box that the corner of an L leaves empty
_FILLED = 0.85
_CORNERS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])


def shape_of(points: Floats, box: UprightBox) -> Shape | None:
    """From above or, for a thin upright thing, from the front. None when unsure."""
    if len(points) < _LEAST_POINTS:
        return None
    local = _in_box_axes(points[spread(len(points), _MOST_POINTS)], box)
    if min(box.size[:2]) < _THIN_M:
        return _outline(local[:, [int(box.size[1] > box.size[0]), 2]])
    whole = _outline(local[:, :2])
    # Splayed legs give corners to a round stool, so a broad top has the last word.
    layer = ((local[:, 2] - local[:, 2].min()) / _LAYER_M).astype(int)
    top = local[np.abs(layer - np.bincount(layer).argmax()) <= 1, :2]
    if (np.ptp(top, axis=0) < _BROAD * box.size[:2]).any():
        return whole
    return _outline(top) or whole


def _outline(flat: Floats) -> Shape | None:
    low, high = np.percentile(flat, [0.5, 99.5], axis=0)
    flat, size = flat - (low + high) / 2, high - low
    if size.min() < _SMALLEST_M:
        return None
    is_even = size.max() < _EVEN * size.min()
    gaps = (size.sum() / 2 - (flat @ _CORNERS.T).max(axis=0)) / 2  # along each side
    corners = np.count_nonzero(gaps < _CORNER_GAP * size.min())
    if corners == 0:
        return "round" if is_even and _roundness(flat) < _ROUND else None
    filled = _cells(flat, size)
    if corners == len(_CORNERS):
        rims = (filled[0], filled[-1], filled[:, 0], filled[:, -1])
        is_straight = sum(rim.mean() > _FILLED for rim in rims) >= _STRAIGHT_SIDES
        return ("square" if is_even else "rectangular") if is_straight else None
    x, y = _CORNERS[gaps.argmax()]
    return "L-shaped" if corners == len(_CORNERS) - 1 and _is_l(filled[::-x, ::-y]) else None


def _in_box_axes(points: Floats, box: UprightBox) -> Floats:
    x, y, z = (points - box.center).T
    cos, sin = math.cos(box.yaw_rad), math.sin(box.yaw_rad)
    return np.column_stack([cos * x + sin * y, cos * y - sin * x, z])


def _roundness(flat: Floats) -> float:
    """The spread of an outline's radii over their mean."""
    sector = ((np.arctan2(flat[:, 1], flat[:, 0]) / math.tau + 0.5) * _SECTORS).astype(int) % _SECTORS
    radii = np.zeros(_SECTORS)
    np.maximum.at(radii, sector, np.hypot(*flat.T))
    return float(radii.std() / max(radii.mean(), 1e-9))


def _cells(flat: Floats, size: Floats) -> Mask:
    """(X, Y) which cells of the outline's box hold points."""
    counts = (size / _CELL_M).round().astype(int)
    filled = np.zeros(counts, bool)
    filled[*((flat / size + 0.5) * counts).astype(int).clip(0, counts - 1).T] = True
    return filled


def _is_l(cells: Mask) -> bool:
    """Whether the corner at cell (0, 0) is a clean notch between two solid arms."""
    filled = ndimage.binary_fill_holes(cells)
    empty = filled.cumsum(axis=0).cumsum(axis=1) == 0
    areas = np.outer(*(np.arange(1, count + 1) for count in cells.shape)) * empty
    notch = np.add(np.unravel_index(areas.argmax(), areas.shape), 1)
    return bool(
        _NOTCH[0] < areas.max() / filled.size < _NOTCH[1]
        and ((cells.shape - notch) * _CELL_M).min() > _ARM_M
        and filled.sum() > _FILLED * (filled.size - areas.max())
    )
