"""Joining the fragments of one object: a leg to its table, a shade to its lamp, a side to its cupboard."""

import math

import numpy as np

from whatmoved.geometry.grid import nearest
from whatmoved.survey.lumps import GROUND_M, SLIM_M, Lump
from whatmoved.survey.plan import flattened
from whatmoved.survey.pool import UNLIKE

_LEAST_HOST = 12  # points; a smaller crumb may fill a box in, but not enlarge it
_MARGIN_M = 0.05
_WITHIN = 0.7  # share of a fragment that lies over or under its host
_WELL_WITHIN = 0.8  # and of something that could stand alone; a tucked-in chair has less
_REACH_M = 0.2  # the widest hole between two fragments
_STEM_M = 0.35  # the thin stem of a table lamp or a monitor may be missed along this much
_POLE_M = 1.4  # and the pole of a floor lamp along this much
_FOOT_M = 0.5  # the widest that a lamp's foot or shade is
_SWIVEL_M = 0.85  # and the widest that a chair or a plant is
_WHOLE_M2 = 0.12  # a thing that stands by itself shows this much surface
_LEGS_M = 0.6  # legs may be hidden up to this height ...
_BODY_M, _BODY_M2 = 0.3, 0.3  # ... under a body as wide and large as a chair's
_PLUMB_M = 0.08  # points this near on the plan lie over each other
_LEVEL = 0.95
_LEAST_TOP_M2 = 0.1
_INTERLOCKED = 0.08  # share of a lump in another's box; two tables side by side have none
_SAME_LEVEL_M = 0.03
_SLACK = 1.15  # the most that the box of two halves exceeds their own two
_ROUNDS = 2  # a host that has grown may reach what it could not before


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


def _stands_alone(lump: Lump) -> bool:
    """Whether it could be a whole thing on the floor, though its legs may have been hidden."""
    box = lump.box
    if lump.width_m < SLIM_M or lump.area_m2 < _WHOLE_M2 or box.top < GROUND_M:
        return False
    return box.bottom < GROUND_M or (
        box.bottom < _LEGS_M and lump.width_m > _BODY_M and lump.area_m2 > _BODY_M2
    )


def _spot(lump: Lump) -> tuple[float, float, float]:
    return float(lump.box.center[0]), float(lump.box.center[1]), math.hypot(*lump.box.size[:2]) / 2


def _cost(host: Lump, part: Lump) -> float:
    """Lower for a likelier host; infinite when the part is not of this one."""
    probes, within = part.probes, _inside(part, host)
    rise_m = max(part.box.bottom - host.box.top, host.box.bottom - part.box.top)
    if _is_stacked(host, part, within, rise_m):
        return max(rise_m, 0)
    if rise_m > _REACH_M:
        return math.inf
    match, gaps = nearest(host.grid, probes, _REACH_M)
    gap_m, match = min(float(gaps.min()), _REACH_M), match[match >= 0]
    beside = host.pool.tints[host.rows[match]].mean(axis=0) if len(match) else host.tint
    alike = min(math.dist(part.tint, tint) for tint in (host.tint, beside)) < UNLIKE
    cost = gap_m + _REACH_M * (1 - within + (not alike))
    if len(match) and _continues(host, part):
        return cost
    if _stands_alone(part) and _stands_alone(host):
        around = _inside(host, part)
        inner, share = (part, within) if within >= around else (host, around)
        return cost if share > _WELL_WITHIN and (alike or inner.box.bottom > GROUND_M) else math.inf
    if alike:
        is_fragment = len(match) and len(part.rows) >= _LEAST_HOST and not _stands_alone(part)
        return cost if within > _WITHIN or is_fragment else math.inf
    in_plumb = np.mean(nearest(host.plan, flattened(probes), _PLUMB_M)[0] >= 0)
    return cost if in_plumb > _WITHIN or (within > _WITHIN and gap_m < _PLUMB_M) else math.inf


def _continues(host: Lump, part: Lump) -> bool:
    """Whether they are two halves of one top, parted by what lies on it."""
    patches = host.pool.patches
    tops = [np.where(np.abs(patches.normals[:, 2]) > _LEVEL, each.faces_m2, 0) for each in (host, part)]
    if min(top.max(initial=0) for top in tops) < _LEAST_TOP_M2:
        return False
    first, second = (patches.centers[top.argmax(), 2] for top in tops)
    is_broad = np.minimum(*tops).max() > _LEAST_TOP_M2 and min(host.length_m, part.length_m) > _SWIVEL_M
    interlock = max(_inside(part, host, 0), _inside(host, part, 0)) > _INTERLOCKED
    if not is_broad and not (interlock and abs(first - second) < _SAME_LEVEL_M):
        return False
    return host.joined(part).footprint_m2 < _SLACK * (host.footprint_m2 + part.footprint_m2)


def _inside(lump: Lump, other: Lump, margin_m: float = _MARGIN_M) -> float:
    """The share of a lump that lies within another's box, seen from above."""
    return float(other.box.holds(lump.probes, margin_m, math.inf).mean())


def _is_stacked(host: Lump, part: Lump, within: float, rise_m: float) -> bool:
    """Whether one lies over the other, with no more between them than a stem or a pole that was missed."""
    if rise_m < -_PLUMB_M:
        return False
    length_m = max(host.length_m, part.length_m)
    if length_m < _SWIVEL_M and math.dist(host.box.center[:2], part.box.center[:2]) < SLIM_M:
        return rise_m < (_POLE_M if length_m < _FOOT_M else _STEM_M)
    is_leg = part.box.top < host.box.bottom and part.width_m < SLIM_M
    return within > _WITHIN and rise_m > _REACH_M and (rise_m < _STEM_M or is_leg)
