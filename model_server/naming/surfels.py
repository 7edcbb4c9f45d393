"""An object's points as small discs on a smoothed surface. Left rough, everything looks like rock or clay."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from whatmoved.arrays import Bytes, Floats

_PLANE_NEIGHBOURS = 14  # enough for a plane, and few enough to keep an edge
_SMOOTHING_NEIGHBOURS = 24
_SMOOTHING_ROUNDS = 3
_CREASE = 12  # the power of the cosine between two normals; it halves a neighbour's say at 19 degrees
_SPACING_M = 0.025  # of a Visit's points, where the scan is dense
_SPARSEST_M = 0.075  # points further apart than this are strays, and no surface
_PLAIN = 185  # the grey of an object without colour


@dataclass(frozen=True, eq=False)
class Surfels:
    points: Floats  # (N, 3) about their mean
    normals: Floats  # (N, 3) of either sign
    colors: Floats  # (N, 3) from 0 to 255
    spacing_m: Floats  # (N,) to the points around each

    @classmethod
    def of(cls, points: Floats, colors: Bytes | None) -> Self:
        points = points.astype(np.float64) - points.mean(axis=0)
        gaps, near = map(np.asarray, KDTree(points).query(points, min(_SMOOTHING_NEIGHBOURS, len(points))))
        around = points[near[:, :_PLANE_NEIGHBOURS]]
        around -= around.mean(axis=1, keepdims=True)
        normals = np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1][:, :, 0]
        for _ in range(_SMOOTHING_ROUNDS):
            cosines = np.einsum("nkd,nd->nk", normals[near], normals)
            say = cosines**_CREASE
            normals = np.einsum("nk,nkd->nd", say * np.sign(cosines), normals[near])
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        offsets = np.einsum("nkd,nd->nk", points[near] - points[:, None], normals)
        say *= np.exp(-((offsets / _SPACING_M) ** 2))
        points += normals * np.average(offsets, axis=1, weights=say)[:, None]
        paint = np.full(points.shape, _PLAIN, float) if colors is None else colors.astype(float)
        spacing = np.clip(np.median(gaps[near, 3], axis=1), _SPACING_M, _SPARSEST_M)
        return cls(points, normals, paint, spacing)
