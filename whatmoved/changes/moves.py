"""Pairing what left one place with what arrived at another."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.changes.evidence import Side, land
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.growth import Grown, grow
from whatmoved.changes.motions import Shape, propose, settle
from whatmoved.changes.pieces import loose_pieces
from whatmoved.compiled import in_parallel
from whatmoved.geometry.grid import bounds
from whatmoved.geometry.icp import Target
from whatmoved.geometry.transforms import inverse, move_point, rigid, yaw_of
from whatmoved.geometry.voxels import spread

DEBUG = False
_ROUNDS = 3  # pieces that hold several objects give up one a round
_MOST_PIECES = 24
_LEAST_VACATED = 8
_SURROUNDINGS_M = 0.25
_LEAST_SHIFT_M = 0.06  # of the object's farthest corner; less is within a scan's own error
_POLISH_RADII_M = (0.05, 0.04, 0.035, 0.03, 0.03)


@dataclass(frozen=True, eq=False)
class _Proposal:
    source: Shape
    target: Shape
    motions: list[Floats]
    promise: float


def find_moves(before: Side, after: Side) -> tuple[list[Finding], Side, Side]:
    """The moves, and both sides with the moved objects taken out."""
    findings: list[Finding] = []
    known: tuple[set[bytes], set[bytes]] = (set(), set())
    for _ in range(_ROUNDS):
        sources, targets = in_parallel(_shapes, (before, after))
        pairs = [
            (source, target)
            for source in sources
            for target in targets
            if source.rows.tobytes() not in known[0] or target.rows.tobytes() not in known[1]
        ]
        known = ({s.rows.tobytes() for s in sources}, {t.rows.tobytes() for t in targets})
        proposals = [each for each in in_parallel(lambda pair: _propose(*pair), pairs) if each]
        found = False
        for proposal in sorted(proposals, key=lambda each: -each.promise):
            source, target = proposal.source, proposal.target
            if before.claimed[source.rows].mean() > 0.2 or after.claimed[target.rows].mean() > 0.2:
                continue
            if grown := _confirm(source.on(before), target.on(after), proposal.motions):
                before, after = before.without(grown.before.rows), after.without(grown.after.rows)
                found = True
                if reach_m(grown.box, grown.motion) >= _LEAST_SHIFT_M + before.tolerance_m:
                    findings.append(_finding(grown))
        if not found:
            break
    return findings, before, after


def reach_m(box, motion: Floats) -> float:
    """How far a motion carries the box's farthest corner, near enough."""
    shift = math.dist(move_point(motion, box.center), box.center)
    return shift + abs(math.sin(yaw_of(motion) / 2)) * math.hypot(*box.size[:2])


def _shapes(side: Side) -> list[Shape]:
    pieces = [rows for rows in loose_pieces(side) if np.count_nonzero(side.vacated[rows]) >= _LEAST_VACATED]
    pieces.sort(key=lambda rows: -np.count_nonzero(side.vacated[rows]))
    return [Shape.of(side, rows, _surroundings(side, rows)) for rows in pieces[:_MOST_PIECES]]


def _surroundings(side: Side, rows: Ints) -> Ints:
    """A piece, and the points near it that only seem to stay: a short move leaves an object overlapping itself."""
    low, high = bounds(side.at(rows))
    margin = np.array([_SURROUNDINGS_M, _SURROUNDINGS_M, 0.05])
    near = np.ones(len(side.movable_rows), bool)
    for k, column in enumerate(side.movable_points.T):
        near &= (column > low[k] - margin[k]) & (column < high[k] + margin[k])
    return side.movable_rows[near]


