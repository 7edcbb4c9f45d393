# ruff: noqa: RUF001
"""The words that show what sort of number a text means, in the commoner languages."""

import re
from dataclasses import dataclass
from typing import Literal

Sort = Literal["length", "hour", "angle", "paces", "count", "area", "other"]


@dataclass(frozen=True)
class Unit:
    sort: Sort
    size: float = 1  # in metres, for a length, and in degrees for an angle


METRE, CENTIMETRE, MILLIMETRE = Unit("length"), Unit("length", 0.01), Unit("length", 0.001)
FOOT, INCH = Unit("length", 0.3048), Unit("length", 0.0254)
HOUR, DEGREE, TURN, COUNT = Unit("hour"), Unit("angle"), Unit("angle", 360), Unit("count")

_END = r"(?![a-zà-ɏа-я])"  # not \b, which finds no boundary before a Chinese or Japanese character
_METRE = r"m[eèé]t(?:er|re|r)[a-zà-ɏ]{0,3}|mét|метр[а-яі]{0,3}"
_SPELLINGS = {  # whole words, and then beginnings of words. The first that fits wins.
    Unit("area"): (r"(?:square|sq\.?) ?[a-z]+|m2|ft2|quadratmeter", "平方"),
    CENTIMETRE: (
        rf"cms?|см|(?:[csz][ae]nt{{1,2}}[iíy]|санти)(?:{_METRE})",
        "厘米|公分|センチ|센티|سم|سنتيمتر|سانتی|सेंटीमीटर|सेमी",
    ),
    MILLIMETRE: (rf"mm|мм|(?:mill?[ií]|милли)(?:{_METRE})", "毫米|ミリ|밀리"),
    Unit("length", 1000): (rf"km|км|(?:kil[oóô]|кило)(?:{_METRE})", "公里|千米"),
    METRE: (rf"m|м|{_METRE}", "米(?!色)|公尺|メートル|미터|متر|أمتار|मीटर|মিটার|เมตร|μέτρ|מטר"),
    FOOT: (
        r"f(?:ee|oo)?t|fu(?:ß|ss)|pieds?|pies?|pés?|pied[ei]|voet|фут[а-я]{0,2}|'(?!')",
        "英尺|フィート|피트|قدم|أقدام|फ़?[ुी]ट",
    ),
    INCH: (r"""inch(?:es)?|zoll|pouces?|pulgadas?|pollici|дюйм[а-я]{0,2}|"|''""", "英寸|インチ|인치"),
    Unit("length", 0.9144): ("yards?|yds?", ""),
    Unit("length", 1609.344): ("miles?", ""),
    HOUR: (
        r"o'? ?clock|uhr|h|heures?|horas?|en punto|uur|giờ|час(?:а|ов)?",
        "[点點時]|시|बजे|টা|นาฬิกา",
    ),
    DEGREE: (r"deg(?:rees?)?|grad(?:os?|i|en)?|degrés?|graus?|градус[а-я]{0,2}", "°|度|도|درج|डिग्री"),
    TURN: (r"(?<=half[ -])turn|(?<=half a )turn|(?<=quarter[ -])turn", ""),
    Unit("paces"): (
        r"(?:(?:small|short|long|big|more) )?(?:steps?|paces?|strides?)|schritte?n?|pas|pass?[oi]s?"
        r"|stappen|шаг[а-я]{0,2}",
        "步|歩|걸음|خطو|कदम",
    ),
    Unit("other"): (r"per ?cent|seconds?|minutes?|hours?|days?|kg|kilo(?:gram)?s?|pounds?|lbs?", "%"),
}
_AFTER = {
    unit: re.compile(rf"[ -]?(?:(?:{words}){_END}|{beginnings or '(?!)'})")
    for unit, (words, beginnings) in _SPELLINGS.items()
}
ANY = f"(?:{'|'.join(pattern.pattern for pattern in _AFTER.values())})"
_BEFORE_AN_HOUR = re.compile(
    r"(?:\b(?:at your|a (?:las?|tus?|sus?)|ore|alle|godzinie|saat|klockan|jam)|الساعة|ساعت) $"
)
# Words that mean nothing without a number, so that one which could not be read is noticed.
NEEDS_A_NUMBER = re.compile(
    rf"(?<!\bin )(?<!\ben )(?<!\bem )\b(?:[csz][ae]nt[iíy]|санти)?(?:{_METRE})\b|o'? ?clock"
    r"|\b(?:ein|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf) (?:uhr|schritte?)\b"
    r"|\b(?:few|several|some|many) (?:feet|inches|steps|paces|yards|degrees)\b"
    r"|[一二两兩三四五六七八九十百半几数][厘毫]?(?:米(?!色)|步|歩)|[点點][钟鐘]|時の?方向|メートル|センチ|미터|मीटर|أمتار"
)


def unit_after(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that is written at `position`, and where it ends."""
    found = ((unit, pattern.match(text, position)) for unit, pattern in _AFTER.items())
    return next(((unit, match.end()) for unit, match in found if match), None)


def follows_hour_word(text: str, position: int) -> bool:
    return bool(_BEFORE_AN_HOUR.search(text, max(position - 12, 0), position))
