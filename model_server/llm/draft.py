"""A reply in words: what is wrong with it or, if nothing, the Answer that it becomes."""

import re

from model_server.llm.cautions import assurances, cautions, must_be_whole, sentences, tells_of_hazards
from model_server.llm.evidence import Evidence
from model_server.llm.figures import is_english
from model_server.llm.numerals import plain
from model_server.llm.tools import Toolbox
from whatmoved.dialogue import Answer

_CITATION = re.compile(r" *[\[(【] *m\d+(?:[ ,;]+m\d+)* *[\])】]", re.IGNORECASE)
_NOT_PROSE = re.compile(r"\A[{\[]|</?(?:tool|function)|```|\"(?:arguments|parameters|question)\"")
_UNMEASURED = "This is the language model's own reply. No measurement bears it out."
_UNCHECKED = "I could not check that against the scan."
_REWORDED = "The language model put your situation into other words, so check where you were taken to be."


class Draft:
    def __init__(self, content: str, tools: Toolbox, *, has_images: bool) -> None:
        self._tools, self._own, self._has_images = tools, tools.geometrys_own, has_images
        self._text = _CITATION.sub("", content).replace("**", "").strip()
        marks = dict.fromkeys(re.findall(r"m\d+", " ".join(_CITATION.findall(content)).lower()))
        self._is_figure_asked = self._own.kind in ("distance", "direction", "count") and bool(self._own.value)
        self._has_figure = bool(Evidence(tools.nodes, tools.labels).unsupported(self._text))
        if self._is_figure_asked and self._has_figure and not tools.was_used:
            tools.adopt_own_if_stated(self._text)
        self._cited = [tools.answers[mark] for mark in marks if mark in tools.answers]
        self._answers = list(tools.answers.values())

    def objections(self, *, is_last: bool) -> dict[str, str]:
        """Each fault in words for the person, which repeat nothing of the reply, and words for the model."""
        found = {}
        if _NOT_PROSE.search(self._text) or not (re.search(r"\w", self._text) or self._cited):
            found["was not an answer in words"] = "Reply in plain sentences, and call tools as tool calls."
        if wrong := self._tools.evidence.unsupported(self._text):
            found["gave a number that was not measured"] = (
                f"No tool result bears out: {'; '.join(wrong[:10])}. Use measured numbers only, in digits."
            )
        if said := assurances(self._text, self._answers, self._tools.labels):
            found["spoke of a way as safe"] = (
                f"A scan cannot promise this, so leave it out: {'; '.join(said)}."
            )
        if self._is_figure_asked and not self._has_figure and self._answers and is_english(plain(self._text)):
            found["left out the measurement"] = (
                "The question asks for a figure. Give the one that was measured."
            )
        geometry_knows = self._own.topic is not None
        if not (self._tools.was_used or self._has_images) and (geometry_knows or not is_last):
            found["rested on no measurement"] = "You measured nothing. Call a tool first."
        return found

    def answer(self) -> Answer:
        used = self._cited or self._likely_source()
        whole = self._whole(used)
        if self._is_replaced(whole) and self._own in whole and self._own not in used:
            used = [self._own, *used]  # it answers what was asked, and the model's choice does not
        warnings = [
            warning for answer in [*self._answers, *whole] or [self._own] for warning in answer.warnings
        ]
        is_measured = (
            bool(used)
            and all(answer.measured and answer.kind != "unknown" for answer in used)
            and (bool(self._cited) or not self._has_images or self._is_replaced(whole))
        )
        warnings += [_UNMEASURED] * (not (used or self._tools.was_used)) + [
            _REWORDED
        ] * self._tools.was_reworded
        return (used[0] if used else Answer(text="", kind="text")).model_copy(
            update={
                "text": self._spoken(used, whole),
                "engine": "llm",
                "measured": is_measured,
                "warnings": list(dict.fromkeys(warnings)),
            }
        )

    def _likely_source(self) -> list[Answer]:
        """With nothing cited: the answer that bears out most of the figures, and of those the latest."""

        def misses(answer: Answer) -> int:
            evidence = Evidence(self._tools.nodes, self._tools.labels)
            evidence.add_answer(answer)
            return len(evidence.unsupported(self._text))

        return [min(reversed(self._answers), key=misses)] if self._answers else []

    def _whole(self, used: list[Answer]) -> list[Answer]:
        """What to give word for word: hazards, and then the routes that were used or else the latest."""
        every = [answer for answer in self._answers if must_be_whole(answer)]
        if not every and must_be_whole(self._own) and self._own.kind != "unknown":
            return [self._own]
        chosen = [answer for answer in used if answer in every] or every[-1:]
        return [*(answer for answer in every if tells_of_hazards(answer) and answer not in chosen), *chosen]

    def _is_replaced(self, whole: list[Answer]) -> bool:
        """In English, ways and hazards are told by geometry alone. Elsewhere it follows the translation."""
        return not re.search(r"\w", self._text) or (bool(whole) and is_english(plain(self._text)))

    def _spoken(self, used: list[Answer], whole: list[Answer]) -> str:
        if self._is_replaced(whole):
            parts = [answer.text for answer in (*whole, *used)]
        else:
            parts = [self._text, *(answer.text for answer in whole)]
        relevant = [answer for answer in self._answers if answer in used or answer.kind != "unknown"]
        parts += [sentence for answer in relevant if not answer.steps for sentence in cautions(answer)]
        parts += [_UNCHECKED] * (not (used or self._tools.was_used))
        text = ""
        for part in parts:
            if not all(sentence in text for sentence in sentences(part)) or not text:
                text = f"{text}\n{part}".strip()
        return text
