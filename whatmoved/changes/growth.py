"""Given a motion, finding the whole object that made it, and how well that holds up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whatmoved.arrays import Floats, Ints, Mask
from whatmoved.changes.evidence import Side
from whatmoved.changes.landing import land
from whatmoved.changes.motions import Shape
from whatmoved.changes.pieces import GAP_M
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.clusters import clusters
from whatmoved.geometry.transforms import inverse, move

_SEARCH_M = 0.35  # how far beyond what is known of an object the rest is looked for, at each step
_COLUMN_M = 1.2  # and how far above and below: a lamp's thin pole is often missed
_SKIN_M = 0.03
_MOST_STEPS = 4
_PLAINLY_MOVED = 400  # vacated points


class Tally(NamedTuple):
    """How one visit's view of an object fares under its motion."""

    rows: Ints
    hits: int
    clashes: int  # its own points, and others of its flat faces, that land in empty space
    left_over: int  # points that touch it and are out of place too, but did not move with it
    loose: int  # its points that the other scan does not repeat in place


@dataclass(frozen=True, eq=False)
class Grown:
    motion: Floats  # (4, 4)
    box: UprightBox  # at the old place
    before: Tally
    after: Tally

    @property
    def hits(self) -> int:
        return min(self.before.hits, self.after.hits)

    @property
    def hit_shares(self) -> list[float]:
        """How much of each view lands on the other, the smaller share first."""
        return sorted(tally.hits / max(len(tally.rows), 1) for tally in (self.before, self.after))

    @property
    def whole_share(self) -> float:
        """How much of what is out of place here the motion explains, in the visit where that is less."""
        return min(tally.loose / max(tally.loose + tally.left_over, 1) for tally in (self.before, self.after))

    @property
    def clash_share(self) -> float:
        clashes = self.before.clashes + self.after.clashes
        return clashes / max(clashes + self.before.hits + self.after.hits, 1)


class _Nearby(NamedTuple):
    """The movable points of both visits around an object, with the later ones carried back."""

    rows: Ints  # (M,) into their own visit
    is_after: Mask
    points: Floats  # (M, 3)
    seed: Mask
    hits: Mask
    clashes: Mask
    loose: Mask
    vacated: Mask
    gone: Mask
    telling: Mask  # hits that staying put cannot explain
    patch: Ints  # numbered apart for the two visits; 0 for none


def grow(source: Shape, target: Shape, motion: Floats) -> Grown | None:
    seeds = np.vstack([source.side.at(source.rows), move(inverse(motion), target.side.at(target.rows))])
    region = UprightBox.around(seeds)
    for _ in range(_MOST_STEPS):
        nearby = _look_around(source, target, motion, region)
        core = _core(nearby)
        if not core.any():
            return None
        box = UprightBox.around(nearby.points[core])
        if region.holds(nearby.points[core], _SEARCH_M - GAP_M).all():
            break
        region = box
    members, left_over = _extend(nearby, box, source.base > 0 or target.base > 0)
    faces = _faces(nearby, members)
    if np.count_nonzero(members & nearby.vacated) > _PLAINLY_MOVED:
        faces &= nearby.loose  # what stayed is then a neighbour that happens to be flush with it
    tallies = [
        Tally(
            rows=nearby.rows[members & own],
            hits=int(np.count_nonzero(members & own & nearby.hits)),
            clashes=int(np.count_nonzero((members | faces) & own & nearby.clashes)),
            left_over=int(np.count_nonzero(left_over & own)),
            loose=int(np.count_nonzero(members & own & nearby.loose)),
        )
        for own in (~nearby.is_after, nearby.is_after)
    ]
    sure = core | (members & nearby.loose & ~nearby.clashes)
    return Grown(motion, UprightBox.around(nearby.points[sure]), *tallies)


def _look_around(source: Shape, target: Shape, motion: Floats, region: UprightBox) -> _Nearby:
    back = inverse(motion)
    old = _around(source, target.side, motion, region, is_after=False)
    new = _around(target, source.side, back, region.moved(motion), is_after=True)
    new = new._replace(points=move(back, new.points))
    return _Nearby._make(map(np.concatenate, zip(old, new, strict=True)))


