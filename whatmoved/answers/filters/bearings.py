"""Filters on where things are for the person, or in the room."""

import cmath
import math

from whatmoved.answers.filters.sieve import AT_HAND_M, Sieve, is_within, ranked
from whatmoved.answers.relations import FAR_M
from whatmoved.answers.room import Thing
from whatmoved.floorplan.solids import BEARINGS_DEG, Pose, Solid, side_of
from whatmoved.language import Filter

_NEARBY_M = 1.5  # from the person to a thing's nearest side
_CORNER_M = 0.7
_OWN_SEAT_M = 0.15  # a thing whose centre is this near lies to no side
_SIDES = {"behind": "back", "in_front_of": "front", "left_of": "left", "right_of": "right"}


def placed(sieve: Sieve, solids: dict[Thing, Solid], said: Filter) -> list[Thing]:
    room, word = sieve.asking.room, _SIDES.get(said.value, said.value)
    if word == "corner":
        return [each for each in solids if _is_in_corner(solids[each], [wall.latest for wall in room.walls])]
    if word == "hanging":
        held = {each: sieve.asking.names.support(each, solids[each] is each.before) for each in solids}
        return [
            each
            for each, on in held.items()
            if solids[each].bottom > 0.3 and (not on or on[0] == "hanging_on")
        ]
    if word == "middle":
        points = [solid.center for solid in solids.values()]
        middle = sum(points) / len(points) if said.kind == "outermost" and points else room.middle
        away = {each: abs(solid.center - middle) for each, solid in solids.items()}
        return ranked(away) if sieve.is_definite else [each for each in away if away[each] < _NEARBY_M]
    pose = sieve.asking.person(list(solids) if sieve.is_definite else ())
    if said.kind == "hour" or word in BEARINGS_DEG:
        return _in_direction(sieve, solids, pose, said, word)
    away = {each: abs(solid.center - pose.position) for each, solid in solids.items()}
    if said.kind == "range":
        return [each for each in away if is_within(away[each], word)]
    if word in ("nearest", "farthest"):
        return ranked({each: away[each] * (1 if word == "nearest" else -1) for each in away}, said.rank)
    return _in_reach(sieve, solids, pose, word)


def _in_direction(
    sieve: Sieve, solids: dict[Thing, Solid], pose: Pose, said: Filter, word: str
) -> list[Thing]:
    seen = {each: pose.sees(solid.center) for each, solid in solids.items()}
    if said.kind == "outermost" or (word in ("left", "right") and sieve.loosely and sieve.asking.mentioned):
        return ranked({each: seen[each].imag * (1 if word == "right" else -1) for each in seen})
    seen = {each: at for each, at in seen.items() if abs(at) > _OWN_SEAT_M}
    if said.kind == "hour":
        bearing_deg, spread_deg = -30 * int(word), 45 if sieve.loosely else 15
    elif sieve.loosely or " " in word:
        bearing_deg, spread_deg = BEARINGS_DEG[word], 75 if sieve.loosely else 35
    else:
        return [each for each in seen if side_of(pose.hour(solids[each].center)) == word]
    off_deg = {
        each: math.remainder(math.degrees(cmath.phase(at)) - bearing_deg, 360) for each, at in seen.items()
    }
    return [each for each in seen if abs(off_deg[each]) <= spread_deg]


def _in_reach(sieve: Sieve, solids: dict[Thing, Solid], pose: Pose, word: str) -> list[Thing]:
    reach = {each: solid.beyond(pose.position) for each, solid in solids.items()}
    if word in ("under", "below"):
        low = [each for each, solid in solids.items() if solid.bottom < 0.6 and solid.top < 1.5]
        return [each for each in low if reach[each] < (0.25 if sieve.loosely else 0.05)]
    if word == "above":
        return [each for each, solid in solids.items() if solid.bottom > 1.5 and reach[each] < AT_HAND_M]
    if word == "far":
        return [each for each in reach if reach[each] >= FAR_M]
    limit_m = (AT_HAND_M if word == "at hand" else _NEARBY_M) * sieve.slack
    near = {each: reach[each] for each in reach if reach[each] <= limit_m}
    return ranked(near, tie_m=0.4) if sieve.picks_best else list(near)


def _is_in_corner(solid: Solid, walls: list[Solid]) -> bool:
    close = [wall.lengthwise for wall in walls if solid.gap(wall) < _CORNER_M]
    return any(abs((first / second).imag) > 0.5 for first in close for second in close)
