"""A way as turns and steps that can be spoken.

Each leg is chosen among those that can be said, and starts where the last one really ends. Rounding therefore
never adds up, and never leads into an obstacle.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whatmoved.arrays import Complexes, Floats
from whatmoved.floorplan.ground import BODY_M, ROOMY_M, SQUEEZE_M, Ground, samples
from whatmoved.floorplan.solids import Pose, unit

STEP_M = 0.6
_ARRIVED_M = 0.22
_STRAY_M = 0.35  # from the way; too little to end up beyond an obstacle
_SAMPLE_M = 0.05
_LONGEST_LEG_M = 6.0
_SEATED_M = 0.1  # with less clearance than this, one is in or on something
_OUT_OF_A_SEAT_DEG = 35  # either side of the way; farther round are the arms and the back


class _Grain(NamedTuple):
    turn_deg: int
    stride_m: float
    clearance_m: float
    handicap_m: float  # how much farther than the plainest it must lead, to be chosen


# Whole hours, half steps and room for the shoulders first; the others only where those cannot get through.
_GRAINS = (
    _Grain(30, STEP_M / 2, BODY_M + 0.02, 0),
    _Grain(15, STEP_M / 2, BODY_M + 0.02, 0.5),
    _Grain(30, STEP_M / 2, BODY_M - 0.03, 1.0),
    _Grain(15, STEP_M / 2, SQUEEZE_M - 0.02, 10),
    _Grain(5, 0.1, SQUEEZE_M - 0.03, 20),
)


@dataclass(frozen=True)
class Leg:
    turn_deg: float  # anticlockwise, first
    distance_m: float
    end: Pose


def legs_along(ground: Ground, pose: Pose, corners: list[complex]) -> list[Leg] | None:
    """None when the way is too tight to be put into words."""
    way = _Way(corners)
    legs: list[Leg] = []
    while (left_m := float(way.to_go(np.array(pose.position)))) > _ARRIVED_M or _is_in_something(
        ground, pose
    ):
        least, leg = np.inf, None
        for grain in _GRAINS:
            found = (
                _best_leg(ground, way, pose, left_m, grain) if least > grain.handicap_m + _ARRIVED_M else None
            )
            if found and found[0] + grain.handicap_m < least:
                least, leg = found[0] + grain.handicap_m, found[1]
        if leg is None:
            return legs if left_m <= _STRAY_M + 0.1 and not _is_in_something(ground, pose) else None
        legs.append(leg)
        pose = leg.end
    return legs


def _is_in_something(ground: Ground, pose: Pose) -> bool:
    return bool(ground.clearance[ground.floor.index(pose.position)] < _SEATED_M)


class _Way:
    def __init__(self, corners: list[complex]) -> None:
        self.first_direction = unit(corners[min(1, len(corners) - 1)] - corners[0])
        self._points = samples(corners, 0.1)
        self._remaining = np.append(np.cumsum(np.abs(np.diff(self._points))[::-1])[::-1], 0)

    def to_go(self, points: Complexes) -> Floats:
        """Metres to the end; infinite for a point that has strayed."""
        off = np.abs(points[..., None] - self._points)
        return np.asarray(np.where(off <= _STRAY_M, self._remaining + 1.1 * off, np.inf).min(axis=-1))


def _best_leg(
    ground: Ground, way: _Way, pose: Pose, left_m: float, grain: _Grain
) -> tuple[float, Leg] | None:
    """The leg of one grain that leaves the least to go, and how much that is."""
    turns = np.arange(-180 + grain.turn_deg, 181, grain.turn_deg)
    directions = pose.facing * np.exp(1j * np.radians(turns))
    along = np.arange(round(min(left_m + grain.stride_m, _LONGEST_LEG_M) / _SAMPLE_M) + 1) * _SAMPLE_M
    points = pose.position + directions[:, None] * along
    stops = slice(every := round(grain.stride_m / _SAMPLE_M), None, every)
    cost = _discomfort(ground, points, grain.clearance_m)[:, stops] + np.abs(turns)[:, None] / 3600
    if is_inside := _is_in_something(ground, pose):
        cost[np.abs(np.angle(directions / way.first_direction, deg=True)) > _OUT_OF_A_SEAT_DEG] = np.inf
    is_open = np.isfinite(cost)
    to_go = way.to_go(points[:, stops][is_open])
    cost[is_open] += np.where(is_inside | (to_go < left_m - 0.1), to_go, np.inf)
    if not np.isfinite(cost).any():
        return None
    turn, stop = np.unravel_index(cost.argmin(), cost.shape)
    end = Pose(complex(points[:, stops][turn, stop]), complex(directions[turn]))
    return float(cost.min()), Leg(float(turns[turn]), round(float(along[stops][stop]), 2), end)


def _discomfort(ground: Ground, points: Complexes, least_m: float) -> Floats:
    """For (R, S) rays of points, what it costs to have come as far as each: infinite once one is blocked."""
    cells = ground.floor.index(points)
    clearance = ground.clearance[cells]
    # One who starts in a seat, or against something, may move as long as it gets no tighter.
    is_leaving = np.minimum.accumulate(clearance < least_m, axis=1)
    allowed = np.where(is_leaving, np.maximum.accumulate(clearance, axis=1) - 0.03, least_m)
    tightness = np.clip(ROOMY_M - clearance, 0, ROOMY_M) / (ROOMY_M - SQUEEZE_M)
    cost = np.where(clearance >= allowed, 0.4 * tightness + 1.5 * ~ground.floor.seen[cells], np.inf)
    return np.asarray(np.where(clearance < _SEATED_M, np.inf, np.cumsum(cost, axis=1) * _SAMPLE_M))
