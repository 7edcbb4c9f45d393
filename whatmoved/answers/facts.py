"""Whether there is such a thing, how many, which, and whether a claim about one is true."""

from collections.abc import Sequence
from dataclasses import replace

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.echo import echo, echo_filter
from whatmoved.answers.filters import has_status
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import listed, number, sentence
from whatmoved.answers.stories import story
from whatmoved.dialogue import Answer
from whatmoved.language import Phrase, Query


def existence(asking: Asking, query: Query) -> Answer:
    phrase = query.subject
    if (
        phrase.definite
        and not phrase.is_open
        and not phrase.plural
        and not any(each.asserted for each in phrase.filters)
    ):
        try:
            thing = reference.one(
                asking, phrase, reference.was_present if query.past else reference.is_present
            )
        except reference.NotFound:
            pass
        else:
            phrase = Phrase(id=thing.id)
    found, notes, is_certain = _search(asking, replace(query, subject=phrase))
    if found:
        return asking.reply(
            "yes_no", ["Yes.", _there_is(asking, found, query), *notes], found, True, past=query.past
        )
    if not is_certain:
        raise asking.unknown(["I cannot tell.", *notes])
    return asking.reply("yes_no", ["No.", *notes], (), False)


def counting(asking: Asking, query: Query) -> Answer:
    found, notes, is_certain = _search(asking, query)
    if not found:
        if not is_certain:
            raise asking.unknown(["I cannot tell.", *notes])
        return asking.reply("count", ["None.", *notes], (), 0)
    count = f"{'At least ' * (not is_certain)}{number(len(found))} {echo(query.subject, many=len(found) > 1)}"
    where = "" if asking.speech.is_short else _there_is(asking, found, query)
    return asking.reply("count", [sentence(count), where, *notes], found, len(found), past=query.past)


def referring(asking: Asking, query: Query) -> Answer:
    """Which things fit: "what is on the table?", "which chair moved the most?"."""
    phrase = query.subject
    if query.detail:
        asking.need_history()
        moved = [
            each for each in reference.every(asking, phrase.plain(), past=False) if each.status == "moved"
        ]
        found = sorted(moved, key=lambda each: each.item.distance_m or 0, reverse=query.detail == "most")[:1]
        notes = [] if found else ["I found nothing of the kind that moved."]
    elif phrase.points_back or (phrase.definite and not phrase.plural):
        found, notes = [reference.one(asking, phrase)], []
    else:
        found, notes, is_certain = _search(asking, query)
        if not found and not is_certain:
            raise asking.unknown(["I cannot tell.", *notes])
    asking.rests_on_guess |= any(each.item.label_guessed for each in found)
    text = _there_is(asking, found, query) if found else ""
    return asking.reply("text", [text, *notes], found, past=query.past)


