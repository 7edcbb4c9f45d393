"""Joining the fragments of one object: a leg to its table, a shade to its lamp, a side to its cupboard."""

import math

import numpy as np

from whatmoved.geometry.grid import nearest
from whatmoved.geometry.voxels import spread
from whatmoved.survey.lumps import GROUND_M, SLIM_M, Lump
from whatmoved.survey.pool import UNLIKE

_LEAST_HOST = 12  # points
_PROBES = 150
_MARGIN_M = 0.05
_WITHIN = 0.7  # share of a fragment that lies over or under its host
_REACH_M = 0.2  # the widest hole between two fragments
_STEM_M = 0.35  # the thin stem of a table lamp or a monitor may be missed along this much
_POLE_M = 1.4  # and the pole of a floor lamp along this much
_FOOT_M = 0.5  # the widest that a lamp's foot or shade is
_WHOLE_M2 = 0.12  # a thing that stands by itself shows this much surface
_ROUNDS = 2


def join_fragments(lumps: list[Lump]) -> list[Lump]:
    """Each lump, smallest last, goes to the larger one that it most plainly belongs to, if any."""
    for _ in range(_ROUNDS):
        hosts: list[Lump] = []
        crumbs = []
        spots = np.zeros((len(lumps), 3))  # each host's place on the plan, and its radius
        for lump in sorted(lumps, key=lambda each: -len(each.rows)):
            spot = _spot(lump)
            apart = np.hypot(*(spots[: len(hosts), :2] - spot[:2]).T) - spots[: len(hosts), 2] - spot[2]
            costs = {int(k): _cost(hosts[k], lump) for k in np.flatnonzero(apart < _REACH_M)}
            k = min(costs, key=costs.__getitem__, default=-1)
            if costs.get(k, math.inf) < math.inf:
                hosts[k] = hosts[k].joined(lump)
                spots[k] = _spot(hosts[k])
            elif len(lump.rows) >= _LEAST_HOST:
                spots[len(hosts)] = spot
                hosts.append(lump)
            else:
                crumbs.append(lump)
        lumps = hosts + crumbs
    return hosts


def stands_alone(lump: Lump) -> bool:
    """Whether it could be a whole thing on the floor."""
    box = lump.box
    return box.bottom < GROUND_M < box.size[2] and lump.width_m > SLIM_M and lump.area_m2 > _WHOLE_M2


def _spot(lump: Lump) -> tuple[float, float, float]:
    return float(lump.box.center[0]), float(lump.box.center[1]), math.hypot(*lump.box.size[:2]) / 2


def _cost(host: Lump, part: Lump) -> float:
    """Lower for a likelier host; infinite when the part is not of this one."""
    probes = part.points[spread(len(part.rows), _PROBES)]
    within = float(host.box.holds(probes, _MARGIN_M, math.inf).mean())
    rise_m = max(part.box.bottom - host.box.top, host.box.bottom - part.box.top)
    if rise_m > _REACH_M:
        return rise_m if _is_stacked(host, part, within, rise_m) else math.inf
    match, gaps = nearest(host.grid, probes, _REACH_M)
    closest = int(gaps.argmin())
    beside = host.pool.tints[host.rows[match[match >= 0]]] if match[closest] >= 0 else host.tint[None]
    alike = min(math.dist(part.tint, tint) for tint in (host.tint, beside.mean(axis=0))) < UNLIKE
    cost = min(float(gaps[closest]), _REACH_M) + _REACH_M * (1 - within + (not alike))
    if stands_alone(part) and stands_alone(host):
        return cost if within > _WITHIN and alike else math.inf
    if within > _WITHIN or _is_stacked(host, part, within, rise_m):
        return cost
    return cost if alike and match[closest] >= 0 and not stands_alone(part) else math.inf


def _is_stacked(host: Lump, part: Lump, within: float, rise_m: float) -> bool:
    """Whether one lies over the other, with no more between them than a stem or a pole that was missed."""
    if rise_m < -_MARGIN_M:
        return False
    if max(host.length_m, part.length_m) < _FOOT_M:
        return rise_m < _POLE_M and math.dist(host.box.center[:2], part.box.center[:2]) < SLIM_M
    return within > _WITHIN and (
        rise_m < _STEM_M or (part.box.top < host.box.bottom and part.width_m < SLIM_M)
    )
