"""Pairing what left one place with what arrived at another."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.growth import Grown, grow
from whatmoved.changes.landing import land
from whatmoved.changes.motions import Shape, is_noticeable, least_turn, polish, propose
from whatmoved.changes.panels import flipped, is_panel, swings, with_carried_faces
from whatmoved.changes.traits import Traits, measure
from whatmoved.compiled import in_parallel
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.grid import bounds
from whatmoved.geometry.transforms import inverse, move_point, yaw_of

DEBUG = False
_MOST_PIECES = 24
_LEAST_GONE = 6
_SURROUNDINGS_M = 0.25


@dataclass(frozen=True, eq=False)
class _Proposal:
    source: Shape
    target: Shape
    motions: list[Floats]
    promise: float


def find_moves(before: Side, after: Side, pairs: list[tuple[Traits, Traits]]) -> list[Finding]:
    """The moves among pairs of an old and a new piece."""
    shapes = {
        piece: Shape.of(side, piece.rows, _surroundings(side, piece.rows), piece.base)
        for k, side in enumerate((before, after))
        for piece in dict.fromkeys(pair[k] for pair in pairs)
    }
    proposals = filter(None, in_parallel(lambda pair: _propose(shapes[pair[0]], shapes[pair[1]]), pairs))
    findings = []
    for proposal in sorted(proposals, key=lambda each: -each.promise):
        source, target = proposal.source, proposal.target
        if before.claimed[source.rows].mean() > 0.2 or after.claimed[target.rows].mean() > 0.2:
            continue
        move = _confirm(source.on(before), target.on(after), proposal.motions)
        if move:
            before, after = before.without([move.before]), after.without([move.after])
            findings.append(move)
    return findings


def likely_pairs(old: list[Traits], new: list[Traits]) -> list[tuple[Traits, Traits]]:
    return [pair for pair in product(_candidates(old), _candidates(new)) if _could_match(*pair)]


def two_faced_pairs(old: list[Traits], new: list[Traits]) -> list[tuple[Traits, Traits]]:
    """Pairs to try again without colour: a screen seen once from the front and once from behind."""
    return [
        pair
        for pair in likely_pairs(old, new)
        if all(piece.gone >= 100 and piece.emptiness > 0.8 and piece.attached < 0.03 for piece in pair)
        and any(piece.is_sheet for piece in pair)
    ]


def _candidates(pieces: list[Traits]) -> list[Traits]:
    return [piece for piece in pieces if piece.gone >= _LEAST_GONE and piece.spacing_m < 0.05][:_MOST_PIECES]


def _could_match(old: Traits, new: Traits) -> bool:
    if max(old.gone, new.gone) < 20:
        return False
    if math.dist(old.box.center, new.box.center) < 0.3 + np.max(old.box.size + new.box.size) / 2:
        return True
    # Far apart, neither can overlap the other's place, so each must look like something out of place.
    return all(piece.gone >= 15 and (piece.attached < 0.15 or piece.gone > 150) for piece in (old, new))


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
    motions = [motion for score, motion in scored[:4] if score > best - 0.5]
    return _Proposal(source, target, motions, best + 0.6 * size - 0.1 * min(distance, 3))


def _confirm(source: Shape, target: Shape, motions: list[Floats]) -> Finding | None:
    best: tuple[int, Grown, Traits, Traits] | None = None
    queue = list(motions)
    while queue:
        motion = queue.pop(0)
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
        if not (_fits(grown) and _is_object(grown, old, new)):
            continue
        panel = is_panel(grown.box)
        whole = with_carried_faces(source.side, target.side, grown) if panel else grown
        merit = (
            len(whole.before.rows) + len(whole.after.rows) - 6 * (grown.before.clashes + grown.after.clashes)
        )
        if best is None and panel:
            queue = [flipped(grown), *queue[:2]]
        if best is None or merit > 1.1 * best[0]:
            best = merit, whole, old, new
        if grown.clash_share < 0.03 and not is_panel(whole.box):
            break
    if best is None:
        return None
    _, grown, old, new = best
    motion = least_turn(
        source.side, target.side, grown.before.rows, grown.after.rows, grown.box, grown.motion
    )
    return _finding(source.side, target.side, replace(grown, motion=motion), old, new)


def _fits(grown: Grown) -> bool:
    tallies = (grown.before, grown.after)
    shares, fewest = sorted(t.hit_share for t in tallies), min(t.hits for t in tallies)
    whole = min(t.whole_share for t in tallies)
    # A face that only one scan saw lands in a hole, which can look like empty space.
    allowed = 0.16 if whole > 0.9 and shares[0] > 0.45 else 0.12 if shares[0] > 0.7 and fewest > 300 else 0.07
    if fewest < 12 or shares[1] < 0.4 or shares[0] < 0.2 or grown.clash_share > allowed:
        return False
    return whole > 0.7 or (shares[1] > 0.6 and shares[0] > 0.45 and fewest > 100)


def _is_object(grown: Grown, old: Traits, new: Traits) -> bool:
    both = (old, new)
    if min(t.gone for t in both) < _LEAST_GONE or max(t.gone for t in both) < 25:
        return False
    if max(t.spacing_m for t in both) > 0.045:
        return False
    plain = min(t.emptiness for t in both) > 0.78 and grown.clash_share < 0.03
    if min(t.attached for t in both) > (0.2 if plain else 0.13) or max(t.attached for t in both) > 0.33:
        return False
    if all(
        t.gone < min(0.2 * tally.loose + 0.05 * len(tally.rows), 200)
        for t, tally in ((old, grown.before), (new, grown.after))
    ):
        return False
    if all(t.is_stick for t in both) and max(grown.box.size) < 0.8:
        return False
    apart = math.dist(grown.box.center, move_point(grown.motion, grown.box.center)) > math.hypot(
        *grown.box.size[:2]
    )
    tallies = (grown.before, grown.after)
    if apart and any(
        tally.loose < 0.65 * len(tally.rows) and t.gone < 60 for tally, t in zip(tallies, both, strict=True)
    ):
        return False
    if apart and is_panel(grown.box) and any(t.attached > 0.05 and t.emptiness < 0.75 for t in both):
        return False
    if not apart and max(t.attached for t in both) > 0.12 and min(t.hit_share for t in tallies) < 0.45:
        return False
    if max(t.attached for t in both) > 0.2 and any(t.hit_share < 0.5 or t.whole_share < 0.8 for t in tallies):
        return False
    if is_panel(grown.box) and max(t.emptiness for t in both) < 0.75:
        return False
    if max(t.emptiness for t in both) < 0.75 and max(t.gone for t in both) < 100:
        return False
    if min(t.emptiness for t in both) < 0.7 and max(t.gone for t in both) < 60:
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
    moved = is_noticeable(grown.box, grown.motion, before.tolerance_m)
    hinged = moved and is_panel(grown.box) and swings(grown) and min(old.attached, new.attached) > 0.01
    return Finding(
        "altered" if hinged else "moved" if moved else "unchanged",
        Sighting(_with_base(before, grown.before.rows, grown.box, old), grown.box),
        Sighting(_with_base(after, grown.after.rows, arrived, new), arrived),
        confidence=fit * (1 - 0.5 * math.exp(-min(old.gone, new.gone) / 30)),
        motion=None if hinged else grown.motion,
    )
