"""Questions about getting somewhere, and about what is in the way."""

from dataclasses import replace

from whatmoved.language.meaning import Phrase, Query
from whatmoved.language.phrases import Reader, is_known
from whatmoved.language.sentence import ANYTHING, Sentence, first_phrase
from whatmoved.language.vocabulary import Tag, Token

_WAYS = ("path", "go", "next step")


def read_walking(sentence: Sentence) -> Query | None:
    cues = sentence.cues
    origin, tokens = _without_origin(sentence.tokens)
    way = next((k for k, token in enumerate(tokens) if token.is_(Tag.CUE, *_WAYS)), None)
    between = next((k for k, token in enumerate(tokens) if token.is_(Tag.RELATION, "between")), None)
    is_between_me = between is not None and Reader(tokens, between + 1).take(Tag.ME) is not None
    stepping = next((token.value for token in tokens if token.tag is Tag.STEPPING), None)
    is_warning = (
        "obstacle" in cues
        or is_between_me
        or stepping
        or ("block" in cues and (sentence.has(Tag.ME) or (sentence.has(Tag.SIDE) and sentence.says("clear"))))
    )
    is_warning = is_warning or (sentence.yes_no and "go" in cues and sentence.says("straight"))
    if way is None and not is_warning:
        return None
    split = next(each for each in (way, between, len(tokens)) if each is not None)
    goal = first_phrase(tokens[split + 1 :])
    is_old_place = goal is not None and any(each.text == "where" for each in tokens[split + 1 :])
    before = Sentence([each for each in tokens[:split] if not each.is_(Tag.CUE, "block")])
    asks_what = before.has_subject or sentence.has(Tag.STATUS) or "changes" in cues
    is_passing = "path" in cues and (
        asks_what or any(each.text.endswith("the way") for each in tokens) or before.has(Tag.RELATION)
    )
    if is_warning or is_passing or "block" in cues:
        obstacle = before.subject if is_known(before.subject, tokens) else ANYTHING
        obstacle = ANYTHING if obstacle.points_back and sentence.says("clear") else obstacle
        obstacle = obstacle.without(*(each for each in obstacle.filters if each.asserted))
        side = stepping or next((each.value for each in tokens if each.tag is Tag.SIDE and goal is None), "")
        detail = _sort_of_warning(sentence, is_general=goal is None and not side and "path" not in cues)
        return Query(
            "warning", obstacle, goal, is_old_place, sentence.yes_no, detail, origin=origin, side=side
        )
    if goal is None and before.has_subject:
        goal = before.subject
    if "distance" in cues and goal:
        return Query("distance", goal, origin, is_old_place)
    query = Query("route", other=goal, detail="next step" if "next step" in cues else "", origin=origin)
    return replace(query, past=is_old_place or Sentence(tokens[split + 1 :]).clause.past)


def _sort_of_warning(sentence: Sentence, is_general: bool) -> str:
    if "distance" in sentence.cues and sentence.has(Tag.STEPPING):
        return "range"
    may_i = (
        sentence.tokens[0].text in ("can", "may", "could")
        and len(sentence.tokens) > 1
        and (sentence.tokens[1].tag is Tag.STEPPING or sentence.says("straight"))
    )
    if may_i or sentence.says("clear", "safe", "safely", "unobstructed"):
        return "clear"
    if is_general:
        return "around"
    is_of_changes = sentence.has(Tag.STATUS) or "changes" in sentence.cues
    return (
        "changed"
        if is_of_changes
        else "usual"
        if sentence.says("familiar", "usual", "normal", "regular")
        else ""
    )


def _without_origin(tokens: list[Token]) -> tuple[Phrase | None, list[Token]]:
    """Takes "from the sofa" out of "from the sofa to the door", and "between the sofa and" likewise."""
    for k, token in enumerate(tokens):
        reader, is_between = Reader(tokens, k + 1), token.is_(Tag.RELATION, "between")
        if (token.tag is Tag.FROM or is_between) and k and tokens[k - 1].is_(Tag.CUE, *_WAYS):
            origin = reader.anchor(takes_places=False)
            if origin and (reader.take(Tag.JOINER, "and") if is_between else reader.take(Tag.TO, "to")):
                return origin, [*tokens[:k], *tokens[reader.at :]]
        elif token.tag is Tag.FROM and (origin := reader.anchor(takes_places=False)) and reader.is_done:
            return origin, tokens[:k]
    return None, tokens