def _propose(source: Shape, target: Shape) -> _Proposal | None:
    """The motions between two pieces that deserve a closer look."""
    scored = []
    for motion in propose(source, target):
        hits, clashes = [], []
        for shape, other, onward in ((source, target, motion), (target, source, inverse(motion))):
            landing = land(shape.side, other.side, shape.sample, onward)
            hits.append(float(landing.hits.mean()))
            clashes.append(float(landing.clashes.mean()))
        if DEBUG:
            print(
                "   prop",
                source.low.round(2),
                len(source.rows),
                target.low.round(2),
                len(target.rows),
                round(math.degrees(yaw_of(motion))),
                np.round(hits + clashes, 2),
            )
        clean = max(hit - 2 * clash for hit, clash in zip(hits, clashes, strict=True))
        if min(hits) > 0.1 and clean > 0.1:
            scored.append((sum(hits) - 2 * sum(clashes) - 0.08 * abs(yaw_of(motion)), motion))
    if not scored:
        return None
    scored.sort(key=lambda each: -each[0])
    best, motion = scored[0]
    center = (source.low + source.high) / 2
    distance = math.dist(move_point(motion, center), center)
    size = math.log(min(len(source.rows), len(target.rows)))
    motions = [motion for score, motion in scored[:3] if score > best - 0.3]
    return _Proposal(source, target, motions, best + 0.3 * size - 0.1 * min(distance, 3))


def _confirm(source: Shape, target: Shape, motions: list[Floats]) -> Grown | None:
    for motion in motions:
        grown = grow(source, target, motion)
        if grown is not None and len(grown.before.rows) and len(grown.after.rows):
            grown = grow(source, target, _polish(source.side, target.side, grown))
        if DEBUG and grown:
            print(
                "  grown",
                grown.box.center.round(2),
                grown.box.size.round(2),
                move_point(grown.motion, grown.box.center).round(2),
                round(math.degrees(yaw_of(grown.motion))),
                [(len(t.rows), *t[1:]) for t in (grown.before, grown.after)],
                _holds_up(grown),
            )
        if grown is not None and _holds_up(grown):
            return grown
    return None


def _polish(before: Side, after: Side, grown: Grown) -> Floats:
    return polish(before, after, grown.before.rows, grown.after.rows, grown.motion)


def polish(before: Side, after: Side, old: Ints, new: Ints, motion: Floats) -> Floats:
    """Refine a motion on the whole object, and drop its turn if the object fits as well without one."""
    sample = old[spread(len(old), 400)]
    target = Target.of(after.points, after.normals, new, 0.08)
    motion = settle(before, sample, target, motion, _POLISH_RADII_M)
    if abs(yaw_of(motion)) < math.radians(3):
        return motion
    center = np.mean(bounds(before.at(old)), axis=0)
    slid = rigid(None, move_point(motion, center) - center)
    slid = settle(before, sample, target, slid, (0.1, 0.08, *_POLISH_RADII_M), turning=False)
    turned, straight = (land(before, after, sample, each) for each in (motion, slid))
    as_good = (
        straight.hits.sum() >= 0.9 * turned.hits.sum() and straight.clashes.sum() <= turned.clashes.sum() + 1
    )
    return slid if as_good and abs(yaw_of(motion)) > math.radians(12) else motion


def _holds_up(grown: Grown) -> bool:
    tallies = (grown.before, grown.after)
    if min(tally.hits for tally in tallies) < 12 or min(tally.vacated for tally in tallies) < 4:
        return False
    if sum(t.clashes for t in tallies) > 0.1 * sum(t.hits for t in tallies):
        return False
    if max(tally.hit_share for tally in tallies) < 0.4:
        return False
    wholes = sorted(tally.whole_share for tally in tallies)
    return wholes[0] > 0.7 or (
        max(tally.hit_share for tally in tallies) > 0.6 and min(t.hits for t in tallies) > 100
    )


def _finding(grown: Grown) -> Finding:
    tallies = (grown.before, grown.after)
    fit = min(1.0, 0.5 + 0.6 * max(tally.hit_share for tally in tallies)) * (
        1 - max(t.clash_share for t in tallies)
    )
    evidence = 1 - 0.5 * math.exp(-min(tally.vacated for tally in tallies) / 30)
    return Finding(
        "moved",
        Sighting(grown.before.rows, grown.box),
        Sighting(grown.after.rows, grown.box.moved(grown.motion)),
        confidence=fit * evidence,
        motion=grown.motion,
    )
