"""Reading a text as figures: numbers, each with its unit where the text shows one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from model_server.llm import units
from model_server.llm.numerals import Numeral, numerals
from model_server.llm.units import Unit

_ENGLISH = re.compile(r"\b(?:the|your?|it|there|are|and|of|from|away|ahead|nothing|turn|walk|yes|moved)\b")
_LIST_MARK = re.compile(r"(?:(?P<line>^) ?|(?<=[.!?:。] ))(?:step )?(?P<n>\d\d?)[.):] (?=[^\W\d])", re.M)
_MINUTES = re.compile(r"[:h]([0-5]\d)\b")
_AND_A_HALF = re.compile(r" and a half\b| et demie?\b| y medi[oa]\b| e mezzo\b|半")
_SHARES_A_UNIT = re.compile(r" ?(?:-|~|x|\u00d7|to|or|by|and|bis|oder|mal|à|ou|a|o) ?")
_BEFORE_A_COUNT = re.compile(r"\b(?:only|just|exactly|there is|there was|there's|there are|there were) $")
_PLURAL = re.compile(r" (?!(?:is|was|has|as|its|and|or|to|with)\b)(?:[a-z]+ )?(?!was|has|its)[a-z]{2,}s\b")
_NOUNS = ("thing", "object", "item", "change")


@dataclass(frozen=True)
class Figure:
    value: float  # in its unit
    unit: Unit | None
    step: float = 0  # what it was rounded to
    start: int = 0
    end: int = 0


def is_english(text: str) -> bool:
    """Whether enough of a plain text is words that only English has."""
    return len(_ENGLISH.findall(text)) >= max(len(text) / 80, 1)


def figures(text: str, nouns: Iterable[str] = ()) -> list[Figure]:
    """Those of a plain text, without its list numbering. A number before one of `nouns` is a count."""
    text = _without_numbering(text)
    noun = re.compile(rf" (?:[a-z]+ )?(?:{'|'.join(map(re.escape, (*_NOUNS, *nouns)))})(?:e?s)?\b")
    english = is_english(text)
    found: list[Figure] = []
    for numeral in numerals(text):
        if found and numeral.start < found[-1].end:
            continue
        figure = _with_unit(text, numeral)
        if figure.unit is None:
            written = text[numeral.start : numeral.end]
            is_count = bool(
                (noun.match(text, numeral.end) and not text.startswith((" is ", " by "), numeral.end))
                or _BEFORE_A_COUNT.search(text, max(numeral.start - 12, 0), numeral.start)
                or (english and written != "one" and _PLURAL.match(text, numeral.end))
            )
            if not _is_a_number(text, numeral, english=english, is_count=is_count):
                continue
            figure = replace(figure, unit=units.COUNT if is_count else None)
        if found and (joined := _joined(text, found[-1], figure)):
            found[-1] = joined
        else:
            found.append(figure)
    return _share_units(text, found)


def _is_a_number(text: str, numeral: Numeral, *, english: bool, is_count: bool) -> bool:
    """Of one with no unit: "the left one" and "3D" hold none, and nor does "ten", which is Polish too."""
    written = text[numeral.start : numeral.end]
    if numeral.needs_unit or (written == "3" and re.match(r"-?d\b", text[numeral.end : numeral.end + 3])):
        return False
    return is_count or (written != "one" and (english or written != "ten"))


def _with_unit(text: str, numeral: Numeral) -> Figure:
    value, step, end = numeral.value, numeral.step, numeral.end
    written = text[numeral.start : end]
    if minutes := _MINUTES.match(text, end):
        after = units.unit_after(text, minutes.end())
        end = after[1] if after else minutes.end()
        return Figure(value + int(minutes[1]) / 60, units.HOUR, step, numeral.start, end)
    unit, end = units.unit_after(text, end) or (None, end)
    if not written[-1].isdigit() and len(text[numeral.end : end].strip(" -")) == 1:
        unit, end = None, numeral.end  # a quotation mark or an initial
    if written in ("a", "an") and (unit is None or unit.sort not in ("length", "paces")):
        unit = None
    if unit is None and not numeral.needs_unit and units.follows_hour_word(text, numeral.start):
        unit = units.HOUR
    if unit and (half := _AND_A_HALF.match(text, end)):
        value, step, end = value + 0.5, 0.5, half.end()
    if unit == units.MILLIMETRE and re.fullmatch(r"[1-9]\d?[.,]\d{3}", written):
        value, step = round(value * 1000), 1  # the mark parts thousands
    return Figure(value, unit, step, numeral.start, end)


def _joined(text: str, first: Figure, second: Figure) -> Figure | None:
    """Two that are one length: "4 feet 7 inches", or "1 metre 40"."""
    smaller = {units.METRE: units.CENTIMETRE, units.FOOT: units.INCH}.get(first.unit or units.COUNT)
    gap = text[first.end : second.start]
    if not (first.unit and smaller and first.step == 1 and second.value * smaller.size < first.unit.size):
        return None
    if (second.unit == smaller and gap in ("", " ", " and ")) or (second.unit is None and gap in ("", " ")):
        value = first.value * first.unit.size / smaller.size + second.value
        return Figure(value, smaller, second.step, first.start, second.end)
    return None


def _share_units(text: str, found: list[Figure]) -> list[Figure]:
    """In "2 to 3 metres", the 2 is metres too."""
    for n in reversed(range(len(found) - 1)):
        first, second = found[n], found[n + 1]
        if first.unit in (None, units.COUNT) and _SHARES_A_UNIT.fullmatch(text, first.end, second.start):
            found[n] = replace(first, unit=second.unit)
    return found


def _without_numbering(text: str) -> str:
    """Blanks the marks of lists that count up from 1, keeping every position."""
    marks: list[re.Match[str]] = []
    for mark in _LIST_MARK.finditer(text):
        follows = int(marks[-1]["n"]) + 1 if marks else 1
        if int(mark["n"]) in (1, follows) and not units.unit_after(text, mark.end()):
            marks.append(mark)
    for mark in marks:
        if len(marks) > 1 or mark["line"] is not None or text[mark.start() - 2] != ":":
            text = text[: mark.start()] + "#" * len(mark[0]) + text[mark.end() :]
    return text
