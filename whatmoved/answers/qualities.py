"""What a thing is like and what it is for, and the same of the room."""

from collections import Counter
from dataclasses import replace

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.echo import echo_filter
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import an, listed, number, sentence
from whatmoved.answers.stories import story
from whatmoved.dialogue import Answer
from whatmoved.language import Query
from whatmoved.language.uses import USES, room_types
from whatmoved.language.words import plural

_UNSEEABLE = {
    "material": "what {} is made of",
    "state": "what state {} is in, such as on or off, open or locked",
    "weight": "how heavy {} is",
    "temperature": "how warm {} is",
    "history": "that about {}",
}
_UNNAMED = "Nothing in the scan has a name, so I cannot tell"


def attribute(asking: Asking, query: Query) -> Answer:
    if query.detail in ("who", "why", "when"):
        what = "who changed it" if query.detail == "who" else f"{query.detail} it changed"
        raise asking.unknown(f"Scans show how a room was at two moments, and not {what}.")
    subject = query.subject
    things = (
        reference.some(asking, subject)
        if subject.plural or query.detail in _UNSEEABLE
        else [reference.one(asking, subject)]
    )
    if query.detail in _UNSEEABLE:
        what = _UNSEEABLE[query.detail].format(
            asking.names.of(things[0]) if len(things) == 1 else "any of them"
        )
        changed = story(asking, things[0]) if query.detail == "state" and things[0].has_changed else ""
        raise asking.cannot_see(what, things, changed)
    things += [reference.one(asking, query.other)] if query.other else []
    facts = {each: _quality(asking, each, query.detail) for each in things}
    if not any(facts.values()):
        what = "colour" if query.detail == "color" else query.detail
        raise asking.unknown(
            f"The scan does not show the {what} of {asking.names.of(things[0])} well enough.", things
        )
    sentences = [
        sentence(f"{asking.names.of(each)} {asking.names.verb(each, each.after is None)} {fact}")
        for each, fact in facts.items()
        if fact
    ]
    if query.detail in ("height", "width") and len(things) == 1:
        solid = things[0].latest
        return asking.reply(
            "distance",
            sentences,
            things,
            round(solid.height if query.detail == "height" else solid.length, 2),
        )
    return asking.reply("text", sentences, things)


def _quality(asking: Asking, thing: Thing, which: str) -> str:
    solid, size = thing.latest, asking.speech.size
    if which == "color":
        return listed(thing.item.colors)
    if which == "shape":
        return thing.item.shape or ""
    if thing.item.role == "ceiling" and which == "height":
        return f"about {size(solid.bottom)} above the floor" if asking.room.inventory.has_floor else ""
    if thing.item.role in ("floor", "ceiling") or which == "width":
        return f"about {size(solid.length)} by {size(solid.breadth)}"
    return f"about {size(solid.height)} high" if which == "height" else asking.speech.dimensions(solid)


def description(asking: Asking, query: Query) -> Answer:
    if query.detail == "person":
        asking.person()
        around = asking.nearest_first([each for each in asking.room.landmarks if each.latest.bottom < 2])[:3]
        return asking.reply(
            "description", f"Near you is {asking.tour(around)}." if around else "I found no landmark.", around
        )
    if query.subject.is_open and not query.subject.filters:
        return _overview(asking)
    subject = query.subject
    things = reference.meant(asking, subject)
    if len(things) > 1:
        return asking.reply(
            "description",
            f"There is {asking.tour(asking.nearest_first(things))}.",
            asking.nearest_first(things),
        )
    (thing,), names = things, asking.names
    asking.rests_on_guess |= thing.item.label_guessed
    looks = [fact for which in ("color", "shape", "size") if (fact := _quality(asking, thing, which))]
    past = thing.after is None
    sentences = [sentence(f"{names.of(thing)} {names.verb(thing, past)} {', '.join(looks)}")]
    sentences.append(story(asking, thing) if thing.status != "unchanged" else f"It is {asking.place(thing)}.")
    upon = [each for each in asking.room.contents if (held := names.support(each, past)) and held[1] is thing]
    if upon and not asking.speech.is_short:
        sentences.append(f"It {'held' if past else 'holds'} {listed([names.a(each) for each in upon[:8]])}.")
    return asking.reply("description", sentences, things)


