"""Where to look at an object from: its open side, which is the side that was scanned, and its front."""

import math

import numpy as np

from model_server.naming.render import camera_axes
from whatmoved.arrays import Floats
from whatmoved.survey.naming import Specimen

_ELEVATION_RAD = math.radians(22)  # as in a catalogue: the top shows, and so do the legs
_AZIMUTHS_DEG = (30, 60, 120, 150, 210, 240, 300, 330)  # from the box's axes, so that two sides show
_CELL_M = 0.06  # wide enough for every cell of a scanned surface to hold a point
_STANDING_ROOM_M = 0.6  # whatever is this near can have kept the scanner from a side
_TOP_SHARE = 0.25  # of the height: where a backrest, a headboard or a laptop's lid is alone
_FRONT_BONUS = 0.6  # how much more a view is worth when all of that top is at the far side
_HIDDEN_WORTH = 0.3  # of a part that something hides from this side: it was less likely scanned from here
_LIKE_VIEWS = 0.8  # the cosine between directions that show much the same


def viewpoints(specimen: Specimen) -> list[Floats]:
    """(3, 3) camera axes for views that differ, the most telling first."""
    points, center = specimen.visit.points, np.array(specimen.box.center)
    near = np.abs(points[:, :2] - center[:2]).max(axis=1) < max(specimen.box.size[:2]) / 2 + _STANDING_ROOM_M
    near[specimen.rows] = False
    own, others = points[specimen.rows] - center, points[near] - center
    top = own[own[:, 2] >= own[:, 2].max() - _TOP_SHARE * np.ptp(own[:, 2])]

    def worth(axes: Floats) -> float:
        ahead = axes[2, :2]
        lean = (own[:, :2] @ ahead).mean() - (top[:, :2] @ ahead).mean()
        front = 2 * lean / max(np.ptp(own[:, :2] @ ahead), _CELL_M)
        return float(_area_in_view(own @ axes.T, others @ axes.T) * math.exp(2 * _FRONT_BONUS * front))

    cameras = [camera_axes(math.radians(specimen.box.yaw_deg + a), _ELEVATION_RAD) for a in _AZIMUTHS_DEG]
    chosen: list[Floats] = []
    for axes in sorted(cameras, key=worth, reverse=True):
        if all(axes[2] @ other[2] < _LIKE_VIEWS for other in chosen):
            chosen.append(axes)
    return chosen


def _area_in_view(own: Floats, others: Floats) -> float:
    """In cells. Both sets of points are (N, 3) along the camera's axes."""
    low = own[:, :2].min(axis=0)
    shape = ((own[:, :2].max(axis=0) - low) // _CELL_M).astype(int) + 1

    def nearest(points: Floats) -> Floats:
        cells = ((points[:, :2] - low) // _CELL_M).astype(int)
        inside = np.all((cells >= 0) & (cells < shape), axis=1)
        depth = np.full(shape, -np.inf)
        np.maximum.at(depth, tuple(cells[inside].T), points[inside, 2])
        return depth

    depth = nearest(own)
    return float(np.sum(np.where(depth > nearest(others), 1, _HIDDEN_WORTH), where=np.isfinite(depth)))
