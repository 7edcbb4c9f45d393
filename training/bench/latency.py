"""How long answers take over HTTP, about labelled simulated rooms, for a mix of every kind of question."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Self

import httpx
import numpy as np
from pydantic import BaseModel

from datagen.pairs import simulate_pair
from datagen.truth import Truth
from training.bench.processes import running_server, this_machine
from training.bench.report import Report, progress, table
from whatmoved.dialogue import Answer, Topic
from whatmoved.errors import WhatmovedError
from whatmoved.schemas import Situation

# `moved` is an object that moved, and `fixed` one that stayed.
_QUESTIONS: dict[Topic, tuple[str, ...]] = {
    "direction": ("Where is the {fixed}?", "In which direction was the {moved} before?"),
    "distance": ("How far is the {moved} from me?",),
    "displacement": ("How far did the {moved} move?",),
    "relationship": ("What is next to the {fixed}?",),
    "warning": ("Is anything in my way to the {fixed}?",),
    "affordance": ("Where can I sit?",),
    "attribute": ("What colour is the {fixed}?",),
    "existence": ("Is there a {fixed} on my left?",),
    "counting": ("How many chairs are there?",),
    "referring": ("What is the nearest object in front of me?",),
    "room_type": ("What kind of room is this?",),
    "description": ("Describe the {fixed}.",),
    "changes": ("What changed?",),
    "rearrangement": ("How do I put the {moved} back?", "How do I put everything back?"),
    "route": ("How do I get to the {fixed}?",),
}
_WANDER_M = 0.15  # the person shifts and turns between questions, so that no answer can be reused


class Timing(BaseModel):
    answers: int
    median_ms: float
    p95_ms: float

    @classmethod
    def of(cls, milliseconds: list[float]) -> Self:
        middle, high = np.percentile(milliseconds, [50, 95])
        return cls(answers=len(milliseconds), median_ms=middle, p95_ms=high)

    def row(self, name: str) -> list[object]:
        return [name, self.answers, f"{self.median_ms:.1f}", f"{self.p95_ms:.1f}"]


class LatencyReport(Report):
    machine: str
    rooms: int
    first_answer_ms: float  # the median; it takes the room's inventory
    warm: Timing
    by_topic: dict[str, Timing]  # as the answers name it
    unanswered: int  # warm replies that asked back or did not know, and so may have been quicker

    def text(self) -> str:
        rows = [*(timing.row(topic) for topic, timing in self.by_topic.items()), self.warm.row("All")]
        return "\n\n".join(
            [
                f"Warm answers over HTTP. Labelled simulated rooms: {self.rooms}. Machine: {self.machine}.",
                table(["Topic", "Answers", "Median, ms", "95th percentile, ms"], rows),
                f"{self.unanswered} of them asked back or did not know.\n"
                f"The first answer about a room takes its inventory, and {self.first_answer_ms:.0f} ms.",
            ]
        )


def _questions(truth: Truth) -> list[str]:
    """They name objects that are the only ones of their kind, where the room has such."""
    counts = Counter(each.label for each in truth.objects)
    ranked = sorted(truth.objects, key=lambda each: (not each.well_seen, counts[each.label]))
    moved, fixed = (
        next((each.label for each in ranked if each.kind == kind), "chair") for kind in ("moved", "unchanged")
    )
    return [text.format(moved=moved, fixed=fixed) for texts in _QUESTIONS.values() for text in texts]


def _wandering(start: Situation, seed: int) -> Iterator[Situation]:
    rng, (x, y, z) = np.random.default_rng(seed), start.position
    while True:
        (dx, dy), heading = rng.uniform(-_WANDER_M, _WANDER_M, 2), rng.uniform(0, 2 * np.pi)
        yield Situation(position=(x + dx, y + dy, z), facing=(np.cos(heading), np.sin(heading), 0))


def _checked(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        raise WhatmovedError(
            f"The server refused: status {response.status_code}, {response.text[:500]}", code="bench_failed"
        )
    return response


def _store(client: httpx.Client, folder: Path) -> str:
    """Post the pair that is saved in a folder, and give the path that answers about it."""
    files = {name: (folder / f"{name}.ply").read_bytes() for name in ("before", "after")}
    files |= {f"{name}_labels": (folder / f"{name}.semseg.json").read_bytes() for name in ("before", "after")}
    return _checked(client.post("/v1/comparisons", files=files)).headers["location"] + "/answers"


def _time_answer(client: httpx.Client, path: str, text: str, situation: Situation) -> tuple[float, Answer]:
    body = {"question": text, "situation": situation.model_dump()}
    start = time.perf_counter()
    response = client.post(path, json=body)
    milliseconds = 1000 * (time.perf_counter() - start)
    return milliseconds, Answer.model_validate_json(_checked(response).content)


def measure(seeds: range, repeats: int) -> LatencyReport:
    """Ask every question `repeats` times about each room, one at a time, on one connection."""
    first: list[float] = []
    warm: list[tuple[float, Answer]] = []
    with TemporaryDirectory(prefix="whatmoved-bench-") as name, running_server(Path(name)) as client:
        for seed in seeds:
            progress(f"Asking about room {seed}")
            pair, folder = simulate_pair(seed, "labelled"), Path(name) / str(seed)
            pair.save(folder)
            path, places = _store(client, folder), _wandering(pair.truth.situation, seed)
            first.append(_time_answer(client, path, "What changed?", next(places))[0])
            warm += [
                _time_answer(client, path, text, next(places)) for text in _questions(pair.truth) * repeats
            ]
    by_topic: dict[str, list[float]] = defaultdict(list)
    for milliseconds, answer in warm:
        by_topic[answer.topic or "not understood"].append(milliseconds)
    return LatencyReport(
        machine=this_machine(),
        rooms=len(seeds),
        first_answer_ms=median(first),
        warm=Timing.of([milliseconds for milliseconds, _ in warm]),
        by_topic={topic: Timing.of(times) for topic, times in by_topic.items()},
        unanswered=sum(answer.kind in ("clarification", "unknown") for _, answer in warm),
    )
