"""Whether the last thing that is said of an object holds: "is the chair by the door red?"."""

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


def claim(asking: Asking, query: Query) -> Answer:
    said = [each for each in query.subject.filters if each.asserted][-1]
    subject = query.subject.without(said)
    subject = subject.plain() if said.kind == "travel" else subject
    if query.past or said.kind == "status":
        asking.need_history()
    prefer = reference.is_anything if said.kind == "status" else reference.presence(query.past)
    things = reference.meant(asking, subject, prefer)
    if said.kind == "unchecked":
        name = asking.names.of(things[0])
        raise asking.cannot_see(f'whether "{said.value}" is true of {name}', things)
    is_true, facts = (_of_change if said.kind == "status" else _of_state)(asking, things, said, query)
    sentences = ["Yes." if is_true else "No.", *facts]
    return asking.reply("yes_no", sentences, things, is_true, past=query.past and said.kind != "status")


def _of_change(asking: Asking, things: list[Thing], said: Filter, _: Query) -> tuple[bool, list[str]]:
    stories = [story(asking, each) for each in things]
    is_true = any(each.did(said.value) != said.negated for each in things if each.status != "unseen")
    # Someone did move a thing that has come or gone, so a plain "no" would mislead.
    unsettled = ("unseen", "added", "removed") if said.value in ("moved", "turned") else ("unseen",)
    if not is_true and any(each.status in unsettled for each in things):
        raise asking.unknown(stories, things)
    return is_true, stories


def _of_state(asking: Asking, things: list[Thing], said: Filter, query: Query) -> tuple[bool, list[str]]:
    first, past = things[0], query.past
    name, verb = asking.names.of(first), asking.names.verb(first, past)
    there = [each for each in things if each.at(past)]
    if not there and first.status == "unseen":
        raise asking.unknown(["I cannot tell.", story(asking, first)], things)
    if not there:
        return False, [story(asking, first)]
    looks = {"color": listed(first.item.colors), "shape": first.item.shape or ""}.get(said.kind)
    if looks == "":
        what = "colour" if said.kind == "color" else "shape"
        raise asking.unknown(f"The scan does not show the {what} of {name}.", things)
    rivals = there
    if query.other:
        rivals = [*there, reference.one(asking, query.other)]
    elif is_ranking(said):
        rivals = reference.every(asking, Phrase(query.subject.nouns), past)
    fitting = reference.fits(asking, rivals, Phrase(filters=(said,)), past)
    is_true = not set(there).isdisjoint(fitting) and not (query.other and rivals[-1] in fitting)
    if looks:
        return is_true, [sentence(f"{name} {verb} {looks}")]
    if said.kind == "travel":
        return is_true, [story(asking, first)]
    if said.kind in ("size", "height"):
        return is_true, [
            sentence(f"{asking.names.of(each)} is {asking.speech.dimensions(each.latest)}")
            for each in (rivals if query.other else there)
        ]
    fact = sentence(f"{name} {verb} {echo_filter(replace(said, negated=said.negated == is_true))}")
    where = f"It {'was' if past else 'is'} {asking.place(first, past)}."
    return is_true, [fact, where * (not is_true or not asking.speech.is_short)]
