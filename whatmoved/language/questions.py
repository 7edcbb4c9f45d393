"""What a question asks. Its cues set the topic, and its phrases say what it is about."""

from dataclasses import replace

from whatmoved.dialogue import Topic
from whatmoved.language.meaning import Filter, Phrase, Query
from whatmoved.language.phrases import Clause, Reader, is_known
from whatmoved.language.tagger import Token
from whatmoved.language.uses import use_named
from whatmoved.language.vocabulary import Tag

_ANYTHING = Phrase(plural=True)
_MOVES = ("moved", "turned", "changed")


def read_question(tokens: list[Token]) -> Query:
    sentence = _Sentence(tokens)
    for reading in (_unknowable, _restoring, _walking, _use, _number, _quality, _change, _place, _fact):
        if query := reading(sentence):
            return query
    return Query(None)


class _Sentence:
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
            return start, Reader(tokens, start + 1).clause(_ANYTHING)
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
    return len(tokens), Reader(tokens).clause(_ANYTHING)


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
    is_place = token.tag in (*_PLACES, Tag.RELATION)
    return is_place and ahead > 1 - (token.tag is Tag.SPOT)


def _unknowable(sentence: _Sentence) -> Query | None:
    if sentence.opens_with and sentence.opens_with.is_(Tag.ASKS, "who", "why", "when"):
        return (
            sentence.query("attribute", sentence.opens_with.value)
            if sentence.has(Tag.STATUS)
            else Query(None)
        )
    return None


def _restoring(sentence: _Sentence) -> Query | None:
    cues = sentence.cues
    takes_back = "back" in cues and (
        "carry" in cues or sentence.has(Tag.STATUS, *_MOVES) or "changes" not in cues
    )
    to_old_place = sentence.has(Tag.OLD_PLACE) and (
        "carry" in cues or sentence.has(Tag.AUXILIARY, "modal") or sentence.has(Tag.ME)
    )
    if cues & {"distance", "direction", "count"} or sentence.has(Tag.ATTRIBUTE, "color"):
        return None
    if "restore" not in cues and not takes_back and not (to_old_place and sentence.asks in ("how", None)):
        return None
    if sentence.has(Tag.THERE) and not sentence.subject.definite and _use(sentence):
        return None  # "is there anything to organize clothes in?"
    return Query("rearrangement", sentence.subject.plain())


def _walking(sentence: _Sentence) -> Query | None:
    cues, tokens = sentence.cues, sentence.tokens
    way = next((k for k, token in enumerate(tokens) if token.is_(Tag.CUE, "path", "go", "next step")), None)
    between = next((each for each in sentence.tokens if each.is_(Tag.RELATION, "between")), None)
    is_between_me = between is not None and Reader(tokens, tokens.index(between) + 1).take(Tag.ME) is not None
    if (
        way is None
        and "obstacle" not in cues
        and not is_between_me
        and not ("block" in cues and sentence.has(Tag.ME))
    ):
        return None
    if way is None and between is not None:
        way = tokens.index(between)
    split = len(tokens) if way is None else way
    goal = _first_phrase(tokens[split + 1 :])
    before = _Sentence([each for each in tokens[:split] if not each.is_(Tag.CUE, "block")])
    asks_what = before.start < len(before.tokens) or sentence.has(Tag.STATUS) or "changes" in cues
    is_passing = "path" in cues and (
        asks_what or tokens[split].text.endswith("the way") or before.has(Tag.RELATION)
    )
    if cues & {"obstacle", "block"} or is_passing or is_between_me:
        obstacle = before.subject if is_known(before.subject, tokens) else _ANYTHING
        obstacle = obstacle.without(*(each for each in obstacle.filters if each.asserted))
        only_changes = (
            sentence.has(Tag.STATUS) or "changes" in cues or any("familiar" in t.text for t in tokens)
        )
        is_inverted = any(each.text in ("clear", "safe", "safely", "unobstructed") for each in tokens)
        is_inverted |= any(each.is_(Tag.CUE, "obstacle") and " i " in each.text for each in tokens)
        is_general = goal is None and "path" not in cues and not sentence.has(Tag.SIDE, "front")
        detail = "clear" if is_inverted else "around" if is_general else "changed" if only_changes else ""
        return Query("warning", obstacle, goal, yes_no=sentence.yes_no, detail=detail)
    if goal is None and before.start < len(before.tokens):
        goal = before.subject
    if "distance" in cues and goal:
        return Query("distance", goal)
    return Query("route", other=goal, detail="next step" if "next step" in cues else "")


