"""What a model may not decide: whether a way is safe, and which of geometry's cautions are passed on."""

import re
from collections.abc import Iterable

from model_server.llm.numerals import plain
from whatmoved.dialogue import Answer

# These three read geometry's own sentences, so they must keep up with its wording.
_HAZARD = re.compile(r"\btake care\b|\b(?:in|on) your (?:usual )?way\b|\btrip over\b|\ba cane\b")
_CAUTION = re.compile(
    r"\bscans?\b|\bnot scanned|\bcarefully|\b(?:cannot|could not)\b|\b(?:may|might|guess\w*)\b|\bat least\b"
    r"|\bi (?:think|take it)\b"
)
_LOOKS_BACK = re.compile(r"^(?:it|they|that)\b|\bthat part\b")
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


def must_be_whole(answer: Answer) -> bool:
    """Whether it tells of a way or a hazard, so that every word of it matters."""
    if answer.kind == "clarification" or answer.topic is None:
        return False
    return answer.topic in ("warning", "route", "rearrangement") or bool(_HAZARD.search(plain(answer.text)))


def tells_of_hazards(answer: Answer) -> bool:
    """Unlike a route, which misleads when it is not the one that was wanted, this is always worth hearing."""
    return must_be_whole(answer) and answer.kind != "unknown" and not answer.steps


def cautions(answer: Answer) -> list[str]:
    """The sentences that tell of a doubt, an assumption or an unscanned part, and those they lean on."""
    if answer.kind == "clarification" or answer.topic is None:
        return []
    found: list[str] = []
    is_leant_on = False
    for sentence in reversed(sentences(answer.text)):
        if is_leant_on or _CAUTION.search(plain(sentence)):
            found.insert(0, sentence)
            is_leant_on = bool(_LOOKS_BACK.search(plain(sentence)))
    return found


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