def _around(shape: Shape, other: Side, onward: Floats, place: UprightBox, *, is_after: bool) -> _Nearby:
    side = shape.side
    rows = side.movable_rows[place.holds(side.movable_points, _SEARCH_M, _COLUMN_M)]
    rows = rows[side.points[rows, 2] > shape.base] if shape.base > 0 else rows
    landing = land(side, other, rows, onward)
    loose, vacated, patch = ~side.stays[rows], side.vacated[rows], side.room.patches.of_point[rows]
    telling = vacated | other.vacated[landing.match] | (loose & ~other.stays[landing.match])
    return _Nearby(
        rows=rows,
        is_after=np.full(len(rows), is_after),
        points=side.at(rows),
        seed=np.isin(rows, shape.rows, kind="table"),
        hits=landing.hits,
        clashes=landing.clashes,
        loose=loose,
        vacated=vacated,
        gone=side.gone[rows],
        telling=landing.hits & telling,
        patch=np.where(patch < 0, 0, 2 * patch + 1 + is_after),
    )


def _core(nearby: _Nearby) -> Mask:
    """The telling hits that are joined to the seeds through points that could have moved with them."""
    possible = np.flatnonzero(nearby.hits | (nearby.loose & ~nearby.clashes))
    groups = [possible[group] for group in clusters(nearby.points[possible], GAP_M, 6)]
    anchors = [np.count_nonzero(nearby.telling[group] & nearby.seed[group]) for group in groups]
    core = np.zeros(len(nearby.rows), bool)
    if max(anchors, default=0) < 8:
        return core
    for group, count in zip(groups, anchors, strict=True):
        core[group] = count >= 0.2 * max(anchors)
    telling = np.flatnonzero(core & nearby.telling)
    core[:] = False
    for run in clusters(nearby.points[telling], GAP_M, min(6, len(telling) // 8 + 1)):  # lone hits are luck
        core[telling[run]] = True
    return core


def _extend(nearby: _Nearby, box: UprightBox, on_furniture: bool) -> tuple[Mask, Mask]:
    """The object's points, with any parts that only one scan saw; and the loose points left beside it."""
    beyond = box.outside(nearby.points)
    sideways = np.maximum(beyond[:, 0], beyond[:, 1])
    distance = np.maximum(sideways, beyond[:, 2])
    members = (distance < _SKIN_M) & (nearby.hits | nearby.loose)
    left_over = np.zeros(len(members), bool)
    for own in (~nearby.is_after, nearby.is_after):
        rest = np.flatnonzero(own & nearby.loose & ~members)
        for group in clusters(nearby.points[rest], GAP_M, 3):
            part = rest[group]
            touching = distance[part].min() <= _SKIN_M + GAP_M or nearby.seed[part].any()
            if not touching:
                in_line = np.median(sideways[part]) < 0.1 and sideways[part].min() < 0
                fits = nearby.telling[part].mean() > 0.3 and nearby.clashes[part].mean() < 0.1
                members[part] = in_line and fits and nearby.gone[part].mean() > 0.3
                continue
            if nearby.clashes[part].mean() > 0.2:
                left_over[part] = nearby.clashes[part]
            else:
                # An unseen part of the table under an object touches it too, and would drag its centre away.
                hangs_below = nearby.points[part, 2].max() < box.bottom + GAP_M and on_furniture
                members[part] = not hangs_below and (
                    nearby.gone[part].mean() > 0.5 or sideways[part].max() < 0.1
                )
    return members, left_over


def _faces(nearby: _Nearby, members: Mask) -> Mask:
    """The flat faces that the object has a real part of. A face cannot have moved only in part."""
    held = np.bincount(nearby.patch[members & nearby.hits], minlength=nearby.patch.max() + 1)
    taken = held > max(15, 0.08 * held.sum())
    taken[0] = False
    return taken[nearby.patch]
