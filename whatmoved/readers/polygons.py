"""Polygons to triangles."""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.readers.columns import Column
from whatmoved.readers.faults import FileFaultError


@dataclass(frozen=True, eq=False)
class Lists:
    """A list of numbers for each row."""

    sizes: Ints  # (R,)
    items: Column  # (sum of sizes,) row after row


def ramps(sizes: Ints) -> Ints:
    """0 to size - 1 for each size, end to end."""
    ends = np.cumsum(sizes, dtype=np.intp)
    return np.arange(ends[-1] if len(ends) else 0) - np.repeat(ends - sizes, sizes)


def triangulate(polygons: Lists, points: Floats) -> Ints:
    """(F, 3) indices into `points`. Polygons of fewer than three corners have no area and are left out."""
    corners = _checked(polygons.items, len(points))
    sizes = polygons.sizes
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    sizes = sizes.astype(np.intp)
    triangles = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, triangles)
    second = first + 1 + ramps(triangles)
    return corners[np.column_stack([first, second, second + 1])]


def _checked(indices: Column, vertex_count: int) -> Ints:
    if len(indices) and not (indices.min() >= 0 and indices.max() < vertex_count):
        wrong = indices[~((indices >= 0) & (indices < vertex_count))][0]
        raise FileFaultError(
            f"has a face that uses vertex {wrong:.0f}, but its {vertex_count:,} vertices are numbered from 0"
        )
    if indices.dtype.kind == "f" and (indices % 1).any():
        raise FileFaultError("has a face whose vertex numbers are not whole")
    return indices.astype(np.int32, copy=False)
