"""Deciding whether the best alignment can be trusted. A wrong one would turn a whole room into changes."""

import math

import numpy as np

from whatmoved.align.fit import Fit
from whatmoved.arrays import Floats, Mask
from whatmoved.scene import Surface

_LEAST_UPRIGHT_OVERLAP = 0.15  # of the smaller scan, without its floor
_MOST_WALL_CLASH = 0.08
_BARE = 0.3  # a scan with so small a share of its probes on furniture is judged by its walls ...
_LEAST_BARE_OVERLAP = 0.6  # ... of which this much must agree
_LEAST_OVERLAP = 0.2  # of the smaller scan's furniture
_LEAST_PURITY = 0.45  # of the furniture that both scans cover, the share that must be where it was

# Within the very same walls, less furniture need stay, but it must fit exactly. In simulated pairs of
# different rooms with one floor plan, up to 20% did by chance.
_SAME_WALLS = 0.75
_EXACT_M = 0.03
_LEAST_EXACT = 0.3

_RIVAL_AGREEMENT = 0.6  # a rival must explain this much of what the best explains
_LEAST_LEAD = 0.01  # in mean misfit
_LEAST_RELATIVE_LEAD = 0.2  # of the misfit that the best leaves
_LEAST_SIGMAS = 4.0
_DRIFT_M, _MISFIT_M = 0.04, 0.1  # gaps count as misfit from the one to the other


def walls_agree(fit: Fit) -> bool:
    """The least that any alignment must do: overlap, and put no wall in open space."""
    overlap = _overlap(fit, fit.surface != Surface.FLOOR)
    return overlap > _LEAST_UPRIGHT_OVERLAP and _wall_clash(fit) <= _MOST_WALL_CLASH


def is_same_room(fit: Fit) -> bool:
    contents = fit.surface == Surface.CONTENTS
    if not walls_agree(fit):
        return False
    if min(_share(contents, side) for side in (fit.is_before, ~fit.is_before)) < _BARE:
        return _overlap(fit, ~contents) > _LEAST_BARE_OVERLAP
    if _share(fit.agrees, fit.surface == Surface.WALL) > _SAME_WALLS and _wall_clash(fit) < 0.01:
        exact = _share(fit.gaps < _EXACT_M, contents & fit.covered)
        if exact >= _LEAST_EXACT:
            return True
    # The less two scans share, the more exactly that part must agree.
    overlap = _overlap(fit, contents)
    return overlap >= _LEAST_OVERLAP and purity(fit) >= max(_LEAST_PURITY, 1.0 - overlap)


def purity(fit: Fit) -> float:
    """Of the furniture that both scans cover, the share that is where it was."""
    covered = (fit.surface == Surface.CONTENTS) & fit.covered
    return 1 - _share(~fit.agrees, covered)


def lead(best: Fit, other: Fit) -> tuple[float, float]:
    """How much better one transform fits than another, and the standard error of that.

    Only probes that both transforms cover count: that two scans happen to end at the same place along a
    corridor is no sign that they belong there.
    """
    by_color = best.discord is not None and other.discord is not None
    difference = (_misfit(other, by_color) - _misfit(best, by_color))[best.covered & other.covered]
    if len(difference) < 2:
        return 0.0, 0.0
    return float(difference.mean()), float(difference.std() / math.sqrt(len(difference)))


def is_rival(best: Fit, other: Fit) -> bool:
    """Whether a different transform fits about as well as the best."""
    if np.count_nonzero(other.agrees) < _RIVAL_AGREEMENT * np.count_nonzero(best.agrees):
        return False
    margin, error = lead(best, other)
    left = float(_misfit(best, by_color=False)[best.covered].mean())
    return margin < max(_LEAST_LEAD, _LEAST_SIGMAS * error, _LEAST_RELATIVE_LEAD * left)


def _misfit(fit: Fit, by_color: bool) -> Floats:
    misfit: Floats = np.clip((fit.gaps - _DRIFT_M) / (_MISFIT_M - _DRIFT_M), 0, 1)
    return misfit + 0.5 * fit.discord if by_color and fit.discord is not None else misfit


def _overlap(fit: Fit, among: Mask) -> float:
    """The share of some probes that agrees, in the scan where that is more."""
    return max(_share(fit.agrees, side & among) for side in (fit.is_before, ~fit.is_before))


def _wall_clash(fit: Fit) -> float:
    return _share(fit.clashes, (fit.surface == Surface.WALL) & fit.covered)


def _share(mask: Mask, among: Mask) -> float:
    return int(np.count_nonzero(mask & among)) / max(int(np.count_nonzero(among)), 1)
