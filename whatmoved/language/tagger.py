"""From text to tagged tokens."""

import re
from collections.abc import Iterable

from whatmoved.language import nouns
from whatmoved.language.rewriting import rewritten
from whatmoved.language.vocabulary import PHRASES, Tag, Token
from whatmoved.language.words import NUMBERS, noun_of, singular, split

_LONGEST = 8  # words in a phrase or a label
_RANGE = re.compile(
    r"(?:(?P<under>within|under|(?:less|closer|nearer) than|at most)"
    r"|over|(?:more|farther|further) than|at least) "
    rf"(?P<count>[0-9]{{1,6}}(?:\.[0-9]+)?|half a|a|{'|'.join(NUMBERS)}) ?"
    r"(?P<unit>m|met(?:re|er)s?|cm|centimet(?:re|er)s?|ft|foot|feet|steps?)\b"
)
_METRES = {"m": 1.0, "c": 0.01, "f": 0.3048, "s": 0.6}
_LEADING_ON = {"to", "toward", "towards", "from", "the", "my", "of"}  # "I go back to the sofa" names a goal
_TO_A_SIDE = {f"to {whose} {side}" for whose in ("the", "my") for side in ("left", "right")}
_ID = re.compile(r"(object|wall)-\d+")


class Tagger:
    """Knows the everyday nouns and those of one room's labels."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._labels = {noun_of(label) for label in labels}

    def tag(self, text: str) -> list[Token]:
        words, start = split(text), 0
        tokens: list[Token] = []
        while start < len(words):
            ahead = words[start : start + _LONGEST]
            token = _range(" ".join(ahead)) or self._longest(ahead, tokens[-1] if tokens else None)
            start += token.text.count(" ") + 1
            tokens.append(token)
        return rewritten(tokens)

    def _longest(self, words: list[str], previous: Token | None) -> Token:
        for count in range(len(words), 0, -1):
            text = " ".join(words[:count])
            noun, entry = singular(text), PHRASES.get(tuple(words[:count]))
            leads_on = bool(
                entry and entry[0] is Tag.STEPPING and set(words[count : count + 1]) & _LEADING_ON
            )
            leads_on |= entry == (Tag.CUE, "go") and " ".join(words[count - 1 : count + 2]) in _TO_A_SIDE
            if leads_on or (entry and self._splits_a_noun(words, count)):
                continue
            # "Orange" may be a label too. Alone after an article, it is the label.
            is_label = noun in self._labels and (
                count > 1 or (previous and previous.is_(Tag.ARTICLE) and not self._starts_noun(words[1:]))
            )
            if entry and not (is_label and entry[0] not in (Tag.THING, Tag.ROOM)):
                return Token(*entry, text)
            if self._is_noun(noun):
                return Token(Tag.NOUN, noun, text)
        if words[1:2] == ["oclock"] and (hour := _number(words[0])) in range(1, 13):
            return Token(Tag.HOUR, str(hour), " ".join(words[:2]))
        tags = (
            (Tag.COMMA, words[0] == ","),
            (Tag.ID, _ID.fullmatch(words[0])),
            (Tag.NUMBER, words[0].isascii() and words[0].isdecimal()),
        )
        return Token(next((tag for tag, fits in tags if fits), Tag.WORD), words[0], words[0])

    def _is_noun(self, noun: str) -> bool:
        return noun in self._labels or noun in nouns.KNOWN

    def _starts_noun(self, words: list[str]) -> bool:
        return words[:1] == ["one"] or any(self._is_noun(singular(" ".join(words[:k]))) for k in (1, 2, 3))

    def _splits_a_noun(self, words: list[str], count: int) -> bool:
        """As "on the left side" would in "on the left side table", and "two" in "two o'clock"."""
        if count >= len(words):
            return False
        is_side = words[count - 1] in ("left", "right", "middle", "corner") and words[count - 2] == "the"
        return (
            words[count] == "oclock"
            or (is_side and self._starts_noun(words[count:]))
            or (count > 1 and self._is_noun(singular(" ".join(words[count - 1 : count + 1]))))
        )


def _range(text: str) -> Token | None:
    if (found := _RANGE.match(text)) is None:
        return None
    count = (
        {"a": 1, "half a": 0.5}.get(found["count"])
        or _number(found["count"])
        or float(found["count"].replace("zero", "0"))
    )
    metres = count * _METRES[found["unit"][:1]]
    return Token(Tag.RANGE, f"{'<' if found['under'] else '>'}{metres:.3f}", found[0])


def _number(word: str) -> int | None:
    return (
        int(word) if word.isdecimal() and len(word) < 3 else NUMBERS.index(word) if word in NUMBERS else None
    )
