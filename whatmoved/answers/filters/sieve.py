"""How strictly, and of which visit, filters are to be taken."""

from collections.abc import Callable
from dataclasses import dataclass

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.language import Phrase

AT_HAND_M = 0.8
_TIE_M = 0.1


@dataclass(frozen=True)
class Sieve:
    asking: Asking
    anchors_of: Callable[[Phrase, bool], list[Thing]]
    past: bool  # the visit of which filters speak, unless they say so themselves
    loosely: bool = False  # for a thing that the person says is there: "left" may be 11 o'clock
    is_definite: bool = False  # one thing is meant
    picks_best: bool = False  # of several that are near the door, one that is plainly the nearest
    is_listing: bool = False  # nothing was named, as in "what is…"
    last_known: bool = False  # things that are gone count where they were

    @property
    def slack(self) -> float:
        """By how much limits on distance stretch."""
        return 2 if self.loosely else 1


def ranked(scores: dict[Thing, float], rank: int = 1, tie_m: float = _TIE_M) -> list[Thing]:
    """The one with the lowest score, or the next by rank, with any that are too close to call."""
    if len(scores) < rank:
        return []
    wanted = sorted(scores.values())[rank - 1]
    return [each for each, score in scores.items() if abs(score - wanted) <= tie_m]


def is_within(metres: float, limit: str) -> bool:
    """`limit` is such as "<2.0" or ">0.5"."""
    return metres <= float(limit[1:]) if limit[0] == "<" else metres > float(limit[1:])
