"""The outline of a question: its cues, its tense, and which phrase is its subject."""

from whatmoved.dialogue import Topic
from whatmoved.language.meaning import Filter, Phrase, Query
from whatmoved.language.phrases import Clause, Reader, is_known
from whatmoved.language.tagger import Token
from whatmoved.language.vocabulary import Tag

ANYTHING = Phrase(plural=True)
PLACES = (Tag.SIDE, Tag.HOUR, Tag.SPOT, Tag.RANGE)


class Sentence:
    def __init__(self, tokens: list[Token]) -> None:
        while tokens and tokens[0].tag in (Tag.COMMA, Tag.JOINER):
            tokens = tokens[1:]
        self.tokens = tokens
        self.cues = {token.value for token in tokens if token.tag is Tag.CUE}
        asks = [token.value for token in tokens if token.tag is Tag.ASKS]
        self.asks = "where" if "where" in asks else asks[0] if asks else None
        self.start, self.clause = _main_clause(tokens)
        self.subject = self.clause.subject
        opening = tokens[: self.start]
        self.opens_with = opening[0] if opening else tokens[0] if tokens else None
        self.yes_no = self.asks in (None, "where") and bool(
            self.opens_with and self.opens_with.tag in (Tag.AUXILIARY, Tag.THERE)
        )
        verb = next((token for token in tokens if token.tag is Tag.AUXILIARY and token.value), None)
        is_main = verb is not None and not any(each.tag is Tag.THAT for each in tokens[: tokens.index(verb)])
        self.past = (
            self.clause.past
            or bool(is_main and verb and verb.value == "past" and not tokens[-1].is_(Tag.WHEN, "now"))
            or any(token.is_(Tag.WHEN, "past") for token in opening)
        )

    def has(self, tag: Tag, *values: str) -> bool:
        return any(token.is_(tag, *values) for token in self.tokens)

    def asserted(self, *statuses: str) -> Filter | None:
        """The main verb, when it says that the subject changed in one of these ways."""
        said = (each for each in self.subject.filters if each.kind == "status" and each.asserted)
        return next((each for each in said if not statuses or each.value in statuses), None)

    def query(self, topic: Topic, detail: str = "", subject: Phrase | None = None) -> Query:
        return Query(topic, subject or self.subject, self.clause.other, self.past, self.yes_no, detail)


def _main_clause(tokens: list[Token]) -> tuple[int, Clause]:
    """The subject is the first phrase with a known head. "What" can be it, as in "what is on the table?"."""
    reader, unknown = Reader(tokens), None
    while not reader.is_done:
        start = reader.at
        if _stands_for_nothing(reader):
            reader.at += 1
        elif _stands_for_things(reader):
            return start, Reader(tokens, start + 1).clause(ANYTHING)
        elif (phrase := reader.core()) is None:
            reader.at += 1
        elif tokens[start].tag is Tag.WORD and start and tokens[start - 1].tag is Tag.ME:
            reader.at = start + 1  # a verb
        elif is_known(phrase, tokens) or reader.peek().tag in (Tag.RELATION, Tag.SIDE, Tag.THAT, Tag.FROM):
            if is_known(phrase, tokens) or not any(each.tag is Tag.CUE for each in tokens[reader.at :]):
                return start, reader.clause(phrase)
        elif unknown is None or tokens[start].tag is Tag.ARTICLE:
            unknown = start, reader.at, phrase
    if unknown:
        return unknown[0], Reader(tokens, unknown[1]).clause(unknown[2])
    return len(tokens), Reader(tokens).clause(ANYTHING)


def _stands_for_nothing(reader: Reader) -> bool:
    """As "a way" does in "a way to return the chair", and "it" in "how far is it to the door"."""
    token, following, third = (reader.peek(k) for k in range(3))
    if token.is_(Tag.THING, "place"):
        return third.is_(Tag.CUE, "restore", "carry", "go")
    leads_on = following.is_(Tag.TO, "to") and third.tag in (Tag.ARTICLE, Tag.NOUN, Tag.ID)
    is_put = reader.peek(-1).is_(Tag.CUE, "restore", "carry")
    return token.text == "it" and not is_put and (leads_on or following.is_(Tag.CUE, "obstacle"))


def _stands_for_things(reader: Reader) -> bool:
    if not (reader.peek().is_(Tag.ASKS, "what", "which") or reader.peek().is_(Tag.CUE, "count")):
        return False
    ahead = 1
    while reader.peek(ahead).tag in (Tag.AUXILIARY, Tag.THERE, Tag.POSTURE, Tag.WHEN, Tag.NOT):
        ahead += 1
    token, following = reader.peek(ahead), reader.peek(ahead + 1)
    if token.tag is Tag.STATUS:
        is_adjective = following.tag in (Tag.NOUN, Tag.WORD, Tag.COLOR, Tag.SIZE, Tag.THING, Tag.ONE)
        return not is_adjective and following.text not in (
            "about",
            "with",
            "on",
            "regarding",
            "concerning",
            "for",
        )
    is_place = token.tag in (*PLACES, Tag.RELATION, Tag.HEIGHT)
    return is_place and ahead > 1 - (token.tag is Tag.SPOT)


def first_phrase(tokens: list[Token]) -> Phrase | None:
    start, clause = _main_clause(tokens)
    return clause.subject.plain() if start < len(tokens) and clause.subject != ANYTHING else None
