"""Answers about labelled rooms, against questions and answers made from the simulator's truth alone."""

import cmath
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from datagen.objects.catalogue import CATALOGUE
from datagen.pairs import simulate_pair
from datagen.truth import TrueObject, Truth
from training.bench.report import Report, number, progress, table
from training.following import follow
from whatmoved.answers import Guide
from whatmoved.dialogue import Answer, Question
from whatmoved.schemas import Box, Situation
from whatmoved.touring import guide

_WORDINGS = {
    "direction": ("In which direction is the {}?", "Which way is the {} from me?"),
    "direction before": ("In which direction was the {} before?", "Which direction was the {} originally?"),
    "distance": ("How far is the {} from me?", "What is the distance to the {}?"),
    "distance before": ("How far was the {} from me before?", "How far away did the {} use to be?"),
    "displacement": ("How far did the {} move?", "How far is the {} from its old place?"),
    "counting": ("How many {}s are there?", "Count the {}s in this room."),
    "counting on a side": ("How many {}s are {}?",),
    "existence": ("Is there a {} here?", "Does the room have a {}?"),
    "existence before": ("Was there a {} in the room?",),
}
_SIDES = {
    "in front of me": (11, 12, 1),
    "on my right": (2, 3, 4),
    "behind me": (5, 6, 7),
    "on my left": (8, 9, 10),
}
_RESTORED_M = 0.15
_ABSENT = 8  # classes a room is asked about that it does not hold


class Tally(BaseModel):
    asked: int = 0
    right: int = 0
    declined: int = 0  # answered with `unknown`, a clarification or "no way"; these count as not right


class AnswersReport(Report):
    source: str
    tallies: dict[str, Tally] = Field(default_factory=dict)
    mistakes: list[str] = Field(default_factory=list)

    def text(self) -> str:
        rows = [
            [
                name,
                each.asked,
                number(each.right / each.asked, ".1%"),
                each.declined,
                each.asked - each.right - each.declined,
            ]
            for name, each in sorted(self.tallies.items())
        ]
        return f"{self.source}\n\n{table(['', 'Asked', 'Right', 'Declined', 'Wrong'], rows)}"

    def note(self, topic: str, is_right: bool, answer: Answer, about: str) -> None:
        tally = self.tallies.setdefault(topic, Tally())
        tally.asked += 1
        tally.right += is_right
        tally.declined += not is_right and (
            answer.kind in ("unknown", "clarification") or "no way" in answer.text
        )
        self.mistakes += [] if is_right else [f"{about}: {answer.text}"]


@dataclass(frozen=True)
class _Case:
    topic: str
    words: tuple[str, ...]
    value: float

    def is_met_by(self, answer: Answer) -> bool:
        if answer.value is None:
            return False
        is_length = self.topic.startswith("dis")
        return abs(answer.value - self.value) <= (max(0.1, 0.1 * self.value) if is_length else 0)


def measure(seeds: Iterable[int]) -> AnswersReport:
    seeds = list(seeds)
    report = AnswersReport(source=f"{len(seeds)} simulated labelled rooms, from seed {seeds[0]}")
    for seed in seeds:
        progress(f"Room {seed}")
        pair, rng = simulate_pair(seed, "labelled"), np.random.default_rng(seed)
        room, situation = guide(pair.before, pair.after), pair.truth.situation
        for case in (*_about_one(pair.truth), *_about_classes(pair.truth, rng)):
            question = str(rng.choice(_WORDINGS[case.topic])).format(*case.words)
            question = (
                question.replace("bookss", "books").replace("boxs", "boxes").replace("benchs", "benches")
            )
            answer = room.answer(Question(question=question, situation=situation))
            about = f"Seed {seed}, {question} ({case.value:g})"
            report.note(case.topic, case.is_met_by(answer), answer, about)
            if case.topic == "displacement" and case.value > 0:
                report.note("displacement, moved objects only", case.is_met_by(answer), answer, about)
        _put_back(report, room, pair.truth, seed)
    return report


def _unique(truth: Truth) -> list[TrueObject]:
    counts = Counter(each.label for each in truth.objects)
    return [each for each in truth.objects if counts[each.label] == 1]


def _about_one(truth: Truth) -> Iterator[_Case]:
    for each in _unique(truth):
        for when, box in (("", each.after), (" before", each.before)):
            if box is not None:
                yield _Case(f"direction{when}", (each.label,), _hour(truth.situation, box))
                yield _Case(f"distance{when}", (each.label,), abs(_offset(truth.situation, box)))
        if each.distance_m is not None:
            yield _Case("displacement", (each.label,), each.distance_m)


def _about_classes(truth: Truth, rng: np.random.Generator) -> Iterator[_Case]:
    labels = sorted({each.label for each in truth.objects})
    # Whether an armchair is "a chair" has no one right answer, so that is not asked.
    absent = [label for label in CATALOGUE if not any(each.endswith(label) for each in labels)]
    for label in (*labels, *map(str, rng.choice(absent, _ABSENT, replace=False))):
        now = [each.after for each in truth.objects if each.label == label and each.after]
        yield _Case("counting", (label,), len(now))
        yield _Case("existence", (label,), bool(now))
        yield _Case(
            "existence before", (label,), any(each.label == label and each.before for each in truth.objects)
        )
        if now:
            side = str(rng.choice(list(_SIDES)))
            yield _Case(
                "counting on a side",
                (label, side),
                sum(_hour(truth.situation, box) in _SIDES[side] for box in now),
            )


def _put_back(report: AnswersReport, room: Guide, truth: Truth, seed: int) -> None:
    for each in _unique(truth):
        if each.kind == "moved" and each.before and each.after:
            question = f"How do I put the {each.label} back?"
            answer = room.answer(Question(question=question, situation=truth.situation))
            start = dict.fromkeys(answer.objects, complex(*each.after.center[:2]))
            ended = follow(answer.steps, truth.situation, start).centers
            is_home = (
                bool(answer.steps)
                and abs(ended[answer.objects[0]] - complex(*each.before.center[:2])) <= _RESTORED_M
            )
            about = f"Seed {seed}, {question}"
            report.note("putting back", is_home, answer, about)
            report.note(
                "putting back, led all the way", is_home and "no way" not in answer.text, answer, about
            )


def _offset(situation: Situation, box: Box) -> complex:
    return complex(*box.center[:2]) - complex(*situation.position[:2])


def _hour(situation: Situation, box: Box) -> int:
    clockwise = cmath.phase(complex(*situation.facing[:2]) / _offset(situation, box))
    return round(math.degrees(clockwise) / 30) % 12 or 12
