"""A question together with the one before it, which a clarification left open."""

from dataclasses import replace

from whatmoved.language.meaning import Query
from whatmoved.language.questions import read_question
from whatmoved.language.situations import split_situation
from whatmoved.language.tagger import Tagger


def read_turn(tagger: Tagger, question: str, previous: str | None) -> tuple[Query, str]:
    """What is asked, and the words, if any, in which the speaker said where they are."""
    stated, text = split_situation(question)
    query = read_question(tagger.tag(text)) if text else Query("description", detail="person")
    if previous is None or (text and query.detail != "fragment"):
        return query, stated
    stated_before, earlier_text = split_situation(previous)
    earlier = read_question(tagger.tag(earlier_text))
    if earlier.topic is not None:
        query = _about(earlier, query) if text else earlier
    return query, stated or stated_before


def _about(earlier: Query, fragment: Query) -> Query:
    """The earlier question, asked of "the left one"."""
    filters = [replace(each, asserted=False) for each in fragment.subject.filters]
    if earlier.topic in ("route", "warning"):
        return replace(earlier, other=replace(fragment.subject, filters=tuple(filters)))
    if earlier.detail == "claim":
        filters += [each for each in earlier.subject.filters if each.asserted][-1:]
    return replace(earlier, subject=replace(fragment.subject, filters=tuple(filters)))
