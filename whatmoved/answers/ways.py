"""Routes, and warnings about them. No way is ever called safe."""

import cmath
import math

import numpy as np

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.hazards import BRUSH_M, height_warning, intruders, stands_free, straight_ahead
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import joined, listed, sentence
from whatmoved.answers.stories import story
from whatmoved.answers.walking import Walk, coverage, numbered
from whatmoved.arrays import Complexes
from whatmoved.dialogue import Answer
from whatmoved.floorplan.ground import SQUEEZE_M, length_of, samples, unscanned_stretches
from whatmoved.floorplan.solids import Pose, Solid, hour_of, side_of
from whatmoved.language import Phrase, Query, nouns

_BLIND_SPOT_M = 1.0  # with more than this unscanned in one stretch, finding nothing says too little
_CAUTION = "A scan can miss small things, so go carefully."


def route(asking: Asking, query: Query) -> Answer:
    if query.other is None:
        if len(asking.mentioned) != 1:
            return asking.reply("clarification", "Where do you want to go?")
        query = Query("route", other=Phrase(points_back=True, definite=True), detail=query.detail)
    assert query.other is not None
    goal = reference.one(asking, query.other)
    pose, name = asking.person([goal]), asking.names.of(goal)
    if goal.after is None:
        raise asking.unknown(story(asking, goal), [goal])
    walk = Walk(asking, pose)
    if not walk.go(asking.ground(), goal.after):
        where = sentence(f"it is {asking.place(goal)}")
        raise asking.unknown([f"I found no way to {name} across the scanned floor.", where], [goal])
    arrival = sentence(
        f"{name} is {'then ' * bool(walk.legs)}{asking.speech.nearest_side(walk.pose, goal.after)}"
    )
    if not walk.legs:
        return asking.reply("route", f"You are already there. {arrival}", [goal], 0.0, route=walk.route())
    side = side_of(hour_of(cmath.rect(1, math.radians(walk.legs[0].turn_deg))))
    next_step = "forward" if side == "front" else side
    passed = [each for each in intruders(asking, samples(walk.corners), BRUSH_M + 0.3) if each is not goal]
    notes = [f"On the way you pass {listed([_hazard(asking, each) for each in passed])}." if passed else ""]
    notes += [coverage(asking, walk.unscanned), "" if asking.speech.is_short else _CAUTION]
    if query.detail == "next step":
        first = next(step for step in walk.steps if step.action == "walk")
        text = " ".join(
            filter(
                None,
                [
                    f"Go {next_step}.",
                    first.text,
                    sentence(f"{name} is {asking.place(goal, landmark=False)}"),
                    *notes,
                ],
            )
        )
    else:
        text = "\n".join([*numbered(walk.steps), " ".join(filter(None, [arrival, *notes]))])
    metres = round(length_of(walk.corners), 2)
    return asking.reply(
        "route", text, [goal], metres, next_step=next_step, route=walk.route(), steps=walk.steps
    )