def _overview(asking: Asking) -> Answer:
    room = asking.room
    present = asking.nearest_first([each for each in room.contents if each.after])
    counts = Counter(each.item.label for each in present if each.item.label)
    parts = [
        an(label) if count == 1 else f"{number(count)} {plural(label)}" for label, count in counts.items()
    ]
    if unnamed := len(present) - counts.total():
        parts.append(f"{number(unnamed)} thing{'s' * (unnamed > 1)} that I cannot name")
    asking.rests_on_guess |= any(each.item.label_guessed for each in present)
    floor = next((each for each in room.things if each.item.role == "floor"), None)
    sentences = [
        f"The scanned floor is {_quality(asking, floor, 'size')}." if floor else "",
        f"{'I think it' if asking.rests_on_guess else 'The room'} holds {listed(parts)}."
        if parts
        else "I found no objects in it.",
        f"Nearest to you is {asking.tour(present[:3])}."
        if asking.pose and present and not asking.speech.is_short
        else "",
    ]
    return asking.reply("description", sentences, present)


def room_type(asking: Asking, query: Query) -> Answer:
    named = [each for each in asking.room.contents if each.noun and each.after]
    ranked = room_types(each.noun for each in named if each.noun)
    if not ranked:
        reason = (
            "Nothing that I found tells" if any(each.item.role == "object" for each in named) else _UNNAMED
        )
        raise asking.unknown(f"{reason} what kind of room this is.")
    likely = [each for each in ranked if each[1] >= 0.75 * ranked[0][1]][:2]
    evidence = list(
        {each.noun: each for each in named if any(each.noun in nouns for _, _, nouns in likely)}.values()
    )
    asking.rests_on_guess |= any(each.item.label_guessed for each in evidence)
    kinds = [kind for kind, _, _ in likely]
    text = f"It seems to be {listed([an(kind) for kind in kinds], 'or')}"
    text += (
        "."
        if asking.speech.is_short
        else f", going by {listed([asking.names.briefly(each) for each in evidence[:4]])}."
    )
    if query.yes_no and query.detail:
        return asking.reply(
            "yes_no", ["Yes." if query.detail in kinds else "No.", text], evidence, query.detail in kinds
        )
    return asking.reply("text", text, evidence)


def affordance(asking: Asking, query: Query) -> Answer:
    use = next((each for each in USES if each.purpose == query.detail), None)
    if not query.subject.is_open:
        thing = reference.one(asking, query.subject)
        name, purposes = (
            asking.names.of(thing),
            [each.purpose for each in USES if thing.noun and each.fits(thing.noun)],
        )
        asking.rests_on_guess |= thing.item.label_guessed
        what = listed(purposes[:3], "or")
        if not purposes or (query.yes_no and use is None) or thing.after is None:
            raise asking.unknown(
                story(asking, thing) if thing.after is None else f"I cannot tell that of {name} from a scan.",
                [thing],
            )
        text = sentence(
            f"{name} is the kind of thing to {query.detail if query.detail in purposes else what}"
        )
        if use and query.yes_no:
            return asking.reply(
                "yes_no",
                ["Yes." if use.purpose in purposes else "No.", text],
                [thing],
                use.purpose in purposes,
            )
        return asking.reply("text", text, [thing])
    if use is None:
        raise asking.unknown("I do not know what would serve for that. Ask for the thing by its name.")
    serving = [each for each in asking.room.contents if each.after and each.noun and use.fits(each.noun)]
    found = asking.nearest_first(reference.fits(asking, serving, query.subject, past=False))
    where = "".join(f" {echo_filter(each)}" for each in query.subject.filters)
    asking.rests_on_guess |= any(each.item.label_guessed for each in found)
    if found:
        sentences = ["Yes." * query.yes_no, f"To {use.purpose}, there is {asking.tour(found)}."]
    elif asking.room.inventory.has_labels:
        sentences = ["No." * query.yes_no, f"I found nothing{where} to {use.purpose}."]
    else:
        reason = reference.doubt(asking, replace(query.subject, nouns=tuple(use.nouns.split(", "))))
        raise asking.unknown([f"I recognised nothing{where} to {use.purpose}.", reason or ""])
    return asking.reply(
        "yes_no" if query.yes_no else "text", sentences, found, bool(found) if query.yes_no else None
    )
