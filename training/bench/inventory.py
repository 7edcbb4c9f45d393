"""How well the inventory finds the objects that did not change, on pairs whose truth is known.

A segmented item is *right* when it can be paired, one to one, with a true object whose box it overlaps by
half (intersection over union). Otherwise it is *misshapen* when it lies on a true object, as a part of one
or two run together, and *invented* when nothing is there. Only well-seen unchanged objects are required.
"""

import math
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, computed_field
from scipy.optimize import linear_sum_assignment

from datagen.pairs import ScanPair, load_pair, simulate_pair
from datagen.truth import TrueObject, Truth
from training.bench.report import Report, number, progress, table
from training.bench.saved import saved_pairs
from whatmoved.arrays import Floats
from whatmoved.errors import AlignmentError
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.transforms import about_z, inverse
from whatmoved.inventory import Inventory
from whatmoved.pipeline import analyse
from whatmoved.report import Analysis
from whatmoved.schemas import Options
from whatmoved.survey import take_inventory
from whatmoved.survey.plan import upright

KINDS = ("plain", "crowded")

_LEAST_OVERLAP = 0.5
_PADDING_M = 0.02  # on every side of both boxes, or noise alone would fail a thin thing
_ON_AN_OBJECT = 0.3  # share of an item's box that true objects fill
_LATTICE = (np.indices((10, 10, 10)).reshape(3, -1).T + 0.5) / 10 - 0.5


class Tally(BaseModel):
    pairs: int = 0
    refused: int = 0
    required: int = 0
    found: int = 0  # of the required
    right: int = 0
    misshapen: int = 0
    invented: int = 0
    openings: int = 0  # all false in simulated rooms, which have none
    center_errors_m: list[float] = Field(default_factory=list, exclude=True)
    seconds: list[float] = Field(default_factory=list)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precision(self) -> float | None:
        reported = self.right + self.misshapen + self.invented
        return self.right / reported if reported else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall(self) -> float | None:
        return self.found / self.required if self.required else None


class InventoryReport(Report):
    source: str
    scores: dict[str, Tally] = Field(default_factory=dict)
    mistakes: list[str] = Field(default_factory=list)

    def text(self) -> str:
        header = ["", "Pairs", "Objects", "Precision", "Recall", "Misshapen", "Invented", "Openings"]
        rows = [
            [
                name,
                tally.pairs,
                tally.required,
                *(number(ratio, ".3f") for ratio in (tally.precision, tally.recall)),
                tally.misshapen,
                tally.invented,
                tally.openings,
                number(_median(tally.center_errors_m), ".1f", scale=100),
                number(_median(tally.seconds), ".0f", scale=1000),
            ]
            for name, tally in self.scores.items()
        ]
        sections = [self.source, table([*header, "Centre error, cm", "Time, ms"], rows)]
        if self.mistakes:
            sections.append("\n  ".join(["Mistakes", *self.mistakes]))
        return "\n\n".join(sections)

    def score(self, group: str, name: str, analysis: Analysis, truth: Truth) -> None:
        """Take the inventory of one pair, and add it to a group's tally."""
        tally, start = self.scores.setdefault(group, Tally()), time.perf_counter()
        inventory = take_inventory(analysis.comparison, analysis.scene)
        tally.seconds.append(time.perf_counter() - start)
        tally.pairs += 1
        listed = {each.id for each in analysis.scene.objects}
        self.mistakes += [f"{name}: {mistake}" for mistake in _count(tally, inventory, listed, truth)]


