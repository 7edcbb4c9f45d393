"""What now lies where people used to walk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import joined
from whatmoved.answers.stories import news
from whatmoved.answers.walking import ways_from
from whatmoved.arrays import Complexes
from whatmoved.floorplan.ground import BODY_M, is_obstacle, samples
from whatmoved.floorplan.solids import Pose
from whatmoved.inventory import Cell

BRUSH_M = 0.35  # a thing this near the middle of a way is brushed by a shoulder or a swinging arm
AHEAD_M = 3.0
_OVERHEAD_M = 0.7  # a cane passes under anything that starts higher
_MOST_GOALS = 8
CAUTION = "A scan can miss small things, so go carefully."


@dataclass(frozen=True)
class Hazard:
    thing: Thing
    reason: str  # completes "it is ..."


def intruders(asking: Asking, way: Complexes) -> list[Thing]:
    """Changed things that reach into a way, and farther than they did; the first to be met first."""
    found = []
    for thing in asking.room.changed:
        if thing.after and stands_free(asking, thing):
            gaps = thing.after.distances(way)
            was = thing.before.distances(way).min() if thing.before and is_obstacle(thing.before) else np.inf
            if gaps.min() < min(BRUSH_M, was - 0.03) or gaps.min() == 0:
                found.append((int((gaps < BRUSH_M).argmax()), thing))
    return [thing for _, thing in sorted(found, key=lambda each: each[0])]


def stands_free(asking: Asking, thing: Thing) -> bool:
    """Whether one can walk into it, and not first into furniture that it lies on."""
    solid, ground = thing.after, asking.room.now
    if solid is None or solid.bottom >= 2.0 or (solid.top < 0.03):
        return False
    held = asking.names.support(thing, False)
    if held and held[1].item.role == "object" and (base := held[1].latest).top > 0.1:
        return any(base.beyond(corner) > BODY_M for corner in solid.corners)
    if ground is None or solid.bottom < 0.3:
        return True
    return bool(
        (
            ground.floor.cells[ground.floor.index(np.array([solid.center, *solid.corners]))] != Cell.BLOCKED
        ).sum()
        >= 3
    )


def height_warning(thing: Thing) -> str:
    solid = thing.latest
    if solid.bottom > _OVERHEAD_M:
        return f"at {'head' if solid.top > 1.4 else 'chest'} height, where a cane will not find it"
    return "low enough to trip over" if solid.top < 0.45 else ""


def told(asking: Asking, thing: Thing) -> str:
    """A thing as a warning gives it: with the distance to its nearest side."""
    name = asking.names.a(thing) if thing.status == "added" else asking.names.briefly(thing)
    place = asking.speech.nearest_side(asking.person(), thing.latest)
    return joined(name, news(thing), place, height_warning(thing))


def straight_ahead(asking: Asking, pose: Pose) -> Complexes:
    """The line ahead, as far as the first thing that has always been there."""
    way = samples([pose.position, pose.position + AHEAD_M * pose.facing])
    if (ground := asking.room.now) is None:
        return way
    is_blocked = ground.floor.clearance[ground.floor.index(way)] <= 0
    is_blocked &= ~np.minimum.accumulate(is_blocked)  # not by the seat that they start in
    return way[: max(int(is_blocked.argmax()), 1)] if is_blocked.any() else way


def hazards(asking: Asking, things: Sequence[Thing]) -> list[Hazard]:
    """Those of the things that someone who walks by memory could run into."""
    then, pose = asking.room.then, asking.pose
    suspects = [each for each in things if each.has_changed and stands_free(asking, each)]
    reasons: dict[Thing, str] = {}
    if pose and suspects:
        reasons = dict.fromkeys(intruders(asking, straight_ahead(asking, pose)), "in your way straight ahead")
        ways = ways_from(then, pose) if then else None
        for goal in _usual_goals(asking) if ways else ():
            for thing in (
                intruders(asking, samples(corners)) if ways and (corners := ways.to(goal.latest)) else ()
            ):
                reasons.setdefault(thing, f"on your usual way to {asking.names.briefly(goal)}")
    for thing in suspects if then else ():
        was_open = then is not None and then.clearance[then.floor.index(thing.latest.center)] >= BODY_M
        if was_open and (pose is None or thing.latest.bottom > _OVERHEAD_M):
            reasons.setdefault(thing, "where there used to be room to walk")
    return [Hazard(thing, reasons[thing]) for thing in suspects if thing in reasons]


def _usual_goals(asking: Asking) -> list[Thing]:
    """The doors, then the largest furniture."""
    standing = [each for each in asking.room.landmarks if each.latest.bottom < 0.3]
    return sorted(standing, key=lambda each: (each.noun != "door", -each.latest.area))[:_MOST_GOALS]
