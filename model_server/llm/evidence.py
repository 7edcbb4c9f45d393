"""The number check: what was measured in one conversation, and whether a reply keeps to it."""

import math
import re
from collections.abc import Iterable

from model_server.llm import units
from model_server.llm.cautions import sentences
from model_server.llm.figures import Figure, figures
from model_server.llm.numerals import numerals, plain
from model_server.llm.units import Unit
from whatmoved.dialogue import Answer, AnswerKind

# Rounding is honest while it stays this close: 1.9 metres may become 2, but 1.4 may not become 1.
_LOOSEST_SHARE = 0.1
_ALWAYS_CLOSE = {"length": 0.05, "angle": 2.5, "area": 0.05}  # metres, degrees, square units
_VALUE_UNITS: dict[AnswerKind, Unit] = {
    "distance": units.METRE, "direction": units.HOUR, "count": units.COUNT,
}  # fmt: skip


class Evidence:
    """A digit in an id or a label names something. It neither needs a measurement nor counts as one."""

    def __init__(self, ids: Iterable[str] = (), labels: Iterable[str] = ()) -> None:
        self._labels = sorted({plain(label).strip() for label in labels} - {""})
        numbered = [name for name in (*map(plain, ids), *self._labels) if _is_numbered_name(name)]
        self._names = _any_of(numbered)
        # A label such as "door 2 metres ahead" would pass for a measurement, so a reply may not repeat it.
        self._harmless_names = _any_of(name for name in numbered if not _states_a_measure(name))
        self._measured: list[Figure] = []
        self._sentences: set[str] = set()

    def add_text(self, text: str, *, echoing: str = "") -> None:
        """Geometry's own words. Numbers that it only repeats from `echoing` were not measured."""
        echoes = {figure.value for figure in figures(plain(echoing))}
        found = figures(self._names.sub("#", plain(text)), self._labels)
        self._measured += [figure for figure in found if figure.value not in echoes]

    def add_answer(self, answer: Answer, asked: str = "") -> None:
        is_unsure = answer.kind in ("unknown", "clarification") or answer.value is False or not answer.objects
        self.add_text(answer.text, echoing=asked if is_unsure else "")
        self._sentences.update(sentences(plain(answer.text)))
        if answer.kind in _VALUE_UNITS and answer.value is not None:
            self._measured.append(Figure(float(answer.value), _VALUE_UNITS[answer.kind]))
        if answer.objects and answer.kind != "count":
            self._measured.append(Figure(len(answer.objects), units.COUNT))

    def unsupported(self, reply: str) -> list[str]:
        """The figures of a reply that no measurement bears out, as it writes them."""
        text = plain(reply)
        for quoted in self._sentences & set(sentences(text)):  # geometry's own may deny a number
            text = re.sub(rf"(?:^|(?<=[.!?] )){re.escape(quoted)}(?!\S)", "so it is.", text, flags=re.M)
        text = self._harmless_names.sub("#", text)
        stated = figures(text, self._labels)
        wrong = [figure for figure in stated if not any(_bears_out(m, figure) for m in self._measured)]
        unread = [
            text[max(word.start() - 12, 0) : word.end()].strip()
            for word in units.NEEDS_A_NUMBER.finditer(text)
            if not any(figure.start < word.end() and word.start() < figure.end for figure in stated)
        ]
        return list(dict.fromkeys([*(text[figure.start : figure.end] for figure in wrong), *unread]))


def _bears_out(measured: Figure, stated: Figure) -> bool:
    source = measured.unit or units.COUNT
    if stated.unit is None:  # its sort is not shown, but a whole number is too easily met by rounding
        readings = {source, units.METRE} if source.sort == "length" and stated.step < 1 else set()
        return math.isclose(measured.value, stated.value) or any(
            _bears_out(measured, Figure(stated.value, unit, stated.step)) for unit in readings
        )
    if stated.unit.sort != source.sort:
        return False
    truth = measured.value * source.size
    error = abs(stated.value * stated.unit.size - truth)
    if source.sort not in _ALWAYS_CLOSE:
        return error < 1e-9
    loosest = max(_LOOSEST_SHARE * truth, _ALWAYS_CLOSE[source.sort])
    return error <= min(_step(stated) * stated.unit.size / 2, loosest) + 1e-9


def _step(stated: Figure) -> float:
    """Small units are rounded to fives and tens."""
    if stated.step == 1 and stated.unit in (units.CENTIMETRE, units.MILLIMETRE, units.DEGREE):
        return next((step for step in (10, 5) if stated.value % step == 0), 1)
    return stated.step


def _is_numbered_name(name: str) -> bool:
    """One that is nothing but a number cannot be told from a figure."""
    found = [numeral for numeral in numerals(name) if not numeral.needs_unit]
    return bool(found) and sum(numeral.end - numeral.start for numeral in found) < len(name)


def _states_a_measure(name: str) -> bool:
    return any(figure.unit not in (None, units.COUNT) for figure in figures(name))


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Matches a whole name, unless its last digit starts a figure: "shelf 2 metres away"."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![a-z\d])(?<!\d[.,])(?:{choices})(?![a-z\d]|[.,:]\d)(?!(?<=\d){units.ANY})")
