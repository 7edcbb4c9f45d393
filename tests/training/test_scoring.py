import math

import numpy as np
import pytest

from datagen.truth import TrueObject, Truth
from training.bench.real import AddedObject, count_finds
from training.scoring import distance_to_box, score_pair, summarize
from whatmoved.schemas import Box, Change, Comparison

IDENTITY = np.eye(4).tolist()


def fields(before, after, kind=None):
    """A change between two (x, y) places, either of which may be None."""
    kind = kind or ("moved" if before and after else "removed" if before else "added")
    boxes = [
        Box(center=(*xy, 0.4), size=(0.4, 0.4, 0.8), yaw_deg=0) if xy else None for xy in (before, after)
    ]
    distance_m = math.dist(before, after) if kind == "moved" else None
    return {"kind": kind, "before": boxes[0], "after": boxes[1], "distance_m": distance_m}


def true(before, after, kind=None, label="chair", well_seen=True):
    return TrueObject(label=label, well_seen=well_seen, **fields(before, after, kind))


def told(before, after, kind=None):
    return Change(id=f"{before}{after}", label=None, confidence=1, text="", **fields(before, after, kind))


def truth_of(objects):
    situation = {"position": (0, 0, 0), "facing": (1, 0, 0)}
    return Truth(before_to_after=IDENTITY, situation=situation, objects=objects)


def score(objects, reports, matrix=IDENTITY):
    reading = {"units": "m", "up": "+z"}
    comparison = Comparison(
        id="",
        summary="",
        alignment={"before_to_after": matrix, "overlap": 1, "error_m": 0},
        assumed={"before": reading, "after": reading},
        changes=reports,
        unverified=[],
        warnings=[],
    )
    return score_pair(comparison, truth_of(objects))


MOVE, NUDGE = true((0, 0), (2, 0)), true((0, 0), (0.2, 0))
CROSSED = [told((0, 0), (2, 3)), told((0, 3), (2, 0))]

CASES = {  # the truth, the reports, and how many are right, missed, wrong and false
    "exact": ([MOVE], [told((0, 0), (2, 0))], (1, 0, 0, 0)),
    "just near both boxes": ([MOVE], [told((0, 0.39), (2, 0.39))], (1, 0, 0, 0)),
    "one end too far off": ([MOVE], [told((0, 0), (2, 0.41))], (0, 1, 1, 0)),
    "within 15% of a long move": ([MOVE], [told((0, 0), (2.29, 0))], (1, 0, 0, 0)),
    "beyond 15% of a long move": ([MOVE], [told((0, 0), (2.31, 0))], (0, 1, 1, 0)),
    "within 10 cm of a short move": ([NUDGE], [told((0, 0), (0.29, 0))], (1, 0, 0, 0)),
    "beyond 10 cm of a short move": ([NUDGE], [told((0, 0), (0.31, 0))], (0, 1, 1, 0)),
    "backwards": ([NUDGE], [told((0.2, 0), (0, 0))], (0, 1, 1, 0)),
    "a turn on the spot": ([true((0, 0), (0, 0))], [told((0, 0), (0.02, 0))], (1, 0, 0, 0)),
    "a move told in two halves": ([MOVE], [told((0, 0), None), told(None, (2, 0))], (0, 1, 2, 0)),
    "told twice": ([MOVE], [told((0, 0), (2, 0)), told((0, 0.1), (2, 0.1))], (1, 0, 1, 0)),
    "the wrong kind": ([true(None, (0, 0))], [told((0, 0), None)], (0, 1, 1, 0)),
    "altered": ([true((0, 0), (0, 0), "altered")], [told((0, 0), (0, 0), "altered")], (1, 0, 0, 0)),
    "where nothing changed": ([true((0, 0), (0, 0), "unchanged")], [told((0, 0), None)], (0, 0, 0, 1)),
    "twins crossed": ([MOVE, true((0, 3), (2, 3))], CROSSED, (2, 0, 0, 0)),
    "strangers crossed": ([MOVE, true((0, 3), (2, 3), label="box")], CROSSED, (0, 2, 2, 0)),
    "either twin may be the one that left": (
        [MOVE, true((0, 3), None)],
        [told((0, 0), None), told((0, 3), (2, 0))],
        (2, 0, 0, 0),
    ),
    "twins cannot share a place": (
        [MOVE, true((0, 3), (2, 3))],
        [told((0, 0), (2, 0)), told((0, 3), (2, 0))],
        (1, 1, 1, 0),
    ),
    "barely seen, not told": ([true((0, 0), (2, 0), well_seen=False)], [], (0, 0, 0, 0)),
    "barely seen, told": ([true((0, 0), (2, 0), well_seen=False)], [told((0, 0), (2, 0))], (0, 0, 0, 0)),
    "barely seen, half told": ([true((0, 0), (2, 0), well_seen=False)], [told((0, 0), None)], (0, 0, 0, 0)),
    "barely seen and unchanged": (
        [true((0, 0), (0, 0), "unchanged", well_seen=False)],
        [told((0, 0), None)],
        (0, 0, 0, 1),
    ),
}


@pytest.mark.parametrize(("objects", "reports", "expected"), CASES.values(), ids=CASES)
def test_reports_are_right_missed_wrong_or_false(objects, reports, expected):
    result = score(objects, reports)
    assert tuple(map(len, (result.right, result.missed, result.wrong, result.false))) == expected


def test_distance_is_to_the_turned_box():
    box = Box(center=(1, 1, 0), size=(4, 0.2, 1), yaw_deg=45)
    assert distance_to_box((2, 2, 0), box) == 0
    assert distance_to_box((2, 0, 0), box) == pytest.approx(math.sqrt(2) - 0.1)


def test_alignment_is_judged_by_the_object_that_lands_worst():
    one_degree = np.eye(4)
    one_degree[:2, :2] = [[0.99985, -0.01745], [0.01745, 0.99985]]
    near, far = true((2, 0), (2, 0), "unchanged"), true((4, 0), (4, 0), "unchanged")
    assert score([near], [], one_degree.tolist()).aligned
    assert not score([near, far], [], one_degree.tolist()).aligned


def test_scores_are_pooled_over_pairs_and_a_refusal_misses_everything():
    found = score([MOVE], [told((0, 0), (2.04, 0)), told(None, (5, 5))])
    summary = summarize([found, score_pair(None, truth_of([MOVE, true((0, 3), None, label="box")]))])
    assert (summary.aligned_share, summary.precision, summary.false_per_pair) == (0.5, 0.5, 0.5)
    assert (summary.recall, summary.f1, summary.median_distance_error_m) == pytest.approx((1 / 3, 0.4, 0.04))


def test_an_unchanged_room_with_no_reports_has_no_f1():
    summary = summarize([score([], [])])
    assert (summary.f1, summary.false_per_pair) == (None, 0)


def test_real_objects_that_share_one_report_are_found_but_not_separately():
    places = {"mug": (0, 0, 0.8), "pear": (0.3, 0, 0.8), "bowl": (3, 0, 0.8)}
    added = [AddedObject(label=label, point=point) for label, point in places.items()]
    finds = count_finds([told(None, (0, 0)), told((3, 0), None)], added)
    assert (finds.found, finds.found_separately, finds.missed, finds.other_reports) == (2, 1, ["bowl"], 1)