def warning(asking: Asking, query: Query) -> Answer:
    goal = reference.one(asking, query.other) if query.other else None
    pose, room, ground = asking.person([goal] if goal else []), asking.room, asking.ground()
    if query.detail == "changed":
        asking.need_history()
    corners = _usual_way(asking, pose, goal) if goal else straight_ahead(asking, pose)[[0, -1]].tolist()
    way = samples(corners)
    found = [each for each in intruders(asking, way) if each is not goal]
    sentences = [f"Take care: {_hazard(asking, each)}." for each in found]
    where = (
        f"on your {'usual ' * room.inventory.has_history}way to {asking.names.of(goal)}"
        if goal
        else "straight ahead"
    )
    if not query.subject.is_open:
        suspects = set(
            reference.some(asking, query.subject)
            if query.subject.definite
            else _of_kind(asking, query.subject)
        )
    else:
        suspects = set(room.contents)
    if query.detail != "changed":
        direct = [each for each in _on_the_straight_line(asking, pose, goal) if each not in found]
        line = "On the straight line there" if goal else "Ahead of you there"
        sentences += [f"{line} is {listed([_hazard(asking, each) for each in direct])}."] if direct else []
        found += direct
    stray = _unexplained(asking, way)
    if stray is not None:
        spot = Solid(stray, 1, 0.1, 0.1, 0, 1)
        sentences.append(f"Something that I could not make out is {asking.speech.nearest_side(pose, spot)}.")
    is_blocked = not suspects.isdisjoint(found) or (stray is not None and query.subject.is_open)
    stretches = unscanned_stretches(ground.floor, corners)
    sentences += [story(asking, goal)] if goal and goal.has_changed else []
    sentences += [coverage(asking, stretches), "" if is_blocked else _CAUTION]
    what = "changed object" if query.detail == "changed" else "obstacle"
    opening = f"Something is {where}." if is_blocked else f"I found no {'such ' * bool(found)}{what} {where}."
    more = {"route": [room.point(each) for each in corners]}
    found.sort(key=lambda each: each not in suspects)
    if not is_blocked and (
        query.detail == "clear" or any(end - start >= _BLIND_SPOT_M for start, end in stretches)
    ):
        return asking.reply("unknown", ["I cannot promise that.", opening, *sentences], found, **more)
    if query.detail == "clear":
        return asking.reply("yes_no", ["No.", opening, *sentences], found, False, **more)
    return asking.reply(
        "yes_no", ["Yes." * (is_blocked and query.yes_no), opening, *sentences], found, is_blocked, **more
    )


def _usual_way(asking: Asking, pose: Pose, goal: Thing) -> list[complex]:
    """The way as it was before anything changed."""
    for ground, solid in (
        (asking.room.then, goal.before),
        (asking.room.then, goal.after),
        (asking.room.now, goal.after),
    ):
        ways = (
            ground.ways_from(pose.position, pose.position + 0.7 * pose.facing) if ground and solid else None
        )
        if ways and solid and (corners := ways.to(solid)):
            return corners
    raise asking.unknown(f"I found no way to {asking.names.of(goal)} across the scanned floor.", [goal])


def _of_kind(asking: Asking, phrase: Phrase) -> list[Thing]:
    return [
        each
        for each in asking.room.contents
        if each.noun is None or any(nouns.closeness(noun, each.noun) is not None for noun in phrase.nouns)
    ]


def _on_the_straight_line(asking: Asking, pose: Pose, goal: Thing | None) -> list[Thing]:
    """Changed or not: whoever walks straight there will meet them."""
    if goal:
        line = samples([pose.position, goal.latest.center])
        line = line[goal.latest.distances(line) > 0.3]
        base = held[1] if (held := asking.names.support(goal, False)) else None
    else:
        line, base = straight_ahead(asking, pose), None
    met = [
        each
        for each in [*asking.room.contents, *asking.room.walls]
        if len(line)
        and each not in (goal, base)
        and each.after
        and each.item.role != "opening"
        and each.after.top > 0.06
        and each.after.beyond(pose.position) > (SQUEEZE_M if each.is_structure else 0)
        and each.after.distances(line).min() < (0.1 if each.is_structure else SQUEEZE_M)
        and (each.is_structure or stands_free(asking, each))
    ]
    return sorted(met, key=lambda each: each.latest.beyond(pose.position))


def _unexplained(asking: Asking, way: Complexes) -> complex | None:
    """The first point of a way that was open before, and is now blocked by something that no change accounts for."""
    now, then = asking.room.now, asking.room.then
    if now is None or then is None:
        return None
    cells = now.floor.index(way)
    is_new = (now.floor.clearance[cells] < 0.08) & (then.clearance[cells] >= SQUEEZE_M + 0.05)
    for thing in asking.room.changed:
        is_new &= thing.latest.distances(way) > BRUSH_M
    return complex(way[np.argmax(is_new)]) if is_new.any() else None


def _hazard(asking: Asking, thing: Thing) -> str:
    what = {
        "moved": ", which has moved,",
        "added": ", which is new,",
        "altered": ", which has changed shape,",
    }
    name = asking.names.a(thing) if thing.status == "added" else asking.names.briefly(thing)
    place = asking.speech.nearest_side(asking.person(), thing.latest)
    return joined(f"{name}{what.get(thing.status, '')} {place}", height_warning(thing))
