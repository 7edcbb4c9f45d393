"""Parting furniture that touches.

Two pieces that stand side by side can be parted by an upright plane that cuts through no flat face of one
colour. A single piece cannot: its top, seat, shelves or front run right across it.
"""

import math

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.survey.lumps import GROUND_M, SLIM_M, Lump, linked_groups
from whatmoved.survey.pool import Pool

_LEAST_POINTS = 3
_LEAST_SIDE = 120  # points either side of a cut: a small bin
_STEP_M = 0.02
_NARROWEST_M = 0.22  # across the cut; an arm or a backrest is narrower
_CREASE = 0.2  # what a link round a corner or over a curve counts for, against one within a face
_TWO_PAINTS = 0.03  # and one between two colours
_LINKS_PER_M = 150  # across a line on a well-scanned face
_LONGEST_SEAM_M = 0.2
_TURN_BINS = 45  # in a right angle
_MOST_TURNS = 3
_TRIES = 4


def touching_lumps(pool: Pool, has_floor: bool) -> list[Lump]:
    """The pool in connected lumps, each cut wherever it is two things that stand on the floor."""
    first, second = pool.links
    face = pool.patches.of_point
    strength = np.where((face[first] == face[second]) & (face[first] >= 0), 1.0, _CREASE)
    strength[pool.unlike(first, second)] = _TWO_PAINTS
    lumps, waiting = [], _parts(np.arange(len(pool.points)), pool.links, strength)
    while waiting:
        rows, links, strength = waiting.pop()
        lump = Lump(pool, rows)
        side = _cut(lump, links, strength) if has_floor and len(rows) >= 2 * _LEAST_SIDE else None
        if side is None:
            lumps.append(lump)
        else:
            kept = side[links[0]] == side[links[1]]
            waiting += _parts(rows, links[:, kept], strength[kept])
    return lumps


def _parts(rows: Ints, links: Ints, strength: Floats) -> list[tuple[Ints, Ints, Floats]]:
    """The connected parts of some rows, each with its own links, which count within the part."""
    groups = linked_groups(len(rows), links, _LEAST_POINTS)
    part, place = np.full(len(rows), -1), np.zeros(len(rows), np.int64)
    for k, group in enumerate(groups):
        part[group], place[group] = k, np.arange(len(group))
    of_link = part[links[0]]
    owned = (
        np.flatnonzero(of_link == k) if len(group) >= 2 * _LEAST_SIDE else np.zeros(0, np.int64)
        for k, group in enumerate(groups)
    )
    return [
        (rows[group], place[links[:, own]], strength[own]) for group, own in zip(groups, owned, strict=True)
    ]


def _cut(lump: Lump, links: Ints, strength: Floats) -> Mask | None:
    """(N,) one side of the weakest cut that leaves two things, if any is weak enough."""
    cuts = []
    grounded = lump.points[:, 2] < GROUND_M
    if not grounded.any():
        return None
    for turn in _turns(lump):
        across = lump.points[:, 0] * math.cos(turn) + lump.points[:, 1] * math.sin(turn)
        steps = ((across - across.min()) / _STEP_M).astype(np.int32)
        count, ends = int(steps.max()) + 1, steps.take(links)
        starts, stops = (np.bincount(end, strength, count) for end in (np.minimum(*ends), np.maximum(*ends)))
        seam_m = np.cumsum(starts - stops) / _LINKS_PER_M  # of the cut after each step
        behind, at = np.cumsum(np.bincount(steps)), np.arange(count)
        seam_m[
            (np.minimum(behind, len(steps) - behind) < _LEAST_SIDE)
            | (np.minimum(at + 1, count - at - 1) * _STEP_M < _NARROWEST_M)
            | (at < steps[grounded].min())
            | (at >= steps[grounded].max())
        ] = np.inf
        for _ in range(2):
            best = int(seam_m.argmin())
            if seam_m[best] < _LONGEST_SEAM_M:
                cuts.append((float(seam_m[best]), steps <= best))
            seam_m[np.abs(at - best) * _STEP_M < _NARROWEST_M] = np.inf
    for _, side in sorted(cuts, key=lambda cut: cut[0])[:_TRIES]:
        if all(Lump(lump.pool, lump.rows[half]).width_m > SLIM_M for half in (side, ~side)):
            return side
    return None


def _turns(lump: Lump) -> list[float]:
    """The directions worth cutting across: those of the commonest sides, and diagonals for round things."""
    normals = lump.pool.normals[lump.rows]
    x, y, _ = normals[np.abs(normals[:, 2]) < 0.3].T
    bins = (np.arctan2(y, x) / (math.pi / 2) * _TURN_BINS).round().astype(int) % _TURN_BINS
    counts = np.bincount(bins, minlength=_TURN_BINS)
    votes = 2 * counts + np.roll(counts, 1) + np.roll(counts, -1)
    peaks = []
    for _ in range(_MOST_TURNS):
        peaks.append(int(votes.argmax()))
        votes[(peaks[-1] + np.arange(-4, 5)) % _TURN_BINS] = -1
    turns = [peak / _TURN_BINS * math.pi / 2 for peak in peaks]
    return [turn + quarter for turn in (*turns, turns[0] + math.pi / 4) for quarter in (0, math.pi / 2)]
