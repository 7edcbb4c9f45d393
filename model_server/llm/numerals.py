"""Finding the numbers in a text: digits of any script, fractions and English words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

_SMALL = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
]  # fmt: skip
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}
_PARTS = {"half": 2, "third": 3, "quarter": 4}

_DIGIT = rf"(?:{'|'.join(_SMALL[:10])})\b"
_TO_99 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -]{_DIGIT})?|{'|'.join(_SMALL)})\b"
_WHOLE = rf"(?:(?:{_TO_99}[ -]|a )?(?:{'|'.join(_SCALES)})\b(?: (?:and )?{_TO_99})?|{_TO_99})"
_FRACTION = r"(?:(?P<mixed>\d{1,3}) )?(?P<over>\d{1,2})/(?P<under>[1-9]\d?)(?!\d)"
_PART = (
    r"\b(?:(?P<parts>one|two|three)[ -]|a )?(?P<part>half(?! past)|quarter|third(?=s? of))s?\b"
    r"(?: of)?(?: an?\b)?"
)
_DIGITS = r"(?P<digits>\d{1,12}(?:[.,]\d{1,12})?|(?<![\w.])\.\d{1,12})"
_WORDS = rf"\b(?:(?P<words>{_WHOLE})|(?=point {_DIGIT}))(?: ?point(?P<decimals>(?: {_DIGIT}){{1,12}}))?"
_NUMBER = re.compile(
    rf"{_FRACTION}|{_PART}"
    rf"|(?P<past>\bhalf past )?(?:{_DIGITS}|{_WORDS})(?:[ -]and[ -]a[ -](?P<extra>half|quarter)\b)?"
    r"|\b(?P<article>a couple(?: of)?|an?)\b"
)
_MARKS = str.maketrans(
    {"\u066b": ".", "\u00b7": ".", "\u2044": "/", "\u2018": "'", "\u2019": "'", "\u2032": "'", "\u201d": '"'}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("*`", "")
)


@dataclass(frozen=True)
class Numeral:
    value: float
    step: float  # what it was rounded to: 0.1 for "1.4", 0.5 for "one and a half"
    start: int
    end: int
    needs_unit: bool = False  # "a" and "half" are numbers in "a metre", but not in "a chair"


def plain(text: str) -> str:
    """Lower case, with ASCII digits and marks, single spaces and no emphasis. The rest expects this."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text).replace("º", "°").replace("\u2033", '"')
    text = unicodedata.normalize("NFKC", text).lower().translate(_MARKS)
    shown = (character for character in text if unicodedata.category(character) != "Cf")
    text = "".join(str(unicodedata.decimal(character, character)) for character in shown)
    return re.sub(r"(?:[^\S\n]|_)+", " ", text)


def numerals(text: str) -> Iterator[Numeral]:
    for match in _NUMBER.finditer(text):
        value, step = _value(match)
        if share := _PARTS.get(match["extra"] or ("half" if match["past"] else "")):
            value, step = value + 1 / share, 1 / share
        yield Numeral(value, step, *match.span(), needs_unit=bool(match["article"] or match["part"]))


def _value(match: re.Match[str]) -> tuple[float, float]:
    if match["under"]:
        return int(match["mixed"] or 0) + int(match["over"]) / int(match["under"]), 1 / int(match["under"])
    if match["part"]:
        return _VALUES[match["parts"] or "one"] / _PARTS[match["part"]], 1 / _PARTS[match["part"]]
    if match["article"]:
        return 2 if "couple" in match["article"] else 1, 1
    if match["digits"]:
        whole, _, decimals = match["digits"].replace(",", ".").partition(".")
    else:
        whole = str(_whole(match["words"] or ""))
        decimals = "".join(str(_VALUES[word]) for word in (match["decimals"] or "").split())
    return float(f"{whole or 0}.{decimals}"), 10.0 ** -len(decimals)


def _whole(words: str) -> int:
    total = 0
    for word in re.split("[ -]", words):
        total = (total or 1) * _SCALES[word] if word in _SCALES else total + _VALUES.get(word, 0)
    return total
