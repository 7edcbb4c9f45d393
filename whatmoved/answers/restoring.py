"""Rearrangement instructions: to the thing, on to its old place, and the turn."""

import cmath
import math

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.filters import LEAST_TURN_DEG
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import joined, rotation, sentence
from whatmoved.answers.stories import story
from whatmoved.answers.walking import Walk, numbered
from whatmoved.dialogue import Answer, Step
from whatmoved.floorplan.ground import Ground
from whatmoved.floorplan.legs import STEP_M
from whatmoved.floorplan.order import Move, moves_back
from whatmoved.floorplan.solids import Solid
from whatmoved.language import Query

_SLIDE_M = 0.7  # a shorter way is pushed or slid, from where one stands
_HEAVY_M3 = 0.6
_GRAIN_M = 0.05


def rearrangement(asking: Asking, query: Query) -> Answer:
    asking.need_history()
    room, subject = asking.room, query.subject
    if subject.is_open:
        wanted = reference.fits(asking, room.changed, subject, past=False)
    elif subject.plural:
        wanted = reference.some(asking, subject, lambda each: each.has_changed)
    else:
        wanted = [reference.one(asking, subject, lambda each: each.status == "moved")]
    movable = asking.nearest_first([each for each in wanted if each.status == "moved"])
    notes = [_why_not(asking, each) for each in wanted if each.status != "moved"]
    if not movable:
        if any(each.status in ("removed", "unseen", "altered") for each in wanted):
            raise asking.unknown(notes, wanted)
        return asking.reply("text", notes or "I found nothing to put back.", wanted)
    walk = Walk(asking, asking.person(movable if not subject.is_open else []))
    floor = asking.ground().floor
    places = {each.id: each.after for each in room.changed if each.after}
    homes = {each.id: each.before for each in room.changed if each.before and each.status == "moved"}
    fixed = {each.id for each in room.changed if each.status == "altered"}
    loose = {key: solid for key, solid in places.items() if key not in fixed}
    handled = []
    for move in moves_back([each.id for each in movable], loose, homes, floor):
        handled.append(thing := room.by_id[move.id])
        if not _carry_out(asking, walk, move, places, is_first_touch=handled.count(thing) == 1):
            walk.say(f"I found no way on from here across the scanned floor. {story(asking, thing)}", thing)
            notes.insert(0, "Ask again from another spot for the rest.")
            break
    if not asking.speech.is_short:
        notes.append(
            f"A step is {asking.speech.length(STEP_M)}. A scan can miss small things, so go carefully."
        )
    things = list(dict.fromkeys([*([] if subject.is_open else movable), *handled, *wanted]))
    text = "\n".join(filter(None, [*numbered(walk.steps), " ".join(notes)]))
    return asking.reply("instructions", text, things, steps=walk.steps, route=walk.route())


def _carry_out(
    asking: Asking, walk: Walk, move: Move, places: dict[str, Solid], is_first_touch: bool
) -> bool:
    thing, floor, speech = asking.room.by_id[move.id], asking.ground().floor, asking.speech
    source, target = move.source, move.target
    others = [solid for key, solid in places.items() if key != move.id]
    is_slid = (
        target is not None
        and abs(target.center - source.center) < _SLIDE_M
        and abs(target.bottom - source.bottom) < 0.15
    )
    # Nobody may end up standing where the thing is to go.
    around = Ground(floor, [*others, source, *([target] if target and is_slid else [])])
    if not (walk.go(around, source) or walk.go(Ground(floor, [*others, source]), source)):
        return False
    name = asking.names.of(thing) if is_first_touch else f"{asking.names.briefly(thing)} that you set aside"
    found = f"Find {name} {speech.nearest_side(walk.pose, source)}."
    if move.makes_way_for:
        found += f" It must make way for {asking.names.of(asking.room.by_id[move.makes_way_for])}."
    if source.area * source.height > _HEAVY_M3:
        found += " It is large, so you may need help."
    walk.say(found + " Pick it up." * (not is_slid and target is not None), thing)
    if target is None:
        walk.say("Take it out of the way. I found no free floor for it.", thing)
        del places[move.id]
        return True
    if not is_slid and not walk.go(Ground(floor, [*others, target]), target, carrying=thing):
        return False
    walk.steps.extend(filter(None, [_placing(asking, walk, move, is_slid), _turning(thing, move)]))
    places[move.id] = target
    return True


def _placing(asking: Asking, walk: Walk, move: Move, is_slid: bool) -> Step | None:
    assert move.target is not None
    thing, speech, pose = asking.room.by_id[move.id], asking.speech, walk.pose
    offset = (move.target.center - (move.source.center if is_slid else pose.position)) / pose.facing
    ahead, left = (round(each / _GRAIN_M) * _GRAIN_M for each in (offset.real, offset.imag))
    if not (ahead or left):
        return None
    if is_slid:
        words = "slide it " + speech.offset(
            ahead, left, ("forward", "back"), ("to your left", "to your right")
        )
    else:
        words = "put it down with its middle " + speech.offset(
            ahead, left, ("ahead of you", "behind you"), ("to your left", "to your right")
        )
    is_raised = move.target.bottom > 0.25
    landmark = (
        asking.names.whereabouts(thing, True, speech)
        if not move.makes_way_for and (is_raised or not speech.is_short)
        else ""
    )
    return Step(
        text=sentence(
            joined(
                words,
                f"so that it is {landmark}" if landmark else "",
                "on the floor" * bool(move.makes_way_for),
            )
        ),
        action="slide" if is_slid else "put",
        turn_deg=round(math.degrees(cmath.phase(complex(ahead, left))), 1),
        distance_m=round(math.hypot(ahead, left), 2),
        object=thing.id,
    )


def _turning(thing: Thing, move: Move) -> Step | None:
    degrees = round(-(thing.item.rotation_deg or 0))
    if move.makes_way_for or abs(degrees) < LEAST_TURN_DEG:
        return None
    text = f"Turn it {rotation(degrees)}, seen from above, from the way it faced when you found it."
    return Step(text=text, action="turn_object", turn_deg=degrees, object=thing.id)


def _why_not(asking: Asking, thing: Thing) -> str:
    reasons = {
        "added": "It was not here before, so it has no place to go back to.",
        "removed": "I cannot see where it is now.",
        "altered": "I cannot tell how to undo that.",
        "unchanged": "There is nothing to put back.",
    }
    return f"{story(asking, thing)} {reasons.get(thing.status, '')}".strip()
