"""Rigid transforms as 4x4 matrices that act on column vectors."""

import math

import numpy as np
from numpy.typing import ArrayLike

from whatmoved.arrays import Floats
from whatmoved.compiled import kernel


def rigid(rotation: ArrayLike | None = None, translation: ArrayLike = (0, 0, 0)) -> Floats:
    matrix = np.eye(4)
    if rotation is not None:
        matrix[:3, :3] = rotation
    matrix[:3, 3] = translation
    return matrix


def about_z(yaw_rad: float) -> Floats:
    """(3, 3) rotation, anticlockwise seen from +z."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1.0]])


def from_rotation_vector(vector: Floats) -> Floats:
    """(3, 3) rotation about `vector` by its length in radians."""
    x, y, z = vector
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle = float(np.linalg.norm(vector))
    if angle < 1e-9:
        return np.eye(3)
    bend: Floats = math.sin(angle) / angle * cross + (1 - math.cos(angle)) / angle**2 * cross @ cross
    return np.eye(3) + bend


def turning(source: Floats, target: Floats) -> Floats:
    """(3, 3) smallest rotation that takes one unit vector to another that is not its opposite."""
    axis = np.cross(source, target)
    sine = float(np.linalg.norm(axis))
    return from_rotation_vector(axis / max(sine, 1e-12) * math.atan2(sine, float(source @ target)))


def inverse(transform: Floats) -> Floats:
    rotation = transform[:3, :3].T
    return rigid(rotation, -rotation @ transform[:3, 3])


def yaw_of(transform: Floats) -> float:
    """The turn about z in radians, from -pi to pi."""
    return math.atan2(transform[1, 0], transform[0, 0])


def move_point(transform: Floats, point: ArrayLike) -> Floats:
    """One (3,) point, in full precision."""
    return transform[:3, :3] @ np.asarray(point, np.float64) + transform[:3, 3]


def move(transform: Floats, points: Floats) -> Floats:
    """(N, 3) points near the origin, as float32."""
    return _move(np.ascontiguousarray(transform, np.float64), np.ascontiguousarray(points, np.float32))


def turn(transform: Floats, directions: Floats) -> Floats:
    """(N, 3) directions, which turn but do not shift."""
    return move(rigid(transform[:3, :3]), directions)


# A kernel and not a matrix product: BLAS starts threads of its own, which fight ours for the cores.
@kernel
def _move(transform: Floats, points: Floats) -> Floats:
    moved = np.empty_like(points)
    for i in range(len(points)):
        for k in range(3):
            moved[i, k] = (
                transform[k, 0] * points[i, 0]
                + transform[k, 1] * points[i, 1]
                + transform[k, 2] * points[i, 2]
                + transform[k, 3]
            )
    return moved
