"""Whether something is in the way. No way is ever called safe."""

import numpy as np

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.hazards import CAUTION, hazards, intruders, stands_free, straight_ahead, told
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import listed
from whatmoved.answers.stories import story
from whatmoved.answers.walking import coverage, ways_from
from whatmoved.arrays import Complexes
from whatmoved.dialogue import Answer
from whatmoved.floorplan.ground import BODY_M, FLAT_M, samples, unscanned_stretches
from whatmoved.floorplan.solids import Pose, Solid
from whatmoved.language import Phrase, Query, nouns

_BLIND_SPOT_M = 1.0  # with this much unscanned in one stretch, finding nothing says too little
_NEXT_STEPS_M = 1.5  # with no goal, a wall or furniture beyond this is told of, but is not in the way
_STRAY_M = 0.08  # how near the line an unexplained surface must come


def warning(asking: Asking, query: Query) -> Answer:
    """`detail` is "changed" for changed things only, "around" for every way, "clear" to ask in reverse."""
    room, goal = asking.room, reference.one(asking, query.other) if query.other else None
    pose, floor = asking.person([goal] if goal else []), asking.ground().floor
    if only_changes := query.detail == "changed":
        asking.need_history()
    corners = _usual_way(asking, pose, goal) if goal else straight_ahead(asking, pose)[[0, -1]].tolist()
    found = [each for each in intruders(asking, samples(corners)) if each is not goal]
    if query.detail == "around":
        found += [each.thing for each in hazards(asking, room.changed) if each.thing not in found]
    sentences = [f"Take care: {told(asking, each)}." for each in found]
    line = _straight_line(asking, pose, goal)
    met = [] if only_changes else [each for each in _met(asking, pose, line, goal) if each not in found]
    if met:
        lead = "On the straight line there" if goal else "Ahead of you"
        sentences.append(f"{lead} is {listed([told(asking, each) for each in met])}.")
        found += [each for each in met if goal or each.latest.beyond(pose.position) <= _NEXT_STEPS_M]
    stray = _newly_blocked(asking, samples(corners))
    if stray is None and not only_changes:
        stray = _unexplained(asking, line)
    if stray is not None:
        spot = Solid(stray, 1, 0.1, 0.1, 0, 1)
        sentences.append(f"Something that I could not make out is {asking.speech.nearest_side(pose, spot)}.")
    suspects = _suspects(asking, query.subject)
    found.sort(key=lambda each: each not in suspects)
    is_blocked = bool(found and found[0] in suspects) or (stray is not None and query.subject.is_open)
    stretches = unscanned_stretches(floor, corners)
    sentences += [story(asking, goal) if goal and goal.has_changed else "", coverage(asking, stretches)]
    gaps = [end - start for start, end in stretches]
    if (
        only_changes
        and room.then
        and (earlier := unscanned_stretches(room.then.floor, corners, _BLIND_SPOT_M))
    ):
        sentences.append(
            "The earlier scan missed part of the way, so what stands beside it there may be new."
        )
        gaps += [end - start for start, end in earlier]
    where = (
        f"on your {'usual ' * room.inventory.has_history}way to {asking.names.of(goal)}"
        if goal
        else "in your way"
    )
    route = [room.point(each) for each in corners]
    if is_blocked:
        verdict = "No." if query.detail == "clear" else "Yes." * query.yes_no
        sentences = [verdict, f"Something is {where}.", *sentences]
        return asking.reply("yes_no", sentences, found, query.detail != "clear", route=route)
    what = "such obstacle" if found else "changed object" if only_changes else "obstacle"
    where += f" for the next {asking.speech.length(_NEXT_STEPS_M)}" * bool(met and not goal)
    sentences = [f"I found no {what} {where}.", *sentences, CAUTION]
    if query.detail == "clear" or max(gaps, default=0) >= _BLIND_SPOT_M:
        return asking.reply("unknown", ["I cannot be sure.", *sentences], found, route=route)
    return asking.reply("yes_no", sentences, found, False, route=route)


def _usual_way(asking: Asking, pose: Pose, goal: Thing) -> list[complex]:
    """The way as it was before anything changed."""
    room = asking.room
    for ground, solid in ((room.then, goal.after), (room.then, goal.before), (room.now, goal.after)):
        if ground and solid and (ways := ways_from(ground, pose)) and (corners := ways.to(solid)):
            return corners
    raise asking.unknown(f"I found no way to {asking.names.of(goal)} across the scanned floor.", [goal])


def _suspects(asking: Asking, phrase: Phrase) -> list[Thing]:
    if phrase.is_open:
        return asking.room.things
    if phrase.definite:
        return reference.some(asking, phrase)
    return [
        each
        for each in asking.room.contents
        if each.noun is None or any(nouns.closeness(noun, each.noun) is not None for noun in phrase.nouns)
    ]


def _straight_line(asking: Asking, pose: Pose, goal: Thing | None) -> Complexes:
    if goal is None:
        return straight_ahead(asking, pose)
    line = samples([pose.position, goal.latest.center])
    return line[goal.latest.distances(line) > 0.3]


def _met(asking: Asking, pose: Pose, line: Complexes, goal: Thing | None) -> list[Thing]:
    """Changed or not, what someone who walks the line runs into; the nearest first."""
    held = asking.names.support(goal, False) if goal else None

    def is_met(thing: Thing, solid: Solid) -> bool:
        if thing.item.role == "wall":
            return solid.beyond(pose.position) > BODY_M and solid.distances(line).min() < 0.1
        is_solid = thing.item.role == "object" and solid.top > FLAT_M and solid.beyond(pose.position) > 0
        # What is beside or behind the person is not met by walking on.
        return (
            is_solid
            and solid.distances(line).min() < min(BODY_M, solid.beyond(pose.position) - 0.02)
            and stands_free(asking, thing)
        )

    others = [each for each in asking.room.things if len(line) and each not in (goal, held and held[1])]
    met = [each for each in others if each.after and is_met(each, each.after)]
    return sorted(met, key=lambda each: each.latest.beyond(pose.position))


def _newly_blocked(asking: Asking, way: Complexes) -> complex | None:
    """The first point of a way that was open, and is now blocked by something that no change accounts for."""
    if (then := asking.room.then) is None:
        return None
    return _unexplained(asking, way[then.clearance[then.floor.index(way)] >= BODY_M + 0.05], changed=True)


def _unexplained(asking: Asking, way: Complexes, changed: bool = False) -> complex | None:
    """The first point at which a surface lies that belongs to none of the things, or none that changed."""
    floor = asking.ground().floor
    is_stray = floor.clearance[floor.index(way)] < _STRAY_M
    for thing in asking.room.changed if changed else asking.room.things:
        if thing.item.role not in ("floor", "ceiling") and is_stray.any():
            is_stray &= thing.latest.distances(way) > BODY_M + _STRAY_M
    return complex(way[np.argmax(is_stray)]) if is_stray.any() else None