def measure(
    kinds: Sequence[str] = KINDS, seeds: range = range(2000, 2020), folder: Path | None = None
) -> InventoryReport:
    """On the pairs saved in `folder`, with any labels taken off, or else on newly simulated ones."""
    pairs: Iterator[tuple[str, ScanPair]]
    if folder is None:
        report = InventoryReport(source=f"Simulated rooms, seeds {seeds[0]} to {seeds[-1]}")
        pairs = ((f"{kind}-{seed}", simulate_pair(seed, kind)) for kind in kinds for seed in seeds)
    else:
        report = InventoryReport(source=f"Pairs saved in {folder}")
        pairs = ((path.parent.resolve().name, load_pair(path.parent)) for path, _ in saved_pairs(folder))
    for name, pair in pairs:
        progress(f"Surveying {name}")
        group = name.rstrip("-0123456789") or "pairs"
        before, after = (replace(scan, instance_ids=None, labels={}) for scan in (pair.before, pair.after))
        try:
            report.score(group, name, analyse(before, after, Options()), pair.truth)
        except AlignmentError:
            report.scores.setdefault(group, Tally()).refused += 1
            report.mistakes.append(f"{name}: refused")
    if len(report.scores) > 1:
        tallies = [dict(tally) for tally in report.scores.values()]
        totals = {key: sum((each[key] for each in tallies), empty) for key, empty in Tally()}
        report.scores["all together"] = Tally(**totals)
    return report


def _count(tally: Tally, inventory: Inventory, listed: set[str], truth: Truth) -> Iterator[str]:
    """Add one room to the tally, and give its mistakes."""
    to_room = inverse(np.array(inventory.room_to_after))
    places = [(true, _padded(box)) for true in truth.objects for box in _places(true, to_room)]
    items = [item for item in inventory.items if item.role == "object"]
    boxes = [_padded(upright(latest)) for item in items if (latest := item.after or item.before)]
    overlaps = np.array([[_overlap(box, place) for _, place in places] for box in boxes])
    overlaps = overlaps.reshape(len(boxes), len(places))
    overlaps[overlaps < _LEAST_OVERLAP] = 0
    for i, item in enumerate(items):  # to call a changed object unchanged is not to find it
        overlaps[i] *= [item.status != "unchanged" or true.kind == "unchanged" for true, _ in places]
    matches = {int(i): int(j) for i, j in np.transpose(linear_sum_assignment(-overlaps)) if overlaps[i, j]}
    for i, (item, box) in enumerate(zip(items, boxes, strict=True)):
        if item.id in listed:
            continue
        if i in matches:
            tally.right += 1
            tally.center_errors_m.append(math.dist(box.center, places[matches[i]][1].center))
            continue
        shares = [(_share_inside(box, place), true.label) for true, place in places]
        under = [label for share, label in sorted(shares, reverse=True) if share > 0.02]
        is_there = sum(share for share, _ in shares) > _ON_AN_OBJECT
        tally.misshapen += is_there
        tally.invented += not is_there
        yield f"{'misshapen' if is_there else 'invented'}, {item.id} on {', '.join(under) or 'nothing'}"
    for j, (true, _) in enumerate(places):
        if true.kind == "unchanged" and true.well_seen:
            tally.required += 1
            tally.found += j in matches.values()
            if j not in matches.values():
                yield f"missed, {true.label}"
    for item in inventory.items:
        if item.role == "opening":
            tally.openings += 1
            yield f"opening, {item.label}"


def _places(true: TrueObject, to_room: Floats) -> list[UprightBox]:
    """Where an object is and was, in the room frame."""
    boxes = (upright(box) for box in dict.fromkeys((true.after, true.before)) if box)
    return [box.moved(to_room) for box in boxes]


def _padded(box: UprightBox) -> UprightBox:
    return replace(box, size=box.size + 2 * _PADDING_M)


def _share_inside(box: UprightBox, other: UprightBox) -> float:
    return float(other.holds((_LATTICE * box.size) @ about_z(box.yaw_rad).T + box.center).mean())


def _overlap(first: UprightBox, second: UprightBox) -> float:
    small, large = sorted((first, second), key=lambda box: math.prod(box.size))
    shared = _share_inside(small, large) * math.prod(small.size)
    return float(shared / (math.prod(small.size) + math.prod(large.size) - shared))


def _median(values: list[float]) -> float | None:
    return statistics.median(values) if values else None
