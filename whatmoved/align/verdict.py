"""Deciding whether the best alignment can be trusted. A wrong one would turn a whole room into changes."""

import math

import numpy as np

from whatmoved.align.fit import Fit
from whatmoved.arrays import Floats, Mask
from whatmoved.scene import Surface

_LEAST_OVERLAP = 0.2  # of the smaller scan
_LEAST_PURITY = 0.45  # of the furniture that both scans cover, the share that must be where it was
_MOST_WALL_CLASH = 0.08
_BARE = 0.3  # a scan with so small a share of its probes on furniture is judged by its walls
_RIVAL_AGREEMENT = 0.6  # a rival must explain this much of what the best explains
_LEAST_LEAD = 0.01  # in mean misfit
_LEAST_SIGMAS = 4.0


def walls_agree(fit: Fit) -> bool:
    """The least that any alignment must do: overlap, and put no wall in open space."""
    upright = fit.surface != Surface.FLOOR
    overlap = max(_share(fit.agrees, side & upright) for side in (fit.is_before, ~fit.is_before))
    return (
        overlap > 0.15
        and _share(fit.clashes, (fit.surface == Surface.WALL) & fit.covered) <= _MOST_WALL_CLASH
    )


def is_same_room(fit: Fit) -> bool:
    contents, sides = fit.surface == Surface.CONTENTS, (fit.is_before, ~fit.is_before)
    if not walls_agree(fit):
        return False
    if min(_share(contents, side) for side in sides) < _BARE:
        return max(_share(fit.agrees, side & ~contents) for side in sides) > 0.6
    overlap = max(_share(fit.agrees, side & contents) for side in sides)
    purity = _share(fit.agrees, contents & fit.covered)
    # The less two scans share, the more exactly that part must agree.
    return overlap >= _LEAST_OVERLAP and purity >= max(_LEAST_PURITY, 1.0 - overlap)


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
    return margin < max(_LEAST_LEAD, _LEAST_SIGMAS * error)


def _misfit(fit: Fit, by_color: bool) -> Floats:
    misfit: Floats = np.clip((fit.gaps - 0.04) / 0.06, 0, 1)  # gaps under 4 cm are drift
    return misfit + 0.5 * fit.discord if by_color and fit.discord is not None else misfit


def _share(mask: Mask, among: Mask) -> float:
    return int(np.count_nonzero(mask & among)) / max(int(np.count_nonzero(among)), 1)
