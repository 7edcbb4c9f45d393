"""Reading where a person says that they are."""

import re

from whatmoved.language.meaning import Filter, Phrase, Whereabouts
from whatmoved.language.phrases import Reader
from whatmoved.language.tagger import Token
from whatmoved.language.vocabulary import Tag

_SENTENCES = re.compile(
    r"(?<=[.!?;])\s+|,\s+(?=(?:what|where|how|which|is|are|has|was|did|can)\b)", re.IGNORECASE
)
_STATEMENT = re.compile(
    r"\s*(?:(?:i|we|you)\s?(?:am|are|['\u2019]?m|['\u2019]re)\s+)(?:now\s+|currently\s+)?"
    r"(?:at|by|in|on|near|next|beside|between|standing|sitting|seated|lying|facing)\b"
    r"|\s*(?:standing|sitting|seated|lying|facing|(?:at|by) the)\b",
    re.IGNORECASE,
)


def split_situation(text: str) -> tuple[str, str]:
    """The sentences that say where the speaker is, as in "I am at the door. What changed?", and the rest."""
    sentences = _SENTENCES.split(text)
    stated = [bool(_STATEMENT.match(each)) for each in sentences]
    if not any(stated):
        return "", text
    situation = ", ".join(each for each, is_stated in zip(sentences, stated, strict=True) if is_stated)
    return situation, " ".join(
        each for each, is_stated in zip(sentences, stated, strict=True) if not is_stated
    )


def read_situation(tokens: list[Token]) -> Whereabouts:
    if any(token.tag is Tag.SIDE for token in tokens):  # "at the table with the window on my left"
        tokens = [Token(Tag.COMMA, ",", ",") if token.text == "with" else token for token in tokens]
    reader = Reader([part for token in tokens for part in _said_of_the_person(token)])
    posture, place = None, None
    bearings: list[tuple[str, Phrase]] = []
    while not reader.is_done:
        token, start = reader.peek(), reader.at
        if token.tag is Tag.POSTURE:
            posture = posture or token.value
        elif reader.take(Tag.FACING):
            if target := reader.anchor(takes_places=False):
                bearings.append((token.value, target))
            elif reader.peek().tag in (Tag.ROOM, Tag.ARTICLE, Tag.RELATION):
                bearings.append((token.value, Phrase()))
        elif token.is_(Tag.SPOT, "corner", "middle") or (token.tag is Tag.RELATION and token.value != "with"):
            found = reader.modifier()
            place = place or (found if found and _is_somewhere(found) else None)
        elif (phrase := reader.anchor(takes_places=False)) is not None:
            while reader.take(Tag.AUXILIARY):
                pass
            if side := reader.take(Tag.SIDE):
                bearings.append((side.value, phrase))
            elif (
                place is None
                and not any(each.tag is Tag.FACING for each in tokens[:start])
                and phrase.definite
            ):
                place = Filter("relation", "near", (phrase,))
        reader.at = max(reader.at, start + 1)
    return Whereabouts(posture, place, tuple(bearings))


def _is_somewhere(place: Filter) -> bool:
    return place.kind == "spot" or any(anchor.nouns != ("floor",) for anchor in place.anchors)


def _said_of_the_person(token: Token) -> list[Token]:
    """In a question "I am sitting on" picks out a seat. Here it says where the person is."""
    if token.is_(Tag.SPOT, "under"):
        return [
            Token(Tag.POSTURE, "lying" if "lying" in token.text else "sitting", ""),
            Token(Tag.RELATION, "on", "on"),
        ]
    if token.is_(Tag.SPOT, "at hand"):
        sits = [Token(Tag.POSTURE, "sitting", "")] if "sitting" in token.text else []
        return [*sits, Token(Tag.RELATION, "near", "at")]
    if token.tag is Tag.SIDE and token.text.endswith(("facing", "looking at")):
        return [Token(Tag.FACING, "front", "facing")]
    return [token]
