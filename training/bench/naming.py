"""How often unlabelled objects get the right name, from the scans to the inventory.

An item stands for the true object whose box holds most of its points. Its name is *exact* when it is that
object's label, and *also true* when `ALSO_TRUE` lists it for the label. Only those two count as right. It is
*narrower* when the label is too general to confirm it, as "lamp" is for "floor lamp". Any other name is
*wrong*, as is one for an item that stands for no object. Scans with labels are stripped of them first.
"""

import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import BaseModel, Field

from datagen.folders import read_truth
from datagen.pairs import simulate_pair
from datagen.truth import Truth
from model_server.naming import default_namer
from training.bench.real import AddedObject, read_added
from training.bench.report import Report, number, progress, table
from training.bench.saved import saved_pairs
from training.scoring import NEAR_BOX_M, distance_to_box
from whatmoved.errors import AlignmentError, MissingExtraError
from whatmoved.geometry.transforms import inverse, move_point
from whatmoved.inventory import Item
from whatmoved.pipeline import analyse
from whatmoved.readers import read_scan
from whatmoved.scan import Scan
from whatmoved.scene import Scene
from whatmoved.schemas import Options
from whatmoved.survey import take_inventory, unlabelled_items
from whatmoved.survey.naming import Guess, Namer, Specimen
from whatmoved.survey.plan import upright

KINDS = ("plain", "crowded", "varied")
# Synonyms and more general names. A near relative, such as "stool" for a chair, is wrong.
ALSO_TRUE = {
    "armchair": {"chair"},
    "office chair": {"chair"},
    "desk": {"table"},
    "coffee table": {"table"},
    "side table": {"table"},
    "nightstand": {"side table", "table"},
    "wardrobe": {"cabinet"},
    "tv stand": {"cabinet"},
    "bookshelf": {"shelf"},
    "floor lamp": {"lamp"},
    "table lamp": {"lamp"},
    "monitor": {"screen"},
    "tv": {"screen"},
    "books": {"book"},
    "pear": {"fruit"},
    "can of chips": {"can"},
}
_MARGIN_M = 0.06  # around a true box, for noise and drift
_MOST = 0.5  # of an item's points

Verdict = Literal["exact", "also true", "narrower", "wrong", "abstained"]
_RIGHT: tuple[Verdict, ...] = ("exact", "also true")


class Tally(BaseModel):
    objects: int = 0  # in the truth
    named_rightly: int = 0  # of those objects, each counted once
    items: Counter[Verdict] = Field(default_factory=Counter)

    @property
    def precision(self) -> float | None:
        right = sum(self.items[verdict] for verdict in _RIGHT)
        return right / given if (given := self.items.total() - self.items["abstained"]) else None


class NamingReport(Report):
    source: str
    tallies: dict[str, Tally] = Field(default_factory=dict)
    first_call_s: float | None = None  # for one object, with the loading of the model
    seconds_an_object: float | None = None
    mistakes: list[str] = Field(default_factory=list)
    unchecked: list[str] = Field(default_factory=list)  # names given where the truth says nothing

    def text(self) -> str:
        verdicts: tuple[Verdict, ...] = get_args(Verdict)
        header = ["", *map(str.capitalize, verdicts), "Names right", "Objects named rightly"]
        rows = [
            [
                name,
                *(tally.items[verdict] for verdict in verdicts),
                number(tally.precision, ".0%"),
                f"{tally.named_rightly} of {tally.objects}",
            ]
            for name, tally in self.tallies.items()
        ]
        seconds = number(self.seconds_an_object, ".2f"), number(self.first_call_s, ".1f")
        lists = {"Wrong or narrower": self.mistakes, "Not in the truth": self.unchecked}
        return "\n\n".join(
            [
                self.source,
                table(header, rows),
                "Seconds an object: {}. For the first, with loading: {}.".format(*seconds),
                *("\n  ".join([title, *lines]) for title, lines in lists.items() if lines),
            ]
        )


@dataclass(frozen=True)
class _Pair:
    name: str
    before: Scan
    after: Scan
    truth: Truth | list[AddedObject]


class _Timed:
    """A namer that times another. `load` names one object beforehand, so that loading is timed apart."""

    def __init__(self, namer: Namer) -> None:
        self._namer, self.vocabulary = namer, namer.vocabulary
        self.first_call_s: float | None = None
        self.seconds, self.objects = 0.0, 0

    def load(self, specimens: Sequence[Specimen]) -> None:
        if self.first_call_s is None and specimens:
            start = time.perf_counter()
            self._namer.name(specimens[:1])
            self.first_call_s = time.perf_counter() - start

    def name(self, specimens: Sequence[Specimen]) -> list[Guess]:
        start = time.perf_counter()
        guesses = self._namer.name(specimens)
        self.seconds += time.perf_counter() - start
        self.objects += len(specimens)
        return guesses