def _first_phrase(tokens: list[Token]) -> Phrase | None:
    start, clause = _main_clause(tokens)
    return clause.subject.plain() if start < len(tokens) and clause.subject != _ANYTHING else None


def _use(sentence: _Sentence) -> Query | None:
    tokens, subject = sentence.tokens, sentence.subject
    if sentence.cues & {"distance", "direction", "changes", "room type"} or sentence.has(Tag.ATTRIBUTE):
        return None
    for k, token in enumerate(tokens):
        following = tokens[k + 1 :]
        if not following and not token.is_(Tag.CUE, "suits"):
            break
        can_i = token.is_(Tag.AUXILIARY, "modal") and following[0].tag is Tag.ME
        is_for = token.tag is Tag.THING and (
            following[0].is_(Tag.TO, "to", "for") or following[0].tag in (Tag.THAT, Tag.ME)
        )
        if not (can_i or is_for or token.is_(Tag.CUE, "suits")):
            continue
        verb = next((each for each in following if each.tag not in _BEFORE_A_VERB), None)
        if is_for and (verb is None or verb.tag not in _VERBS):
            continue
        words = [word for each in following if each.tag not in _PLACES for word in each.text.split()]
        named = subject.definite and not subject.is_open and not is_for and sentence.asks != "where"
        named &= not any(each.text == "my" for each in tokens[sentence.start :][:1])
        use = use_named(word for word in words if not named or word not in " ".join(subject.nouns).split())
        if use is None and can_i and "suits" not in sentence.cues:
            continue
        if named and not (use and "the room" in use.purpose):
            target = subject.without(*(each for each in subject.filters if each.asserted))
        else:
            target = _ANYTHING.having(*_places_of_the_person(tokens))
        return Query("affordance", target, yes_no=sentence.yes_no, detail=use.purpose if use else "")
    return None


_PLACES = (Tag.SIDE, Tag.HOUR, Tag.SPOT, Tag.RANGE)
_BEFORE_A_VERB = (Tag.TO, Tag.THAT, Tag.ME, Tag.AUXILIARY)
_VERBS = (Tag.WORD, Tag.NOUN, Tag.CUE, Tag.POSTURE)


def _places_of_the_person(tokens: list[Token]) -> list[Filter]:
    found = (
        Reader(tokens, k).modifier()
        for k, token in enumerate(tokens)
        if token.tag in (*_PLACES, Tag.RELATION)
    )
    return [each for each in found if each and each.kind != "unchecked" and not each.anchors]


def _number(sentence: _Sentence) -> Query | None:
    cues, subject, moved = sentence.cues, sentence.subject, sentence.asserted(*_MOVES)
    bare = subject.without(moved) if moved else subject
    turns = moved is not None and moved.value == "turned"
    if "turn" in cues or (turns and cues & {"amount", "distance", "direction"}):
        return sentence.query("displacement", "turn", bare)
    if "count" in cues:
        return sentence.query("counting")
    if (
        "distance" in cues
        or ("amount" in cues and moved)
        or any("displacement" in t.text for t in sentence.tokens)
    ):
        has_moved = moved or sentence.clause.from_old_place or "distance" not in cues
        if has_moved:
            return replace(sentence.query("displacement", subject=bare), other=None, past=False)
        is_mutual = "apart" in cues or sentence.has(Tag.RELATION, "between")
        return sentence.query("distance", "apart" if is_mutual and sentence.clause.other is None else "")
    if "direction" in cues:
        if moved and moved.value == "moved" and not sentence.has(Tag.WHEN):
            return sentence.query("direction", "of motion", bare)
        return sentence.query("direction")
    return None


def _quality(sentence: _Sentence) -> Query | None:
    if "where am i" in sentence.cues:
        return Query("description", detail="person")
    room = next((token.value for token in sentence.tokens if token.tag is Tag.ROOM and token.value), None)
    is_about_room = (
        sentence.subject.is_open and not sentence.subject.filters
    ) or sentence.subject.points_back
    if "room type" in sentence.cues or (
        room and sentence.yes_no and is_about_room and not sentence.has(Tag.THERE)
    ):
        return Query("room_type", yes_no=sentence.yes_no, detail=room or "")
    attribute = next((token for token in sentence.tokens if token.tag is Tag.ATTRIBUTE), None)
    if attribute is None or "changes" in sentence.cues:
        return None
    if sentence.start == len(sentence.tokens) and sentence.has(Tag.ROOM):
        return sentence.query("attribute", attribute.value, Phrase(("floor",), definite=True))
    if not is_known(sentence.subject, sentence.tokens) and not sentence.subject.definite:
        return None
    return sentence.query("attribute", attribute.value)


