"""Whether a motion that fits is a real object's move, or two unrelated gaps in coverage that look alike.

Counts are points of the working cloud, about 2,000 to the square metre. The limits were set on simulated
rooms, erring towards saying nothing.
"""

import math

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.growth import Grown
from whatmoved.changes.motions import Shape
from whatmoved.changes.panels import is_panel
from whatmoved.changes.traits import Traits
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.transforms import move_point, yaw_of

LEAST_GONE = 6  # at each end: with fewer, that place was not seen empty and the object may have a twin
LEAST_HITS = 12

# Clashes allowed, as a share of hits and clashes. A face that only one scan saw lands in a hole of the other,
# which can look like empty space, so a match that is good in other ways is allowed more.
_CLASHES = 0.07
_CLASHES_WHEN_CLOSE = 0.12
_CLASHES_WHEN_WHOLE = 0.16

_FAINT = 0.75  # mean emptiness under which a piece may be the far side of something that stayed
_FEW = 60  # gone points that a faint piece of something that stayed can reach
_SOME = 100
_MANY = 200
_HUGGING_M = 0.2
_NEARLY_HALF_A_TURN = math.radians(160)

# Shares of an object that may touch something of its colour that stayed.
_ATTACHED_AT_BOTH_ENDS = 0.13
_ATTACHED_WHEN_PLAIN = 0.2
_ATTACHED_AT_ONE_END = 0.33


def is_credible(grown: Grown, old: Traits, new: Traits) -> bool:
    ends = (old, new)
    return (
        _fits(grown)
        and _left_and_arrived(grown, ends)
        and _stands_free(grown, ends)
        and _is_whole(grown, ends)
    )


def is_cut_out(source: Shape, target: Shape, grown: Grown) -> bool:
    """Whether the match is only most of a slightly larger look-alike, whose faces run on around it."""
    return _runs_on(source, grown.before.rows, grown.box) or _runs_on(
        target, grown.after.rows, grown.box.moved(grown.motion)
    )


def _runs_on(shape: Shape, taken: Ints, box: UprightBox) -> bool:
    side = shape.side
    rest = np.setdiff1d(shape.rows[side.gone[shape.rows]], taken, assume_unique=True)
    if len(rest) < max(_SOME, 0.15 * len(taken)) or box.holds(side.at(rest), _HUGGING_M).mean() < 0.9:
        return False
    face = side.room.patches.of_point
    flat = face[rest] >= 0  # what is left of a round thing is more often its far side
    return bool(flat.mean() > 0.7 and np.mean(flat & np.isin(face[rest], face[taken])) > 0.2)


def confidence(grown: Grown, old: Traits, new: Traits) -> float:
    fit = min(0.99, 0.5 + 0.6 * grown.hit_shares[1]) * (1 - 2 * grown.clash_share)
    return fit * (1 - 0.5 * math.exp(-min(old.gone, new.gone) / 30))


def _fits(grown: Grown) -> bool:
    """Both views land on each other, and little lands in empty space."""
    (worse, better), hits, whole = grown.hit_shares, grown.hits, grown.whole_share
    if whole > 0.9 and worse > 0.45:
        allowed = _CLASHES_WHEN_WHOLE
    else:
        allowed = _CLASHES_WHEN_CLOSE if worse > 0.7 and hits > 3 * _SOME else _CLASHES
    if hits < LEAST_HITS or better < 0.4 or worse < 0.2 or grown.clash_share > allowed:
        return False
    # Taking one object out of a heap of several needs a closer fit than matching a whole piece does.
    return whole > 0.7 or (better > 0.6 and worse > 0.45 and hits > _SOME)


def _left_and_arrived(grown: Grown, ends: tuple[Traits, Traits]) -> bool:
    """Each scan saw empty space where the other has the object."""
    fewer, more = sorted(end.gone for end in ends)
    fainter, clearer = sorted(end.emptiness for end in ends)
    pairs = list(zip(ends, (grown.before, grown.after), strict=True))
    if fewer < LEAST_GONE or more < 25 or (fainter < 0.7 and more < _FEW):
        return False
    # The two sides of one symmetrical thing, each seen once, fit each other after half a turn.
    is_flip = abs(yaw_of(grown.motion)) > _NEARLY_HALF_A_TURN
    if clearer < _FAINT and (more < _SOME or is_panel(grown.box) or is_flip):
        return False
    if all(end.gone < min(0.2 * tally.loose + 0.05 * len(tally.rows), _MANY) for end, tally in pairs):
        return False
    # Far from its old place, an object cannot be mostly made of points that stayed.
    return not _is_far(grown) or all(
        tally.loose > 0.65 * len(tally.rows) or end.gone >= _FEW for end, tally in pairs
    )


def _stands_free(grown: Grown, ends: tuple[Traits, Traits]) -> bool:
    """It is no part of something that stayed. The more it touches, the better it must fit."""
    less, more = sorted(end.attached for end in ends)
    plain = min(end.emptiness for end in ends) > 0.78 and grown.clash_share < 0.03
    if less > (_ATTACHED_WHEN_PLAIN if plain else _ATTACHED_AT_BOTH_ENDS) or more > _ATTACHED_AT_ONE_END:
        return False
    if more > _ATTACHED_WHEN_PLAIN and (grown.hit_shares[0] < 0.5 or grown.whole_share < 0.8):
        return False
    if _is_far(grown):
        return not (
            is_panel(grown.box) and any(end.attached > 0.05 and end.emptiness < _FAINT for end in ends)
        )
    return more < _ATTACHED_AT_BOTH_ENDS or grown.hit_shares[0] > 0.45


def _is_whole(grown: Grown, ends: tuple[Traits, Traits]) -> bool:
    """It is more than a leg, a sliver or a haze of stray points, and something holds it up."""
    if any(end.is_sparse for end in ends):
        return False
    if all(end.is_stick for end in ends) and max(grown.box.size) < 0.8:
        return False
    if min(grown.box.size) < 0.06 and min(end.emptiness for end in ends) < 0.8:
        return False
    return any(end.supported for end in ends) or min(end.gone for end in ends) > 1.5 * _SOME


def _is_far(grown: Grown) -> bool:
    """Too far for the old and new places to overlap."""
    box = grown.box
    return math.dist(box.center, move_point(grown.motion, box.center)) > math.hypot(*box.size[:2])
