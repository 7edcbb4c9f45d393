"""The colours of things."""

from whatmoved import wording
from whatmoved.arrays import Ints
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.scene import Visit

_DAB_M = 0.06  # colours are averaged over cubes this large, or noise would give dark grey a hue
_MOST_POINTS = 4000


def colors_of(visit: Visit, rows: Ints) -> tuple[str, ...]:
    """Up to two everyday names for some of a visit's points, the commonest first."""
    if visit.colors is None:
        return ()
    rows = rows[spread(len(rows), _MOST_POINTS)]
    return wording.color_names(voxelize(visit.points[rows], _DAB_M).mean(visit.colors[rows]))
