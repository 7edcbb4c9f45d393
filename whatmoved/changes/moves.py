"""Pairing what left one place with what arrived at another."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.landing import land
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.growth import Grown, grow
from whatmoved.changes.motions import Shape, propose, settle
from whatmoved.changes.pieces import loose_pieces
from whatmoved.changes.traits import Traits, measure
from whatmoved.compiled import in_parallel
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.grid import bounds
from whatmoved.geometry.icp import Target
from whatmoved.geometry.transforms import inverse, move_point, rigid, yaw_of
from whatmoved.geometry.voxels import spread

DEBUG = False
_ROUNDS = 3  # pieces that hold several objects give up one a round
_MOST_PIECES = 24
_LEAST_GONE = 6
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
            move = _confirm(source.on(before), target.on(after), proposal.motions)
            if move and move.before and move.after and move.motion is not None:
                before, after = before.without(move.before.rows), after.without(move.after.rows)
                found = True
                if reach_m(move.before.box, move.motion) >= _LEAST_SHIFT_M + before.tolerance_m:
                    findings.append(move)
        if not found:
            break
    return findings, before, after


def reach_m(box: UprightBox, motion: Floats) -> float:
    """How far a motion carries the box's farthest corner, near enough."""
    shift = math.dist(move_point(motion, box.center), box.center)
    return shift + abs(math.sin(yaw_of(motion) / 2)) * math.hypot(*box.size[:2])


def _shapes(side: Side) -> list[Shape]:
    pieces = [rows for rows in loose_pieces(side) if np.count_nonzero(side.gone[rows]) >= _LEAST_GONE]
    pieces.sort(key=lambda rows: -np.count_nonzero(side.gone[rows]))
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
        if DEBUG == 2:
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


def _confirm(source: Shape, target: Shape, motions: list[Floats]) -> Finding | None:
    for motion in motions:
        grown = grow(source, target, motion)
        if grown is None or min(grown.before.hits, grown.after.hits) < 12 or grown.clash_share > 0.25:
            continue
        grown = grow(
            source,
            target,
            polish(source.side, target.side, grown.before.rows, grown.after.rows, grown.motion),
        )
        if grown is None or min(grown.before.loose, grown.after.loose) < 8:
            continue
        old, new = (
            measure(side, tally.rows[~side.stays[tally.rows]], tally.rows)
            for side, tally in ((source.side, grown.before), (target.side, grown.after))
        )
        if DEBUG:
            print(
                "  grown",
                grown.box.center.round(2),
                grown.box.size.round(2),
                move_point(grown.motion, grown.box.center).round(2),
                round(math.degrees(yaw_of(grown.motion))),
                _fits(grown),
                _is_object(grown, old, new),
            )
            for t, l in ((grown.before, old), (grown.after, new)):
                print(
                    "        n,hit,clash,left,loose",
                    len(t.rows),
                    *t[1:],
                    {
                        k[:5]: round(float(v), 3)
                        for k, v in vars(l).items()
                        if k not in ("sighting", "contacts")
                    },
                )
        if _fits(grown) and _is_object(grown, old, new):
            return _finding(source.side, target.side, grown, old, new)
    return None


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


def _fits(grown: Grown) -> bool:
    tallies = (grown.before, grown.after)
    shares, fewest = sorted(t.hit_share for t in tallies), min(t.hits for t in tallies)
    whole = min(t.whole_share for t in tallies)
    # A face that only one scan saw lands in a hole, which can look like empty space.
    allowed = 0.16 if whole > 0.9 and shares[0] > 0.45 else 0.07
    if fewest < 12 or shares[1] < 0.4 or shares[0] < 0.2 or grown.clash_share > allowed:
        return False
    return whole > 0.7 or (shares[1] > 0.6 and fewest > 100)


def _is_object(grown: Grown, old: Traits, new: Traits) -> bool:
    both = (old, new)
    if min(t.gone for t in both) < _LEAST_GONE or max(t.gone for t in both) < 25:
        return False
    if max(t.spacing_m for t in both) > 0.045:
        return False
    if min(t.attached for t in both) > 0.13 or max(t.attached for t in both) > 0.33:
        return False
    if all(t.gone < min(0.2 * len(tally.rows), 200) for t, tally in ((old, grown.before), (new, grown.after))):
        return False
    if min(grown.box.size) < 0.06 and min(t.emptiness for t in both) < 0.8:
        return False
    return any(t.supported for t in both) or min(t.gone for t in both) > 150


def _with_base(side: Side, rows: Ints, box: UprightBox, traits: Traits) -> Ints:
    """An object's points and those out of place right under it: a swivel chair's base turns on its own."""
    if traits.supported and traits.box.bottom > 0.15:
        return rows
    under = box.holds(side.movable_points, 0.12, box.top) & (side.movable_points[:, 2] < box.bottom + 0.05)
    base = side.movable_rows[under]
    return np.union1d(rows, base[side.vacated[base]])


def _finding(before: Side, after: Side, grown: Grown, old: Traits, new: Traits) -> Finding:
    fit = min(0.99, 0.5 + 0.6 * max(grown.before.hit_share, grown.after.hit_share)) * (
        1 - 2 * grown.clash_share
    )
    arrived = grown.box.moved(grown.motion)
    return Finding(
        "moved",
        Sighting(_with_base(before, grown.before.rows, grown.box, old), grown.box),
        Sighting(_with_base(after, grown.after.rows, arrived, new), arrived),
        confidence=fit * (1 - 0.5 * math.exp(-min(old.gone, new.gone) / 30)),
        motion=grown.motion,
    )
