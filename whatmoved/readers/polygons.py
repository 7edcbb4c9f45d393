"""Polygons to triangles."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.readers.columns import Column
from whatmoved.readers.faults import FileFaultError

_MOST_CORNERS_TO_CLIP = 128  # ear clipping takes quadratic time or worse; larger polygons keep their fan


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
    faces: Ints = corners[np.column_stack([first, second, second + 1])]
    _mend_concave(faces, triangles[triangles > 0], points)
    return faces


def _mend_concave(faces: Ints, counts: Ints, points: Floats) -> None:
    """Cut again each polygon whose fan of `counts` triangles folds over, as an L-shaped floor's does."""
    if not len(faces):
        return
    starts = np.cumsum(counts) - counts
    apex = points[faces[:, 0]]
    areas = np.cross(points[faces[:, 1]] - apex, points[faces[:, 2]] - apex)
    normals = np.add.reduceat(areas, starts)
    backwards = np.einsum("ij,ij->i", areas, np.repeat(normals, counts, axis=0)) < 0
    folded = np.logical_or.reduceat(backwards, starts)

    quads = starts[folded & (counts == 2)]  # the other diagonal is the right one
    faces[quads, 2], faces[quads + 1, 0] = faces[quads + 1, 2], faces[quads, 1]

    for polygon in np.flatnonzero(folded & (counts > 2) & (counts + 2 <= _MOST_CORNERS_TO_CLIP)):
        fan = faces[starts[polygon] : starts[polygon] + counts[polygon]]
        ring = np.concatenate([fan[0, :2], fan[:, 2]])
        axis = int(np.abs(normals[polygon]).argmax())
        across, along = points[ring, axis - 2], points[ring, axis - 1] * np.sign(normals[polygon, axis])
        fan[:] = ring[_clip_ears((across + 1j * along).tolist())]


def _clip_ears(outline: list[complex]) -> list[list[int]]:
    """Triangles that fill an anticlockwise outline. One that crosses itself is still cut up, somehow."""

    def turn(a: int, b: int, c: int) -> float:
        return ((outline[b] - outline[a]).conjugate() * (outline[c] - outline[a])).imag

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in ring if outline[p] not in (outline[a], outline[b], outline[c]))
        return turn(a, b, c) > 0 and all(min(turn(a, b, p), turn(b, c, p), turn(c, a, p)) < 0 for p in others)

    ring = deque(range(len(outline)))
    triangles = []
    while len(ring) >= 3:
        for _ in range(len(ring)):
            if is_ear(ring[-1], ring[0], ring[1]):
                break
            ring.rotate(-1)
        triangles.append([ring[-1], ring[0], ring[1]])
        ring.popleft()
    return triangles


def _checked(indices: Column, vertex_count: int) -> Ints:
    if len(indices) and not (indices.min() >= 0 and indices.max() < vertex_count):
        wrong = indices[~((indices >= 0) & (indices < vertex_count))][0]
        raise FileFaultError(
            f"has a face that uses vertex {wrong:.0f}, but its {vertex_count:,} vertices are numbered from 0"
        )
    if indices.dtype.kind == "f" and (indices % 1).any():
        raise FileFaultError("has a face whose vertex numbers are not whole")
    return indices.astype(np.int32, copy=False)
