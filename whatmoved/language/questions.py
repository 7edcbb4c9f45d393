"""What a question asks. Its cues set the topic, and its phrases say what it is about."""

from dataclasses import replace

from whatmoved.dialogue import Topic
from whatmoved.language.meaning import Filter, Phrase, Query
from whatmoved.language.phrases import Reader, is_known
from whatmoved.language.sentence import ANYTHING, PLACES, Sentence, first_phrase
from whatmoved.language.tagger import Token
from whatmoved.language.uses import use_named
from whatmoved.language.vocabulary import Tag

_BEFORE_A_VERB = (Tag.TO, Tag.THAT, Tag.ME, Tag.AUXILIARY)
_VERBS = (Tag.WORD, Tag.NOUN, Tag.CUE, Tag.POSTURE)
_MOVES = ("moved", "turned", "changed")


def read_question(tokens: list[Token]) -> Query:
    sentence = Sentence(tokens)
    for reading in (_unknowable, _restoring, _walking, _use, _number, _quality, _change, _place, _fact):
        if query := reading(sentence):
            return query
    return Query(None)


def _unknowable(sentence: Sentence) -> Query | None:
    if sentence.opens_with and sentence.opens_with.is_(Tag.ASKS, "who", "why", "when"):
        return (
            sentence.query("attribute", sentence.opens_with.value)
            if sentence.has(Tag.STATUS)
            else Query(None)
        )
    return None


def _restoring(sentence: Sentence) -> Query | None:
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


def _walking(sentence: Sentence) -> Query | None:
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
    goal = first_phrase(tokens[split + 1 :])
    before = Sentence([each for each in tokens[:split] if not each.is_(Tag.CUE, "block")])
    asks_what = before.start < len(before.tokens) or sentence.has(Tag.STATUS) or "changes" in cues
    is_passing = "path" in cues and (
        asks_what or tokens[split].text.endswith("the way") or before.has(Tag.RELATION)
    )
    if cues & {"obstacle", "block"} or is_passing or is_between_me:
        obstacle = before.subject if is_known(before.subject, tokens) else ANYTHING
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


def _use(sentence: Sentence) -> Query | None:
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


def _quality(sentence: Sentence) -> Query | None:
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


def _change(sentence: Sentence) -> Query | None:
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


def _place(sentence: Sentence) -> Query | None:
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


def _fact(sentence: Sentence) -> Query | None:
    subject, tokens = sentence.subject, sentence.tokens
    if sentence.start == len(tokens):
        return None
    known = is_known(subject, tokens)
    if (
        "block" in sentence.cues
        and subject.is_open
        and (blocked := first_phrase(tokens[sentence.start + 1 :]))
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
        if subject == ANYTHING and sentence.has(Tag.ROOM):
            return Query("description")
        extreme = next((cue for cue in ("most", "least") if cue in sentence.cues), "")
        is_named = sentence.asks == "what" and subject.definite and not sentence.asserted()
        return sentence.query("description" if is_named and subject.nouns else "referring", extreme, subject)
    if sentence.asks is None and sentence.start == 0 and known and not sentence.has(Tag.WORD):
        return sentence.query("relationship", "fragment")
    return None
