"""Thinning points to one in each small cube."""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Bytes, Floats, Ints
from whatmoved.compiled import kernel

_SPAN = 1 << 20  # cubes on each side of the origin that a 63-bit key can hold


@dataclass(frozen=True, eq=False)
class Voxels:
    of_point: Ints  # (N,) the cube of each point, numbered in order of first appearance
    first: Ints  # (M,) the first point in each cube

    def mean(self, values: Floats | Bytes) -> Floats:
        """(N, 3) values averaged over each cube, as (M, 3) float32."""
        return _mean(self.of_point, len(self.first), np.ascontiguousarray(values, np.float32))


def voxelize(points: Floats, size_m: float) -> Voxels:
    return Voxels(*_number_cubes(np.ascontiguousarray(points, np.float32), 1 / size_m))


def spread(count: int, most: int) -> Ints:
    """At most `most` of `count` rows, in order and evenly spread, without locking onto any period."""
    if count <= most:
        return np.arange(count)
    steps = np.arange(most)
    jitter = steps * 0.6180339887 % 1
    return ((steps + jitter) * (count / most)).astype(np.int64)


@kernel
def _number_cubes(points: Floats, per_m: float) -> tuple[Ints, Ints]:
    size = 16
    while size < 1.5 * len(points):
        size *= 2
    table = np.zeros(size, np.int32)  # open addressing; a cube's number plus one
    keys = np.empty(len(points), np.int64)
    of_point = np.empty(len(points), np.int32)
    first = np.empty(len(points), np.int32)
    count = 0
    for i in range(len(points)):
        key = 0
        for k in range(3):
            key = (key << 21) | (int(np.float64(points[i, k]) * per_m + _SPAN) & (2 * _SPAN - 1))
        slot = (((key ^ (key >> 29)) * 0x2545F4914F6CDD1D) >> 32) & (size - 1)
        while table[slot] and keys[table[slot] - 1] != key:
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            keys[count], first[count] = key, i
            count += 1
            table[slot] = count
        of_point[i] = table[slot] - 1
    return of_point, first[:count]


@kernel
def _mean(of_point: Ints, count: int, values: Floats) -> Floats:
    means = np.zeros((count, 3), np.float32)
    members = np.zeros(count, np.float32)
    for i in range(len(of_point)):
        cube = of_point[i]
        members[cube] += 1
        for k in range(3):
            means[cube, k] += (values[i, k] - means[cube, k]) / members[cube]
    return means