def judge(name: str | None, label: str | None) -> Verdict:
    if name is None:
        return "abstained"
    if name == label:
        return "exact"
    if name in ALSO_TRUE.get(label or "", ()):
        return "also true"
    return "narrower" if label in ALSO_TRUE.get(name, ()) else "wrong"


def true_object(specimen: Specimen, scene: Scene, truth: Truth) -> int | None:
    """An index into the truth's objects. Of boxes that hold the item, the one nearest its size wins."""
    points, volume = specimen.visit.points[specimen.rows], math.prod(np.add(specimen.box.size, _MARGIN_M))
    fits = {}
    for index, true in enumerate(truth.objects):
        if box := true.after if specimen.visit is scene.after else true.before:
            place = upright(box)
            held = place.moved(inverse(scene.room_to_after)).holds(points, _MARGIN_M).mean()
            if held > _MOST:
                ratio = volume / math.prod(place.size + _MARGIN_M)
                fits[index] = held * min(ratio, 1 / ratio)
    return max(fits, key=fits.__getitem__, default=None)


def _added_object(item: Item, scene: Scene, added: list[AddedObject], name: str | None) -> int | None:
    """Only a point on each object is known, so an item near several may be named for any of them."""
    if item.status != "added" or item.after is None:
        return None
    to_room = inverse(scene.room_to_after)
    gaps = [distance_to_box(move_point(to_room, each.point).tolist(), item.after) for each in added]
    near = [index for index, gap in enumerate(gaps) if gap <= NEAR_BOX_M]
    return min(
        near, key=lambda index: (judge(name, added[index].label) not in _RIGHT, gaps[index]), default=None
    )


def _score(pair: _Pair, namer: _Timed, tally: Tally, report: NamingReport) -> None:
    progress(f"Naming in {pair.name}")
    truth = pair.truth
    labels = [each.label for each in (truth.objects if isinstance(truth, Truth) else truth)]
    tally.objects += len(labels)
    before, after = (replace(scan, instance_ids=None, labels={}) for scan in (pair.before, pair.after))
    try:
        analysis = analyse(before, after, Options())
    except AlignmentError:
        report.mistakes.append(f"{pair.name}: refused")
        return
    comparison, scene = analysis.comparison, analysis.scene
    asked = unlabelled_items(comparison, scene)
    namer.load([specimen for _, specimen in asked])
    names = {item.id: item.label for item in take_inventory(comparison, scene, namer).items}
    named_rightly = set()
    for item, specimen in asked:
        name = names[item.id]
        if isinstance(truth, Truth):
            index = true_object(specimen, scene, truth)
        elif (index := _added_object(item, scene, truth, name)) is None:
            report.unchecked += [f"{pair.name}: {name} ({item.id})"] if name else []
            continue
        label = None if index is None else labels[index]
        verdict = judge(name, label)
        tally.items[verdict] += 1
        if verdict in _RIGHT:
            named_rightly.add(index)
        elif name:
            report.mistakes.append(f"{pair.name}: {label or 'no one object'} called {name} ({item.id})")
    tally.named_rightly += len(named_rightly)


def _saved(root: Path) -> Iterable[_Pair]:
    for before, after in saved_pairs(root):
        path = before.with_name("truth.json")
        truth = (read_added(path) or read_truth(path.parent)) if path.is_file() else []
        yield _Pair(before.parent.resolve().name, read_scan(before), read_scan(after), truth)


def _simulated(seeds: range) -> Iterable[_Pair]:
    for kind in KINDS:
        for seed in seeds:
            pair = simulate_pair(seed, kind)
            yield _Pair(f"{kind}-{seed}", pair.before, pair.after, pair.truth)


def measure(source: range | Path, namer: Namer | None = None) -> NamingReport:
    """`source` is the seeds of simulated rooms, or a folder of saved pairs."""
    namer = namer or default_namer()
    if namer is None:
        raise MissingExtraError(
            "There is no naming model. Install the `models` extra, and unset WHATMOVED_NAMING_MODEL."
        )
    if isinstance(source, Path):
        report, pairs = NamingReport(source=f"Pairs saved in {source}"), _saved(source)
    else:
        report = NamingReport(source=f"Simulated rooms, seeds {source[0]} to {source[-1]}")
        pairs = _simulated(source)
    timed = _Timed(namer)
    for pair in pairs:
        group = pair.name.rstrip("-0123456789") or "pairs"
        _score(pair, timed, report.tallies.setdefault(group, Tally()), report)
    if len(tallies := list(report.tallies.values())) > 1:
        report.tallies["all together"] = Tally(
            objects=sum(each.objects for each in tallies),
            named_rightly=sum(each.named_rightly for each in tallies),
            items=sum((each.items for each in tallies), Counter()),
        )
    report.first_call_s = timed.first_call_s
    report.seconds_an_object = timed.seconds / timed.objects if timed.objects else None
    return report
