"""What a question asks. Its cues set the topic, and its phrases say what it is about."""

from dataclasses import replace

from whatmoved.language.facts import read_fact
from whatmoved.language.meaning import Filter, Phrase, Query
from whatmoved.language.phrases import PLACES, Reader, is_known
from whatmoved.language.sentence import ANYTHING, Sentence
from whatmoved.language.uses import use_named
from whatmoved.language.vocabulary import Tag, Token
from whatmoved.language.walking import read_walking

_BEFORE_A_VERB = (Tag.TO, Tag.THAT, Tag.ME, Tag.AUXILIARY)
_VERBS = (Tag.WORD, Tag.NOUN, Tag.CUE, Tag.POSTURE)
_ORDERS = ("go", "move", "turn", "shift", "come")  # opening a sentence, these tell someone to act
_MOVES = ("moved", "turned", "changed")


def read_question(tokens: list[Token]) -> Query:
    sentence = Sentence(tokens)
    if condition := sentence.condition():
        return Query(None, detail=condition)
    for reading in (
        _unknowable,
        _restoring,
        read_walking,
        _use,
        _number,
        _quality,
        _change,
        _place,
        read_fact,
    ):
        if query := reading(sentence):
            return query
    return Query(None)


def _unknowable(sentence: Sentence) -> Query | None:
    if not sentence.opens(Tag.ASKS, "who", "why", "when"):
        return None
    return Query("attribute", detail=sentence.tokens[0].value) if sentence.has(Tag.STATUS) else Query(None)


def _restoring(sentence: Sentence) -> Query | None:
    cues, is_advice = sentence.cues, sentence.has(Tag.AUXILIARY, "modal")
    if (
        cues & {"distance", "direction", "count"}
        or sentence.has(Tag.ATTRIBUTE, "color")
        or sentence.has(Tag.STEPPING)
    ):
        return None
    takes_back = "back" in cues and ("carry" in cues or is_advice or sentence.asks == "how")
    to_old_place = (
        sentence.has(Tag.OLD_PLACE) and ("carry" in cues or is_advice) and sentence.asks in ("how", None)
    )
    where_to = sentence.asks == "where" and sentence.says("should") and sentence.asserted("moved")
    if not ("restore" in cues or takes_back or to_old_place or where_to):
        return None
    if sentence.has(Tag.THERE) and not sentence.subject.definite and _use(sentence):
        return None  # "is there anything to organize clothes in?"
    return Query("rearrangement", sentence.subject.plain(), also=tuple(sentence.clause.also))


def _use(sentence: Sentence) -> Query | None:
    tokens, subject = sentence.tokens, sentence.subject
    if sentence.cues & {"distance", "direction", "changes", "room type", "count"} or sentence.has(
        Tag.ATTRIBUTE
    ):
        return None
    if query := _named_use(sentence):
        return query
    for k, token in enumerate(tokens):
        following = tokens[k + 1 :]
        if not following and not token.is_(Tag.CUE, "suits"):
            break
        can_i = token.is_(Tag.AUXILIARY, "modal") and following[0].tag is Tag.ME
        is_for = token.tag is Tag.THING and (
            following[0].is_(Tag.TO, "to", "for", *["of"] * (token.value == "place"))
            or following[0].tag in (Tag.THAT, Tag.ME)
        )
        if not (can_i or is_for or token.is_(Tag.CUE, "suits")):
            continue
        verb = next((each for each in following if each.tag not in _BEFORE_A_VERB), None)
        if is_for and (verb is None or verb.tag not in _VERBS):
            continue
        words = [word for each in following if each.tag not in PLACES for word in each.text.split()]
        named = subject.definite and not subject.is_open and not is_for and sentence.asks != "where"
        named &= not any(each.text == "my" for each in tokens[sentence.start :][:1])
        use = use_named(word for word in words if not named or word not in " ".join(subject.nouns).split())
        if use is None and can_i and "suits" not in sentence.cues:
            continue
        if named and not (use and "the room" in use.purpose):
            target = subject.without(*(each for each in subject.filters if each.asserted))
        else:
            target = ANYTHING.having(*_places_of_the_person(tokens))
        return Query("affordance", target, yes_no=sentence.yes_no, detail=use.purpose if use else "")
    return None


def _named_use(sentence: Sentence) -> Query | None:
    """In "is there a chair to sit on?" the purpose adds nothing, if it is what such things are for."""
    tokens, subject = sentence.tokens, sentence.subject
    if not (sentence.yes_no and sentence.has(Tag.THERE) and subject.nouns):
        return None
    for k in range(sentence.start + 1, len(tokens)):
        if tokens[k].tag in (Tag.THAT, Tag.ME) or tokens[k].is_(Tag.TO, "to", "for"):
            rest = [each for each in tokens[k:] if each.tag not in PLACES]
            use = use_named(word for each in rest for word in each.text.split())
            if use and use.fits(subject.nouns[0]) and not any(each.is_(Tag.ARTICLE, "the") for each in rest):
                named = Sentence(tokens[:k]).subject.having(*_places_of_the_person(tokens[k:]))
                return Query("existence", named, yes_no=True)
    return None


