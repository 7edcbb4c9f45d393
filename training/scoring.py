"""Scoring a comparison against the truth about its scan pair.

A report is *right* when it can be paired, one to one, with a true change of its kind in its place. It is
*false* when nothing changed at any place that it names, and *wrong* when something did but it is told
badly. Changes that were not well seen are not required, and reports about them are not counted.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from datagen.truth import TrueKind, TrueObject, Truth
from whatmoved.schemas import Box, Change, Comparison

NEAR_BOX_M = 0.2  # a reported centre may lie this far outside the true box
DISTANCE_SLACK_M = 0.1  # a move's distance may be off by this much,
DISTANCE_SLACK_SHARE = 0.15  # or by this share if that is more
DIRECTION_SLACK_DEG = 45.0  # a move "points the right way" within this angle
ALIGNED_WITHIN_M = 0.05
_MOST_TWINS = 6  # beyond this, trying every pairing of identical objects takes too long


@dataclass(frozen=True)
class PairScore:
    alignment_error_m: float | None  # of the object that lands worst; None when the pair was refused
    right: tuple[tuple[Change, TrueObject], ...]
    missed: tuple[TrueObject, ...]
    wrong: tuple[Change, ...]
    false: tuple[Change, ...]

    @property
    def aligned(self) -> bool:
        return self.alignment_error_m is not None and self.alignment_error_m <= ALIGNED_WITHIN_M

    @property
    def distance_errors_m(self) -> list[float]:
        moves = [(report, true) for report, true in self.right if true.kind == "moved"]
        return [abs((report.distance_m or 0) - (true.distance_m or 0)) for report, true in moves]


@dataclass(frozen=True)
class Summary:
    """Scores over many pairs together. A ratio with nothing to count is None."""

    pairs: int
    aligned_share: float | None
    right: int
    missed: int
    wrong: int
    false: int
    precision: float | None
    recall: float | None
    f1: float | None
    false_per_pair: float | None
    median_distance_error_m: float | None


def distance_to_box(point: Sequence[float], box: Box) -> float:
    """Zero inside the box, which is taken to stand upright along Z."""
    x, y, z = np.subtract(point, box.center)
    cos, sin = math.cos(math.radians(box.yaw_deg)), math.sin(math.radians(box.yaw_deg))
    beyond = np.abs([cos * x + sin * y, cos * y - sin * x, z]) - np.array(box.size) / 2
    return float(np.linalg.norm(beyond.clip(min=0)))


def _boxes(change: Change | TrueObject) -> list[Box]:
    return [box for box in (change.before, change.after) if box]


def _is_at(box: Box, changes: Sequence[TrueObject]) -> bool:
    return any(distance_to_box(box.center, place) <= NEAR_BOX_M for true in changes for place in _boxes(true))


def _same_motion(report: Change, true: TrueObject) -> bool:
    if not (report.before and report.after and true.before and true.after) or report.distance_m is None:
        return False
    told = np.subtract(report.after.center, report.before.center)
    real = np.subtract(true.after.center, true.before.center)
    distance_m = float(np.linalg.norm(real))
    if abs(report.distance_m - distance_m) > max(DISTANCE_SLACK_M, DISTANCE_SLACK_SHARE * distance_m):
        return False
    if distance_m < DISTANCE_SLACK_M:  # a turn on the spot has no direction
        return True
    return bool(told @ real > math.cos(math.radians(DIRECTION_SLACK_DEG)) * np.linalg.norm(told) * distance_m)


def _tells(report: Change, true: TrueObject) -> bool:
    in_place = all(
        real is None or (told is not None and distance_to_box(told.center, real) <= NEAR_BOX_M)
        for told, real in ((report.before, true.before), (report.after, true.after))
    )
    return report.kind == true.kind and in_place and (true.kind != "moved" or _same_motion(report, true))


def _match(reports: Sequence[Change], changes: Sequence[TrueObject]) -> dict[int, int]:
    """Report index to change index: as many as possible, well-seen changes first."""
    worth = np.array(
        [[_tells(report, true) * (1 + true.well_seen) for true in changes] for report in reports]
    )
    rows, columns = linear_sum_assignment(worth.reshape(len(reports), len(changes)), maximize=True)
    return {int(row): int(column) for row, column in zip(rows, columns, strict=True) if worth[row, column]}


def _joined(start: TrueObject, end: TrueObject) -> TrueObject:
    """The change that leaves the old place of `start` and arrives at the new place of its twin `end`."""
    before, after = start.before, end.after
    kind: TrueKind = "moved" if before and after else "removed" if before else "added"
    return TrueObject(
        label=start.label,
        kind=kind,
        well_seen=start.well_seen and end.well_seen,
        before=before,
        after=after,
        distance_m=math.dist(before.center, after.center) if before and after else None,
    )


def _readings(changes: Sequence[TrueObject]) -> Iterator[list[TrueObject]]:
    """Every account of the changes that differs only in which twin went where; the true one first."""
    groups: dict[object, list[TrueObject]] = defaultdict(list)
    for index, true in enumerate(changes):
        groups[index if true.kind == "altered" else (true.label, _boxes(true)[0].size)].append(true)
    starts = [true for twins in groups.values() for true in twins]
    orders = (permutations(twins) if len(twins) <= _MOST_TWINS else [twins] for twins in groups.values())
    for order in product(*orders):
        ends = [true for twins in order for true in twins]
        pairs = [(start, end) for start, end in zip(starts, ends, strict=True) if start.before or end.after]
        yield [start if start is end else _joined(start, end) for start, end in pairs]


def alignment_error_m(before_to_after: ArrayLike, truth: Truth) -> float:
    """How far from its true place a (4, 4) transform lands the object that it serves worst."""
    slip = np.asarray(before_to_after) @ np.linalg.inv(truth.before_to_after) - np.eye(4)
    centers = ([*_boxes(true)[0].center, 1] for true in truth.objects)
    return max((float(np.linalg.norm(slip @ center)) for center in centers), default=0.0)


def score_pair(comparison: Comparison | None, truth: Truth) -> PairScore:
    """Score one comparison. Pass None for a pair that was refused: it misses every change."""
    reports, alignment = (comparison.changes, comparison.alignment) if comparison else ([], None)
    attempts = ((reading, _match(reports, reading)) for reading in _readings(truth.changes))
    changes, matches = max(attempts, key=lambda attempt: len(attempt[1]))
    excused = [true for true in truth.changes if not true.well_seen]
    unmatched = [
        report
        for index, report in enumerate(reports)
        if index not in matches and not all(_is_at(box, excused) for box in _boxes(report))
    ]
    false = [report for report in unmatched if not any(_is_at(box, changes) for box in _boxes(report))]
    return PairScore(
        alignment_error_m=alignment_error_m(alignment.before_to_after, truth) if alignment else None,
        right=tuple((reports[r], changes[c]) for r, c in matches.items() if changes[c].well_seen),
        missed=tuple(true for c, true in enumerate(changes) if true.well_seen and c not in matches.values()),
        wrong=tuple(report for report in unmatched if report not in false),
        false=tuple(false),
    )


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def summarize(scores: Sequence[PairScore]) -> Summary:
    right, missed = sum(len(s.right) for s in scores), sum(len(s.missed) for s in scores)
    wrong, false = sum(len(s.wrong) for s in scores), sum(len(s.false) for s in scores)
    errors = [error for score in scores for error in score.distance_errors_m]
    return Summary(
        pairs=len(scores),
        aligned_share=_ratio(sum(score.aligned for score in scores), len(scores)),
        right=right,
        missed=missed,
        wrong=wrong,
        false=false,
        precision=_ratio(right, right + wrong + false),
        recall=_ratio(right, right + missed),
        f1=_ratio(2 * right, 2 * right + wrong + false + missed),
        false_per_pair=_ratio(false, len(scores)),
        median_distance_error_m=statistics.median(errors) if errors else None,
    )
