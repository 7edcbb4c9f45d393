"""Change descriptions: hazards first, then clockwise from 12."""

import cmath
import math

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.echo import echo_filter
from whatmoved.answers.hazards import Hazard, hazards
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import height_warning, joined, listed, number, sentence
from whatmoved.answers.stories import story
from whatmoved.dialogue import Answer
from whatmoved.language import Phrase, Query

_DID = {
    "changed": "changed", "moved": "moved", "turned": "turned", "added": "appeared",
    "removed": "went missing", "arrived": "came",
}  # fmt: skip


def changes(asking: Asking, query: Query) -> Answer:
    asking.need_history()
    if query.subject.is_open:
        things, sentences = _in_the_room(asking, query.subject)
    else:
        things, sentences = _of_named(asking, query.subject)
    if query.yes_no:
        if things and all(each.status == "unseen" for each in things):
            raise asking.unknown(sentences, things)
        is_true = any(each.has_changed for each in things) != (query.detail == "same")
        return asking.reply("yes_no", ["Yes." if is_true else "No.", *sentences], things, is_true)
    return asking.reply("description", sentences, things)


def _in_the_room(asking: Asking, phrase: Phrase) -> tuple[list[Thing], list[str]]:
    said, room = phrase.status(), asking.room
    if said and (said.negated or said.value == "unchanged"):
        stayed = asking.nearest_first(reference.fits(asking, room.contents, phrase, past=False))
        stayed = [each for each in stayed if each.status != "unseen" and each.before and each.after]
        return stayed, [f"That leaves {asking.tour(stayed)}." if stayed else "I found nothing of the kind."]
    # "What changed on the table?" covers what has come onto it and what has left.
    times = (False,) if said and said.value == "arrived" else (False, True)
    fitting = {each for past in times for each in reference.fits(asking, room.changed, phrase, past)}
    things, sentences = _told(asking, [each for each in room.changed if each in fitting])
    where = "".join(
        f" {echo_filter(each)}"
        for each in phrase.filters
        if each.kind in ("side", "hour", "spot", "relation", "range")
    )
    did = _DID[said.value if said else "changed"]
    if things:
        opening = sentence(f"{number(len(things))} thing{'s' * (len(things) > 1)} {did}{where}")
    else:
        opening = f"I found nothing that {did}{where}, in the space that both scans cover."
    unseen = [each for each in room.contents if each.status == "unseen"]
    unseen = reference.fits(asking, unseen, phrase.without(said) if said else phrase, past=False)
    if not said or said.value != "removed":  # what is there now is a hazard, whenever it came
        dangers = hazards(asking, unseen)
        sentences[:0] = [_warned(asking, each) for each in dangers]
        unseen = [each for each in unseen if all(each is not danger.thing for danger in dangers)]
    if unseen:
        which = f"{number(len(unseen))} thing{'s' * (len(unseen) > 1)}"
        if not asking.speech.is_short:
            which = asking.tour(asking.nearest_first(unseen))
        sentences.append(f"Only one scan covers some parts, so I could not check {which}.")
    return things, [opening, *sentences]


def _of_named(asking: Asking, phrase: Phrase) -> tuple[list[Thing], list[str]]:
    named = reference.meant(
        asking, phrase, reference.is_anything if phrase.plural else lambda each: each.has_changed
    )
    upon = [
        each
        for each in asking.room.changed
        if each not in named
        and any((held := asking.names.support(each, past)) and held[1] in named for past in (True, False))
    ]
    things, sentences = _told(asking, named)
    more, about_them = _told(asking, upon)
    return things + more, sentences + about_them


def _told(asking: Asking, things: list[Thing]) -> tuple[list[Thing], list[str]]:
    dangers = {hazard.thing: hazard for hazard in hazards(asking, things)}
    things = sorted(things, key=lambda each: (each not in dangers, _clockwise(asking, each)))
    return things, [
        _warned(asking, dangers[each]) if each in dangers else story(asking, each) for each in things
    ]


def _warned(asking: Asking, hazard: Hazard) -> str:
    thing, text = hazard.thing, story(asking, hazard.thing)
    nearest_m = asking.pose.locate(thing.latest).nearest_m if asking.pose else None
    facts = [joined(hazard.reason, height_warning(thing.latest))]
    if nearest_m is not None:
        facts.append(f"its nearest side is {asking.speech.at_least(nearest_m)} from you")
    return f"Take care: {text[0].lower()}{text[1:]} It is {listed(facts).replace('; and', ', and')}."


def _clockwise(asking: Asking, thing: Thing) -> float:
    """Degrees from the start of the 12 o'clock hour. With nobody there, the largest comes first."""
    if asking.pose is None:
        return -thing.latest.extent
    return (15 - math.degrees(cmath.phase(asking.pose.sees(thing.latest.center)))) % 360