def _places_of_the_person(tokens: list[Token]) -> list[Filter]:
    found = (
        Reader(tokens, k).modifier() for k, token in enumerate(tokens) if token.tag in (*PLACES, Tag.RELATION)
    )
    return [each for each in found if each and each.kind != "unchecked" and not each.anchors]


def _number(sentence: Sentence) -> Query | None:
    cues, subject, moved = sentence.cues, sentence.subject, sentence.asserted(*_MOVES)
    bare = subject.without(moved) if moved else subject
    turns = moved is not None and moved.value == "turned"
    if "turn" in cues or (turns and cues & {"amount", "distance", "direction"}):
        return sentence.query("displacement", "turn", bare)
    if "count" in cues and not sentence.opens(Tag.AUXILIARY, "past", "perfect"):
        word = sentence.loose_end("count") or ("can" if sentence.has(Tag.AUXILIARY, "modal") else None)
        return Query(None, detail=word) if word else sentence.query("counting")
    if (
        "distance" in cues
        or ("amount" in cues and moved)
        or any("displacement" in t.text for t in sentence.tokens)
    ):
        has_moved = moved or sentence.clause.from_old_place or "distance" not in cues
        if has_moved:
            return replace(sentence.query("displacement", subject=bare), other=None, past=False)
        is_mutual = "apart" in cues or sentence.has(Tag.RELATION, "between")
        return sentence.query("distance", "gap" if sentence.says("gap") else "apart" if is_mutual else "")
    if "direction" in cues:
        if sentence.says("facing", "face", "pointing"):
            return sentence.query("direction", "facing", subject.plain())
        if moved and moved.value == "moved" and not sentence.has(Tag.WHEN):
            return sentence.query("direction", "of motion", bare)
        return sentence.query("direction")
    return None


def _quality(sentence: Sentence) -> Query | None:
    if "where am i" in sentence.cues:
        return Query("description", detail="person")
    if "unscanned" in sentence.cues:
        return Query("description", detail="unscanned")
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
    if not sentence.has_subject and sentence.has(Tag.ROOM):
        is_height = attribute.value in ("height", "elevation")
        part = Phrase(("ceiling" if is_height else "floor",), definite=True)
        return sentence.query("attribute", "elevation" if is_height else attribute.value, part)
    if not is_known(sentence.subject, sentence.tokens) and not sentence.subject.definite:
        return None
    return sentence.query("attribute", attribute.value)


def _change(sentence: Sentence) -> Query | None:
    cues, subject, verb = sentence.cues, sentence.subject, sentence.asserted()
    said = subject.status()
    if sentence.yes_no and subject.every and subject.is_open and verb and verb.value == "unchanged":
        return Query("changes", ANYTHING, yes_no=True, detail="same")
    has_verb = any(each.tag is Tag.STATUS and each.text not in _ORDERS for each in sentence.opening) or (
        verb and subject.is_open
    )
    is_about_all = (
        subject.is_open and not subject.every and said and said.value != "unchanged" and not said.negated
    )
    is_told = (sentence.asks == "how" and verb) or (sentence.asks in ("what", None) and has_verb)
    is_asked = (
        "changes" in cues or (is_told and not sentence.yes_no) or (is_about_all and sentence.asks != "where")
    )
    if not is_asked or cues & {"most", "least"}:
        return None
    if not subject.is_open:
        return Query("changes", subject.plain(), yes_no=sentence.yes_no, also=tuple(sentence.clause.also))
    if sentence.yes_no and (words := subject.unknown_words()):
        return Query(None, detail=words[0])
    return Query("changes", replace(subject, plural=True), yes_no=sentence.yes_no)


def _place(sentence: Sentence) -> Query | None:
    if not sentence.has_subject:
        is_overview = "describe" in sentence.cues or (sentence.asks == "what" and sentence.has(Tag.ROOM))
        return Query("description") if is_overview else None
    if "describe" in sentence.cues and sentence.asks != "where":
        return sentence.query("description")
    is_versus = sentence.has(Tag.VERSUS) and not sentence.yes_no and not sentence.says("than")
    if sentence.asks != "where" and "relation" not in sentence.cues and not is_versus:
        return None
    query = replace(sentence.query("relationship"), yes_no=False)
    if moved := sentence.asserted("moved", "arrived"):  # where to, unless it asks where from
        is_origin = sentence.tokens[-1].tag is Tag.FROM or sentence.opens(Tag.FROM) or sentence.clause.past
        return replace(query, subject=sentence.subject.without(moved), past=is_origin)
    return query
