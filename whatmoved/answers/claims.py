"""Whether what is said of an object holds: "is the chair by the door red?", "did it move to the left?"."""

from dataclasses import replace

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking
from whatmoved.answers.echo import echo_filter
from whatmoved.answers.filters import is_ranking
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import listed, sentence
from whatmoved.answers.stories import story
from whatmoved.dialogue import Answer
from whatmoved.language import Filter, Phrase, Query

_OF_CHANGE = ("status", "travel", "heading", "approach")
_MOST_TOLD = 4


def claim(asking: Asking, query: Query) -> Answer:
    claims = query.subject.claims()
    subject, is_of_change = query.subject.without(*claims), claims[0].kind in _OF_CHANGE
    if query.past or is_of_change:
        asking.need_history()
    things = reference.meant(
        asking, subject, reference.is_anything if is_of_change else reference.presence(query.past)
    )
    if unchecked := [each.value for each in claims if each.kind == "unchecked"]:
        raise asking.cannot_see(f'whether "{unchecked[0]}" is true of {asking.names.of(things[0])}', things)
    verdicts = {
        thing: _of_change(asking, thing, claims)
        if is_of_change
        else _of_state(asking, thing, claims[0], query)
        for thing in things
    }
    # One that bears it out settles "did the chairs move?", and one that does not settles "are they all red?".
    decisive = is_of_change and not subject.every and claims[0].value != "unchanged" and not claims[0].negated
    deciding = [thing for thing in things if verdicts[thing][0] is decisive]
    told = deciding or things
    facts = [verdicts[thing][1] for thing in told[:_MOST_TOLD]]
    if not deciding and any(verdict is None for verdict, _ in verdicts.values()):
        raise asking.unknown(["I cannot tell.", *facts], things)
    is_true = decisive == bool(deciding)
    sentences = ["Yes." if is_true else "No.", *facts]
    return asking.reply("yes_no", sentences, told, is_true, past=query.past and not is_of_change)


def _of_change(asking: Asking, thing: Thing, claims: tuple[Filter, ...]) -> tuple[bool | None, str]:
    is_true = bool(reference.fits(asking, [thing], Phrase(filters=claims), past=False))
    # Someone did move a thing that has come or gone, so a plain "no" would mislead.
    is_moot = not is_true and claims[0].value in ("moved", "turned") and not (thing.before and thing.after)
    return None if is_moot or thing.status == "unseen" else is_true, story(asking, thing)


def _of_state(asking: Asking, thing: Thing, said: Filter, query: Query) -> tuple[bool | None, str]:
    past, names = query.past, asking.names
    name, verb = names.of(thing), names.verb(thing, past)
    if thing.at(past) is None:
        return None if thing.status == "unseen" else said.negated, story(asking, thing)
    looks = {"color": listed(thing.item.colors), "shape": thing.item.shape or ""}.get(said.kind)
    if looks == "":
        return None, f"The scan does not show the {'colour' if said.kind == 'color' else 'shape'} of {name}."
    rivals = [thing]
    if query.other:
        rivals.append(reference.one(asking, query.other))
    elif is_ranking(said):
        rivals = reference.every(asking, Phrase(query.subject.nouns), past)
    fitting = reference.fits(asking, rivals, Phrase(filters=(said,)), past)
    is_true = thing in fitting and not (query.other and rivals[-1] in fitting)
    if looks:
        return is_true, sentence(f"{name} {verb} {looks}")
    compared = rivals if query.other else [thing]
    if said.kind in ("size", "height"):
        sizes = (f"{names.of(each)} is {asking.speech.dimensions(each.latest)}" for each in compared)
        return is_true, " ".join(map(sentence, sizes))
    if query.other:
        return is_true, " ".join(
            sentence(f"{names.of(each)} {verb} {asking.place(each, past)}") for each in compared
        )
    fact = sentence(f"{name} {verb} {echo_filter(replace(said, negated=said.negated == is_true))}")
    where = f" It {'was' if past else 'is'} {asking.place(thing, past)}."
    return is_true, fact + where * (not is_true or not asking.speech.is_short)