def claim(asking: Asking, query: Query) -> Answer:
    """Whether the last thing that is said of the subject holds: "is the chair by the door red?"."""
    said = [each for each in query.subject.filters if each.asserted][-1]
    subject = query.subject.without(said)
    if query.past and said.kind != "status":
        asking.need_history()
    prefer = (
        reference.was_present
        if query.past
        else (lambda _: True)
        if said.kind == "status"
        else reference.is_present
    )
    things = (
        reference.some(asking, subject, prefer)
        if subject.plural
        else [reference.one(asking, subject, prefer)]
    )
    first, name = things[0], asking.names.of(things[0])
    if said.kind == "unchecked":
        raise asking.unknown(
            f"A scan shows only shapes and colours, so I cannot tell whether {name} is {said.value}.", things
        )
    if said.kind == "status":
        asking.need_history()
        if all(each.status == "unseen" for each in things):
            raise asking.unknown(["I cannot tell.", story(asking, first)], things)
        is_true = any(has_status(each, said.value) != said.negated for each in things)
        # A thing that is gone was moved by someone, so a plain "no" would mislead.
        if (
            said.value == "moved"
            and not is_true
            and not said.negated
            and first.status in ("removed", "added")
        ):
            raise asking.unknown(story(asking, first), things)
        return asking.reply(
            "yes_no",
            ["Yes." if is_true else "No.", *(story(asking, each) for each in things)],
            things,
            is_true,
        )
    if (said.kind == "color" and not first.item.colors) or (said.kind == "shape" and not first.item.shape):
        raise asking.unknown(
            f"The scan does not show the {said.kind.replace('color', 'colour')} of {name}.", things
        )
    if first.status == "unseen" and first.at(query.past) is None:
        raise asking.unknown(["I cannot tell.", story(asking, first)], things)
    there = [each for each in things if each.at(query.past)]
    rivals = (
        reference.every(asking, Phrase(subject.nouns), query.past)
        if said.value in ("nearest", "farthest")
        else there
    )
    is_true = not set(there).isdisjoint(reference.fits(asking, rivals, Phrase(filters=(said,)), query.past))
    if not there:
        fact = story(asking, first)
    elif said.kind in ("color", "shape"):
        fact = sentence(
            f"{name} is {listed(first.item.colors) if said.kind == 'color' else first.item.shape}"
        )
    else:
        verb = asking.names.verb(first, query.past)
        fact = sentence(f"{name} {verb} {echo_filter(replace(said, negated=said.negated == is_true))}")
        fact += f" It {'was' if query.past else 'is'} {asking.place(first, query.past)}." * (
            not asking.speech.is_short
        )
    return asking.reply("yes_no", ["Yes." if is_true else "No.", fact], things, is_true, past=query.past)


def _search(asking: Asking, query: Query) -> tuple[list[Thing], list[str], bool]:
    """What fits, what else should be said, and whether that can be all there is."""
    phrase, past = query.subject, query.past
    if past or phrase.status():
        asking.need_history()
    try:
        found = asking.nearest_first(reference.every(asking, phrase, past))
        if phrase.status():  # an unverified thing is neither changed nor unchanged
            found = [each for each in found if each.status != "unseen"]
        elsewhen = (
            [each for each in reference.every(asking, phrase, not past) if each not in found]
            if asking.room.inventory.has_history
            else []
        )
    except reference.NotFound as missing:
        return [], [missing.sentence], asking.room.inventory.has_labels
    if found and (unchecked := [each.value for each in phrase.filters if each.kind == "unchecked"]):
        cannot = f"A scan shows only shapes and colours, so I cannot tell what is {listed(unchecked)}."
        raise asking.unknown([_there_is(asking, found, query), cannot], found)
    unseen = [
        each for each in elsewhen if each.status == "unseen" and each.at(past) is None and not phrase.status()
    ]
    reason = reference.doubt(asking, phrase)
    changed = [each for each in elsewhen if each.has_changed and not found and not phrase.status()]
    notes = [story(asking, each) for each in (*changed[:3], *unseen[:3])]
    notes.insert(
        0, (reason or "") if found or (notes and not phrase.is_open) else reference.absence(asking, phrase)
    )
    if (
        not asking.speech.is_short
        and not past
        and not phrase.status()
        and (query.topic == "counting" or not found)
    ):
        alike = reference.fits(asking, reference.relatives(asking, phrase, closely=bool(found)), phrase, past)
        if alike := asking.nearest_first([each for each in alike if each not in found]):
            notes.append(f"There is {'also ' * bool(found)}{asking.tour(alike[:3])}.")
    return found, notes, not (reason or unseen)


def _there_is(asking: Asking, found: Sequence[Thing], query: Query) -> str:
    if query.subject.status() or query.detail:
        most = 2 if asking.speech.is_short else 8
        rest = f" There are {number(len(found) - most)} more." * (len(found) > most + 1)
        return " ".join(story(asking, each) for each in (found[:most] if rest else found)) + rest
    return f"There {'was' if query.past else 'is'} {asking.tour(found, query.past)}."
