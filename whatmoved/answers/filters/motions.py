"""Filters on how things moved."""

import cmath
import math

from whatmoved.answers.filters.sieve import Sieve, is_within
from whatmoved.answers.room import Thing
from whatmoved.floorplan.solids import BEARINGS_DEG
from whatmoved.language import Filter

_LEAST_M = 0.05  # a smaller shift is within the error of aligning
_SPREAD_DEG = 70  # a move that is a third to the left is "to the left"


def moved(sieve: Sieve, things: list[Thing], said: Filter) -> list[Thing]:
    sieve.asking.need_history()
    if said.kind == "travel":
        return [each for each in things if is_within(each.item.distance_m or 0, said.value)]
    ends = {each: (each.before.center, each.after.center) for each in things if each.before and each.after}
    if said.kind == "heading":
        way = sieve.asking.person().turned(BEARINGS_DEG[said.value]).facing
        shifts = {each: (new - old) / way for each, (old, new) in ends.items()}
        return [
            each
            for each, shift in shifts.items()
            if shift.real > _LEAST_M and abs(math.degrees(cmath.phase(shift))) < _SPREAD_DEG
        ]
    anchors = (
        [each.latest.center for each in sieve.anchors_of(said.anchors[0], False)] if said.anchors else []
    )
    sign = 1 if said.value == "toward" else -1
    return [
        each
        for each, (old, new) in ends.items()
        if any(
            sign * (abs(old - point) - abs(new - point)) > _LEAST_M
            for point in (anchors if said.anchors else [sieve.asking.person().position])
        )
    ]
