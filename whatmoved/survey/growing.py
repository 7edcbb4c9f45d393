"""Growing lumps from small scraps of surface, so that furniture that touches stays apart.

Scraps merge along their strongest seams first. A seam within one flat face of one colour is strong, one
round a corner is weaker, and one between two colours counts for little. Two lumps that could each be a piece
of furniture stay apart when the seam between them is short for their size.
"""

import heapq
import math

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.geometry.voxels import voxelize
from whatmoved.survey.lumps import Lump, linked_groups, rows_by_group
from whatmoved.survey.pool import POINT_M2, Pool

_SCRAP_M = 0.2  # smaller than furniture, so that a face that runs from one piece into the next is broken up
_CREASE = 0.3  # what a link round a corner or over a curve counts for, against one within a face
_TWO_PAINTS = 0.02  # and one between two colours
_STRONG = 0.3  # seam over the root of the smaller lump's points; half a bench has twice this with the other
_LEAST_POINTS = 3
_WHOLE_M2 = 0.15  # a piece of furniture shows this much surface ...
_WHOLE_WIDTH_M = 0.2  # ... and is this wide


def grow_lumps(pool: Pool) -> list[Lump]:
    first, second = pool.links
    face, unlike = pool.patches.of_point, pool.unlike(first, second)
    same_face = face[first] == face[second]
    cube = voxelize(pool.points, _SCRAP_M).of_point
    scrap = linked_groups(len(cube), pool.links[:, same_face & ~unlike & (cube[first] == cube[second])])
    strength = np.where(unlike, _TWO_PAINTS, np.where(same_face & (face[first] >= 0), 1.0, _CREASE))
    degree = np.bincount(pool.links.ravel(), minlength=len(cube))
    strength *= 2 / (degree[first] + degree[second])  # so that a sparse face holds together like a dense one
    owner = _merge(_tallies(pool, scrap), _seams(scrap[first], scrap[second], strength))
    return [Lump(pool, rows) for rows in rows_by_group(owner[scrap], _LEAST_POINTS)]


def _tallies(pool: Pool, scrap: Ints) -> Floats:
    """(S, 6) sums over each scrap's points, which add up when scraps merge."""
    x, y, _ = pool.points.astype(float).T
    terms = (None, x, y, x * x, x * y, y * y)
    return np.column_stack([np.bincount(scrap, term) for term in terms])


def _is_whole(tally: list[float]) -> bool:
    count, *moments = tally
    if count * POINT_M2 < _WHOLE_M2:
        return False
    x, y, xx, xy, yy = (moment / count for moment in moments)
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    least_variance = (xx + yy) / 2 - math.hypot((xx - yy) / 2, xy)
    return 12 * least_variance > _WHOLE_WIDTH_M**2


def _seams(first: Ints, second: Ints, strength: Floats) -> list[tuple[int, int, float]]:
    """Each pair of scraps that touch, with the strength of all their links."""
    apart = first != second
    low, high = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
    pairs, pair = np.unique(low.astype(np.int64) << 32 | high, return_inverse=True)
    totals = np.bincount(pair, strength[apart])
    return list(zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), totals.tolist(), strict=True))


def _merge(sums: Floats, seams: list[tuple[int, int, float]]) -> Ints:
    """(S,) the lump of each scrap."""
    tallies: list[list[float]] = sums.tolist()
    beside: list[dict[int, float]] = [{} for _ in tallies]
    merges = []

    def rank(a: int, b: int) -> tuple[float, int, int]:
        return -beside[a][b] / math.sqrt(min(tallies[a][0], tallies[b][0])), a, b

    for a, b, strength in seams:
        beside[a][b] = beside[b][a] = strength
    queue = sorted(rank(a, b) for a, b, _ in seams)
    while queue:
        promised, a, b = heapq.heappop(queue)
        if b not in beside[a]:
            continue
        if (now := rank(a, b))[0] > promised:  # one of them has grown since
            heapq.heappush(queue, now)
        elif -now[0] > _STRONG or not (_is_whole(tallies[a]) and _is_whole(tallies[b])):
            a, b = (a, b) if len(beside[a]) >= len(beside[b]) else (b, a)
            merges.append((a, b))
            tallies[a] = [ours + theirs for ours, theirs in zip(tallies[a], tallies[b], strict=True)]
            for other, strength in beside[b].items():
                del beside[other][b]
                if other != a:
                    beside[a][other] = beside[other][a] = beside[a].get(other, 0) + strength
                    heapq.heappush(queue, rank(a, other))
            beside[b] = {}
    return linked_groups(len(tallies), np.array(merges, np.int64).reshape(-1, 2).T)
