"""Search, refine, judge, then straighten."""

from dataclasses import dataclass

import numpy as np

from whatmoved.align.drift import find_bend
from whatmoved.align.fit import Fit, Fitter
from whatmoved.align.search import first_guesses
from whatmoved.align.verdict import is_rival, is_same_room, lead, purity, walls_agree
from whatmoved.arrays import Floats
from whatmoved.compiled import in_parallel
from whatmoved.errors import AlignmentError
from whatmoved.geometry.transforms import inverse, move, rigid
from whatmoved.geometry.voxels import spread
from whatmoved.prepare import Room

_GUESSES = 8
_GUESSES_IN_SWEEP = 12
_DISTINCT_M = 0.35  # transforms that put the room's points closer than this, on average, are one answer
_SLIDE_M = 0.6
_NUDGES_M = (-0.25, -0.2, -0.15, -0.1, -0.05, 0.05, 0.1, 0.15, 0.2, 0.25)
_SLACK = 0.85  # a slide that keeps this share of the score shows a direction that shape barely fixes


@dataclass(frozen=True, eq=False)
class Aligned:
    before: Room  # in the after room's frame, with its drift taken out
    overlap: float
    error_m: float
    purity: float  # of the furniture that both scans cover, the share that is where it was
    colors_differ: bool  # both scans have colours, and they tell nothing about each other


def align(before: Room, after: Room, *, given: bool = False) -> Aligned:
    """Bring `before` into the frame of `after`; with `given`, the files already share a frame."""
    fitter = Fitter(before, after)
    if given:
        fit = fitter.measure(after.from_file @ inverse(before.from_file))
        if not walls_agree(fit):
            raise AlignmentError(
                f"{_both(before, after)} were given as aligned, but their surfaces do not coincide. "
                "Leave out --aligned to have them aligned."
            )
    else:
        fit = _search(fitter, before, after)
    straightened = before.moved(fit.transform, find_bend(before, after, fit.transform))
    colors_differ = fit.discord is None and all(room.cloud.colors is not None for room in (before, after))
    return Aligned(straightened, *fitter.quality(fit.transform), purity(fit), colors_differ)


def _search(fitter: Fitter, before: Room, after: Room) -> Fit:
    marks = before.sight.surfels[spread(len(before.sight.surfels), 100)]

    def differ(first: Floats, second: Floats) -> bool:
        return bool(np.linalg.norm(move(first, marks) - move(second, marks), axis=1).mean() > _DISTINCT_M)

    def attempt(guess: Floats) -> Fit:
        return fitter.measure(fitter.rough(guess))

    fits: list[Fit] = []
    for most, sweep in ((_GUESSES, False), (_GUESSES_IN_SWEEP, True)):
        fits += in_parallel(attempt, first_guesses(before, after, most, sweep=sweep))
        best = fitter.measure(fitter.fine(max(fits, key=lambda fit: fit.score).transform))
        if is_same_room(best):
            break
    else:
        raise AlignmentError(
            f"{_both(before, after)} do not look like the same room: no way of laying one over the other "
            "makes them agree. Check the files, their units (--units) and which way is up (--up), or scan "
            "again so that both cover more of the same walls and furniture."
        )
    slack = fitter.slackest_direction(best)
    slides = in_parallel(attempt, [rigid(None, slack * m) @ best.transform for m in (-_SLIDE_M, _SLIDE_M)])
    if any(differ(slide.transform, best.transform) and slide.score > _SLACK * best.score for slide in slides):
        nudged = in_parallel(fitter.measure, [rigid(None, slack * m) @ best.transform for m in _NUDGES_M])
        leads = [lead(fit, best)[0] for fit in nudged]
        best = nudged[int(np.argmax(leads))] if max(leads) > 0 else best
    if any(differ(fit.transform, best.transform) and is_rival(best, fit) for fit in fits + slides):
        raise AlignmentError(
            f"{_both(before, after)} fit together in more than one way, so any list of changes would be a "
            "guess. Scan again to include a doorway or fixed furniture, or pass --aligned if the scans "
            "already share a frame.",
            code="alignment_ambiguous",
        )
    return best


def _both(before: Room, after: Room) -> str:
    return f"{before.name} and {after.name.replace('The after scan', 'the after scan')}"
