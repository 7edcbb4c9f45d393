"""The ways in which a pair of scans could be read, since files seldom state their units or up axis."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeVar

from whatmoved.schemas import Reading, Units, UpAxis

_Choice = TypeVar("_Choice", bound=str)

_CLOSE_CALL = 1.0
IN_DOUBT = 0.9  # the most that a choice may trail by, if it must stay a close call
_MOST_RETRIES = 2  # of units, and again of axes


@dataclass(frozen=True)
class Doubts:
    """By how much each choice trails the likeliest, where under 1 is a close call.

    A choice that the user made is the only one listed.
    """

    units: Mapping[Units, float]
    up: Mapping[UpAxis, float]


def likeliest(choices: Mapping[_Choice, float]) -> _Choice:
    return min(choices, key=choices.__getitem__)


def other_pairs(
    before: Mapping[_Choice, float], after: Mapping[_Choice, float]
) -> list[tuple[_Choice, _Choice]]:
    """What to try when the likeliest choices do not align: close calls, and one choice for both scans."""
    first = likeliest(before), likeliest(after)
    pairs = [
        (a, b)
        for a, b in product(before, after)
        if (a, b) != first and (max(before[a], after[b]) < _CLOSE_CALL or (a == b and a in first))
    ]
    return sorted(pairs, key=lambda pair: before[pair[0]] + after[pair[1]])[:_MOST_RETRIES]


def open_questions(used: Reading, doubts: Doubts, partner: tuple[Reading, Doubts] | None) -> list[Reading]:
    """The readings of a scan that remain possible. Fitting a partner whose reading is sure rules them out."""
    units, axes = _rivals(used.units, doubts.units), _rivals(used.up, doubts.up)
    if partner is not None:
        reading, its_doubts = partner
        units = units if _rivals(reading.units, its_doubts.units) else []
        axes = axes if _rivals(reading.up, its_doubts.up) else []
    return [
        *(Reading(units=other, up=used.up) for other in units[:1]),
        *(Reading(units=used.units, up=other) for other in axes[:1]),
    ]


def _rivals(used: _Choice, choices: Mapping[_Choice, float]) -> list[_Choice]:
    close = [other for other in choices if other != used and choices[other] - choices[used] < _CLOSE_CALL]
    return sorted(close, key=choices.__getitem__)