def _change(sentence: _Sentence) -> Query | None:
    cues, subject, verb = sentence.cues, sentence.subject, sentence.asserted()
    opening = [token for token in sentence.tokens[: sentence.start] if token.tag is Tag.STATUS]
    asks_how = sentence.asks == "how" and verb is not None
    asks_what = sentence.asks in ("what", None) and (bool(opening) or (verb is not None and subject.is_open))
    said = subject.status()
    is_about_all = subject.is_open and said is not None and said.value != "unchanged" and not said.negated
    if not (
        "changes" in cues or asks_how or asks_what or (is_about_all and sentence.asks != "where")
    ) or cues & {"most", "least"}:
        return None
    if sentence.yes_no and "changes" not in cues and not is_about_all:
        return None
    if not subject.is_open:
        return Query("changes", subject.plain(), yes_no=sentence.yes_no)
    unknown = [each for each in subject.filters if each.kind == "unchecked" and each.asserted]
    return Query("changes", replace(subject.without(*unknown), plural=True), yes_no=sentence.yes_no)


def _place(sentence: _Sentence) -> Query | None:
    if sentence.start == len(sentence.tokens):
        is_overview = "describe" in sentence.cues or (sentence.asks == "what" and sentence.has(Tag.ROOM))
        return Query("description") if is_overview else None
    if "describe" in sentence.cues and sentence.asks != "where":
        return sentence.query("description")
    relates = "relation" in sentence.cues or (sentence.has(Tag.VERSUS) and not sentence.yes_no)
    if sentence.asks == "where" or relates:
        if moved := sentence.asserted("moved"):
            return replace(
                sentence.query("relationship", subject=sentence.subject.without(moved)), past=False
            )
        return replace(sentence.query("relationship"), yes_no=False)
    return None


def _fact(sentence: _Sentence) -> Query | None:
    subject, tokens = sentence.subject, sentence.tokens
    if sentence.start == len(tokens):
        return None
    known = is_known(subject, tokens)
    if (
        "block" in sentence.cues
        and subject.is_open
        and (blocked := _first_phrase(tokens[sentence.start + 1 :]))
    ):
        subject = replace(subject, filters=(Filter("relation", "blocking", (blocked,)),))
    if sentence.yes_no or (sentence.opens_with and sentence.opens_with.is_(Tag.ARTICLE, "a") and known):
        if sentence.has(Tag.THERE) or not subject.definite:
            is_asked = known or sentence.has(Tag.THERE) or tokens[sentence.start].tag is Tag.ARTICLE
            return replace(sentence.query("existence", subject=subject), yes_no=True) if is_asked else None
        claims = [each for each in subject.filters if each.asserted]
        if sentence.opens_with and sentence.opens_with.is_(Tag.AUXILIARY, "modal"):
            return None
        if claims[1:] and sentence.has(Tag.JOINER, "or"):  # "on my left or right?" wants no yes or no
            kind, subject = claims[-1].kind, subject.without(*claims[-2:])
            topic: Topic = "attribute" if kind in ("color", "shape", "size", "unchecked") else "relationship"
            return Query(topic, subject, past=sentence.past, detail=kind.replace("unchecked", "state"))
        if not claims:
            return sentence.query("existence")
        topics: dict[str, Topic] = {"status": "changes", "relation": "relationship"}
        is_placed = claims[-1].kind in ("side", "hour", "spot", "range")
        return sentence.query(
            topics.get(claims[-1].kind, "relationship" if is_placed else "attribute"), "claim"
        )
    if sentence.asks in ("what", "which") and known:
        if tokens[-1].is_(Tag.RELATION) and subject.definite:  # "what is the lamp standing on?"
            subject = subject.without(Filter("unchecked", "on", asserted=True))
            return sentence.query("relationship", "support", subject)
        if tokens[-1].is_(Tag.TO, "for") and subject.definite:
            return sentence.query("affordance")
        extreme = next((cue for cue in ("most", "least") if cue in sentence.cues), "")
        is_named = sentence.asks == "what" and subject.definite and not sentence.asserted()
        return sentence.query("description" if is_named and subject.nouns else "referring", extreme, subject)
    if sentence.asks is None and sentence.start == 0 and known and not sentence.has(Tag.WORD):
        return sentence.query("relationship", "fragment")
    return None
