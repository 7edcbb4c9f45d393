"""What a model may not decide: whether a way is safe, and which of geometry's cautions are passed on."""

import re
from collections.abc import Iterable

from model_server.llm.numerals import plain
from whatmoved.dialogue import Answer

_CAUTION = re.compile(
    r"scan|\bcover|\bunseen|\bnot (?:be )?(?:seen?|checked|sure)\b|\b(?:could|can) ?not\b|n't\b"
    r"|\bcare(?:ful)?\b|\bcaution|\bwarning|\bwatch\b|\bhazard|\bobstacle|\bblock(?:s|ed|ing)\b|\bcane\b"
    r"|\b(?:your|the) (?:way|path|route)\b|\bhead height|\boverhead|\btrip|\bmay\b|\bmight\b|\bguess"
)
_WAY = r"(?:way|path|route|passage|floor|aisle|walkway|coast)"
_ASSURANCE = re.compile(
    r"\bsafe(?:ly|st|r)?\b|\bunobstructed|\bunblocked|\b(?:obstacle|hazard|risk)[ -]free|\ball clear"
    rf"|\b{_WAY}\b[^.!?\n]{{0,40}}?\b(?:clear|free)\b|\b(?:clear|free|open) {_WAY}|\bclear to (?:walk|go)"
    r"|\b(?:no|free of|clear of|without(?: any)?) (?:obstacle|hazard|danger|obstruction|risk)"
    r"|\bnothing(?: is|'s)? (?:blocks|blocking|to trip|(?:in|on) (?:your|the) (?:way|path))"
    r"|\bsicher(?:e[rnms]?)?\b|\bgefahrlos|\bungefährlich|\bweg\b[^.!?\n]{0,40}?\bfrei\b|\bkeine hindernis"
    r"|(?<!bien )\bsûre?s?\b|\bsans (?:danger|risque|obstacle)|\ben (?:toute )?sécurité|\bdégagée?\b"
    r"|\bsegur[oa]s?\b|\bdespejad|\bs[ie][nm] (?:peligro|perigo|obstáculo)|\bsicur[oa]\b|\bveilig"
    r"|\b(?:voie|chemin|camino|caminho|percorso|strada)\b[^.!?\n]{0,40}?\b(?:libre|livre|liber[oa])\b"
    r"|\bbezpieczn|\bgüvenli|безопасн|безпечн|安全|畅通|안전|آمن|सुरक्षित"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def is_about_walking(answer: Answer) -> bool:
    """Whether someone may walk on the strength of it, so that every word of it matters."""
    is_answered = answer.kind not in ("clarification", "unknown")
    walks = answer.topic in ("warning", "route", "rearrangement") or answer.route or answer.steps
    return is_answered and bool(walks)


def cautions(answer: Answer) -> list[str]:
    """The sentences that tell of a hazard, a doubt or a part that was not scanned."""
    if answer.kind == "clarification" or answer.topic is None:
        return []
    return [sentence for sentence in sentences(answer.text) if _CAUTION.search(plain(sentence))]


def assurances(reply: str, answers: Iterable[Answer], labels: Iterable[str]) -> list[str]:
    """Words that call a way safe, outside sentences that are geometry's own. Negation excuses none."""
    text = plain(reply)
    for sentence in (plain(sentence) for answer in answers for sentence in sentences(answer.text)):
        text = text.replace(sentence, ".")
    if any("safe" in plain(label).split() for label in labels):  # the room has a strongbox
        text = re.sub(r"\b(?:the|a|your)(?: \w+)?(?<!\bis) safe\b(?! (?:way|path|route|to))", "it", text)
    return list(dict.fromkeys(match[0] for match in _ASSURANCE.finditer(text)))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if re.search(r"[^\W\d]", sentence)]
