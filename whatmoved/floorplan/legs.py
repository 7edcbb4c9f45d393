"""A way as turns and steps that can be spoken.

Each leg is chosen among those that can be said, and starts where the last one really ends. Rounding therefore
never adds up, and never leads into an obstacle.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from whatmoved.floorplan.ground import ROOMY_M, SQUEEZE_M, Ground, samples
from whatmoved.floorplan.solids import Pose

STEP_M = 0.6
_ARRIVED_M = 0.22
_STRAY_M = 0.35  # from the way; too little to end up beyond an obstacle
_SAMPLE_M = 0.05
_LONGEST_LEG_M = 6.0
# Whole hours and half steps first, and finer ones only where those cannot get through.
_GRAINS = ((30, STEP_M / 2), (15, STEP_M / 2), (5, 0.1))


@dataclass(frozen=True)
class Leg:
    turn_deg: float  # anticlockwise, first
    distance_m: float
    end: Pose


def legs_along(ground: Ground, pose: Pose, corners: list[complex]) -> list[Leg] | None:
    """None when the way is too tight to be put into words."""
    way = samples(corners, 0.1)
    remaining = np.append(np.cumsum(np.abs(np.diff(way))[::-1])[::-1], 0)

    def to_go(points: np.ndarray) -> np.ndarray:
        off = np.abs(points[..., None] - way)
        return np.asarray(np.where(off <= _STRAY_M, remaining + 1.1 * off, np.inf).min(axis=-1))

    legs: list[Leg] = []
    while (left := float(to_go(np.array(pose.position)))) > _ARRIVED_M:
        for degrees, stride_m in _GRAINS:
            turns = np.arange(-180 + degrees, 181, degrees)
            directions = pose.facing * np.exp(1j * np.radians(turns))
            along = np.arange(round(min(left + stride_m, _LONGEST_LEG_M) / _SAMPLE_M) + 1) * _SAMPLE_M
            points = pose.position + directions[:, None] * along
            stops = slice(every := round(stride_m / _SAMPLE_M), None, every)
            cost = (to_go(points[:, stops]) + _discomfort(ground, points)[:, stops]) + np.abs(turns)[
                :, None
            ] / 3600
            if cost.size and cost.min() < left - 0.05:
                turn, stop = np.unravel_index(cost.argmin(), cost.shape)
                facing = pose.facing * cmath.rect(1, math.radians(turns[turn]))
                pose = Pose(complex(points[:, stops][turn, stop]), facing)
                legs.append(Leg(float(turns[turn]), round(float(along[stops][stop]), 2), pose))
                break
        else:
            return legs if left <= _STRAY_M + 0.1 else None
    return legs


def _discomfort(ground: Ground, points: np.ndarray) -> np.ndarray:
    """For rays of points, what it costs to have come as far as each: infinite once one is blocked."""
    cells = ground.floor.index(points)
    clearance = ground.clearance[cells]
    # One who starts in a seat, or against something, may move as long as it gets no tighter.
    is_leaving = np.minimum.accumulate(clearance < SQUEEZE_M, axis=1)
    allowed = np.where(
        is_leaving, np.maximum(np.maximum.accumulate(clearance, axis=1), 0) - 0.06, SQUEEZE_M - 0.03
    )
    tight = np.clip(ROOMY_M - clearance, 0, ROOMY_M) / (ROOMY_M - SQUEEZE_M)
    cost = np.where(clearance >= allowed, 0.4 * tight + 0.3 * ~ground.floor.seen[cells], np.inf)
    return np.asarray(
        np.cumsum(cost, axis=1) * _SAMPLE_M + np.where(is_leaving & (clearance < 0.1), np.inf, 0)
    )
